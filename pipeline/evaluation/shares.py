"""Each category's share of the pool, without encoding all of it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.training.stage import TrainedModel

MOST_FREQUENT = 2000
LEAST_DRAWN = 100
ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Share:
    name: str
    of_queries: float
    of_counts: float


@dataclass(frozen=True)
class PoolShares:
    """A query with several categories counts for each, so shares can add up to more than one."""

    categories: list[Share]  # largest first
    no_category: Share
    counted: int  # queries that were taken one by one
    drawn: int  # random queries that stand for all the others; zero where the shares are exact


def pool_shares(model: TrainedModel, snapshot: Snapshot) -> PoolShares:
    """People's answers come before the model's, as in `predict`."""
    pool, answers = snapshot.pool, snapshot.labels.combined
    labelled = np.fromiter(answers, np.int64)
    labelled = labelled[pool.holds(labelled)]
    frequent, drawn, rest = _strata(snapshot, np.setdiff1d(pool.queries, labelled), model.sample.queries)
    by_people = sparse.csr_array(indicators_of(snapshot, (answers[query] for query in labelled.tolist())))
    indicators = sparse.vstack([by_people, *_model_answers(model, np.concatenate([frequent, drawn]))], format="csr")
    counted = np.concatenate([labelled, frequent])

    def shares(weights: np.ndarray) -> list[float]:
        scale = weights[rest].sum() / max(weights[drawn].sum(), 1)
        stands_for = np.concatenate([weights[counted], scale * weights[drawn]]) / (weights[pool.queries].sum() or 1)
        return [*(stands_for @ indicators).tolist(), float(stands_for[np.diff(indicators.indptr) == 0].sum())]

    names = [*model.category_names, "No category"]
    *categories, none = map(Share, names, shares(np.ones(len(pool.counts))), shares(pool.counts.astype(float)))
    categories.sort(key=lambda share: -share.of_queries)
    if len(drawn) == len(rest):
        return PoolShares(categories, none, len(pool.queries), 0)
    return PoolShares(categories, none, len(counted), len(drawn))


def _strata(snapshot: Snapshot, unlabelled: np.ndarray, sample: np.ndarray) -> tuple[np.ndarray, ...]:
    """The most frequent queries, whose counts a sample would miss; a sample of the rest; and that rest."""
    counts = snapshot.pool.counts[unlabelled]
    top = np.argsort(-counts, kind="stable")[:MOST_FREQUENT]
    frequent = unlabelled[top[counts[top] > 1]]
    rest = np.setdiff1d(unlabelled, frequent, assume_unique=True)
    drawn = np.intersect1d(rest, sample, assume_unique=True)
    if len(drawn) < min(LEAST_DRAWN, len(rest)):  # the other two kinds have used up a small sample
        drawn = np.random.default_rng(snapshot.settings.seed).permutation(rest)[:LEAST_DRAWN]
    return frequent, drawn, rest


def _model_answers(model: TrainedModel, queries: np.ndarray) -> list[sparse.csr_array]:
    chunks = (queries[start : start + ROWS_AT_ONCE] for start in range(0, len(queries), ROWS_AT_ONCE))
    return [sparse.csr_array(model.indicators(chunk)) for chunk in chunks]
