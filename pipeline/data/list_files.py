"""The category list as a file: adding to it from one, and writing it."""

from pathlib import Path

from pipeline.data.workspace import Workspace
from pipeline.files.read.proposals import KEYWORD_SEPARATOR, read_list_or_proposals
from pipeline.files.records import Reading, ReadOptions
from pipeline.files.sources import Source
from pipeline.files.write.sheets import Column, Sheet
from pipeline.files.write.tables import table_format, write_table
from stores.records import Category

TYPICAL = 8  # the queries of a proposal that are shown, and that become its category's keywords


def read_list(workspace: Workspace, source: Source, options: ReadOptions, reading: Reading) -> list[Category]:
    """A proposal's first queries become keywords, but never one that a score rests on."""
    reserved = set(workspace.queries().keys(list(workspace.snapshot().reserved)))
    listed, keywords = read_list_or_proposals(source, options, reading, TYPICAL, reserved)
    return [
        Category(each.name, tuple(keywords.get(each.name, ())), code=each.code, description=each.description)
        for each in listed
    ]


def write_list(path: Path, categories: list[Category]) -> list[str]:
    """Only the columns that hold something. A .txt file gets the names alone."""
    values = {
        "name": [each.name for each in categories],
        "id": [each.code for each in categories],
        "description": [each.description for each in categories],
        "keywords": [f"{KEYWORD_SEPARATOR} ".join(each.keywords) for each in categories],
    }
    names, *others = (Column(name, "string", cells) for name, cells in values.items())
    filled, is_plain = [column for column in others if any(column.values)], table_format(path) == ".txt"
    write_table(path, [Sheet([names] if is_plain else [names, *filled])])
    return ["A .txt file holds only the names. Write a .csv file for the rest."] if is_plain and filled else []
