"""Scores at each level of the category tree, and the commonest confusions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pipeline.model.tree import CategoryTree
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Judged, Score

CONFUSIONS_SHOWN = 10


@dataclass(frozen=True)
class LevelScore(Score):
    """With every category cut to its first levels."""

    level: int  # from 1


@dataclass(frozen=True)
class Confusion:
    wanted: str
    given: str
    queries: float  # as a mean over the judges


def level_scores(
    names: Sequence[str], given: np.ndarray, judges: Sequence[Judged], weights: np.ndarray | None
) -> list[LevelScore]:
    """Empty for a flat list."""
    tree, scores = CategoryTree(names), []
    for level in range(tree.depth if tree.depth > 1 else 0):
        rolled = [Judged(judge.rows, tree.rolled_up(judge.truth, level)) for judge in judges]
        score = metrics.mean_score(metrics.judge_scores(tree.rolled_up(given, level), rolled, weights))
        scores.append(LevelScore(**vars(score), level=level + 1))
    return scores


def confusions(names: Sequence[str], given: np.ndarray, judges: Sequence[Judged]) -> list[Confusion]:
    """Pairs of a category that the model missed and one that it wrongly gave to the same query, commonest first."""
    pairs = Counter[tuple[int, int]]()
    for judge in judges:
        for answer, truth in zip(given[judge.rows], judge.truth, strict=True):
            pairs.update(product(np.flatnonzero(truth & ~answer).tolist(), np.flatnonzero(answer & ~truth).tolist()))
    commonest = pairs.most_common(CONFUSIONS_SHOWN)
    return [Confusion(names[wanted], names[wrong], times / len(judges)) for (wanted, wrong), times in commonest]
