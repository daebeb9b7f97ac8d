"""Commands that put a model to work: on files, packed as a file of its own, and behind HTTP."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import FILE, say, scheduler_option, show, with_project, with_read_options
from pipeline.cli.listening import listen, listening_options, token_for, url_of
from pipeline.files.records import ReadOptions
from pipeline.model.caution import Caution
from pipeline.progress import ProgressBars

if TYPE_CHECKING:
    from pipeline.project import Project

USUAL_PORTS = range(8000, 8100)
precision_option = click.option(
    "--precision",
    metavar="P",
    type=click.FloatRange(0, 1, min_open=True),
    help="Answer only where answers are right at this rate, such as 0.95.",
)
parents_option = click.option(
    "--parents", is_flag=True, help="Where the category is unsure, give the deepest sure level."
)
model_argument = click.argument("model", metavar="PROJECT|FILE", type=click.Path(exists=True, path_type=Path))


@click.command()
@model_argument
@click.option("--input", "source", type=FILE, help="Texts to categorize, in place of the pool; - is standard input.")
@click.option("--output", type=FILE, help=".tsv, .csv, .xlsx, .parquet, .jsonl or .ft; by default standard output.")
@click.option("--fast", is_flag=True, help="Use a small model distilled from the full one.")
@click.option("--keep-columns", is_flag=True, help="Copy the input's other columns to the output.")
@precision_option
@parents_option
@scheduler_option
@with_read_options
def predict(
    model: Path,
    source: str | None,
    output: str | None,
    fast: bool,
    keep_columns: bool,
    precision: float | None,
    parents: bool,
    scheduler: str | None,
    options: ReadOptions,
) -> None:
    """Categorize the pool or a file, one output row for each input row. FILE is a packed model."""
    path = None if output in (None, "-") else Path(str(output))
    with ProgressBars() as bars:
        if model.is_dir():
            from pipeline.project import Project

            notes = Project(model, bars).predict_to(
                path, source, fast, keep_columns, scheduler, options, precision, parents
            )
        else:
            from pipeline.prediction.from_file import predict_file

            if fast:
                raise click.UsageError("A packed model is fast or not from the start. Make one with `pack --fast`.")
            if source is None and sys.stdin.isatty():
                raise click.UsageError("A packed model holds no queries. Give some with --input.")
            notes = predict_file(
                model, path, source or "-", Caution(precision, parents), keep_columns, scheduler, options, bars
            )
    say(*notes)


@click.command()
@with_project
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write.")
@click.option("--fast", is_flag=True, help="Pack the model of `predict --fast`.")
def pack(project: "Project", output: Path, fast: bool) -> None:
    """Write the model as one file, which needs no project and no network, and holds no query."""
    say(*project.pack(output, fast), f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")


@click.command()
@model_argument
@listening_options(USUAL_PORTS)
@precision_option
@parents_option
def serve(model: Path, port: int | None, host: str, token: str | None, precision: float | None, parents: bool) -> None:
    """Answer POST /predict over HTTP, and take up a new model when the file is replaced."""
    from pipeline.prediction.server import app
    from pipeline.prediction.server.current import CurrentModel, packed_file

    listener = listen(host, port, USUAL_PORTS)
    if model.is_dir():
        from pipeline.project import Project

        with ProgressBars() as bars:
            Project(model, bars).train()
        source = Project(model).model_source()
    else:
        source = packed_file(model.absolute())
    current, required = CurrentModel(source, say), token_for(listener, token)
    show(url_of(listener))
    if precision is not None:
        say(current.model.precision.note(precision))
    if required and not token:
        say(f"Send this header with each request. Authorization: Bearer {required}")
    say('POST {"texts": [...]} to /predict at that address. Ctrl-C stops it.')
    app.serve(current, listener, required, Caution(precision, parents))


COMMANDS = [predict, pack, serve]
