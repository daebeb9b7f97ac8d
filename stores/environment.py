"""One LMDB environment: its handle, its transactions, and rewriting it."""

import errno
import fcntl
import os
import resource
import shutil
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import lmdb

from stores.codec import BadValueError
from stores.errors import DamagedStore, StoreError
from stores.transaction import Transaction

DATA_FILE = "data.mdb"
ROOM_TO_GROW = 1 << 37  # while one process has the store open
DAMAGE = (BadValueError, lmdb.InvalidError, lmdb.CorruptedError, lmdb.PageNotFoundError, lmdb.VersionMismatchError)


class Environment:
    """Get one with `Environment.at`: LMDB allows a process a single handle on each store."""

    _open: "weakref.WeakValueDictionary[tuple[int, int], Environment]" = weakref.WeakValueDictionary()
    _opening = threading.Lock()

    @classmethod
    def at(cls, folder: Path) -> "Environment":
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.stat()
        with cls._opening:
            environment = cls._open.get((status.st_dev, status.st_ino)) or cls(folder)
            cls._open[status.st_dev, status.st_ino] = environment
        environment.folder = folder  # the project may have moved since it was first opened
        return environment

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Every user of the store shares this lock, so that `alone` can tell when there is no other.
        self._lock = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, self._lock)
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        self._connect()

    def _connect(self) -> None:
        with self._plain_errors():
            self._handle = _open_lmdb(self.folder)
            # A finished transaction that someone still refers to would keep the handle open, and bar the next.
            weakref.finalize(self, self._handle.close).atexit = False
            self._handle.reader_check()  # a killed reader would keep old pages from being reused
        if self._is_cut_short():
            self._handle.close()
            raise DamagedStore(self.folder)

    def _is_cut_short(self) -> bool:
        """Reading a page past the end of the file would crash the process, so this is checked first."""
        with self._handle.begin():  # keeps writers from reusing the pages that are being checked
            needed = (self._handle.info()["last_pgno"] + 1) * self._handle.stat()["psize"]
            if (self.folder / DATA_FILE).stat().st_size >= needed:
                return False
            # A sound file can be short too, when its last pages were freed before they were written.
            from lmdb.verify import verify

            return bool(verify(str(self.folder)))

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._plain_errors(), self._handle.begin(buffers=True) as raw:
            yield Transaction(raw)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """On disk when the block ends, or not at all."""
        with self._plain_errors(), self._handle.begin(write=True, buffers=True) as raw:
            yield Transaction(raw)

    def copy_to(self, folder: Path) -> None:
        """A consistent copy, taken while others write."""
        with self.read() as transaction:
            _fill(folder, transaction.checked_items())

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other processes out of the store, or fails at once if one is in it."""
        # A failed attempt lets go of the shared lock for a moment, in which no rival's attempt may succeed.
        with _locked(self.folder.parent):
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                fcntl.flock(self._lock, fcntl.LOCK_SH)
                raise StoreError("The project is in use. Stop its screen and other commands, then try again.") from None
        try:
            yield
        finally:
            fcntl.flock(self._lock, fcntl.LOCK_SH)

    def rewrite(self, change: Callable[[Transaction], None]) -> None:
        """Applies `change` by writing a new file, since LMDB leaves deleted bytes in the old one. Needs `alone`."""
        fresh = self.folder / "rewrite"
        shutil.rmtree(fresh, ignore_errors=True)
        with self._plain_errors():
            raw = self._handle.begin(write=True, buffers=True)
            try:
                change(Transaction(raw))
                _fill(fresh, Transaction(raw).checked_items())
            finally:
                raw.abort()
        self._handle.close()
        (fresh / DATA_FILE).replace(self.folder / DATA_FILE)
        os.fsync(self._lock)
        shutil.rmtree(fresh)
        self._connect()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise DamagedStore(self.folder) from error
        except (lmdb.MapFullError, lmdb.MapResizedError, lmdb.MemoryError) as error:
            raise StoreError(f"{self.folder} does not fit under this process's memory limit. Raise it.") from error
        except lmdb.Error as error:
            # LMDB reports a write that a full disk cut short as an input/output error.
            full = any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EIO, errno.EFBIG, errno.EDQUOT))
            advice = "Free some disk space" if full else "Check the folder's permissions"
            raise StoreError(f"Cannot use {self.folder} ({error}). {advice}; nothing saved is lost.") from error


def _open_lmdb(folder: Path) -> Any:
    # The map costs only address space, unless that is capped.
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    size = ROOM_TO_GROW if cap == resource.RLIM_INFINITY else cap // 8
    if (folder / DATA_FILE).exists():
        size += (folder / DATA_FILE).stat().st_size
    return lmdb.open(str(folder), map_size=size, mode=0o600, max_readers=512, lib_version=0)


def _fill(folder: Path, items: Iterable[tuple[memoryview, memoryview]]) -> None:
    folder.mkdir(mode=0o700)
    try:
        with _open_lmdb(folder) as target, target.begin(write=True) as transaction:
            consumed, added = transaction.cursor().putmulti(items, append=True)
            if added < consumed:  # keys out of order
                raise BadValueError
    except BaseException:
        shutil.rmtree(folder)
        raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
