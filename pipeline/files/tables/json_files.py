"""JSON Lines, and JSON files that hold a list or a mapping."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from pipeline.errors import UserError
from pipeline.files.columns.category_names import as_list
from pipeline.files.columns.header import Expected
from pipeline.files.limits import MAX_JSON_DEPTH, MAX_JSON_LENGTH, MAX_LINE_LENGTH
from pipeline.files.names import QUERY, is_text_name, keys, mentions
from pipeline.files.notes import error_at, listed
from pipeline.files.records import Reading
from pipeline.files.table import Block, Table, arrow_type, check_column_count, in_blocks, kinds_in
from pipeline.files.tables.labeling_tools import Record, flatten
from pipeline.files.tables.text import TextFile

EXTENSIONS = (".json", ".jsonl", ".ndjson")

_SPLITS = keys("train, training, dev, val, valid, validation, eval, test")

Numbered = list[tuple[int, Any]]

_START = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\s*\[\s*"[^"\n]*"\s*,\s*"')


def is_json(text: TextFile) -> bool:
    return bool(_START.match("".join(text.head[:20])[:2000]))


def json_table(text: TextFile, extension: str, expected: Expected) -> Table:
    if _has_record_per_line(text, extension):
        return _record_table(lambda report: _line_values(text, report), text.reading, expected)
    document = _unwrapped(_parse(_whole(text), 1, text.reading), expected, text.reading)
    text.reading.unit = "item"
    if isinstance(document, dict):
        return Table(None, in_blocks(document.items()))
    items = document if isinstance(document, list) else [document]
    if items and all(isinstance(item, list) for item in items):
        return Table(None, in_blocks(items))
    return _record_table(lambda _: iter([list(enumerate(items, 1))]), text.reading, expected)


def _has_record_per_line(text: TextFile, extension: str) -> bool:
    lines = [line.strip() for line in text.head if line.strip()]
    if not lines or lines[0].startswith("[") or lines[0] == "{":
        return not lines
    return extension in (".jsonl", ".ndjson") or len(lines) > 1 and lines[0].endswith("}") and lines[1].startswith("{")


def _whole(text: TextFile) -> str:
    chunks, length = [], 0
    for chunk in text.chunks():
        chunks.append(chunk)
        length += len(chunk)
        if length > MAX_JSON_LENGTH:
            limit = f"{MAX_JSON_LENGTH // 10**6} MB"
            raise UserError(f"{text.reading.name} is over the limit of {limit} for JSON. Save it as JSON Lines or CSV.")
    return "".join(chunks)


def _unwrapped(document: Any, expected: Expected, reading: Reading) -> Any:
    """The records of `{"rows": [...]}`, of a data set's splits, of a table kept by column, or of a single record."""
    if not isinstance(document, dict) or not document:
        return document
    values = list(document.values())
    if isinstance(document.get("data"), dict) or any(
        expected.is_name(key) and isinstance(value, str) for key, value in document.items()
    ):
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(map(str, document["columns"]), as_list(row), strict=False)) for row in document["data"]]
    if not expected.lists_categories and any(map(is_text_name, document)):
        if all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
            values = [list(value.values()) for value in values]
        if all(isinstance(value, list) and len(value) == len(values[0]) for value in values) and _are_flat(values[0]):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    lists = {
        key: value
        for key, value in document.items()
        if value and isinstance(value, list)
        if not _are_flat(value) or expected.is_name(key) or all(_is_split(key) for key in document)
    }
    if len(lists) > 1 and not expected.lists_categories:
        if not all(map(_is_split, lists)) and len({_fields(value[0]) for value in lists.values()}) > 1:
            raise UserError(f"{reading.name} holds several lists: {listed(lists)}. Save the one to read as a file.")
        reading.notes.append(f"Read the lists {listed(lists)} as one.")
        return list(chain.from_iterable(lists.values()))
    return next(iter(lists.values())) if len(lists) == 1 else document


def _are_flat(items: list[Any]) -> bool:
    return not any(isinstance(item, list | dict) for item in items[:1])


def _is_split(key: str) -> bool:
    return mentions(key, _SPLITS) and len(key.split()) == 1


def _fields(item: Any) -> object:
    return frozenset(item) if isinstance(item, dict) else type(item)


def _line_values(text: TextFile, report: bool) -> Iterator[Numbered]:
    first = 1
    for lines in text.line_blocks(report):
        yield [
            (number, _parse(line, number, text.reading) if len(line) < MAX_LINE_LENGTH else {})
            for number, line in enumerate(lines, first)
            if line.strip()
        ]
        first += len(lines)


def _parse(source: str, line: int, reading: Reading) -> Any:
    try:
        value = json.loads(source.rstrip())
        if source.count("[") + source.count("{") > MAX_JSON_DEPTH and _is_too_deep(value):
            raise RecursionError
    except RecursionError:
        raise error_at(reading, line, f"JSON is nested over {MAX_JSON_DEPTH} deep, the limit. Flatten it.") from None
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}: column {error.colno}). Fix it, or export the file again."
        raise error_at(reading, line + error.lineno - 1, problem) from error
    except ValueError as error:
        raise error_at(reading, line, "a number has too many digits. Put it in quotes.") from error
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def _records(value: Any, expected: Expected) -> list[Record]:
    """A record for each answer where answers are wanted, and otherwise exactly one."""
    if not isinstance(value, dict):
        return [{QUERY: value}]
    if isinstance(value.get("keys"), list):  # Search Console's API gives the dimensions in a list
        return [{f"key {place}": key for place, key in enumerate(value["keys"], 1)} | {**value, "keys": None}]
    answers = flatten(value, expected.categories)
    return answers if expected.categories else answers[:1]


def _record_table(values: Callable[[bool], Iterator[Numbered]], reading: Reading, expected: Expected) -> Table:
    """Reads the values twice, since a key may first appear in the last record."""

    def records(numbered: Numbered) -> list[tuple[int, Record]]:
        return [(line, record) for line, value in numbered for record in _records(value, expected)]

    kinds: dict[str, set[type]] = {}
    for some in map(records, values(False)):
        keys = dict.fromkeys(chain.from_iterable(record for _, record in some))
        check_column_count(len(kinds.keys() | keys), reading)
        for key in keys:
            kinds.setdefault(key, set()).update(kinds_in([record.get(key) for _, record in some]))
    blocks = (
        Block([tuple(map(record.get, kinds)) for _, record in some], [line for line, _ in some])
        for some in map(records, values(True))
    )
    return Table(list(kinds) or None, blocks, [arrow_type(found) for found in kinds.values()])
