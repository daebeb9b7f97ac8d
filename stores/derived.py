"""The store of all that can be rebuilt: term counts, embeddings, clusters and models."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TypeVar

import numpy as np

from stores.codec import seal, unseal
from stores.engine import DATA_FILE, is_read_only
from stores.environment import Environment
from stores.errors import DamagedStore, ReadOnlyStore
from stores.transaction import Transaction, numbered

T = TypeVar("T")
FOLDER = "derived.lmdb"
FORMAT = 4  # raise it when a stored result changes in layout or meaning: any other format is rebuilt
VECTOR_PREFIX = b"vector/"
DIGEST_SIZE = 12


class DerivedStore:
    """In a read-only project, what is stored is used, and new results and vectors are not kept."""

    def __init__(self, project: Path) -> None:
        self.folder = project / FOLDER
        self._is_read_only = is_read_only(self.folder)
        self._environment: Environment | None = None
        if self._is_read_only and not (self.folder / DATA_FILE).exists():
            return
        try:
            self._connect()
        except DamagedStore:
            self.reset()

    @property
    def environment(self) -> Environment:
        if self._environment is None:
            raise ReadOnlyStore(self.folder)
        return self._environment

    def _connect(self) -> None:
        self._environment = Environment.at(self.folder)
        with self._read() as values:
            stored = values.get("format", int)
        if stored is None and not self._is_read_only:
            with self.environment.write() as values:
                values.put("format", FORMAT)
        elif stored != FORMAT:
            raise DamagedStore(self.folder)

    def _read(self) -> AbstractContextManager[Transaction]:
        return self._environment.read() if self._environment else nullcontext(Transaction({}))

    def reset(self) -> None:
        if self._is_read_only:
            self._environment = None
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        self._connect()

    def stamp(self, stage: str) -> str | None:
        """What the stage's stored result was built from."""
        with self._read() as values:
            return values.get(f"stamp/{stage}", str)

    def result(self, stage: str, kind: type[T], stamp: str | None = None) -> T | None:
        """The stored result; with `stamp`, only if it was built from that."""
        with self._read() as values:
            if stamp is not None and values.get(f"stamp/{stage}", str) != stamp:
                return None
            return values.get(f"result/{stage}", kind)

    def summary(self, stage: str, kind: type[T]) -> T | None:
        """The small part of a result, which can be read without the rest."""
        with self._read() as values:
            return values.get(f"summary/{stage}", kind)

    def put_result(self, stage: str, stamp: str, result: object) -> None:
        if self._is_read_only:
            return
        with self.environment.write() as values:
            values.put(f"summary/{stage}", getattr(result, "summary", None))
            values.put(f"result/{stage}", result)
            values.put(f"stamp/{stage}", stamp)

    def segments(self, series: str, kind: type[T]) -> Iterator[tuple[int, T]]:
        """The number and the small index of each part of a result that grows in parts."""
        with self._read() as values:
            return enumerate(list(values.scan(f"{series}/index", kind)))

    def segment(self, series: str, number: int, kind: type[T]) -> T:
        with self._read() as values:
            return values.require(numbered(f"{series}/body", number), kind)

    def append_segment(self, series: str, index: object, body: object) -> None:
        with self.environment.write() as values:
            number = values.get(f"{series}/length", int) or 0
            values.put(numbered(f"{series}/index", number), index)
            values.put(numbered(f"{series}/body", number), body)
            values.put(f"{series}/length", number + 1)

    def vectors(self, encoder: str, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Which texts have a vector, and those vectors in half precision: (found, width)."""
        with self._read() as values:
            stored = [values.raw.get(key) for key in _vector_keys(encoder, texts)]
            found = np.array([data is not None for data in stored], bool)
            joined = b"".join(unseal(data) for data in stored if data is not None)
        return found, np.frombuffer(joined, np.float16).reshape(found.sum(), -1 if joined else 0)

    def put_vectors(self, encoder: str, texts: Sequence[str], vectors: np.ndarray) -> None:
        if self._is_read_only:
            return
        items = sorted(zip(_vector_keys(encoder, texts), (seal(row.tobytes()) for row in vectors), strict=True))
        with self.environment.write() as values:
            values.raw.cursor().putmulti(items)

    def keep_only_vectors(self, texts: Iterable[str]) -> None:
        """Erases everything but these texts' vectors, which are slow to rebuild and say nothing of other texts."""
        digests = set(map(_digest, texts))

        def drop(values: Transaction) -> None:
            for key in values.all_keys():
                if not key.startswith(VECTOR_PREFIX) or key[-DIGEST_SIZE:] not in digests:
                    values.raw.delete(key)
            values.put("format", FORMAT)

        self.environment.rewrite(drop)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=DIGEST_SIZE).digest()


def _vector_keys(encoder: str, texts: Iterable[str]) -> Iterator[bytes]:
    """Keyed by text, not by query id, so that a corrected query can never get its old vector."""
    prefix = VECTOR_PREFIX + _digest(encoder)[:6]
    return (prefix + _digest(text) for text in texts)
