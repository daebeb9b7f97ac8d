"""From a table to people's answers."""

from dataclasses import replace

from pipeline.errors import UserError
from pipeline.files import names
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.counts import read_counts
from pipeline.files.columns.header import Hints
from pipeline.files.columns.label_columns import LabelColumns, is_own_column, joined_levels, label_columns
from pipeline.files.columns.roles import count_column, text_column
from pipeline.files.notes import Tally, error_at
from pipeline.files.read.unusable_texts import Screening
from pipeline.files.records import LabelRow, Reading, ReadOptions
from pipeline.files.table import Block, Row, Table, cell, cell_text, valid_unicode


def answers_in(
    table: Table, known: CategoryNames, hints: Hints, options: ReadOptions, reading: Reading
) -> list[LabelRow]:
    text = text_column(table, options, hints, reading)
    # With no header, a column of numbers may as well be numbered categories.
    numbered = table.header is None and not options.count_column and any(map(known.is_known, table.examples(1)))
    count = None if numbered else count_column(table, text, options, reading)
    labeler, status = table.find(*names.LABELER_NAMES), table.find(names.STATUS)
    texts, block = _usable_rows(table, text, reading)
    columns = label_columns(table, block.rows, {text, count, labeler}, known, options, reading)
    marker = _predictions_marker(table, columns)
    if marker is not None:
        texts, block = _peoples_rows(texts, block, marker, reading)

    cells = CategoryCells(known, reading)
    answers = []
    for query, line, row in zip(texts, block.lines, block.rows, strict=True):
        entries = _entries(row, columns, known)
        state = names.NONE_APPLIES if marker is not None else names.column_key(cell_text(row, status))
        categories = cells.read(entries, line) if entries or state == names.NONE_APPLIES else None
        person = valid_unicode(cell_text(row, labeler)) or None
        answers.append(LabelRow(query, categories, categories is None and state == names.SKIPPED, person))
    cells.report()
    _note_unanswered(answers, block, reading)
    return answers if count is None else _with_counts(answers, block, count, reading)


class CategoryCells:
    """Reads cells as categories, refusing what is unknown and noting what was repaired."""

    def __init__(self, known: CategoryNames, reading: Reading) -> None:
        self._known, self._reading = known, reading
        self._split = Tally("Repaired a lost separator between categories")

    def read(self, entries: list[str], line: int) -> tuple[str, ...]:
        categories: list[str] = []
        for entry in entries:
            ways = self._known.splits(entry)
            if len(ways) != 1:
                raise error_at(self._reading, line, self._known.problem(entry))
            if self._known.lost_separator(entry):
                self._split.add(line)
            categories += ways[0]
        return tuple(dict.fromkeys(categories))

    def report(self) -> None:
        self._split.report(self._reading)


def _usable_rows(table: Table, text: int, reading: Reading) -> tuple[list[str], Block]:
    screening = Screening()
    texts, rows, lines = list[str](), list[Row](), list[int]()
    for block in table.blocks:
        some, kept = screening.usable(block, text)
        texts += some
        rows += kept.rows
        lines += kept.lines
    screening.report(reading)
    return texts, Block(rows, lines)


def _entries(row: Row, columns: LabelColumns, known: CategoryNames) -> list[str]:
    if columns.are_levels:
        return known.entries(joined_levels(row, columns.columns))
    return [entry for column in columns.columns for entry in known.entries(cell(row, column))]


def _predictions_marker(table: Table, columns: LabelColumns) -> int | None:
    """The column that says who answered, if the chosen categories are predictions of ours."""
    header = table.header or []
    ours = any(is_own_column(header[column]) for column in columns.columns if column < len(header))
    return header.index(names.ANSWERED_BY) if ours and names.ANSWERED_BY in header else None


def _peoples_rows(texts: list[str], block: Block, marker: int, reading: Reading) -> tuple[list[str], Block]:
    guesses = {at for at, who in enumerate(block.texts(marker)) if who.strip().lower() != names.PEOPLE}
    advice = f'Set {names.ANSWERED_BY} to "{names.PEOPLE}" on the rows that a person has checked.'
    if len(guesses) == len(texts):
        raise UserError(f"{reading.name} holds only the model's guesses, which are not labels. {advice}")
    reading.notes.append(
        f"This is a predictions file: kept people's rows ({len(texts) - len(guesses):,}) "
        f"and left out the model's guesses ({len(guesses):,}). {advice}"
    )
    return [text for at, text in enumerate(texts) if at not in guesses], block.without(guesses)


def _note_unanswered(answers: list[LabelRow], block: Block, reading: Reading) -> None:
    unanswered = Tally(f'Read no category as no answer yet (write "{names.NONE_MARKER}" where none applies)')
    for answer, line in zip(answers, block.lines, strict=True):
        if answer.categories is None and not answer.skipped:
            unanswered.add(line)
    unanswered.report(reading)


def _with_counts(answers: list[LabelRow], block: Block, column: int, reading: Reading) -> list[LabelRow]:
    cells = block.texts(column)
    counts = read_counts(cells, block.lines, reading)
    return [
        replace(answer, count=count) if text.strip() else answer
        for answer, count, text in zip(answers, counts, cells, strict=True)
    ]
