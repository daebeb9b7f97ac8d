"""The command that compares models, and chooses the project's."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import json_option, say, show, show_json, with_project

if TYPE_CHECKING:
    from pipeline.project import Project


@click.command()
@with_project
@click.option("--model", "models", metavar="NAME", multiple=True, help="Score only this model. Repeats.")
@click.option("--use", metavar="NAME", help="Make this linear model the project's. On its own, it compares nothing.")
@json_option
def compare(project: "Project", models: tuple[str, ...], use: str | None, as_json: bool) -> None:
    """Score the SVM and the classic models on the same labels and the same held-out queries."""
    from pipeline.evaluation.classic.models import find_model, require_linear
    from pipeline.evaluation.classic.results import COLUMNS

    if use is not None:
        for name in models:
            find_model(name)  # a refused command changes nothing
        require_linear(use)
        project.configure(model=use)
        say(f"The project's model is now {use}. It drives predict and the screen.")
        if not models and not as_json:
            return
    comparison = project.compare(models)
    if as_json:
        show_json(comparison)
    else:
        show(*_aligned([COLUMNS, *(row.cells() for row in comparison.models)]))
    say(*comparison.remarks(), f"Wrote {comparison.page} and {comparison.csv}")


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    """Figures go to the right, between a first and a last column of words."""
    first, *middle, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures, last in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, figures, middle), last])


COMMANDS: list[click.Command] = [compare]
