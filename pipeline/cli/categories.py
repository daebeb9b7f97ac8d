"""Commands that find categories, and change the list mid-project."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import FILE, json_option, say, show, show_json, with_project, with_read_options
from pipeline.files.records import ReadOptions

if TYPE_CHECKING:
    from pipeline.project import Project

LIST_EXTENSIONS = ".txt", ".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".gz"


@click.group()
def categories() -> None:
    """List, add, rename, split, merge, retire and export categories, and set their keywords."""


@categories.command("list")
@with_project
@click.option("--retired", is_flag=True, help="List the retired categories instead, and what each was merged into.")
def list_(project: "Project", retired: bool) -> None:
    """Print each category with its keywords."""
    editor = project.categories
    if retired:
        show(*(f"{each.name}\t{each.merged_into or ''}".rstrip() for each in editor.retired()))
        return
    show(*(f"{each.name}\t{'; '.join(each.keywords)}".rstrip() for each in editor.in_use()))
    if not editor.in_use():
        say("The project has no categories yet. Find some with: protolabel discover PROJECT")
    if count := len(editor.retired()):
        say(f"Retired or merged: {count:,}. List them with --retired.")


@categories.command()
@with_project
@click.argument("names", metavar="[NAME|FILE]...", nargs=-1)
@click.option("--file", "files", type=FILE, multiple=True, help="A category list, or the output of `discover`.")
@with_read_options
def add(project: "Project", names: tuple[str, ...], files: tuple[str, ...], options: ReadOptions) -> None:
    """Add categories, by name or from a file, or bring back retired ones."""
    if not names and not files:
        raise click.UsageError("Name a category, or a file of them.")
    for name in names:
        is_file = Path(name).suffix.lower() in LIST_EXTENSIONS
        say(*project.categories.add_file(name, options) if is_file else [project.categories.add(name)])
    for file in files:
        say(*project.categories.add_file(file, options))


@categories.command()
@with_project
@click.argument("name")
@click.argument("parts", metavar="PART...", nargs=-1, required=True)
def split(project: "Project", name: str, parts: tuple[str, ...]) -> None:
    """Split a category. It stays if it is among the parts, or if there is only one. Its answers are asked again."""
    say(project.categories.split(name, parts))


@categories.command()
@with_project
@click.option("--output", type=FILE, required=True, help=".txt, .tsv, .csv, .xlsx, .parquet or .jsonl")
def export(project: "Project", output: str) -> None:
    """Write the list, with ids, descriptions and keywords."""
    say(*project.categories.export(output), f"Wrote {output}.")


@categories.command()
@with_project
@click.argument("name")
@click.argument("new_name")
def rename(project: "Project", name: str, new_name: str) -> None:
    """Rename a category or a level, with the categories under it. Files with the old name still import."""
    say(project.categories.rename(name, new_name))


@categories.command()
@with_project
@click.argument("name")
@click.argument("into")
def merge(project: "Project", name: str, into: str) -> None:
    """Move a category's labels and keywords into another."""
    say(project.categories.merge(name, into))


@categories.command()
@with_project
@click.argument("name")
def retire(project: "Project", name: str) -> None:
    """Stop using a category. Queries that had no other become unlabelled."""
    say(project.categories.retire(name))


@categories.command()
@with_project
@click.argument("name")
@click.argument("words", metavar="[KEYWORD]...", nargs=-1)
def keywords(project: "Project", name: str, words: tuple[str, ...]) -> None:
    """Replace a category's keywords."""
    say(project.categories.set_keywords(name, words))


@click.command()
@with_project
@click.option("--count", metavar="N", type=click.IntRange(1), help="How many to propose. By default it is chosen.")
@click.option("--output", type=FILE, help="Write a row for each member, with the columns query and proposal.")
@click.option("--accept", is_flag=True, help="Add the proposed categories to the list. No query is labelled.")
@json_option
def discover(project: "Project", count: int | None, output: str | None, accept: bool, as_json: bool) -> None:
    """Propose categories for the queries that fit none, and splits and merges."""
    from pipeline.clusters.discovery.text import as_plain_data, discovery_lines, discovery_notes

    found = project.discover(count, output)
    if as_json:
        show_json(as_plain_data(found))
    else:
        show(*discovery_lines(found))
    say(*discovery_notes(found, count), *[f"Wrote {output}."] * bool(output))
    if accept:
        say(project.proposals.accept_all(found.proposals))
    elif found.proposals:
        say("Take them all with --accept, some with `protolabel categories add`, or decide on the Discover page.")


COMMANDS = [categories, discover]
