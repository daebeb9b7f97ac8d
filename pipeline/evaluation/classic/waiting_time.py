"""The waiting-time classifier, reconstructed after C. Mesiano.

The wait for word i is geometric with parameter p_i. One ordering of a text weighs the product of
p_i^n_i (1 - p_i)^(L_i - n_i), where word i occurs n_i times, last at position L_i. A class's polynomial is the sum of
that over all orderings with the text's counts, and the class with the larger value wins.
"""

import re

import numpy as np
from scipy import sparse
from scipy.special import comb
from sklearn.feature_extraction.text import CountVectorizer

from pipeline.evaluation.classic.interface import Predictor, Queries, Training

ALPHABET = 3  # words for each category; every other word counts as one more
MOST_WORDS = 60  # of a text; the work grows with its length
SMOOTHING = 1.0  # texts of the usual kind, added to each class


def log_polynomials(counts: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """(texts, classes), from counts (texts, words) and the classes' parameters (classes, words).

    Words are placed in the order in which they end. Each set of words already placed keeps a weight for every
    position at which its latest word may end, so all the orders of one set are summed together.
    """
    counts, places = np.unique(counts, axis=0, return_inverse=True)
    words, lengths = np.arange(counts.shape[1]), counts.sum(axis=1)
    ends, absent = np.arange(lengths.max() + 1), (counts == 0) @ (1 << words)
    weights = np.zeros((1 << len(words), len(chances), len(counts), len(ends)))
    weights[absent, :, np.arange(len(counts)), 0] = 1
    for placed, so_far in enumerate(weights):
        is_placed = (placed >> words) % 2 == 1
        earlier = np.cumsum(so_far, axis=-1)[..., :-1]
        free = ends[1:] - 1 - counts[:, is_placed].sum(axis=1, keepdims=True)
        for word in words[~is_placed]:
            count = counts[:, [word]]
            waits = (1 - chances[:, word, None, None]) ** np.maximum(ends[1:] - count, 0)
            weights[placed | 1 << word, ..., 1:] += earlier * comb(free, count - 1) * waits
    orderings = weights[-1][:, np.arange(len(counts)), lengths].T
    return (np.log(orderings) + counts @ np.log(chances).T)[places]


def waiting_time(training: Training) -> Predictor:
    """Each category against the rest, on its own most telling words. A score is the log ratio of their polynomials."""
    counter = CountVectorizer(analyzer=_words)
    counts = sparse.csr_array(counter.fit_transform(training.examples.texts))
    sides = np.stack([training.indicators, ~training.indicators]) * training.problem.examples.weights[:, None]
    totals = np.stack([counts.T @ side for side in sides])  # (2, words, categories)
    usual = (counts.sum(axis=0) + 1)[:, None] / (counts.sum() + counts.shape[1] + 1)
    added = SMOOTHING * counts.sum() / counts.shape[0]
    rates = (totals + added * usual) / (totals.sum(axis=1, keepdims=True) + added)
    alphabets = np.argsort(-rates[0] * np.log(rates[0] / rates[1]), axis=0, kind="stable")[:ALPHABET].T
    odds = np.log((sides[0].sum(axis=0) + 1) / (sides[1].sum(axis=0) + 1))

    def scores(queries: Queries) -> np.ndarray:
        counts, lengths = counter.transform(queries.texts).tocsc(), np.array([len(_words(t)) for t in queries.texts])
        ratios = []
        for category, alphabet in enumerate(alphabets):
            seen, chances = counts[:, alphabet].toarray(), rates[:, alphabet, category]
            logs = log_polynomials(_with_rest(seen, lengths), _with_rest(chances, 1))
            ratios.append(logs[:, 0] - logs[:, 1])
        return np.column_stack(ratios) + odds

    return scores


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)[:MOST_WORDS] or [text]


def _with_rest(parts: np.ndarray, whole: np.ndarray | int) -> np.ndarray:
    return np.column_stack([parts, whole - parts.sum(axis=1)])
