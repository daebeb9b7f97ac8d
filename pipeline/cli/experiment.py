"""The command that measures what labels buy."""

from typing import TYPE_CHECKING

import click

from pipeline.cli.common import FILE, json_option, say, show, show_json, with_project, with_read_options
from pipeline.files.records import ReadOptions

if TYPE_CHECKING:
    from pipeline.project import Project


@click.command()
@with_project
@click.option("--strategy", "strategies", metavar="S", multiple=True, help="adaptive, prototypes or random. Repeats.")
@click.option("--budget", "budgets", metavar="N|N%", multiple=True, help="By default 50, 100, 200 and 400. Repeats.")
@click.option("--features", metavar="F", multiple=True, help="default or tfidf. Repeats.")
@click.option("--training", metavar="T", multiple=True, help="inductive or transductive. Repeats.")
@click.option("--seeds", metavar="N", type=click.IntRange(1), default=3, help="Runs of each setting.")
@click.option("--answers", type=FILE, help="Known labels of pool queries. By default the project's own are replayed.")
@json_option
@with_read_options
def experiment(
    project: "Project", seeds: int, answers: str | None, as_json: bool, options: ReadOptions, **chosen: tuple[str, ...]
) -> None:
    """Measure what picked labels gain over random ones, by simulation or from a blind trial."""
    from pipeline.evaluation.experiment.runs import Plan
    from pipeline.reports.experiment_page import experiment_lines

    result = project.experiment(
        Plan(seeds=seeds, answers=answers, options=options, **{k: v for k, v in chosen.items() if v})
    )
    if as_json:
        show_json({"method": result.method, "points": result.points, "runs": result.runs, "trial": result.trial})
    else:
        show(*experiment_lines(result))
    say(result.method, *(f"Wrote {path}." for path in result.files))


COMMANDS = [experiment]
