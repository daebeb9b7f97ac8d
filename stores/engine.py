"""Opening LMDB files, checking them, and putting LMDB's errors in plain words."""

import errno
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import lmdb
from lmdb.verify import VerifyError, verify

from stores.codec import BadValueError
from stores.errors import DamagedStore, StoreError

DATA_FILE = "data.mdb"
LOCK_FILE = "lock.mdb"
READERS = 512
LOCK_SIZE = 64 * (READERS + 2)
ROOM_TO_GROW = 1 << 37  # while one process has the store open
DAMAGE = (
    BadValueError,
    lmdb.BadTxnError,
    lmdb.CorruptedError,
    lmdb.CursorFullError,
    lmdb.IncompatibleError,
    lmdb.InvalidError,
    lmdb.PageFullError,
    lmdb.PageNotFoundError,
    lmdb.VersionMismatchError,
)
# LMDB reports a write that a full disk cut short as an input/output error.
FULL_DISK = (errno.ENOSPC, errno.EIO, errno.EFBIG, errno.EDQUOT)


def is_read_only(folder: Path) -> bool:
    """Whether LMDB could not write a store here, or make one."""
    files = folder / DATA_FILE, folder / LOCK_FILE
    needed = (next(path for path in (file, folder, folder.parent) if path.exists()) for file in files)
    return not all(os.access(path, os.W_OK) for path in needed)


def open_lmdb(folder: Path, read_only: bool = False) -> Any:
    data = folder / DATA_FILE
    # The map costs only address space, unless that is capped.
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    room = ROOM_TO_GROW if cap == resource.RLIM_INFINITY else cap // 8
    size = room + (data.stat().st_size if data.exists() else 0)
    try:
        if read_only:  # even a reader's lock needs a file that can be written
            return lmdb.open(str(folder), map_size=size, readonly=True, lock=False, lib_version=0)
        _reserve_lock_file(folder / LOCK_FILE)
        return lmdb.open(str(folder), map_size=size, mode=0o600, max_readers=READERS, lib_version=0)
    except (lmdb.MemoryError, lmdb.InvalidParameterError) as error:
        if data.exists() and has_faults(folder):  # a damaged header can ask for any amount of memory
            raise BadValueError from error
        raise


def has_faults(folder: Path) -> bool:
    try:
        return bool(verify(str(folder)))
    except VerifyError:
        return True


@contextmanager
def plain_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise DamagedStore(folder) from error
    except (lmdb.MapFullError, lmdb.MapResizedError, lmdb.MemoryError) as error:
        raise StoreError(f"{folder} does not fit under this process's memory limit. Raise it.") from error
    except lmdb.Error as error:
        full = any(os.strerror(code) in str(error) for code in FULL_DISK)
        advice = "Free some disk space" if full else "Check the folder's permissions"
        raise StoreError(f"Cannot use {folder} ({error}). {advice}; nothing saved is lost.") from error


def _reserve_lock_file(path: Path) -> None:
    """LMDB would make it sparse and write to it through a map, which on a full disk is a crash and not an error."""
    if not path.exists() and hasattr(os, "posix_fallocate"):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            os.posix_fallocate(descriptor, 0, LOCK_SIZE)
        except OSError as error:
            if error.errno in FULL_DISK:
                path.unlink()
                raise lmdb.Error(str(error.strerror)) from error
        finally:
            os.close(descriptor)
