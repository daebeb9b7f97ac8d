"""Output files appear whole or not at all, and never replace an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.errors import UserError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same extension, which becomes `path` if the block succeeds."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    if not target.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist. Create it, or choose another output.")
    if target.exists() and not target.is_file():
        raise UserError(f"{path} is not a file. Give a file name for the output.")
    temporary = target.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(temporary):
            raise  # about some other file that the block used
        raise UserError(
            f"Cannot write {path}: {error.strerror or error}. Fix that, or choose another output."
        ) from error
    finally:
        temporary.unlink(missing_ok=True)


def refuse_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    for source in inputs:
        if output.exists() and source.exists() and output.samefile(source):
            raise UserError(f"The output {output} would replace the input {source}. Choose another output.")
