"""A table with a header, in the format that a file's extension names."""

from collections.abc import Iterable
from pathlib import Path

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file
from pipeline.files.names import FASTTEXT_EXTENSIONS
from pipeline.files.write.sheets import FLAT, NESTED, Sheet, open_text, write_sheets, write_tab_separated
from pipeline.files.write.writers import output_format


def table_format(path: Path) -> str:
    """Call it before long work, to refuse a wrong extension early."""
    suffix = output_format(path)
    if suffix in FASTTEXT_EXTENSIONS:
        raise UserError(f"{path.name} would be a fastText file, which has no columns. End it in .csv or .tsv.")
    return suffix


def write_table(path: Path, sheets: Iterable[Sheet]) -> None:
    """Needs at least one sheet, which may be empty."""
    suffix = table_format(path)
    with whole_file(path) as temporary:
        if suffix in (*FLAT, *NESTED):
            write_sheets(temporary, suffix, sheets)
        else:
            with open_text(temporary) as file:
                write_tab_separated(file, sheets, guarded=suffix == ".tsv")
