"""A readable name for a group of queries, from the words that its members share and others lack."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import mean

import numpy as np

from pipeline.normalise import LEVEL_SEPARATOR, category_key
from pipeline.numerics.stop_words import STOP_WORDS
from pipeline.numerics.words import words_in

CANDIDATES = 12
PHRASE_WORDS = 3
TOGETHER = 0.35  # a word joins the phrase if it stands in this share of the members that hold the first word
SECOND_TOPIC = 0.6  # of the first word's score, for a word that stands apart from it to be named too
LONGEST_WORD = 30
UNNAMED = "Topic"


class Namer:
    """Knows the words of all the texts, so that it can tell what sets a group apart."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._words = [words_in(key) for key in keys]

    @cached_property
    def _holders(self) -> Counter[str]:
        return Counter(word for words in self._words for word in set(words))

    def name(self, rows: np.ndarray, taken: set[str], parent: str = "", is_broad: bool = False) -> str:
        """Its key is added to `taken`, and was not in it. A broad group is named by two words, not by a phrase."""
        members = [self._words[row] for row in rows.tolist()]
        scores = self._scores(members)
        name = _two_topics(scores) if is_broad else _phrase(scores, members)
        spare = [word for word in scores if not _is_said(word, name.split())]
        endings = ["", *(f" ({word})" for word in spare), *(f" {number}" for number in range(2, len(taken) + 3))]
        prefix = parent + LEVEL_SEPARATOR if parent else ""
        options = (prefix + name[:1].upper() + name[1:] + ending for ending in endings)
        chosen = next(option for option in options if category_key(option) not in taken)
        taken.add(category_key(chosen))
        return chosen

    def _scores(self, members: list[list[str]]) -> dict[str, float]:
        """The best words first, by how well holding the word tells a member: an F-score that favours recall."""
        inside = Counter(word for words in members for word in dict.fromkeys(words) if len(word) <= LONGEST_WORD)
        telling = [word for word in inside if word not in STOP_WORDS and not (word.isascii() and len(word) == 1)]
        scores = {word: inside[word] / (2 * len(members) + self._holders[word]) for word in telling or inside}
        return dict(Counter(scores).most_common(CANDIDATES))


def _phrase(scores: dict[str, float], members: list[list[str]]) -> str:
    """The best word with those that usually stand beside it, in the order in which people write them."""
    if not scores:
        return UNNAMED
    first, *others = scores
    holders = [words for words in members if first in words]
    places, apart = {first: 0.0}, []
    for word in others:
        offsets = [words.index(word) - words.index(first) for words in holders if word in words]
        if _is_said(word, places):
            continue
        if len(offsets) >= TOGETHER * len(holders) and len(places) < PHRASE_WORDS:
            places[word] = mean(offsets)
        elif scores[word] >= SECOND_TOPIC * scores[first]:
            apart.append(word)
    phrase = " ".join(sorted(places, key=places.__getitem__))
    return f"{phrase} & {apart[0]}" if apart and len(places) < PHRASE_WORDS else phrase


def _two_topics(scores: dict[str, float]) -> str:
    words = list(scores) or [UNNAMED]
    return " & ".join([words[0], *[word for word in words if not _is_said(word, words[:1])][:1]])


def _is_said(word: str, others: Iterable[str]) -> bool:
    """Also in another form, as "charges" is beside "charged"."""
    stem = word.removesuffix("s")[:5]
    return any(stem == other.removesuffix("s")[:5] for other in others)
