"""Categories to add: a list, or the file of `query` and `proposal` that `discover` writes."""

from collections.abc import Container

from pipeline.errors import UserError
from pipeline.files.columns.header import Expected
from pipeline.files.guard import unguard
from pipeline.files.read.taxonomies import TAXONOMY_HEADINGS, categories_in
from pipeline.files.records import ListedCategory, Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.files.table import Block, Row, cell_text, valid_unicode
from pipeline.files.tables.detect import open_table
from pipeline.normalise import category_name, collapse, query_key

PROPOSAL_COLUMNS = "query", "proposal"
KEYWORD_COLUMNS, KEYWORD_SEPARATOR = ("name", "keywords"), ";"


def read_list_or_proposals(
    source: Source, options: ReadOptions, reading: Reading, most_members: int, barred: Container[str]
) -> tuple[list[ListedCategory], dict[str, list[str]]]:
    """The categories, and the keywords of each: those of an exported list, or a proposal's first members."""
    headings = (*options.label_columns, *TAXONOMY_HEADINGS, *PROPOSAL_COLUMNS)
    expected = Expected(headings, header_row=options.header_row, lists_categories=True)
    keywords: dict[str, list[str]] = {}
    with open_table(source, options, expected, reading) as table:
        columns = [table.find(name) for name in PROPOSAL_COLUMNS]
        if None in columns:
            rows = list(table.rows())
            named, worded = (table.find(name) for name in KEYWORD_COLUMNS)
            for _, row in rows if worded is not None else ():
                words = filter(None, map(collapse, _text(row, worded).split(KEYWORD_SEPARATOR)))
                keywords[category_name(_text(row, named))] = list(words)
            table.blocks = iter([Block([row for _, row in rows], [line for line, _ in rows])])
            listed = categories_in(table, options, reading) if table.sample else []
        else:
            for _, row in table.rows():
                text, name = (_text(row, column) for column in columns)
                first = keywords.setdefault(name, [])
                if len(first) < most_members and text and query_key(text) not in barred:
                    first.append(text)
            listed = [ListedCategory(name) for name in keywords if name]
            reading.notes.append("Each proposal's first queries became its keywords. No query was labelled.")
    if not listed:
        raise UserError(f"{reading.name} holds no categories. Check that it is the right file, and was saved.")
    return listed, keywords


def _text(row: Row, column: int | None) -> str:
    return collapse(unguard(valid_unicode(cell_text(row, column))))
