"""Vectors for texts: from the store where it has them, and otherwise encoded and stored as they come."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from pipeline.data.workspace import Workspace
from pipeline.partitions import LOCAL, PARTITION_SIZE, Runner
from pipeline.progress import in_chunks, silent

Context = TypeVar("Context")
Vectors = list[np.ndarray]  # one (texts, width) array for each encoder
Keep = Callable[[list[str]], list[bool]]
NOTICEABLE = 500  # fewer texts get no progress bar


def embed(workspace: Workspace, encoders: Sequence[str], keys: list[str], keep: Keep | None = None) -> Vectors:
    progress = workspace.progress if len(keys) > NOTICEABLE and encoders else silent
    jobs = ((None, keys[rows]) for rows in in_chunks(progress, "Encoding", len(keys), PARTITION_SIZE))
    parts = [vectors for _, vectors in embed_partitions(workspace, encoders, jobs, LOCAL, keep)]
    return [np.concatenate(each) for each in zip(*parts, strict=True)]


def embed_partitions(
    workspace: Workspace,
    encoders: Sequence[str],
    partitions: Iterable[tuple[Context, list[str]]],
    runner: Runner,
    keep: Keep | None = None,
) -> Iterator[tuple[Context, Vectors]]:
    """Each partition is stored as soon as it is encoded, so an interrupted run goes on where it stopped.

    `keep` says which new vectors to store; by default all. Texts from outside the project should leave no trace.
    """
    shelves = list(map(_shelf, encoders))

    def jobs() -> Iterator[tuple[tuple, list[list[str]]]]:
        for context, keys in partitions:
            stored = [
                workspace.stages.repairing(partial(workspace.stages.store.vectors, shelf, keys)) for shelf in shelves
            ]
            missing = [[keys[row] for row in np.flatnonzero(~found)] for found, _ in stored]
            yield (context, stored, missing), missing

    for (context, stored, missing), encoded in runner.map(encode_partition, tuple(encoders), jobs()):
        for shelf, keys, vectors in zip(shelves, missing, encoded, strict=True):
            kept = np.flatnonzero(keep(keys)) if keep and keys else np.arange(len(keys))
            if len(kept):
                put = partial(workspace.stages.store.put_vectors, shelf, [keys[row] for row in kept], vectors[kept])
                workspace.stages.repairing(put)
        yield context, [_interleave(found, known, new) for (found, known), new in zip(stored, encoded, strict=True)]


def keep_none(keys: list[str]) -> list[bool]:
    return [False] * len(keys)


def encode_partition(encoders: Sequence[str], texts: Sequence[list[str]]) -> Vectors:
    """Each encoder's vectors for its own list of texts. Needs no project, so it can run on any worker."""
    return [_encode(encoder, own) for encoder, own in zip(encoders, texts, strict=True)]


def _encode(encoder: str, texts: list[str]) -> np.ndarray:
    if not texts:
        return np.empty((0, 0), np.float16)
    from pipeline.model.encoders.files import load_encoder  # slow to import, and not needed when all is cached

    return load_encoder(encoder).encode(texts)


def _interleave(found: np.ndarray, known: np.ndarray, new: np.ndarray) -> np.ndarray:
    if not len(known) or not len(new):
        return new if len(new) else known
    return np.concatenate([known, new])[np.argsort(np.argsort(~found, kind="stable"))]


def _shelf(encoder: str) -> str:
    """What vectors are stored under. A folder's model may be replaced, so its files' ages count too."""
    if not Path(encoder).is_absolute():
        return encoder
    models = sorted(path for pattern in ("*.onnx", "*/*.onnx", "*.safetensors") for path in Path(encoder).glob(pattern))
    return f"{encoder} {[path.stat().st_mtime_ns for path in models]}"
