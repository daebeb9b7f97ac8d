"""The labelled public data sets as projects: a pool whose answers are known, and gold to score against."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.jobs import Bench
from pipeline import Project
from pipeline.data.edits.spellings import find_queries
from pipeline.data.settings import SETTINGS_FILE
from pipeline.data.state.labels import Categories
from pipeline.normalise import query_key

DEVELOPMENT_FOLDS = 5
NONE = "(none)"
SKEW_OFFSET = 4


@dataclass(frozen=True)
class DataSet:
    folder: str
    max_labels: int = 1
    column: str | None = None  # of the labels in train.csv and test.csv; the others have train.tsv and test.tsv
    categories: str | None = None  # the file that lists them; by default those of the training file
    skewed: bool = False


@dataclass(frozen=True)
class Labelled:
    text: str
    categories: tuple[str, ...]
    count: int = 1


DATA_SETS = {
    "Banking77": DataSet("banking77", column="category", categories="categories.txt"),
    "Magnetic": DataSet("magnetic", column="category", categories="categories.txt"),
    "Magnetic, 371": DataSet("magnetic", column="subcategory", categories="subcategories.txt"),
    "HWU64": DataSet("hwu64"),
    "Banking77, skewed": DataSet("banking77", column="category", categories="categories.txt", skewed=True),
    "HWU64, skewed": DataSet("hwu64", skewed=True),
    "Hotels": DataSet("hotels", max_labels=5),
}


def present(bench: Bench, *names: str) -> list[str]:
    """A download brings only some of the data sets."""
    return [name for name in names if (bench.data / DATA_SETS[name].folder).is_dir()]


def split(bench: Bench, data_set: DataSet) -> tuple[list[Labelled], list[Labelled]]:
    """The pool and the scored queries. In development the latter are a fifth of the training file."""
    training = read(bench.data, data_set, "train")
    if not bench.development:
        return training, read(bench.data, data_set, "test")
    is_scored = [zlib.crc32(f"scored {query_key(row.text)}".encode()) % DEVELOPMENT_FOLDS == 0 for row in training]
    pool, scored = ([row for row, side in zip(training, is_scored, strict=True) if side == wanted] for wanted in (0, 1))
    return pool, scored


def read(data: Path, data_set: DataSet, part: str) -> list[Labelled]:
    rows = _read_all(data, data_set, part)
    return _skewed(rows) if data_set.skewed else rows


def _skewed(rows: list[Labelled]) -> list[Labelled]:
    """Zipf's law over an arbitrary order of the categories: the first keeps all its rows, and the 77th a twentieth."""
    order = sorted({row.categories for row in rows}, key=lambda names: zlib.crc32(names[0].encode()))
    shares = {names: SKEW_OFFSET / (SKEW_OFFSET + rank) for rank, names in enumerate(order)}
    return [row for row in rows if zlib.crc32(f"kept {row.text}".encode()) < shares[row.categories] * 2**32]


def _read_all(data: Path, data_set: DataSet, part: str) -> list[Labelled]:
    if data_set.column is None:
        lines = (data / data_set.folder / f"{part}.tsv").read_text(encoding="utf-8").splitlines()
        cells = (line.split("\t") for line in lines)
        return [Labelled(text, tuple(name for name in names if name != NONE)) for text, *names in cells]
    with (data / data_set.folder / f"{part}.csv").open(encoding="utf-8", newline="") as file:
        return [
            Labelled(row.get("text") or row["query"], (row[data_set.column],), int(row.get("count", 1)))
            for row in csv.DictReader(file)
        ]


def labelling_job(bench: Bench, name: str) -> tuple[Project, dict[int, Categories]]:
    """The pool without its counts, so that every query matters equally; and its answers, kept aside."""
    data_set = DATA_SETS[name]
    pool, scored = split(bench, data_set)
    names = sorted({category for row in pool for category in row.categories})
    categories = bench.data / data_set.folder / data_set.categories if data_set.categories else names
    distinct = list({query_key(row.text): Labelled(row.text, row.categories) for row in pool}.values())
    return job_of(bench, name, categories, data_set.max_labels, distinct, scored)


def job_of(
    bench: Bench, name: str, categories: Path | list[str], max_labels: int, pool: list[Labelled], scored: list[Labelled]
) -> tuple[Project, dict[int, Categories]]:
    """The project is kept between runs under its name, so that its texts are encoded once."""
    place = bench.work / f"{name}{' development' * bench.development}"
    if not (place / SETTINGS_FILE).exists():
        Project.init(place, categories, max_labels)
    project = Project(place)
    gold = [(row.text, category) for row in scored for category in row.categories or (NONE,)]
    project.import_data(
        queries=pd.DataFrame([(row.text, row.count) for row in pool], columns=["query", "count"]),
        gold=pd.DataFrame(gold, columns=["query", "category"]),
    )
    ids, snapshot = find_queries(project.workspace.queries(), [row.text for row in pool]), project.workspace.snapshot()
    known = {ids[query_key(row.text)]: tuple(map(snapshot.taxonomy.find, row.categories)) for row in pool}
    return project, {query: answer for query, answer in known.items() if query not in snapshot.pool.gold}
