"""Commands for a language model's first pass, and for checking answers."""

from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.common import Command, json_option, say, show, show_json, with_project
from pipeline.labelling.machines.endpoint import (
    ENDPOINT_VARIABLE,
    MODEL_VARIABLE,
    TIMEOUT_SECONDS,
    endpoint_if_named,
    endpoint_named,
)

if TYPE_CHECKING:
    from pipeline.project import Project

dry_run_option = click.option("--dry-run", is_flag=True, help="Print the first prompt, and send nothing.")


def endpoint_options(command: Command) -> Command:
    for option in (
        click.option("--timeout", metavar="SECONDS", type=float, default=TIMEOUT_SECONDS, help="For one reply."),
        click.option("--model", metavar="NAME", help=f"The endpoint's model. By default ${MODEL_VARIABLE}."),
        click.option("--endpoint", metavar="URL", help=f"An OpenAI-compatible API. By default ${ENDPOINT_VARIABLE}."),
    ):
        command = option(command)
    return command


@click.command()
@with_project
@click.option("--count", metavar="N", type=click.IntRange(1), required=True, help="How many queries.")
@endpoint_options
@click.option("--parallel", metavar="N", type=click.IntRange(1, 64), default=1, help="Requests at a time.")
@dry_run_option
def suggest(project: "Project", count: int, dry_run: bool, **options: Any) -> None:
    """Have a language model answer the next picks. This sends queries to the endpoint.

    A key is read from PROTOLABEL_API_KEY. The answers are kept apart from people's, under the model's name.
    """
    if dry_run:
        plan = project.machines.plan(count, options["endpoint"], options["model"])
        show(str(plan.prompt))
        say(plan, "Nothing was sent.")
    else:
        say(project.machines.suggest(count, announce=say, **options), "Next, check them: protolabel label PROJECT")


@click.group()
def machines() -> None:
    """List, withdraw and restore the sources of machine answers, and have keywords and names drafted."""


@machines.command("list")
@with_project
@json_option
def list_(project: "Project", as_json: bool) -> None:
    """Print each machine's score beside the model's, and its weight in training."""
    from pipeline.project.machines import EXPLANATION, HEADINGS, machine_rows

    sources = project.machines.sources()
    if as_json:
        show_json(sources)
    elif sources:
        rows = [HEADINGS, *machine_rows(sources)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        show(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
        say(EXPLANATION)
    else:
        say("No machine's answers count. Add some with `suggest`, or with `import --labels FILE --machine NAME`.")
    say(*(f"Withdrawn: {name}" for name in project.machines.withdrawn()))


@machines.command()
@with_project
@click.argument("name")
def withdraw(project: "Project", name: str) -> None:
    """Stop using all of a machine's answers."""
    project.machines.withdraw(name)
    say(f"Withdrew the answers of {name}. `machines restore` brings them back.")


@machines.command()
@with_project
@click.argument("name")
def restore(project: "Project", name: str) -> None:
    """Bring back a withdrawn machine's answers."""
    project.machines.restore(name)
    say(f"Restored the answers of {name}.")


@machines.command()
@with_project
@click.argument("categories", metavar="[CATEGORY]...", nargs=-1)
@endpoint_options
@dry_run_option
def keywords(project: "Project", categories: tuple[str, ...], dry_run: bool, **options: Any) -> None:
    """Print keywords that a language model drafts, for all categories or those named. Stores nothing."""
    if dry_run:
        request = project.machines.keywords_request(categories)
        show(*(str(request.prompt(batch)) for batch in request.batches[:1]))
        say(request.plan(endpoint_if_named(options["endpoint"], options["model"])), "Nothing was sent.")
        return
    from pipeline.files.guard import guard

    drafts = project.machines.draft_keywords(categories, announce=say, **options)
    # The closing semicolon tells the reader that commas belong to the keywords.
    show(*(f"{guard(name)}\t{guard('; '.join(words))};" for name, words in drafts.items()))
    say("Save and edit these, then accept them with: protolabel import PROJECT --keywords FILE")


@machines.command()
@with_project
@click.option("--count", metavar="N", type=click.IntRange(1), help="How many proposals, as for `discover`.")
@endpoint_options
def names(project: "Project", count: int | None, **options: Any) -> None:
    """Print a name that a language model drafts for each of `discover`'s proposals. Stores nothing."""
    from pipeline.files.guard import guard

    endpoint_named(options["endpoint"], options["model"])  # refuses before the long search
    proposals = project.proposals.find(count).proposals
    drafts = project.machines.draft_names([each.typical for each in proposals], announce=say, **options)
    for each, name in zip(proposals, drafts, strict=True):
        show("\t".join(map(guard, [name or each.name, each.name, "; ".join(each.typical)])))
    say("Each line has a draft, the proposal and its queries. Accept one with: protolabel categories add PROJECT NAME")


@click.command()
@with_project
@json_option
def mistakes(project: "Project", as_json: bool) -> None:
    """Print people's labels that the model disputes: the query, its label, the model's category and probability."""
    found = project.likely_mistakes()
    if as_json:
        show_json(found)
    else:
        show(
            *(
                f"{each.text}\t{'; '.join(each.given) or '(none)'}\t{each.suggested}\t{each.probability:.2f}"
                for each in found
            )
        )
    from pipeline.project.screen import LABELS_FOR_DOUBT

    advice = "Correct them on the screen's Review page." if found else f"The search needs {LABELS_FOR_DOUBT} labels."
    say(f"Likely mistakes: {len(found):,}. {advice}")


COMMANDS = [suggest, machines, mistakes]
