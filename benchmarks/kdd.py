"""KDD Cup 2005: web queries as the pool, the Cup's 111 sample labels, and its three judges as gold."""

import sys
from pathlib import Path
from typing import Any

import click

from benchmarks.public_data import download
from pipeline import Project, StoreError, UserError
from pipeline.cli import protolabel
from pipeline.data.settings import SETTINGS_FILE

DATA_SETS = ("kdd2005", "web-queries")


def judge_files(data: Path) -> tuple[Path, ...]:
    return tuple(data / "kdd2005" / f"labeler{number}.txt" for number in (1, 2, 3))


def kdd_project(folder: str | Path, data: str | Path, **init_options: Any) -> Project:
    """Makes the project from the public data in `data`. One that is there already is reused, with its own settings."""
    data = Path(data)
    for name in DATA_SETS:
        if not (data / name).is_dir():
            raise UserError(f"{data} has no folder {name}. Name another as DATA, or leave DATA out to download it.")
    if (Path(folder) / SETTINGS_FILE).exists():
        project = Project(folder)
    else:
        project = Project.init(folder, data / "kdd2005" / "Categories.txt", **init_options)
    project.import_data(
        queries=data / "web-queries" / "queries.txt",
        labels=data / "kdd2005" / "CategorizedQuerySample.txt",
        gold=judge_files(data),
        labeler="KDD Cup 2005 editors",
    )
    return project


@click.command()
@click.option("--data", type=click.Path(path_type=Path), help="The public data; without it, it is downloaded.")
@click.option("--project", "folder", default="projects/kdd", show_default=True, help="Where the project goes.")
def main(data: Path | None, folder: str) -> None:
    """Run the KDD Cup 2005 job, and print its evaluation."""
    try:
        kdd_project(folder, data or download(names=DATA_SETS))
        protolabel(["evaluate", folder], standalone_mode=False)
    except (UserError, StoreError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
