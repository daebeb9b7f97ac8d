"""Commands for the stages of the main loop."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import (
    FILE,
    json_option,
    say,
    scheduler_option,
    show,
    show_json,
    with_project,
)

if TYPE_CHECKING:
    from pipeline.evaluation.scores import Evaluation
    from pipeline.numerics.metrics import Score
    from pipeline.project import Project


@click.command()
@with_project
@click.option("--all", "encode_all", is_flag=True, help="Encode the whole pool now, not when `predict` needs it.")
@scheduler_option
def features(project: "Project", encode_all: bool, scheduler: str | None) -> None:
    """Count every query's words, and encode a sample of the pool."""
    project.features(encode_all, scheduler)
    say("The features are up to date.")


@click.command()
@with_project
@click.option("--count", metavar="N", type=click.IntRange(1), required=True, help="How many queries.")
@click.option(
    "--strategy",
    metavar="S",
    default="adaptive",
    help="adaptive, prototypes, random, blind for a trial, or sample for a score.",
)
def select(project: "Project", count: int, strategy: str) -> None:
    """Queue the next queries to label, and print them."""
    queries = project.select(count, strategy)
    show(*queries)
    if len(queries) < count:
        say(f"Only {len(queries):,} queries are left to pick.")
    if strategy == "sample":
        say("Answer these without the model's help, and import them with --labels. They will count for the score.")


@click.command()
@with_project
def train(project: "Project") -> None:
    """Train the model."""
    summary = project.train()
    say(f"The model is trained on {summary.labels:,} labels. {summary.trend or ''}".strip())


@click.command()
@with_project
@click.option("--against", type=click.Path(dir_okay=False), help="Compare with this packed model, on the same queries.")
@json_option
def evaluate(project: "Project", against: str | None, as_json: bool) -> None:
    """Score the model against gold or, without it, on the screen's random sample."""
    if as_json:
        show_json(project.evaluate_against(against) if against else project.evaluate())
    elif against:
        from pipeline.reports.against_text import detail_lines, summary_lines

        comparison = project.evaluate_against(against)
        show(*detail_lines(comparison), "", *summary_lines(comparison))
    else:
        evaluation = project.evaluate()
        show(*_category_lines(evaluation), "", *_summary_lines(evaluation))


@click.command()
@with_project
@click.option("--by", type=click.Choice(["day", "week", "month", "segment"]), help="Split the traffic.")
@click.option("--level", metavar="N", type=click.IntRange(1), help="Roll the categories up to this level.")
@click.option("--output", type=FILE, help=".csv, .tsv, .xlsx, .parquet or .jsonl; by default standard output.")
def shares(project: "Project", by: str | None, level: int | None, output: str | None) -> None:
    """Estimate each category's share of the traffic, with a 95% interval."""
    from pipeline.reports.share_text import basis_of, change_notes, print_shares

    path = None if output == "-" else output
    result = project.shares(by, level, path)
    if path is None:
        print_shares(text := io.StringIO(), result)
        show(text.getvalue().removesuffix("\n"))
    say(basis_of(result), *change_notes(result))


@click.command()
@with_project
def report(project: "Project") -> None:
    """Write the HTML report, and print its path."""
    show(str(project.report()))


@click.command()
@with_project
def run(project: "Project") -> None:
    """Run every stale stage, through the report."""
    from pipeline.errors import UserError

    path = project.run()
    try:
        say(*_summary_lines(project.evaluate()))
    except UserError as no_score:
        say(no_score)
    show(str(path))


@click.command()
@with_project
@json_option
def status(project: "Project", as_json: bool) -> None:
    """Show counts, stale stages, and what to do next."""
    now = project.status()
    if as_json:
        show_json(now)
        return
    show(
        f"Queries     {now.queries:,} distinct, {now.occurrences:,} in all",
        f"Labelled    {now.labeled:,}, of which {now.audited:,} in the random sample; {now.skipped:,} skipped",
        *(f"Machine     {count:,} answers by {source}" for source, count in now.machine_answers.items()),
        f"Queued      {now.queued:,}",
        f"Categories  {now.categories:,}, of which {len(now.categories_without_examples):,} have no example",
        f"Gold        {now.gold:,} queries, judges: {now.judges}",
        *(f"Import {number:<4} {name}" for number, name in now.imports.items()),
        f"Encoder     {now.encoder}",
        f"Stale       {', '.join(now.stale) or 'nothing'}",
        *([f"Uncovered   {now.coverage}"] if now.coverage else []),
        *([f"Trend       {now.trend}"] if now.trend else []),
        f"Next        {now.next}",
    )


def _figures(score: "Score") -> str:
    return f"precision {score.precision:.4f}  recall {score.recall:.4f}  F1 {score.f1:.4f}"


def _category_lines(evaluation: "Evaluation") -> Iterator[str]:
    for each in evaluation.categories:
        if each.given or each.wanted:
            yield f"{_figures(each)}  given {each.given:>5}  wanted {each.wanted:>5.0f}  {each.name}"
    for confusion in evaluation.confusions:
        yield f"Confused on {confusion.queries:>5.1f} queries: {confusion.wanted} was given {confusion.given}"
    for level in evaluation.levels:
        yield f"{_figures(level)}  with categories cut to level {level.level}"


def _summary_lines(evaluation: "Evaluation") -> Iterator[str]:
    yield from evaluation.caveats
    if len(evaluation.judges) > 1:
        yield from (f"{_figures(judge)}  {judge.name}" for judge in evaluation.judges)
    if evaluation.agreement is not None:
        yield f"The judges against each other: F1 {evaluation.agreement:.4f}"
    if evaluation.baseline:
        yield f"Always the commonest categories: F1 {evaluation.baseline.f1:.4f}"
    three = f"; three: {evaluation.three_right:.1%}" if evaluation.three_right else ""
    yield f"At least one right category: {evaluation.one_right:.1%} of distinct queries that have one{three}"
    if evaluation.weighted_f1_interval:
        low, high = evaluation.weighted_f1_interval
        figures = f"F1 {evaluation.weighted_f1:.4f} (95% interval {low:.3f} to {high:.3f})"
        yield f"Weighted by counts, on the traffic that was not trained on: {figures}"
    low, high = evaluation.f1_interval
    yield f"From {evaluation.labels:,} labels, on {evaluation.queries:,} queries ({evaluation.source}):"
    yield f"{_figures(evaluation)} (95% interval {low:.3f} to {high:.3f})"


COMMANDS = [features, select, train, evaluate, shares, report, run, status]
