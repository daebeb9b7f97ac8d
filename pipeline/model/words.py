"""The text that the model's tf-idf reads."""

from dataclasses import dataclass
from functools import lru_cache

from pipeline.numerics.stop_words import STOP_WORDS
from pipeline.numerics.words import words_in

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
        return [" ".join(spelling(word) for word in words_in(key) if word not in unwanted) for key in keys]


@lru_cache(REMEMBERED_STEMS)
def _stem(word: str) -> str:
    import snowballstemmer  # loads some thirty languages, so only on request

    return snowballstemmer.stemmer("english").stemWord(word)  # a stemmer cannot be shared between threads
