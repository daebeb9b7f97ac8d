"""Commands that change the category list mid-project."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.common import say, show, with_project

if TYPE_CHECKING:
    from pipeline.project import Project


@click.group()
def categories() -> None:
    """List, add, rename, merge and retire categories, and set their keywords."""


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
    if count := len(editor.retired()):
        say(f"Retired or merged: {count:,}. List them with --retired.")


@categories.command()
@with_project
@click.argument("name")
def add(project: "Project", name: str) -> None:
    """Add a category, or bring back a retired one."""
    say(project.categories.add(name))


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


COMMANDS = [categories]
