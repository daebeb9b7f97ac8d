"""Writes labels and predictions, in the format that the extension names."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import IO, Any

from pipeline.errors import UserError
from pipeline.files import names
from pipeline.files.atomic import whole_file
from pipeline.files.guard import guard
from pipeline.files.records import LabelRow, PredictionBatch
from pipeline.files.sources import extension
from pipeline.files.write.fasttext import fasttext_answer, fasttext_line
from pipeline.files.write.sheets import FLAT, NESTED, Column, Sheet, open_text, write_sheets, write_tab_separated
from pipeline.normalise import collapse

_DECIMALS = 4


def _kdd_line(text: str, categories: tuple[str, ...] | None) -> str:
    return "\t".join((collapse(text), *(categories or ())))


def _guarded_kdd_line(text: str, categories: tuple[str, ...] | None) -> str:
    return guard(collapse(text)) + _guarded_categories(categories or ())


@lru_cache(maxsize=100_000)
def _guarded_categories(categories: tuple[str, ...]) -> str:
    return "".join("\t" + guard(name) for name in categories)


_KDD = {".tsv": _guarded_kdd_line, ".txt": _kdd_line}  # a .tsv file opens in a spreadsheet


def output_format(path: Path) -> str:
    """The extension that picks the format. Call it before long work, to refuse a wrong one early."""
    suffix = extension(path.name)
    packed_twice = suffix in (".xlsx", ".parquet") and path.suffix.lower() == ".gz"
    if suffix not in (*_KDD, *FLAT, *NESTED, *names.FASTTEXT_EXTENSIONS) or packed_twice:
        raise UserError(
            f"Cannot tell the format of {path.name} from its extension. "
            "End it in .tsv, .csv, .xlsx, .parquet, .jsonl or .ft (fastText)."
        )
    return suffix


def holds_labelers(path: Path) -> bool:
    """Whether the format has columns, and so takes a row for each labeller, not one for each query."""
    return output_format(path) in (*FLAT, *NESTED)


def write_labels(path: Path, rows: Iterable[LabelRow]) -> list[str]:
    """Returns a note on each thing that the format could not hold."""
    suffix, answers = output_format(path), list(rows)
    with whole_file(path) as temporary:
        if holds_labelers(path):
            write_sheets(temporary, suffix, [_label_sheet(answers, suffix in FLAT)])
            return []
        line = _KDD.get(suffix, fasttext_answer)
        content = "".join(line(row.text, row.categories) + "\n" for row in answers if not row.skipped)
        with open_text(temporary) as file:
            # Reading drops one byte-order mark, and a text may itself start with one.
            file.write("\ufeff" + content if content.startswith("\ufeff") else content)
    return _losses(answers, suffix)


def write_predictions(path: Path | None, batches: Iterable[PredictionBatch], max_labels: int) -> None:
    """Streams the batches to a file, or with no path to standard output.

    Standard output, .tsv and .txt get the KDD layout, unless columns are kept: those need a header.
    """
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as in a file, whatever the locale
        _write_prediction_text(sys.stdout, ".txt", batches, max_labels)
        sys.stdout.flush()
        return
    suffix = output_format(path)
    with whole_file(path) as temporary:
        if holds_labelers(path):
            sheets = (_prediction_sheet(batch, max_labels, suffix in FLAT) for batch in _peeked(batches)[1])
            write_sheets(temporary, suffix, sheets)
        else:
            with open_text(temporary) as file:
                _write_prediction_text(file, suffix, batches, max_labels)


def _peeked(batches: Iterable[PredictionBatch]) -> tuple[PredictionBatch, Iterator[PredictionBatch]]:
    """The first batch, which is empty if there are none, and all of them."""
    remaining = iter(batches)
    first = next(remaining, PredictionBatch([]))
    return first, chain([first], remaining)


def _write_prediction_text(file: IO[str], suffix: str, batches: Iterable[PredictionBatch], max_labels: int) -> None:
    first, batches = _peeked(batches)
    if first.columns is None:
        file.writelines(_prediction_lines(batches, suffix))
    elif suffix in _KDD:
        sheets = (_prediction_sheet(batch, max_labels, flat=True) for batch in batches)
        write_tab_separated(file, sheets, guarded=suffix == ".tsv")
    else:
        raise UserError(f"A {suffix} file has no columns to keep. Write .csv or .tsv, or leave out --keep-columns.")


def _prediction_lines(batches: Iterable[PredictionBatch], suffix: str) -> Iterator[str]:
    line = _KDD.get(suffix, fasttext_line)
    for batch in batches:
        yield "".join([line(row.text, row.categories) + "\n" for row in batch.predictions])


def _losses(answers: list[LabelRow], suffix: str) -> list[str]:
    notes = []
    if skips := sum(row.skipped for row in answers):
        notes.append(f"Left out skipped queries ({skips:,}), which {suffix} cannot hold.")
    if suffix in _KDD and (empty := sum(row.categories == () and not row.skipped for row in answers)):
        notes.append(f'{suffix} cannot hold "none applies": such queries ({empty:,}) stand alone, as if unanswered.')
    if notes or any(row.labeler or (row.count or 1) != 1 for row in answers):
        notes.append(
            f"{suffix} has no labellers or counts. To keep everything, export .csv, .xlsx, .jsonl or .parquet."
        )
    return notes


def _status(row: LabelRow) -> str | None:
    if row.skipped:
        return names.SKIPPED
    return None if row.categories is None else names.LABELED if row.categories else names.NONE_APPLIES


def _label_sheet(answers: list[LabelRow], flat: bool) -> Sheet:
    categories = [() if row.skipped else row.categories or () for row in answers]
    width = max([1, *map(len, categories)])
    return Sheet(
        [
            Column(names.QUERY, "string", [row.text for row in answers]),
            *(_spread("category", "string", categories, width) if flat else [_listed(categories)]),
            Column(names.STATUS, "string", [_status(row) for row in answers]),
            Column(names.LABELER, "string", [row.labeler for row in answers]),
            Column(names.COUNT, "int64", [row.count for row in answers]),
        ]
    )


def _prediction_sheet(batch: PredictionBatch, max_labels: int, flat: bool) -> Sheet:
    rows = batch.predictions
    categories = [row.categories for row in rows]
    probabilities = _rounded([row.probabilities for row in rows])
    codes = [tuple(batch.codes.get(name, "") for name in chosen) for chosen in categories] if batch.codes else None
    if flat:
        parts = [_spread("category", "string", [_within(chosen, max_labels) for chosen in categories], max_labels)]
        if codes is not None:
            parts.append(_spread("category_id", "string", [_within(each, max_labels) for each in codes], max_labels))
        parts.append(_spread("probability", "double", probabilities, max_labels))
        answers = list(chain.from_iterable(zip(*parts, strict=True)))
    else:
        ids = [] if codes is None else [Column("category_ids", "list of string", codes)]
        answers = [_listed(categories), *ids, Column("probabilities", "list of double", probabilities)]
    who = Column(
        names.ANSWERED_BY,
        "string",
        [names.PEOPLE if row.by_people else names.UNSURE if row.unsure else names.MODEL for row in rows],
    )
    ours = [Column(names.QUERY, "string", [row.text for row in rows]), *answers, who]
    if batch.counts is not None:
        ours.append(Column(names.COUNT, "int64", batch.counts))
    if batch.columns is None:
        return Sheet(ours)
    return Sheet(ours, batch.columns.rename_columns(_free_names(batch.columns.column_names, ours)))


def _rounded(rows: list[tuple[float, ...]]) -> list[list[float]]:
    scale = 10**_DECIMALS  # several times quicker than round(value, digits)
    return [[int(value * scale + 0.5) / scale for value in row] for row in rows]


def _within(categories: tuple[str, ...], width: int) -> tuple[str, ...]:
    """An answer from before `max-labels` was lowered shares its last cell."""
    return categories if len(categories) <= width else (*categories[: width - 1], "; ".join(categories[width - 1 :]))


def _listed(categories: list[tuple[str, ...]]) -> Column:
    return Column(names.CATEGORIES, "list of string", categories)


def _spread(stem: str, kind: str, rows: Sequence[Sequence[Any]], width: int) -> list[Column]:
    ranks = [list(values) for values in zip_longest(*rows)]
    ranks += [[None] * len(rows)] * width
    return [Column(f"{stem}_{rank + 1}", kind, ranks[rank]) for rank in range(width)]


def _free_names(kept: list[str], ours: list[Column]) -> list[str]:
    taken, free = {column.name for column in ours}, []
    for name in kept:
        while name.lower() in taken or names.is_exported_answer(name):
            name = f"input_{name}"
        taken.add(name.lower())
        free.append(name)
    return free
