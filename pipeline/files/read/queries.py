"""From a table to queries, with how often each occurred."""

from collections.abc import Iterator
from dataclasses import replace

from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.counts import count_column, counts_are_volumes, read_counts
from pipeline.files.columns.dates import Days, Readings, date_column, date_columns, given_day, segment_column
from pipeline.files.columns.header import Expected
from pipeline.files.columns.label_columns import flag_columns
from pipeline.files.columns.roles import describe, text_column
from pipeline.files.limits import MAX_CATEGORY_LENGTH
from pipeline.files.names import ANNOTATION, is_label_name
from pipeline.files.read.text_checks import TextChecks
from pipeline.files.records import QueryBatch, Reading, ReadOptions
from pipeline.files.table import Block, Table, is_number, valid_unicode
from pipeline.normalise import collapse

_BATCH_ROWS = 100_000


def queries_in(
    table: Table, known: CategoryNames, expected: Expected, options: ReadOptions, reading: Reading
) -> Iterator[QueryBatch]:
    text = text_column(table, options, expected, reading)
    table.record_choice(reading, text_column=[text])
    dated = date_columns(table, text)
    count = count_column(table, text, {*dated, *flag_columns(table, known)}, options, reading)
    are_volumes = count is not None and counts_are_volumes(table, text, count)
    if are_volumes:
        reading.notes.append("A search volume belongs to its keyword, so repeats of it are not added up.")
    day = date_column(table, [column for column in dated if column != count], are_volumes, options, reading)
    segment = segment_column(table, {text, count, day}, options, reading)
    table.record_choice(reading, count_column=[count], date_column=[day], segment_column=[segment])
    if labels := [column for column in _label_columns(table, text, known) if column not in (count, day, segment)]:
        ignored = f"Did not read the categories in column {describe(table, labels[:6])}."
        reading.notes.append(f"{ignored} To keep them, import the file with --labels.")

    def batches() -> Iterator[tuple[QueryBatch, Block]]:
        checks = TextChecks()
        for block in table.pieces(_BATCH_ROWS):
            texts, kept = checks.usable(block, text)
            if texts:
                counts = None if count is None else read_counts(table, kept, count, reading)
                segments = None if segment is None else _segments(kept.texts(segment))
                yield QueryBatch(texts, counts, are_volumes, segments=segments), kept
        checks.report(reading)

    if day is not None:
        return _with_days(batches(), Days(day, options.date_order, reading))
    given = given_day(options)
    return (replace(batch, days=[given] * len(batch.texts)) if given else batch for batch, _ in batches())


def _segments(cells: list[str]) -> list[str]:
    names = {text: collapse(valid_unicode(text))[:MAX_CATEGORY_LENGTH] for text in set(cells)}
    return [names[text] for text in cells]


def _with_days(batches: Iterator[tuple[QueryBatch, Block]], days: Days) -> Iterator[QueryBatch]:
    """Batches wait for the first date that shows whether the day or the month comes first."""
    waiting: list[tuple[QueryBatch, list[Readings]]] = []
    for batch, block in batches:
        waiting.append((batch, days.read(block)))
        if days.is_settled:
            yield from (replace(each, days=days.settled(rows)) for each, rows in waiting)
            waiting = []
    yield from (replace(each, days=days.settled(rows)) for each, rows in waiting)


def _label_columns(table: Table, text: int, known: CategoryNames) -> list[int]:
    def holds_categories(column: int) -> bool:
        name, examples = table.names[column], [each for each in table.examples(column)[:50] if each != "[]"]
        if is_label_name(name) or name.startswith(ANNOTATION):
            return bool(examples)
        return 2 * sum(known.is_known(each) and not is_number(each) for each in examples) > len(examples)

    others = [column for column in range(min(len(table.names), 200)) if column != text]
    return flag_columns(table, known) or list(filter(holds_categories, others))
