"""What the pool teaches before any label: its centre, its topics and how common its terms are.

All of it is a sum over several queries, so that a model can carry it without carrying the log.
"""

from dataclasses import dataclass

import numpy as np

from pipeline.model.words import WordRules

TERM_BUCKETS = 1_048_573  # a prime; terms are known only by their hash, modulo this


@dataclass(frozen=True)
class Landmarks:
    """Small groups of similar pool queries. A text's context is a weighted mean over the nearest groups."""

    projection: np.ndarray  # (width, searched width): the pool's principal directions
    positions: np.ndarray  # (groups, searched width), unit length
    surroundings: np.ndarray  # (groups, width): the mean embedding of the queries around each group
    nearest: int  # how many groups make a context


@dataclass(frozen=True)
class TermWeights:
    """Inverse document frequencies."""

    terms: np.ndarray  # the hashes of the common terms
    idf: np.ndarray
    rare_idf: float  # of every other term
    character_grams: bool = True  # beside words and word pairs
    rules: WordRules = WordRules()


@dataclass(frozen=True)
class FeatureSpace:
    centres: list[np.ndarray]  # one for each encoder
    landmarks: Landmarks | None  # None without embeddings, or with too few queries for any to be near
    terms: TermWeights
