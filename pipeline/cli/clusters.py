"""Commands that cluster, compare ways of clustering, and exchange files with the classic tools."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipeline.cli.common import FOLDER, json_option, say, show, show_json, with_project

if TYPE_CHECKING:
    from pipeline.clusters.table import ClusterTable
    from pipeline.project import Project

FILE = click.Path(dir_okay=False, path_type=Path)
HEADER = "  No.  Queries   ISim  ISdev   ESim  ESdev  Labelled  Share  Labels Purity Entropy  Tightness and name"


@click.command()
@with_project
@click.option("--clusters", "count", metavar="K", type=click.IntRange(0), help="How many; 0 is automatic. It is saved.")
@click.option("--solution", type=FILE, help="Use this CLUTO solution as the project's clustering.")
@click.option("--output", type=FILE, help="Write each query with its cluster's number and name.")
@json_option
def cluster(project: "Project", count: int | None, solution: Path | None, output: Path | None, as_json: bool) -> None:
    """Cluster the pool, and print each cluster's quality."""
    if solution and count is not None:
        raise click.UsageError("Give --clusters or --solution, not both.")
    if solution:
        project.clusters.read_solution(solution)
    if count is not None:
        project.clusters.set_count(count)
    if output:
        project.clusters.export(output)
    table = project.clusters.quality()
    if as_json:
        show_json(table)
    else:
        show(*_table_lines(table))
    say(*table.notes, *[f"Wrote {output}."] * bool(output))
    if not table.is_imported and len(table.clusters) < project.settings.clusters:
        say(f"The sampled queries are too few or too alike for {project.settings.clusters:,} clusters.")


@click.command()
@with_project
@click.option("--clusters", metavar="K", type=click.IntRange(1), multiple=True, help="A number to try. Repeats.")
@click.option("--similarity", metavar="S", multiple=True, help="cosine or correlation. Repeats.")
@click.option("--representation", metavar="R", multiple=True, help="counts, tf-idf or embeddings. Repeats.")
@click.option("--rows", metavar="N", type=click.IntRange(1), default=5000, help="How many queries to cluster.")
def sweep(
    project: "Project", clusters: tuple[int], similarity: tuple[str], representation: tuple[str], rows: int
) -> None:
    """Compare ways of clustering. Prints the paths of a page of plots and of a CSV file."""
    from pipeline.data.outputs import REPORTS_FOLDER

    trials = project.clusters.sweep(clusters, similarity, representation, rows).trials
    say("Representation Similarity  Clusters  Fit in tf-idf  in embeddings  Purity Entropy")
    for each in trials:
        say(
            f"{each.representation:<14} {each.similarity:<11} {each.clusters:>8,} {each.tfidf_fit:>14.3f} "
            f"{_figure(each.embeddings_fit):>14} {_figure(each.purity):>7} {_figure(each.entropy):>7}"
        )
    show(*(str(project.folder / REPORTS_FOLDER / name) for name in ("sweep.html", "sweep.csv")))


@click.command()
@with_project
@click.option("--cluto", type=FILE, help="Write a CLUTO sparse matrix, with FILE.rlabel and FILE.clabel.")
@click.option("--svmlight", metavar="FOLDER", type=FOLDER, help="Write an SVMlight file for each category.")
@click.option("--category", metavar="NAME", multiple=True, help="Only this category's SVMlight file. Repeats.")
def exchange(project: "Project", cluto: Path | None, svmlight: Path | None, category: tuple[str]) -> None:
    """Write the pool's tf-idf matrix for CLUTO or SVMlight."""
    if not svmlight and (category or not cluto):
        raise click.UsageError(
            "--category needs --svmlight." if category else "Give --cluto FILE or --svmlight FOLDER."
        )
    if cluto:
        project.clusters.write_cluto(cluto)
        say(f"Wrote {cluto}, with its .rlabel and .clabel. It is weighted already, so give CLUTO -colmodel=none.")
    if svmlight:
        project.clusters.write_svmlight(svmlight, category)
        say(f"Wrote {svmlight}. Its index.csv names each category's file.")


def _table_lines(table: "ClusterTable") -> Iterator[str]:
    from pipeline.reports.cluster_text import wording

    yield HEADER
    for row in table.clusters:
        yield (
            f"{row.node:>5} {row.size:>8,} {row.isim:>6.3f} {row.isdev:>6.3f} {row.esim:>6.3f} {row.esdev:>6.3f} "
            f"{row.labelled:>9,} {row.labelled_share:>6.1%} {row.distinct_labels:>7,} "
            f"{_figure(row.purity):>6} {_figure(row.entropy):>7}  {row.tightness}: {row.name}"
        )
        yield from (f"{'':8}{caption:<15} {line}" for caption, line in wording(row).items())
    yield (
        f"Clusters: {len(table.clusters):,}. Mean cosine to the centroid {table.mean_cosine:.3f}, "
        f"purity {_figure(table.purity)}, entropy {_figure(table.entropy)}"
    )


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


COMMANDS: list[click.Command] = [cluster, sweep, exchange]
