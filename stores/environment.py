"""One LMDB environment: its handle, its transactions, and rewriting it."""

import fcntl
import os
import shutil
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stores.codec import BadValueError
from stores.engine import DATA_FILE, has_faults, is_read_only, open_lmdb, plain_errors
from stores.errors import DamagedStore, ReadOnlyStore, StoreError
from stores.transaction import Transaction

WRITER_PATIENCE = 30.0  # seconds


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
        self.is_read_only = is_read_only(folder)
        # Every user of the store shares this lock, so that `alone` can tell when there is no other.
        self._lock = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, os.close, self._lock)
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        self._connect()

    def _connect(self) -> None:
        with plain_errors(self.folder):
            self._handle = open_lmdb(self.folder, self.is_read_only)
            # A finished transaction that someone still refers to would keep the handle open, and bar the next.
            weakref.finalize(self, self._handle.close).atexit = False
            self._handle.reader_check()  # a killed reader would keep old pages from being reused
            needed = (self._handle.info()["last_pgno"] + 1) * self._handle.stat()["psize"]
        # Reading past the file's end would crash. A sound file is short too if its last pages were never written.
        if (self.folder / DATA_FILE).stat().st_size < needed:
            self.verify()

    def verify(self) -> None:
        """Checks the tree's structure without LMDB, which may abort on a damaged page, or skip it in silence."""
        # A commit in mid-check can look like a fault, so writers wait for a second look.
        for transaction in (self.read, self.read if self.is_read_only else self.write):
            with transaction():
                if not has_faults(self.folder):
                    return
        raise DamagedStore(self.folder)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with plain_errors(self.folder), self._handle.begin(buffers=True) as raw:
            yield Transaction(raw)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """On disk when the block ends, or not at all."""
        self._wait_for_writer()
        with plain_errors(self.folder), self._handle.begin(write=True, buffers=True) as raw:
            yield Transaction(raw)

    def _wait_for_writer(self) -> None:
        """LMDB waits for its write lock without limit, and on macOS a killed writer never gives that lock up."""
        if self.is_read_only:
            raise ReadOnlyStore(self.folder)

        def take_turn() -> None:
            with suppress(Exception):  # the real transaction meets the same error, and reports it
                self._handle.begin(write=True).abort()

        waiter = threading.Thread(target=take_turn, daemon=True)
        waiter.start()
        waiter.join(WRITER_PATIENCE)
        if waiter.is_alive():
            raise StoreError(
                f"Nothing was saved: another command has held {self.folder} for {WRITER_PATIENCE:.0f} seconds. "
                "If none is at work, one was killed while writing: stop the screen and all commands, then start again."
            )

    def copy_to(self, folder: Path) -> None:
        """A consistent copy, taken while others write."""
        with self.read() as transaction:
            _fill(folder, transaction.checked_items())

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps other processes out of the store, or fails at once if one is in it."""
        if self.is_read_only:
            raise ReadOnlyStore(self.folder)
        # A failed attempt lets go of the shared lock for a moment, in which no rival's attempt may succeed.
        with locked(self.folder.parent):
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
        self.verify()
        fresh = self.folder / "rewrite"
        shutil.rmtree(fresh, ignore_errors=True)
        with plain_errors(self.folder):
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


def _fill(folder: Path, items: Iterable[tuple[memoryview, memoryview]]) -> None:
    folder.mkdir(mode=0o700)
    try:
        with open_lmdb(folder) as target, target.begin(write=True) as transaction:
            consumed, added = transaction.cursor().putmulti(items, append=True)
            if added < consumed:  # keys out of order
                raise BadValueError
    except BaseException:
        shutil.rmtree(folder)
        raise


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Held until the block or the process ends. Without `wait`, a folder that is held raises BlockingIOError."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)
