"""Where data comes from: every file, pipe and upload becomes unpacked bytes that can be read twice."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, TypeAlias

from pipeline.errors import UserError
from pipeline.files.limits import unpacked_limit

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | Path | IO[bytes] | pd.DataFrame | list[str]"

STANDARD_INPUT = "-"


def is_frame(source: Source) -> bool:
    # Whoever holds a DataFrame has imported pandas already.
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def source_name(source: Source) -> str:
    if is_frame(source):
        return "the DataFrame"
    if isinstance(source, list):
        return "the list"
    if isinstance(source, str | Path):
        return "standard input" if str(source) == STANDARD_INPUT else Path(source).name or str(source)
    return PurePath(str(getattr(source, "name", "the upload"))).name


def extension(name: str) -> str:
    """The extension that names the format: `.csv` for `Log.CSV.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def size_of(stream: IO[bytes]) -> int:
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    return size


def first_bytes(stream: IO[bytes], count: int) -> bytes:
    stream.seek(0)
    start = stream.read(count)
    stream.seek(0)
    return start


def check_unpacked_size(name: str, unpacked_bytes: int, packed_bytes: int) -> None:
    limit = unpacked_limit(packed_bytes)
    if unpacked_bytes > limit:
        raise UserError(
            f"{name} unpacks to more than {limit // 10**6:,} MB, the limit for a file of its size. "
            "If the data is real, save it as an uncompressed text or CSV file."
        )


@contextmanager
def open_bytes(source: "str | Path | IO[bytes]") -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            stream = _seekable(_open(source, stack), stack)
            if first_bytes(stream, 2) == b"\x1f\x8b":
                stream = _gunzip(stream, source_name(source), stack)
        except OSError as error:
            shown = source if isinstance(source, str | Path) else source_name(source)
            raise UserError(f"Cannot read {shown}: {error.strerror or error}. Check the path.") from error
        yield stream


def _open(source: "str | Path | IO[bytes]", stack: ExitStack) -> IO[bytes]:
    if not isinstance(source, str | Path):
        return source
    if str(source) == STANDARD_INPUT:
        return sys.stdin.buffer
    return stack.enter_context(Path(source).expanduser().open("rb"))


def _seekable(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    if stream.seekable():
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _gunzip(stream: IO[bytes], name: str, stack: ExitStack) -> IO[bytes]:
    packed_bytes = size_of(stream)
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as unpacked:
            while chunk := unpacked.read(1 << 20):
                copy.write(chunk)
                check_unpacked_size(name, copy.tell(), packed_bytes)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{name} is a damaged or unfinished gzip file. Copy or pack it again.") from error
    copy.seek(0)
    return copy
