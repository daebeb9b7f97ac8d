"""What the model takes for a word."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pipeline.numerics.stop_words import STOP_WORDS

# Words are what lies between spaces and punctuation, so combining marks and emoji belong to them.
WORD = re.compile(
    r"[^\x00-/:-@\[-`{-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965\u2000-\u206f\u3000-\u3004\u3008-\u3020\u30fb]+"
)
LAST_SEPARATOR = 0x30FB
REMEMBERED_STEMS = 200_000


@dataclass(frozen=True)
class WordRules:
    """The settings that change a text before its terms are counted. The encoder always reads the whole text."""

    stop_words: bool = False
    stemming: bool = False

    def apply(self, keys: list[str]) -> list[str]:
        if not self.stop_words and not self.stemming:
            return keys
        unwanted, spelling = STOP_WORDS if self.stop_words else (), _stem if self.stemming else str
        return [" ".join(spelling(word) for word in WORD.findall(key) if word not in unwanted) for key in keys]


@lru_cache(REMEMBERED_STEMS)
def _stem(word: str) -> str:
    import snowballstemmer  # loads some thirty languages, so only on request

    return snowballstemmer.stemmer("english").stemWord(word)  # a stemmer cannot be shared between threads
