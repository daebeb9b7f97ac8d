"""Runs the benchmarks and prints their tables in Markdown. Time nothing else on the machine meanwhile."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from benchmarks.jobs import Bench, Row
from benchmarks.public_data import download

# Each part is a function from a Bench to titled tables, imported only if asked for.
PARTS = {
    "cup": "cup_scores.cup_scores",
    "cup-more": "cup_scores.cup_with_more_labels",
    "budgets": "label_budgets.label_budgets",
    "peers": "label_budgets.peer_budgets",
    "first-labels": "first_labels.first_labels",
    "no-list": "discovery.no_list",
    "missing": "discovery.missing_categories",
    "new-topic": "discovery.new_topic",
    "machine": "machine_answers.machine_answers",
    "models": "model_tables.model_tables",
    "packed": "shipping.packed_scores",
    "live": "shipping.live_speed",
    "many-categories": "training_scale.many_categories",
    "many-labels": "training_scale.many_labels",
    "languages": "languages.languages",
    "sureness": "sureness.sureness",
    "none": "none_class.none_class",
    "traffic": "traffic.traffic",
    "traffic-speed": "traffic.shares_speed",
    "presses": "speed.key_presses",
    "commands": "speed.commands",
    "kernels": "speed.kernels",
    "dask": "speed.on_dask",
    "growth": "speed.growth",
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--data", type=click.Path(path_type=Path), help="The public data; without it, it is downloaded.")
@click.option("--work", type=click.Path(path_type=Path), default="projects/bench", help="Where the projects go.")
@click.option("--peer-python", type=click.Path(path_type=Path), help="A Python that has sentence-transformers.")
@click.option("--size", "sizes", type=int, multiple=True, default=(1000, 100_000, 800_000), help="Pool sizes to time.")
@click.option("--development", is_flag=True, help="Score on the development split, and read no test file.")
def main(
    parts: tuple[str, ...],
    data: Path | None,
    work: Path,
    peer_python: Path | None,
    sizes: tuple[int, ...],
    development: bool,
) -> None:
    """Run the named parts, by default all."""
    work.mkdir(parents=True, exist_ok=True)
    bench = Bench(data or download(), work, peer_python, sizes, development)
    for part in parts or PARTS:
        module, function = PARTS[part].split(".")
        for title, rows in getattr(import_module(f"benchmarks.{module}"), function)(bench):
            click.echo(f"\n### {title}\n\n{markdown(rows)}")


def markdown(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([_cell(row.get(column)) for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


if __name__ == "__main__":
    main()
