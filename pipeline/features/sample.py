"""The features stage, and the encoded sample that clustering, picking and training start from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.features.embeddings import embed, embed_partitions, encoders_of
from pipeline.features.space import fit_space
from pipeline.features.term_counts import update_term_counts
from pipeline.features.views import Featurizer, Views, stack_views
from pipeline.model.space import FeatureSpace
from pipeline.partitions import PARTITION_SIZE, Runner
from pipeline.progress import in_chunks


@dataclass(frozen=True)
class Encoded:
    """Which queries the features stage has stored vectors for."""

    encoders: tuple[str, ...]  # their identities
    spellings: np.ndarray  # each one's id and checksum, as one number


@dataclass(frozen=True)
class EncodedSample:
    queries: np.ndarray  # in random order
    space: FeatureSpace
    views: Views

    def rows_of(self, queries: np.ndarray) -> np.ndarray:
        """Each query's row, or -1 outside the sample."""
        places = np.searchsorted(self.queries, queries, sorter=self._order).clip(max=len(self.queries) - 1)
        rows = self._order[places]
        return np.where(self.queries[rows] == queries, rows, -1)

    @cached_property
    def featurizer(self) -> Featurizer:
        return Featurizer(self.space)

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.queries)


def require_pool(snapshot: Snapshot) -> None:
    if not len(snapshot.pool.queries):
        raise UserError("The pool is empty. Add queries with: protolabel import PROJECT --queries FILE")


def build_features(workspace: Workspace, snapshot: Snapshot) -> None:
    """Counts every query's words, and encodes the sample."""
    require_pool(snapshot)

    def build() -> Encoded:
        update_term_counts(workspace, snapshot)
        encoders = encoders_of(snapshot)
        table, queries = workspace.queries(), _sample_queries(snapshot)
        encoded = Encoded(tuple(encoder.identity for encoder in encoders), queries << 32 | table.checksums[queries])
        before = workspace.stages.store.result("features", Encoded)
        if before and before.encoders == encoded.encoders:  # even looking up their vectors would take a while
            queries = queries[~np.isin(encoded.spellings, before.spellings)]
        embed(workspace, encoders, table.keys(queries))
        return encoded

    workspace.stages.result("features", snapshot.stamps["features"], Encoded, build)


def encode_pool(workspace: Workspace, snapshot: Snapshot, runner: Runner) -> None:
    table, queries = workspace.queries(), snapshot.pool.queries
    chunks = in_chunks(workspace.progress, "Encoding the pool", len(queries), PARTITION_SIZE)
    for _ in embed_partitions(
        workspace, encoders_of(snapshot), ((None, table.keys(queries[rows])) for rows in chunks), runner
    ):
        pass


def load_sample(workspace: Workspace, snapshot: Snapshot) -> EncodedSample:
    def build() -> EncodedSample:
        queries = _sample_queries(snapshot)
        keys = workspace.queries().keys(queries)
        vectors = embed(workspace.scratch(), encoders_of(snapshot), keys)
        workspace.progress("Finding neighbours", 0, 1)
        space = fit_space(keys, vectors, snapshot.settings.word_rules)
        sample = EncodedSample(queries, space, Featurizer(space).views(keys, vectors))
        workspace.progress("Finding neighbours", 1, 1)
        return sample

    build_features(workspace, snapshot)
    return workspace.stages.result("sample", snapshot.stamps["features"], EncodedSample, build)


def views_of_texts(workspace: Workspace, snapshot: Snapshot, sample: EncodedSample, keys: list[str]) -> Views:
    return sample.featurizer.views(keys, embed(workspace, encoders_of(snapshot), keys))


def views_of_queries(workspace: Workspace, snapshot: Snapshot, sample: EncodedSample, queries: np.ndarray) -> Views:
    rows = sample.rows_of(queries)
    parts = [sample.views.take(rows[rows >= 0])]
    if (rows < 0).any():
        parts.append(views_of_texts(workspace, snapshot, sample, workspace.queries().keys(queries[rows < 0])))
    return stack_views(parts).take(np.argsort(np.argsort(rows < 0, kind="stable")))


def _sample_queries(snapshot: Snapshot) -> np.ndarray:
    return snapshot.pool.sample(snapshot.settings.sample_size, snapshot.settings.seed)
