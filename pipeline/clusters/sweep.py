"""Clusters the same queries in several ways, and judges each way by the same measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pipeline.arguments import listed
from pipeline.clusters.clustering import REFINE_PASSES
from pipeline.clusters.quality import label_mix
from pipeline.clusters.table import known
from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.features.term_counts import words_of
from pipeline.numerics.bisecting import Clustering, bisecting_kmeans
from pipeline.numerics.tfidf import tfidf
from pipeline.numerics.vectors import Rows, cluster_sums, squared_lengths, unit_rows

REPRESENTATIONS = ("counts", "tf-idf", "embeddings")
SIMILARITIES = ("cosine", "correlation")
DEFAULT_ROWS = 5000
MOST_TERMS = 4000  # correlation makes the rows dense
SHUFFLES = 10


@dataclass(frozen=True)
class SweepRow:
    """A fit is I2 / n: the mean cosine of a query to its cluster's centroid."""

    representation: str
    similarity: str
    clusters: int  # as asked for
    found: int  # fewer where there are too few distinct rows
    own_fit: float  # on the rows that were clustered, so not comparable across representations
    tfidf_fit: float
    embeddings_fit: float | None
    largest_share: float
    empty_rows: int  # they hold none of the terms kept, and join the largest cluster
    purity: float | None
    entropy: float | None
    chance_purity: float | None  # with the labelled queries shuffled


@dataclass(frozen=True)
class Sweep:
    queries: int
    labelled: int
    trials: list[SweepRow]


def run_sweep(
    workspace: Workspace, counts: Sequence[int], similarities: Sequence[str], representations: Sequence[str], rows: int
) -> Sweep:
    """An empty sequence means every choice. The project's own clustering is left alone."""
    snapshot = snapshot_for_encoding(workspace)
    available = REPRESENTATIONS if snapshot.encoders else REPRESENTATIONS[:-1]
    similarities, representations = _among(similarities, SIMILARITIES), _among(representations, available)
    if min([rows, *counts]) < 1:
        raise UserError("The numbers of clusters and of rows must be at least 1.")
    queries, indicators = _queries(workspace, snapshot, rows)
    counts = sorted(set(counts) or {max(round(factor * len(queries) ** 0.5), 1) for factor in (0.25, 0.5, 1, 2)})
    clustered, judged = _representations(workspace, snapshot, queries)
    seed, trials = snapshot.settings.seed, list[SweepRow]()
    total = len(representations) * len(similarities) * len(counts)
    for names in product(representations, similarities):
        clustered_rows = prepared(clustered[names[0]], names[1])
        for count in counts:
            workspace.progress("Clustering", len(trials), total)
            found = bisecting_kmeans(clustered_rows, count, seed, REFINE_PASSES)
            trials.append(_trial(names, count, found, clustered_rows, judged, indicators, seed))
    workspace.progress("Clustering", total, total)
    return Sweep(len(queries), len(indicators), trials)


def prepared(rows: Rows, similarity: str) -> Rows:
    """Rows whose dot products are the similarity. Correlation is the cosine of rows less their own means."""
    if similarity == "correlation" and rows.shape[1] > 1:
        rows = rows if isinstance(rows, np.ndarray) else rows.toarray()
        rows = rows - rows.mean(axis=1, keepdims=True)
    return unit_rows(rows)


def _among(chosen: Sequence[str], available: Sequence[str]) -> list[str]:
    for name in listed(chosen):
        if name not in available:
            raise UserError(f'This project cannot sweep "{name}". Choose from {", ".join(available)}.')
    return list(dict.fromkeys(listed(chosen) or available))


def _queries(workspace: Workspace, snapshot: Snapshot, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Labelled queries, up to half of the rows, then random ones; and the former's answers."""
    drawn = load_sample(workspace, snapshot).queries
    labelled = np.random.default_rng(snapshot.settings.seed).permutation(np.fromiter(snapshot.training, np.int64))
    others = drawn[~np.isin(drawn, labelled)]
    labelled = labelled[: max(rows // 2, rows - len(others))]
    indicators = indicators_of(snapshot, (snapshot.training[query] for query in labelled.tolist()))
    return np.concatenate([labelled, others])[:rows], indicators


def _representations(
    workspace: Workspace, snapshot: Snapshot, queries: np.ndarray
) -> tuple[dict[str, Rows], dict[str, Rows]]:
    """The rows to cluster, and those to judge by. Both similarities get the same terms: the commonest."""
    words = words_of(workspace.queries().keys(queries), snapshot.settings)
    kept = np.sort(np.argsort(-np.bincount(words.matrix.indices), kind="stable")[:MOST_TERMS])
    judged: dict[str, Rows] = {"tf-idf": tfidf(words)}
    if snapshot.encoders:
        sample = load_sample(workspace, snapshot)
        judged["embeddings"] = views_of_queries(workspace, snapshot, sample, queries).geometry
    return judged | {"counts": words.matrix[:, kept], "tf-idf": judged["tf-idf"][:, kept]}, judged


def _trial(
    names: tuple[str, str],
    count: int,
    found: Clustering,
    clustered_rows: Rows,
    judged: dict[str, Rows],
    indicators: np.ndarray,
    seed: int,
) -> SweepRow:
    def fit(rows: Rows) -> float:
        sums = cluster_sums(rows, found.assignment, found.cluster_count)
        return float(np.sqrt(squared_lengths(sums)).sum() / rows.shape[0])

    labelled, rng = found.assignment[: len(indicators)], np.random.default_rng(seed)
    mix = label_mix(labelled, indicators, found.cluster_count)
    chance = [
        label_mix(rng.permutation(labelled), indicators, found.cluster_count).overall_purity for _ in range(SHUFFLES)
    ]
    return SweepRow(
        *names,
        clusters=count,
        found=found.cluster_count,
        own_fit=fit(clustered_rows),
        tfidf_fit=fit(judged["tf-idf"]),
        embeddings_fit=fit(judged["embeddings"]) if "embeddings" in judged else None,
        largest_share=float(np.bincount(found.assignment).max() / len(found.assignment)),
        empty_rows=int((squared_lengths(clustered_rows) == 0).sum()),
        purity=known(mix.overall_purity),
        entropy=known(mix.overall_entropy),
        chance_purity=known(float(np.mean(chance))),
    )
