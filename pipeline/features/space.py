"""Fits the feature space on a bounded sample of the pool. After that, a text's features depend on the text alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline.features.landmarks import fit_landmarks
from pipeline.features.views import Featurizer
from pipeline.model.space import TERM_BUCKETS, FeatureSpace, TermWeights
from pipeline.model.words import WordRules
from pipeline.numerics.tfidf import smoothed_idf

CENTRE_PRIOR = 20  # the mean of a handful of queries is mostly their topic, so it is shrunk towards zero
FEWEST_QUERIES = 3  # behind any centre or idf, so that the space tells of no single query


def fit_space(keys: list[str], vectors: Sequence[np.ndarray], rules: WordRules) -> FeatureSpace:
    scale = np.float32((len(keys) >= FEWEST_QUERIES) / (len(keys) + CENTRE_PRIOR))
    centres = [scale * each.sum(axis=0, dtype=np.float32) for each in vectors]
    space = FeatureSpace(centres, None, unweighted_terms(rules))
    plain = Featurizer(space).views(keys, vectors)
    landmarks = fit_landmarks(plain.embedding.astype(np.float32)) if centres else None
    return FeatureSpace(centres, landmarks, with_idf(space.terms, plain.lexical.indices, len(keys)))


def unweighted_terms(rules: WordRules, character_grams: bool = True) -> TermWeights:
    return TermWeights(np.empty(0, np.int32), np.empty(0, np.float32), 1.0, character_grams, rules)


def with_idf(weights: TermWeights, terms: np.ndarray, queries: int) -> TermWeights:
    """`terms` holds the distinct terms of each of so many queries."""
    holders = np.bincount(terms, minlength=TERM_BUCKETS)
    common = np.flatnonzero(holders >= FEWEST_QUERIES).astype(np.int32)
    return replace(
        weights,
        terms=common,
        idf=smoothed_idf(holders[common], queries),
        rare_idf=float(smoothed_idf(np.ones(()), queries)),
    )
