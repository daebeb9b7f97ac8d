"""Keeps what is slow to work out from an encoder's files. It saves time only: all works without it."""

import hashlib
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file

# A file can change twice within one tick of its file system's clock, and then keeps its times.
SECOND_NS = 10**9
FINE_TICK_NS, COARSE_TICK_NS = SECOND_NS // 20, 2 * SECOND_NS


def remembered(name: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, or gave before under this name. A checksum goes first, so that damage is never believed."""
    path = Path(constants.HF_ASSETS_CACHE, "protolabel", name)
    with suppress(OSError), path.open("rb", buffering=0) as file:
        checksum, content = file.read(4), file.read()
        if checksum == zlib.crc32(content).to_bytes(4):
            return content
    content = make()
    with suppress(OSError, UserError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as temporary:
            temporary.write_bytes(zlib.crc32(content).to_bytes(4) + content)
    return content


def file_digest(path: Path) -> str:
    """The file's SHA-256. It is read again only when its size, times or inode change."""
    status = path.stat()
    tick = FINE_TICK_NS if status.st_ctime_ns % SECOND_NS else COARSE_TICK_NS
    if any(abs(time.time_ns() - changed) < tick for changed in (status.st_ctime_ns, status.st_mtime_ns)):
        return _sha256(path)
    return _settled_digest(path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}")


@cache
def _settled_digest(path: Path, state: str) -> str:
    name = hashlib.sha256(f"{path!r} {state}".encode()).hexdigest()
    return remembered(f"{name}.digest", lambda: _sha256(path).encode()).decode()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
