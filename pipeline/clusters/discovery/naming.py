"""A readable name for a group of queries, from the words that its members share and others lack."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count
from statistics import mean

import numpy as np

from pipeline.normalise import LEVEL_SEPARATOR, category_key
from pipeline.numerics.stop_words import STOP_WORDS
from pipeline.numerics.vectors import unit_rows
from pipeline.numerics.words import words_in

CANDIDATES = 12
PHRASE_WORDS = 3
TOGETHER = 0.35  # a word joins the phrase if it stands in this share of the members that hold the first word
SECOND_TOPIC = 0.6  # of the first word's score, for a word that stands apart from it to be named too
LEAST_COSINE = 0.05
LONGEST_WORD = 30
UNNAMED = "Topic"


class Namer:
    """Knows the words of all the texts, so that it can tell what sets a group apart."""

    def __init__(self, keys: Sequence[str], embeddings: np.ndarray, embed: Callable[[list[str]], np.ndarray]) -> None:
        """Without an encoder, the embeddings have no columns."""
        self._words, self._embeddings, self._embed = [words_in(key) for key in keys], embeddings, embed
        self._holders = Counter(word for words in self._words for word in set(words))

    def names(self, groups: Sequence[np.ndarray], taken: set[str], parents: Sequence[str] | None = None) -> list[str]:
        """Each name's key is added to `taken`, and was not in it. Without `parents`, the groups are broad ones.

        Those are named by two words, not by a phrase. An empty parent is none.
        """
        names = []
        for place, scores in enumerate(self._by_meaning(groups, list(map(self._scores, groups)))):
            members = [self._words[row] for row in groups[place].tolist()]
            name = _two_topics(scores) if parents is None else _phrase(scores, members)
            spare = [f" ({word})" for word in scores if not _is_said(word, name.split())]
            prefix = parents[place] + LEVEL_SEPARATOR if parents and parents[place] else ""
            endings = chain(["", *spare], (f" {number}" for number in count(2)))
            options = (prefix + name[:1].upper() + name[1:] + ending for ending in endings)
            names.append(next(option for option in options if category_key(option) not in taken))
            taken.add(category_key(names[-1]))
        return names

    def _scores(self, rows: np.ndarray) -> dict[str, float]:
        """The best words, by how well holding the word tells a member: an F-score that favours recall."""
        members = (dict.fromkeys(self._words[row]) for row in rows.tolist())
        inside = Counter(word for words in members for word in words if len(word) <= LONGEST_WORD)
        telling = [word for word in inside if word not in STOP_WORDS and not (word.isascii() and len(word) == 1)]
        return _best_first({word: inside[word] / (2 * len(rows) + self._holders[word]) for word in telling or inside})

    def _by_meaning(self, groups: Sequence[np.ndarray], scores: list[dict[str, float]]) -> list[dict[str, float]]:
        """Short queries share few words, and those often by chance. So a word must also mean what the group does."""
        words = list(dict.fromkeys(chain(*scores)))
        if not words or not self._embeddings.shape[1]:
            return scores
        vectors, weighed = dict(zip(words, self._embed(words), strict=True)), []
        for rows, candidates in zip(groups, scores, strict=True):
            (centre,) = unit_rows(self._embeddings[rows].sum(axis=0, keepdims=True, dtype=np.float32))
            cosines = {word: max(float(vectors[word] @ centre), LEAST_COSINE) for word in candidates}
            weighed.append(_best_first({word: score * cosines[word] ** 2 for word, score in candidates.items()}))
        return weighed


def _best_first(scores: dict[str, float]) -> dict[str, float]:
    return {word: scores[word] for word in sorted(scores, key=lambda word: -scores[word])[:CANDIDATES]}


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
        if len(offsets) >= max(TOGETHER * len(holders), min(len(members), 2)) and len(places) < PHRASE_WORDS:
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
