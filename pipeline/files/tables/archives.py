"""Zip files, such as Search Console's download, and the choice among the tables in one file."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import IO

from pipeline.errors import UserError
from pipeline.files.notes import listed, quoted
from pipeline.files.records import Reading
from pipeline.files.sources import check_unpacked_size, size_of

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
MOST_MEMBERS = 100


def members(archive: zipfile.ZipFile, stream: IO[bytes], reading: Reading) -> list[str]:
    """The files that a person would see."""
    check_unpacked_size(reading.name, sum(part.file_size for part in archive.infolist()), size_of(stream))
    names = [part.filename for part in archive.infolist() if not part.is_dir()]
    return [name for name in names if not any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)]


def named_sheet(names: Sequence[str], wanted: str, reading: Reading) -> str:
    for name in names:
        if wanted.casefold() in (name.casefold(), PurePosixPath(name).stem.casefold()):
            return name
    raise UserError(f"{reading.name} has no {quoted(wanted)}. Give --sheet one of {listed(names)}.")


def note_sheet(name: str, reading: Reading) -> None:
    reading.sheet = name
    if len(reading.sheets) > 1:
        others = listed([other for other in reading.sheets if other != name], 6)
        reading.notes.append(f"Read {quoted(name)}, not {others}. To change that, use --sheet.")
