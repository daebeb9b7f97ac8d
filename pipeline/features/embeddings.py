"""Vectors for texts: from the store where it has them, and otherwise encoded and stored as they come."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from pipeline.data.encoder_choice import choose_encoder
from pipeline.data.settings import write_settings
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.model.encoders.files import encoder_identity, load_encoder, pinned
from pipeline.model.encoders.names import model_names
from pipeline.model.encoders.protocol import Encoder
from pipeline.partitions import LOCAL, PARTITION_SIZE, Runner
from pipeline.progress import in_chunks, silent

Context = TypeVar("Context")
Vectors = list[np.ndarray]  # one (texts, width) array for each encoder
Keep = Callable[[list[str]], list[bool]]
NOTICEABLE = 500  # fewer texts get no progress bar


def snapshot_for_encoding(workspace: Workspace) -> Snapshot:
    """A snapshot whose stamps will last: the encoder and its commit are first recorded, and its files downloaded."""
    choose_encoder(workspace)
    settings = workspace.settings
    if len(workspace.snapshot().pool.queries):  # otherwise the stage has something more useful to say
        if (exact := pinned(settings.encoder)) != settings.encoder:
            write_settings(workspace.folder, settings.changed(encoder=exact))
        for name in model_names(workspace.settings.encoder_in_use):
            if encoder_identity(name) is None:
                load_encoder(name)
    return workspace.snapshot()


def encoders_of(snapshot: Snapshot) -> tuple[Encoder, ...]:
    return tuple(map(load_encoder, snapshot.encoders))


def embed(workspace: Workspace, encoders: Sequence[Encoder], keys: list[str], keep: Keep | None = None) -> Vectors:
    progress = workspace.progress if len(keys) > NOTICEABLE and encoders else silent
    jobs = ((None, keys[rows]) for rows in in_chunks(progress, "Encoding", len(keys), PARTITION_SIZE))
    parts = [vectors for _, vectors in embed_partitions(workspace, encoders, jobs, LOCAL, keep)]
    return [np.concatenate(each) for each in zip(*parts, strict=True)] or [encoder.encode([]) for encoder in encoders]


def embed_partitions(
    workspace: Workspace,
    encoders: Sequence[Encoder],
    partitions: Iterable[tuple[Context, list[str]]],
    runner: Runner,
    keep: Keep | None = None,
) -> Iterator[tuple[Context, Vectors]]:
    """Each partition is stored as soon as it is encoded, so an interrupted run goes on where it stopped.

    `keep` says which new vectors to store; by default all. Texts from outside the project should leave no trace.
    """
    identities = [encoder.identity for encoder in encoders]

    def jobs() -> Iterator[tuple[tuple, list[list[str]]]]:
        for context, keys in partitions:
            stored = [
                workspace.stages.repairing(partial(workspace.stages.store.vectors, identity, keys))
                for identity in identities
            ]
            missing = [[keys[row] for row in np.flatnonzero(~found)] for found, _ in stored]
            yield (context, stored, missing), missing

    for (context, stored, missing), encoded in runner.map(encode_partition, tuple(encoders), jobs()):
        for identity, keys, vectors in zip(identities, missing, encoded, strict=True):
            kept = np.flatnonzero(keep(keys)) if keep and keys else np.arange(len(keys))
            if len(kept):
                put = partial(workspace.stages.store.put_vectors, identity, [keys[row] for row in kept], vectors[kept])
                workspace.stages.repairing(put)
        yield context, [_interleave(found, known, new) for (found, known), new in zip(stored, encoded, strict=True)]


def encode_partition(encoders: Sequence[Encoder], texts: Sequence[list[str]]) -> Vectors:
    """Each encoder's vectors for its list of texts. An encoder travels whole, so this runs on any worker."""
    pairs = zip(encoders, texts, strict=True)
    return [encoder.encode(missing) if missing else np.empty((0, 0), np.float16) for encoder, missing in pairs]


def _interleave(found: np.ndarray, known: np.ndarray, new: np.ndarray) -> np.ndarray:
    if not len(known) or not len(new):
        return new if len(new) else known
    return np.concatenate([known, new])[np.argsort(np.argsort(~found, kind="stable"))]
