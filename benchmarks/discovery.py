"""Finding categories: with no list, with a list that lacks some, and once those are added by name."""

import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.data_sets import DATA_SETS, NONE, Labelled, labelling_job, present, split
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from pipeline import Project
from pipeline.features.embeddings import embed, encoders_of
from pipeline.features.sample import load_sample
from pipeline.normalise import query_key

LABELS, ROUND = 200, 50
MISSING_SHARE, PROPOSALS_PER_MISSING, FEW_ADDED = 0.25, 1.5, 3
Scores = dict[tuple[str, str], list[float]]


def no_list(bench: Bench) -> Tables:
    scores: Scores = defaultdict(list)
    for name in present(bench, "Banking77", "HWU64"):
        truth = _truth(split(bench, DATA_SETS[name])[0])
        for seed in SEEDS:
            with _project(bench, name, None, truth, seed) as project:
                load_sample(project.workspace, project.workspace.snapshot())
                started = time.process_time()
                project.discover()
                seconds = time.process_time() - started
                chosen, told = (_proposals(project, count) for count in (None, len(set(truth.values()))))
                figures = {
                    "Matched one to one, told the number": _matched(truth, told),
                    "Proposals, with no number": len(set(chosen.values())),
                    "Their adjusted mutual information": _agreement(truth, chosen),
                    "Their CPU seconds": seconds,
                }
                figures |= _bertopic(bench, project, truth, seed) if bench.peer_python else {}
            for row, value in figures.items():
                scores[row, name].append(value)
    yield "Proposals with no category list", by_columns("Measure", scores)


def missing_categories(bench: Bench) -> Tables:
    scores: Scores = defaultdict(list)
    for name in present(bench, "Banking77", "HWU64"):
        truth, scored = map(_truth, split(bench, DATA_SETS[name]))
        for seed in SEEDS:
            for row, value in _with_a_quarter_missing(bench, name, truth, scored, seed):
                scores[row, name].append(value)
    yield f"A quarter of the intents missing, {LABELS} labels", by_columns("Measure", scores)


def _with_a_quarter_missing(
    bench: Bench, name: str, truth: dict[str, str], scored: dict[str, str], seed: int
) -> Iterator[tuple[str, float]]:
    intents = np.random.default_rng(seed).permutation(sorted(set(truth.values()))).tolist()
    missing = intents[: round(MISSING_SHARE * len(intents))]
    count = round(PROPOSALS_PER_MISSING * len(missing))
    with _project(bench, name, intents[len(missing) :], truth, seed) as project:
        yield "Missing intents that lead a proposal, with no labels", _led(truth, _proposals(project, count), missing)
        _label(project, truth, missing, LABELS)
        yield "Missing intents that lead a proposal", _led(truth, _proposals(project, count), missing)
        for added, words in ((missing[:FEW_ADDED], f"{FEW_ADDED} are"), (missing, "all are")):
            for intent in added:
                project.categories.add(intent)
            precision, recall = _precision_and_recall(project, scored, added)
            yield f"Recall once {words} added by name", recall
            yield f"Precision once {words} added by name", precision
    with _project(bench, name, intents, truth, seed) as project:
        yield "Their recall in a project with no labels", _precision_and_recall(project, scored, missing)[1]


@contextmanager
def _project(
    bench: Bench, name: str, categories: list[str] | None, truth: dict[str, str], seed: int
) -> Iterator[Project]:
    """A new project, which starts from the vectors that the data set's own has stored."""
    encoded = labelling_job(bench, name)[0]
    encoded.evaluate()
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        shutil.copytree(encoded.folder / "derived.lmdb", Path(folder) / "derived.lmdb")
        project = Project.init(folder, categories, 1, seed=seed)
        if truth:
            project.import_data(queries=list(truth))
        yield project


def _truth(rows: list[Labelled]) -> dict[str, str]:
    return {query_key(row.text): row.categories[0] for row in rows}


def _proposals(project: Project, count: int | None) -> dict[str, str]:
    project.discover(count, path := project.folder / "proposals.parquet")
    members = pd.read_parquet(path)
    return dict(zip(map(query_key, members["query"]), members["proposal"], strict=True))


def _matched(truth: dict[str, str], found: dict[str, str]) -> float:
    table = contingency_matrix([truth[key] for key in found], list(found.values()))
    return table[linear_sum_assignment(-table)].sum() / len(truth)


def _agreement(truth: dict[str, str], found: dict[str, str]) -> float:
    return adjusted_mutual_info_score(list(truth.values()), [found.get(key, "") for key in truth])


def _led(truth: dict[str, str], found: dict[str, str], missing: list[str]) -> float:
    """The share of the missing intents that are the commonest intent of some proposal."""
    leaders = pd.Series([truth[key] for key in found]).groupby(list(found.values())).agg(lambda each: each.mode()[0])
    return len(set(leaders) & set(missing)) / len(missing)


def _precision_and_recall(project: Project, scored: dict[str, str], intents: list[str]) -> tuple[float, float]:
    given = np.array([next(iter(each.categories), "") for each in project.predict(list(scored))])
    wanted = np.array(list(scored.values()))
    right = (np.isin(wanted, intents) & (given == wanted)).sum()
    return right / max(np.isin(given, intents).sum(), 1), right / np.isin(wanted, intents).sum()


def _bertopic(bench: Bench, project: Project, truth: dict[str, str], seed: int) -> dict[str, float]:
    workspace, keys = project.workspace, list(truth)
    vectors = np.hstack(embed(workspace, encoders_of(workspace.snapshot()), keys)).astype(np.float32)
    np.save(project.folder / "vectors.npy", vectors)
    (project.folder / "texts.json").write_text(json.dumps(keys))
    script = Path(__file__).with_name("peer_topics.py")
    done = subprocess.run([bench.peer(), script, project.folder, str(seed)], capture_output=True, check=True)
    found = json.loads(done.stdout)
    plain, placed = (dict(zip(keys, found[part], strict=True)) for part in ("topics", "without_outliers"))
    return {
        "BERTopic: topics": len(set(placed.values())),
        "BERTopic: adjusted mutual information": _agreement(truth, plain),
        "BERTopic: the same, with its outliers placed": _agreement(truth, placed),
        "BERTopic: CPU seconds": found["seconds"],
        "BERTopic: CPU seconds of a second run in the same process": found["seconds_again"],
    }


def new_topic(bench: Bench) -> Tables:
    """Half of the pool is January, and is labelled. February is the other half, with intents that no category names."""
    scores: Scores = defaultdict(list)
    for name in present(bench, "Banking77", "HWU64"):
        truth = _truth(split(bench, DATA_SETS[name])[0])
        for seed in SEEDS:
            for row, value in _with_a_new_month(bench, name, truth, seed):
                scores[row, name].append(value)
    yield f"{FEW_ADDED} intents that are new in the second month", by_columns("Measure", scores, mean_only)


def _with_a_new_month(bench: Bench, name: str, truth: dict[str, str], seed: int) -> Iterator[tuple[str, float]]:
    rng = np.random.default_rng(seed)
    intents = rng.permutation(sorted(set(truth.values()))).tolist()
    new = intents[:FEW_ADDED]
    january = [key for key, intent in truth.items() if intent not in new and rng.random() < 0.5]
    with _project(bench, name, intents[FEW_ADDED:], {}, seed) as project:
        project.import_data(queries=pd.DataFrame({"query": january, "date": "2024-01-15"}))
        _label(project, truth, new, LABELS)
        february = pd.DataFrame({"query": sorted(truth.keys() - january), "date": "2024-02-15"})
        project.import_data(queries=february)
        yield 'True rise of "none"', february["query"].map(truth).isin(new).mean()
        for when in ("before any new label", f"after {ROUND} more"):
            rows = [row for row in project.shares("month") if row.change is not None]
            yield f"Its estimate, {when}", next(row.change or 0 for row in rows if row.category == NONE)
            rises = [row for row in rows if (row.change_low or 0) > 0 and row.category != NONE]
            yield f"Clear rises in other categories, {when}", len(rises)
            yield f"New intents that lead a proposal, {when}", _led(truth, _proposals(project, None), new)
            _label(project, truth, new, ROUND)


def _label(project: Project, truth: dict[str, str], missing: list[str], count: int) -> None:
    for _ in range(count // ROUND):
        rows = [(key, NONE if truth[key] in missing else truth[key]) for key in map(query_key, project.select(ROUND))]
        project.import_data(labels=pd.DataFrame(rows, columns=["query", "category"]))
