"""From a table to people's answers."""

import re
from dataclasses import replace

from pipeline.errors import UserError
from pipeline.files import names
from pipeline.files.columns.category_names import CategoryNames
from pipeline.files.columns.counts import count_column, read_counts
from pipeline.files.columns.header import Expected
from pipeline.files.columns.label_columns import LabelColumns, flag_columns, joined_levels, label_columns
from pipeline.files.columns.machine_columns import confidence_column, read_confidences, with_answer_columns
from pipeline.files.columns.roles import text_column
from pipeline.files.notes import Tally, error_at, listed, quoted
from pipeline.files.read.text_checks import TextChecks
from pipeline.files.records import LabelRow, Reading, ReadOptions
from pipeline.files.table import Block, Row, Table, cell, cell_text, flag, valid_unicode


def answers_in(
    table: Table, known: CategoryNames, expected: Expected, options: ReadOptions, reading: Reading
) -> list[LabelRow]:
    by_machine = options.machine is not None
    options, confidence = (
        (with_answer_columns(table, options), confidence_column(table)) if by_machine else (options, None)
    )
    text = text_column(table, options, expected, reading)
    table.record_choice(reading, text_column=[text])
    labeler, status = table.find(*names.LABELER_NAMES), table.find(names.STATUS)
    # A column of numbers may as well hold numbered categories.
    numbered = table.header is None and any(map(known.is_known, table.examples(1)))
    named = [at for at, name in enumerate(table.names) if names.is_label_name(name) or name in options.label_columns]
    taken = {labeler, confidence, *named, *flag_columns(table, known), *(range(len(table.names)) if numbered else ())}
    count = count_column(table, text, taken, options, reading)
    texts, block = _usable_rows(table, text, reading)
    columns = label_columns(table, block.rows, {text, count, labeler, status, confidence}, known, options, reading)
    table.record_choice(reading, count_column=[count], label_columns=columns.columns)
    marker = _predictions_marker(table, columns)

    probability = None if marker is None else table.find("probability_1", "probabilities")
    cells = CategoryCells(known, reading, by_machine)
    answers = []
    written = _entries(table, block, columns, known, reading)
    for query, line, row, entries in zip(texts, block.lines, block.rows, written, strict=True):
        by_model = None if marker is None else cell_text(row, marker).lower() != names.PEOPLE
        state = names.NONE_APPLIES if marker is not None else names.column_key(cell_text(row, status))
        categories = cells.read(entries, line) if entries or state == names.NONE_APPLIES else None
        categories = None if line in cells.invented else categories
        person = valid_unicode(cell_text(row, labeler)) or None
        skipped = categories is None and state == names.SKIPPED
        answers.append(LabelRow(query, categories, skipped, person, None, by_model, _probability(row, probability)))
    cells.report()
    _note_unanswered(answers, block, cells.invented, reading)
    if by_machine:
        stated = zip(answers, read_confidences(block, confidence, reading), strict=True)
        answers = [replace(each, labeler=None, skipped=False, by_model=None, probability=sure) for each, sure in stated]
    return answers if count is None else _with_counts(answers, table, block, count, reading)


class CategoryCells:
    """Reads cells as categories, noting repairs. An unknown one refuses a person's file, or costs a machine a row."""

    def __init__(self, known: CategoryNames, reading: Reading, by_machine: bool = False) -> None:
        self._known, self._reading, self._by_machine = known, reading, by_machine
        self.invented: dict[int, str] = {}  # by line
        self._split = Tally("Repaired a lost separator between categories")

    def read(self, entries: list[str], line: int) -> tuple[str, ...]:
        categories: list[str] = []
        for entry in entries:
            ways = self._known.splits(entry)
            if len(ways) != 1 and self._by_machine:
                self.invented[line] = entry
                return ()
            if len(ways) != 1:
                raise error_at(self._reading, line, self._known.problem(entry))
            if self._known.lost_separator(entry):
                self._split.add(line)
            categories += ways[0]
        return tuple(dict.fromkeys(categories))

    def report(self) -> None:
        self._split.report(self._reading)
        lost = Tally(
            f"Left out answers that are not in the category list ({listed(dict.fromkeys(self.invented.values()), 3)})"
        )
        for line in self.invented:
            lost.add(line)
        lost.report(self._reading)


def _usable_rows(table: Table, text: int, reading: Reading) -> tuple[list[str], Block]:
    checks = TextChecks()
    texts, rows, lines = list[str](), list[Row](), list[int]()
    for block in table.blocks:
        some, kept = checks.usable(block, text)
        texts += some
        rows += kept.rows
        lines += kept.lines
    checks.report(reading)
    return texts, Block(rows, lines)


def _entries(
    table: Table, block: Block, found: LabelColumns, known: CategoryNames, reading: Reading
) -> list[list[str]]:
    """What each row gives as its categories."""
    if found.layout == "levels":
        return [known.entries(joined_levels(row, found.columns)) for row in block.rows]
    if found.layout == "flags":
        headings = [known.in_heading(table.names[column]) or table.names[column] for column in found.columns]
        flags = [[cell_text(row, column) for column in found.columns] for row in block.rows]
        return [_flagged(headings, texts, line, reading) for texts, line in zip(flags, block.lines, strict=True)]
    written = [[entry for at in found.columns for entry in known.entries(cell(row, at))] for row in block.rows]
    if not _are_one_hot(written):
        return written
    order = known.in_order()
    if order is None or len(order) != max(map(len, written)):
        raise UserError(
            f"{reading.name} holds lists of ones and zeros, and does not say which category each place stands for. "
            "Give each category a column that is headed by its name."
        )
    reading.notes.append("Read the lists of ones and zeros in the order of the project's categories.")
    return [_flagged(order, texts, line, reading) for texts, line in zip(written, block.lines, strict=True)]


def _are_one_hot(written: list[list[str]]) -> bool:
    """`[0, 1]` could be two categories' ids, but not in every row beside a `[1, 0]`, and `[1, 0, 0]` never."""
    lists = {tuple(entries) for entries in written if entries}
    if len({len(each) for each in lists}) != 1 or not all(text in ("0", "1") for each in lists for text in each):
        return False
    return len(next(iter(lists))) > 2 or len(next(iter(lists))) == 2 and len(lists) > 1


def _flagged(categories: list[str], texts: list[str], line: int, reading: Reading) -> list[str]:
    """All zeros say that none applies. All empty is no answer."""
    if odd := [text for text in texts if flag(text) is None]:
        raise error_at(reading, line, f"{quoted(odd[0])} stands in a column of ones and zeros. Correct it.")
    chosen = [name for name, text in zip(categories, texts, strict=False) if flag(text)]
    return chosen or [names.NONE_MARKER] * any(texts)


def _predictions_marker(table: Table, columns: LabelColumns) -> int | None:
    """The column that says who answered, if the chosen categories are predictions of ours."""
    header = table.header or []
    ours = any(names.is_exported_answer(header[column]) for column in columns.columns if column < len(header))
    return header.index(names.ANSWERED_BY) if ours and names.ANSWERED_BY in header else None


def _probability(row: Row, column: int | None) -> float | None:
    """The first, also as a spreadsheet with decimal commas saves it."""
    match = column is not None and re.match(r"\[?([01](?:[.,]\d+)?)", cell_text(row, column))
    return float(match[1].replace(",", ".")) if match else None


def _note_unanswered(answers: list[LabelRow], block: Block, invented: dict[int, str], reading: Reading) -> None:
    unanswered = Tally(f'Read no category as no answer yet (write "{names.NONE_MARKER}" where none applies)')
    for answer, line in zip(answers, block.lines, strict=True):
        if answer.categories is None and not answer.skipped and line not in invented:
            unanswered.add(line)
    unanswered.report(reading)


def _with_counts(answers: list[LabelRow], table: Table, block: Block, column: int, reading: Reading) -> list[LabelRow]:
    cells = block.texts(column)
    counts = read_counts(table, block, column, reading)
    return [
        replace(answer, count=count) if text.strip() else answer
        for answer, count, text in zip(answers, counts, cells, strict=True)
    ]
