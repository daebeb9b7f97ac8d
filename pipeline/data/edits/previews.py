"""What a file would give, shown before anything is stored."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pipeline.data.edits.incoming import Incoming, Sources, read_files
from pipeline.data.edits.new_answers import only_new
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.files.names import NONE_MARKER, SKIPPED
from pipeline.files.records import ListedCategory, Reading, ReadOptions

SHOWN_ROWS = 8

Rows = list[tuple[str, ...]]


@dataclass(frozen=True)
class Preview:
    """A file's first rows as they will be read, with repeats merged, and a sentence that sums up the whole."""

    name: str
    headings: tuple[str, ...]
    rows: Rows
    summary: str
    notes: tuple[str, ...]

    def __str__(self) -> str:
        table = [
            [text if len(text) <= 60 else text[:57] + "..." for text in row] for row in (self.headings, *self.rows)
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        return "\n".join([f"{self.name}: {self.summary}", *lines, *self.notes])


def preview_files(
    workspace: Workspace, sources: Mapping[str, Sources], labeler: str | None, options: ReadOptions
) -> list[Preview]:
    snapshot = workspace.snapshot()
    files = read_files(snapshot, sources, labeler, options, workspace.progress)
    return [preview_of(only_new(workspace, snapshot, file), snapshot.taxonomy) for file in files]


def preview_of(file: Incoming, taxonomy: Taxonomy) -> Preview:
    def shown(headings: tuple[str, ...], rows: Rows, summary: str) -> Preview:
        return Preview(file.reading.name, headings, rows[:SHOWN_ROWS], summary, tuple(file.reading.notes))

    if file.kind == "keywords":
        rows: Rows = [(*taxonomy.names([taxonomy.follow(at)]), "; ".join(words)) for at, words in file.keywords.items()]
        summary = f"{sum(map(len, file.keywords.values())):,} keywords for {len(rows):,} categories."
        return shown(("Category", "Keywords"), rows, summary)
    texts = file.texts[:SHOWN_ROWS].to_pylist()
    summary = f"{file.rows:,} rows, {len(file.keys):,} distinct queries, a total count of {int(file.counts.sum()):,}."
    if file.kind != "queries":
        rows = _answer_rows(file, texts, taxonomy)
        return shown(
            ("Query", "Count", "Categories", "Labeller"),
            rows,
            f"{len(file.answers):,} answers to store, from {summary}",
        )
    if (found := file.occurrences) is None:
        return shown(("Query", "Count"), [(text, f"{file.counts[at]:,}") for at, text in enumerate(texts)], summary)
    days, names = found.days[~np.isnat(found.days)], (*found.segment_names, "")
    first = np.unique(found.queries, return_index=True)[1][:SHOWN_ROWS]
    # The first entry of each query, or where there are few queries, every entry.
    entries = first if len(first) == SHOWN_ROWS else range(min(len(found.queries), SHOWN_ROWS))
    columns = {
        "Query": [texts[found.queries[at]] for at in entries],
        "Count": [f"{found.counts[at]:,}" for at in entries],
    }
    if len(days):
        columns["Date"] = ["" if np.isnat(found.days[at]) else str(found.days[at]) for at in entries]
        summary += f" From {days.min()} to {days.max()}."
    if found.segment_names:
        columns["Segment"] = [names[found.segments[at]] for at in entries]
        summary += f" {len(found.segment_names):,} segments."
    return shown(tuple(columns), list(zip(*columns.values(), strict=True)), summary)


def _answer_rows(file: Incoming, texts: list[str], taxonomy: Taxonomy) -> Rows:
    rows: Rows = []
    first_answers = [answer for answer in file.answers if answer.query < len(texts)]
    for position, text in enumerate(texts):
        said = [
            (SKIPPED if ids is None else "; ".join(taxonomy.names(taxonomy.current(ids) or ())) or NONE_MARKER, who)
            for ids, who in ((each.categories, each.labeler) for each in first_answers if each.query == position)
        ]
        rows += [(text, f"{file.counts[position]:,}", *answer) for answer in said or [("", "")]]
    return rows


def preview_of_categories(categories: list[ListedCategory], reading: Reading) -> Preview:
    first = categories[:SHOWN_ROWS]
    columns = {
        "Category": [each.name for each in first],
        "Id": [each.code for each in first],
        "Description": [each.description for each in first],
    }
    columns = {heading: texts for heading, texts in columns.items() if any(texts)}
    rows = list(zip(*columns.values(), strict=True))
    return Preview(reading.name, tuple(columns), rows, f"{len(categories):,} categories.", tuple(reading.notes))
