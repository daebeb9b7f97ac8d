"""Commands that make a project and move data in and out of it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import FILE, FOLDER, date_options, say, show, with_project, with_read_options
from pipeline.files.records import NO_COLUMN, Reading, ReadOptions
from pipeline.model.encoders.names import AUTOMATIC_ENCODER

if TYPE_CHECKING:
    from pipeline.project import Project

encoder_option = click.option(
    "--encoder",
    metavar="NAME|FOLDER|none",
    default=AUTOMATIC_ENCODER,
    help="auto suits the queries' languages. Or best, multilingual, mixed, a Hugging Face model, a folder, or none.",
)


@click.command()
@click.argument("folder", metavar="PROJECT", type=FOLDER)
@click.option("--categories", type=FILE, help="One a line, or a taxonomy. Without it, `discover` finds them.")
@click.option("--max-labels", metavar="N", type=click.IntRange(1), default=5, help="Most categories for one query.")
@encoder_option
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="Decides every random choice.")
@with_read_options
def init(folder: Path, categories: str | None, max_labels: int, encoder: str, seed: int, options: ReadOptions) -> None:
    """Make a project."""
    from pipeline.project import Project

    project = Project.init(folder, categories, max_labels, encoder, options, seed=seed)
    count = len(project.categories.all())
    say(
        *project.init_notes,
        f"Made {folder} with {count:,} categories." + ("" if count else " `protolabel discover` will propose some."),
        f"Next: protolabel import {folder} --queries FILE",
    )


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@encoder_option
def demo(folder: Path, encoder: str) -> None:
    """Make a project from the built-in example."""
    from pipeline.project.demo import NOTICE, make_demo

    make_demo(folder, encoder)
    say(NOTICE, f"Made {folder}. Next: protolabel run {folder}, or protolabel label {folder}")


@click.command("import")
@with_project
@click.option("--queries", type=FILE, multiple=True, help="Texts for the pool; - is standard input. Repeats.")
@click.option("--labels", type=FILE, multiple=True, help="People's labels, to train on. Repeats.")
@click.option("--gold", type=FILE, multiple=True, help="One judge's labels, to score against. Repeats.")
@click.option("--keywords", type=FILE, multiple=True, help="Categories, each with words that speak for it. Repeats.")
@click.option("--labeler", metavar="NAME", help="Whose labels these are, in place of any names in the file.")
@click.option("--machine", metavar="NAME", help="The labels are this machine's answers, to keep apart from people's.")
@click.option("--dry-run", is_flag=True, help="Show the first rows as they would be read, and store nothing.")
@date_options
@with_read_options
def import_(
    project: "Project", labeler: str | None, dry_run: bool, options: ReadOptions, **files: tuple[str, ...]
) -> None:
    """Add data. If any file is refused, nothing is added."""
    if not any(files.values()):
        raise click.UsageError("Name a file with --queries, --labels, --gold or --keywords.")
    if options.machine is not None and not files["labels"]:
        raise click.UsageError("Name the file of the machine's answers with --labels.")
    if dry_run:
        show(*map(str, project.preview(labeler=labeler, options=options, **files)))
        say("Nothing was imported.")
    else:
        say(*project.import_data(labeler=labeler, options=options, machine=options.machine, **files))


@click.command()
@with_project
@click.argument("number", type=int, required=False)
def undo(project: "Project", number: int | None) -> None:
    """Take back an import: the latest, or one that `status` lists."""
    say(f"Undid the import of {project.undo_import(number)}.")


@click.command()
@with_project
@click.option("--output", type=FILE, required=True, help=".tsv, .csv, .xlsx, .parquet, .jsonl or .ft")
@click.option("--machine", metavar="NAME", help="Write this machine's answers instead.")
def export(project: "Project", output: str, machine: str | None) -> None:
    """Write people's labels, in the format that the extension names."""
    say(*project.export(output, machine), f"Wrote {output}.")


@click.command()
@with_project
@click.argument("query")
@click.argument("spelling")
def correct(project: "Project", query: str, spelling: str) -> None:
    """Change a query's spelling. Its labels stay."""
    project.correct({query: spelling})


@click.command()
@with_project
@click.argument("destination", type=FOLDER)
def backup(project: "Project", destination: Path) -> None:
    """Copy people's work to a new project folder, even while they label."""
    project.backup(destination)
    say(f"Copied the project to {destination}.")


@click.command()
@with_project
@click.argument("texts", metavar="[QUERY]...", nargs=-1)
@click.option("--queries", type=FILE, multiple=True, help="A file of queries to erase. Repeats.")
@with_read_options
def forget(project: "Project", texts: tuple[str, ...], queries: tuple[str, ...], options: ReadOptions) -> None:
    """Erase queries and their labels from the project's files for good."""
    from pipeline.files.read.readers import read_queries

    if not texts and not queries:
        raise click.UsageError("Name the queries, or a file of them with --queries.")
    options = replace(options, count_column=NO_COLUMN, date_column=NO_COLUMN)  # only the texts matter
    listed = [text for file in queries for batch in read_queries(file, options, Reading()) for text in batch.texts]
    found = project.forget([*texts, *listed])
    say(
        f"Erased {found:,} of the {len(texts) + len(listed):,} queries named. Backups and exported files are untouched."
    )


COMMANDS = [init, demo, import_, undo, export, correct, backup, forget]
