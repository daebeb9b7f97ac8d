"""Keeps what is slow to work out from an encoder's files. It saves time only: all works without it."""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file

# A file can change twice within one tick of its file system's clock, and then keeps its times. FAT's tick is longest.
CLOCK_TICK_NS = 2_000_000_000


def remembered(name: str, make: Callable[[], bytes]) -> bytes:
    path = Path(constants.HF_ASSETS_CACHE, "protolabel", name)
    with suppress(OSError):
        return path.read_bytes()
    content = make()
    with suppress(OSError, UserError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as temporary:
            temporary.write_bytes(content)
    return content


def file_digest(path: Path) -> str:
    """The file's SHA-256. It is read again only when its size, times or inode change."""
    status = path.stat()
    if abs(time.time_ns() - status.st_ctime_ns) < CLOCK_TICK_NS:
        return _sha256(path)
    return _settled_digest(path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}")


@cache
def _settled_digest(path: Path, state: str) -> str:
    name = hashlib.sha256(f"{path!r} {state}".encode()).hexdigest()
    return remembered(f"{name}.sha256", lambda: _sha256(path).encode()).decode()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
