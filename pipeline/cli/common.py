"""What the commands share: the project argument, the options for reading files, and how they speak."""

import re
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pipeline.files.records import ReadOptions
from pipeline.progress import ProgressBars

Command = Callable[..., None]
FILE = click.Path(dir_okay=False, allow_dash=True)
FOLDER = click.Path(file_okay=False, path_type=Path)
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")


def with_project(command: Command) -> Command:
    """Adds the PROJECT argument, and passes the opened project first."""

    @click.argument("folder", metavar="PROJECT", type=FOLDER)
    @wraps(command)
    def opened(folder: Path, **options: Any) -> None:
        from pipeline.project import Project

        with ProgressBars() as bars:
            command(Project(folder, bars), **options)

    return opened


def with_read_options(command: Command) -> Command:
    """Adds the options that settle an ambiguous file, and passes them as `options`, with any `date_options`."""

    @click.option("--text-column", metavar="C", help="The column that holds the queries.")
    @click.option(
        "--label-column", "label_columns", metavar="C", multiple=True, help="A column that holds categories. Repeats."
    )
    @click.option("--count-column", metavar="C", help="The column that says how often a query occurred.")
    @click.option("--header-row", metavar="N|none", type=_row_number, help="The row that names the columns.")
    @click.option("--sheet", metavar="NAME", help="The sheet of a workbook, or the file in a zip.")
    @click.option("--encoding", metavar="NAME", help="For files that are not UTF-8, UTF-16 or Windows-1252.")
    @wraps(command)
    def gathered(*args: Any, **given: Any) -> None:
        chosen = {each.name: given.pop(each.name) for each in fields(ReadOptions) if each.name in given}
        command(*args, options=ReadOptions(**chosen), **given)

    return gathered


def date_options(command: Command) -> Command:
    """Goes above `with_read_options`."""
    for option in (
        click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates like 01/02/2024."),
        click.option("--date", metavar="D", help="The day or month of all the queries, such as 2024-01."),
        click.option("--segment-column", metavar="C", help="The column that says where a query occurred."),
        click.option("--date-column", metavar="C", help="The column that says when a query occurred."),
    ):
        command = option(command)
    return command


def _row_number(text: str) -> int:
    if text != "none" and not text.isdecimal():
        raise ValueError("Give a row's number from 1, or `none`.")
    return 0 if text == "none" else int(text)


def say(*notes: object) -> None:
    """Notes go to standard error."""
    for note in notes:
        click.echo(_inert(str(note)), err=True)


def show(*lines: str) -> None:
    """Data goes to standard output: exactly as it is into a pipe, and made harmless for a terminal."""
    terminal = sys.stdout.isatty()
    for line in lines:
        click.echo((_inert(line) if terminal else line).encode())


def show_json(result: object) -> None:
    import msgspec

    show(msgspec.json.format(msgspec.json.encode(result)).decode())


def _inert(text: str) -> str:
    return CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
