"""Writes columns to any of the formats that have them."""

import csv
import gzip
import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from pipeline.files.guard import guard
from pipeline.files.table import Row, as_text
from pipeline.files.write.xlsx import write_xlsx

if TYPE_CHECKING:
    import pyarrow as pa

FLAT = (".csv", ".xlsx")
NESTED = (".jsonl", ".ndjson", ".parquet")

_NEGATIVE_NUMBER = re.compile(r"-\d+([.,]\d+)?%?")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # an Arrow type's name, or `list of` one
    values: list[Any]


@dataclass(frozen=True)
class Sheet:
    """Consecutive rows: our columns, then those kept from the input."""

    columns: list[Column]
    kept: "pa.Table | None" = None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns] + (self.kept.column_names if self.kept is not None else [])

    def kept_values(self) -> list[list[Any]]:
        return [] if self.kept is None else [column.to_pylist() for column in self.kept.columns]

    def rows(self) -> Iterator[Row]:
        return zip(*(column.values for column in self.columns), *self.kept_values(), strict=True)


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with path.open("wb") as file:
        # With no name and no time in the gzip header, the same data gives the same bytes.
        binary: Any = gzip.GzipFile("", "wb", 4, file, mtime=0) if path.suffix.lower() == ".gz" else file
        with io.TextIOWrapper(binary, encoding="utf-8", newline="") as text:
            yield text


def write_sheets(path: Path, extension: str, sheets: Iterable[Sheet]) -> None:
    """Needs at least one sheet, which may be empty."""
    if extension == ".xlsx":
        write_xlsx(path, _header_and_rows(sheets))
    elif extension == ".parquet":
        _write_parquet(path, map(_arrow, sheets))
    else:
        with open_text(path) as file:
            (_write_csv if extension == ".csv" else _write_json_lines)(file, sheets)


def _header_and_rows(sheets: Iterable[Sheet]) -> Iterator[Row]:
    for number, sheet in enumerate(sheets):
        if number == 0:
            yield sheet.names
        yield from sheet.rows()


def write_tab_separated(file: IO[str], sheets: Iterable[Sheet], guarded: bool) -> None:
    write_rows(csv.writer(file, delimiter="\t", lineterminator="\n"), sheets, guarded)


def _write_csv(file: IO[str], sheets: Iterable[Sheet]) -> None:
    file.write("\ufeff")  # without the mark, Excel reads UTF-8 as the local code page
    write_rows(csv.writer(file), sheets, guarded=True)


def write_rows(writer: Any, sheets: Iterable[Sheet], guarded: bool) -> None:
    for number, sheet in enumerate(sheets):
        if number == 0:
            writer.writerow(map(guard if guarded else str, sheet.names))
        ours = [_guarded(each.values) if guarded and each.kind == "string" else each.values for each in sheet.columns]
        kept = [list(map(_kept_cell if guarded else as_text, values)) for values in sheet.kept_values()]
        writer.writerows(zip(*ours, *kept, strict=True))


def _guarded(texts: list[str | None]) -> list[str | None]:
    changed = {text: safe for text in set(texts) if text and (safe := guard(text)) is not text}
    return [changed.get(text or "", text) for text in texts] if changed else texts


def _kept_cell(value: Any) -> str:
    text = as_text(value)
    return text if text.startswith("-") and _NEGATIVE_NUMBER.fullmatch(text) else guard(text)


def _write_json_lines(file: IO[str], sheets: Iterable[Sheet]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
    for sheet in sheets:
        names = sheet.names
        kept = [[_finite(value) for value in values] for values in sheet.kept_values()]
        rows = zip(*(column.values for column in sheet.columns), *kept, strict=True)
        file.writelines(encode(dict(zip(names, row, strict=True))) + "\n" for row in rows)


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _write_parquet(path: Path, tables: "Iterator[pa.Table]") -> None:
    import pyarrow.parquet as pq

    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _arrow(sheet: Sheet) -> "pa.Table":
    import pyarrow as pa

    arrays = []
    for column in sheet.columns:
        kind = pa.type_for_alias(column.kind.removeprefix("list of "))
        arrays.append(pa.array(column.values, pa.list_(kind) if column.kind.startswith("list of ") else kind))
    return pa.Table.from_arrays(arrays + (sheet.kept.columns if sheet.kept is not None else []), sheet.names)
