"""How much of the traffic fits no category."""

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.training.classifier import Classifier

SAMPLED, FREQUENT = 3000, 500


def traffic_shares(snapshot: Snapshot, sampled: np.ndarray, most_frequent: int) -> tuple[np.ndarray, np.ndarray]:
    """The sampled queries and then the other frequent ones, with the share of the traffic that each stands for."""
    pool = snapshot.pool
    frequent = pool.frequent[:most_frequent]
    queries = np.concatenate([sampled, frequent[~np.isin(frequent, sampled)]])
    if not pool.total:
        return queries, np.full(len(queries), 1 / len(queries))
    shares, is_exact = pool.occurrences[queries] / pool.total, np.isin(queries, frequent)
    shares[~is_exact] *= (1 - shares[is_exact].sum()) / (shares[~is_exact].sum() or 1)
    return queries, shares


def uncovered_share(workspace: Workspace, snapshot: Snapshot, classifier: Classifier) -> float:
    if classifier.decision.none_weights is None:
        return 0.0
    sample = load_sample(workspace, snapshot)
    queries, shares = traffic_shares(snapshot, sample.queries[:SAMPLED], FREQUENT)
    return float(shares @ classifier.outcome(views_of_queries(workspace, snapshot, sample, queries)).none[:, 0])
