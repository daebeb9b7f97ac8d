"""The rows that proposals are found in: each sampled query, averaged along the graph of its neighbours."""

import numpy as np
from scipy import sparse

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.sample import load_sample
from pipeline.features.views import Views
from pipeline.numerics.neighbours import nearest
from pipeline.numerics.vectors import drop_unused_columns, unit_rows

LEXICAL_WIDTH, LEXICAL_WEIGHT = 300, 0.7
TERMS_FOR_FULL_WEIGHT = 110  # about eight words; shorter queries share terms mostly by chance
NEIGHBOURS, STEPS = 10, 4
QUERIES_PER_NEIGHBOUR = 40  # in a small pool, ten neighbours would reach into other topics
WIDTH = 128
EVENNESS = 0.1  # directions are divided by their variance to this power, so that broad themes hide no narrow topic


def load_topic_rows(workspace: Workspace, snapshot: Snapshot) -> np.ndarray:
    """A unit-length row for each query of the encoded sample."""

    def build() -> np.ndarray:
        views = load_sample(workspace, snapshot).views
        workspace.progress("Finding topics", 0, 1)
        rows = topic_rows(views, snapshot.settings.seed)
        workspace.progress("Finding topics", 1, 1)
        return rows

    return workspace.stages.result("topics", snapshot.stamps["features"], np.ndarray, build)


def topic_rows(views: Views, seed: int) -> np.ndarray:
    """Neighbours are found by meaning and by spelling together, since each alone confuses different queries."""
    embedding, lexical = views.embedding.astype(np.float32), _dense_lexical(views.lexical, seed)
    rows = embedding if embedding.shape[1] else lexical
    if count := min(NEIGHBOURS, len(rows) // QUERIES_PER_NEIGHBOUR):
        weight = LEXICAL_WEIGHT * min(views.lexical.nnz / len(rows) / TERMS_FOR_FULL_WEIGHT, 1)
        both = unit_rows(np.hstack([embedding, weight * lexical]))
        steps = _steps(nearest(both, both, count + 1)[0])
        for _ in range(STEPS):
            rows = steps @ rows
    averaged = _principal(unit_rows(rows), EVENNESS)
    # Averaging alone blurs topics that have only a few queries.
    return _principal(np.hstack([averaged, views.geometry if embedding.shape[1] else lexical]), 0)


def _principal(rows: np.ndarray, evenness: float) -> np.ndarray:
    variances, directions = np.linalg.eigh(rows.T @ rows)
    return unit_rows(rows @ directions[:, -WIDTH:] / np.maximum(variances[-WIDTH:], 1e-6) ** evenness)


def _dense_lexical(lexical: sparse.csr_array, seed: int) -> np.ndarray:
    from sklearn.utils.extmath import randomized_svd  # slow to import

    used = drop_unused_columns(lexical)[0]
    if not used.nnz:
        return np.zeros((used.shape[0], 1), np.float32)
    left, values, _ = randomized_svd(used, min(LEXICAL_WIDTH, *used.shape), n_iter=2, random_state=seed % 2**32)
    return unit_rows((left - left.mean(axis=0)) * values)


def _steps(neighbours: np.ndarray) -> sparse.csr_array:
    """(rows, rows): a step to a row's neighbours, and to those whose neighbour it is. It finds itself first."""
    rows, count = neighbours[:, 1:].shape
    parts = np.ones(rows * count, np.float32), neighbours[:, 1:].ravel(), np.arange(rows + 1) * count
    links = sparse.csr_array(parts, shape=(rows, rows))
    links = links + links.T
    return sparse.diags_array(1 / links.sum(axis=1)) @ links
