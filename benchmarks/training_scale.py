"""All of `train` with thousands of categories, and with very many labels, beside one LinearSVC fit."""

import resource
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import LinearSVC

from benchmarks.data_sets import DATA_SETS, Labelled, split
from benchmarks.jobs import Bench, Row, Tables
from benchmarks.screen import key_press_latency
from pipeline import Project
from pipeline.evaluation.held_out import held_out
from pipeline.features.embeddings import embed, encoders_of
from pipeline.normalise import category_levels, query_key
from pipeline.training.stage import training_problem

MADE_UP_LABELS, POOL = 1000, 10_000
LABEL_COUNTS, MORE_LABELS = (10_000, 100_000), 10
PEER_CELLS = 1_000_000  # rows times categories; past this, LinearSVC's time is scaled up from some categories
PHRASES = ("buy {}", "cheap {}", "{} near me", "best {} 2024", "used {} for sale")


def many_categories(bench: Bench) -> Tables:
    listed = bench.data / "taxonomies" / "google-with-ids.txt"
    if not listed.exists():
        return
    every = [line.split(" - ", 1)[1] for line in listed.read_text(encoding="utf-8").splitlines() if " - " in line]
    web = (bench.data / "web-queries" / "queries.txt").read_text(encoding="utf-8").splitlines()[:POOL]
    rows = []
    for names in (every[::84], every[::10], every):
        rng = np.random.default_rng(0)
        phrases = [Labelled(phrase.format(category_levels(name)[-1]), (name,)) for name in names for phrase in PHRASES]
        phrases = [phrases[row] for row in rng.permutation(len(phrases))]
        count = min(MADE_UP_LABELS, len(phrases) // 2)
        labels, scored = phrases[:count], phrases[count : 2 * count]
        project = _project(bench.work / f"{len(names)} categories", names, labels, scored, web)
        rows.append(
            {"Categories": len(names), "Labels": count} | _measured(project) | key_press_latency(project.folder)
        )
    yield "Training and labelling on Google's taxonomy, with made-up labels", rows


def many_labels(bench: Bench) -> Tables:
    """Banking77's texts, and then copies of them with some words left out."""
    (pool, scored), rng, rows = split(bench, DATA_SETS["Banking77"]), np.random.default_rng(0), []
    texts = {query_key(pool[row].text): pool[row].categories for row in rng.permutation(len(pool))}
    while len(texts) < max(LABEL_COUNTS) + MORE_LABELS:
        row = pool[rng.integers(len(pool))]
        texts.setdefault(
            query_key(" ".join(w for w in row.text.split() if rng.random() > 0.2) or row.text), row.categories
        )
    labels, names = [Labelled(*each) for each in texts.items()], sorted({row.categories[0] for row in pool})
    for count in LABEL_COUNTS:
        later = labels[count : count + MORE_LABELS]
        project = _project(bench.work / f"{count} labels", names, labels[:count], scored, [row.text for row in later])
        row = {"Labels": count} | _measured(project)
        project.import_data(labels=_frame(later))
        rows.append(row | {f"Again after {MORE_LABELS} more, s": _train_apart(project.workspace.folder)[0]})
    yield "Training on many labels", rows


def _project(place: Path, names: list[str], labels: list[Labelled], scored: list[Labelled], pool: list[str]) -> Project:
    """With its texts encoded, as the peer's are."""
    shutil.rmtree(place, ignore_errors=True)
    project = Project.init(place, names, max_labels=1)
    project.import_data(queries=pool, labels=_frame(labels), gold=_frame(scored))
    training_problem(project.workspace, project.workspace.snapshot())
    return project


def _frame(rows: list[Labelled]) -> pd.DataFrame:
    return pd.DataFrame([(row.text, row.categories[0]) for row in rows], columns=["query", "category"])


def _measured(project: Project) -> Row:
    seconds, gigabytes = _train_apart(project.workspace.folder)
    workspace, snapshot = project.workspace, project.workspace.snapshot()
    examples, test = training_problem(workspace, snapshot).examples, held_out(snapshot)
    rows, test_rows = (
        embed(workspace, encoders_of(snapshot), texts)[0].astype(np.float32)
        for texts in (examples.texts, workspace.queries().keys(test.queries))
    )
    classes, categories = examples.targets.indices, len(examples.categories)
    tried = np.random.default_rng(0).permutation(categories)[: PEER_CELLS // len(rows)]
    start, accuracy = time.perf_counter(), None
    if len(tried) == categories:
        (judge,) = test.judges.values()
        given = LinearSVC().fit(rows, classes).predict(test_rows)
        accuracy = float(judge.truth[np.arange(len(judge.rows)), given[judge.rows]].mean())
    else:  # one call, so that the rows are converted once; its last class is all the other categories
        LinearSVC().fit(rows, np.where(np.isin(classes, tried), classes, categories))
    peer_seconds = (time.perf_counter() - start) * categories / min(len(tried) + 1, categories)
    packed = project.workspace.folder.with_suffix(".model")
    project.pack(packed)
    return {
        "train, s": seconds,
        "GB": gigabytes,
        "Accuracy": project.evaluate().f1,
        "Packed, MB": round(packed.stat().st_size / 1e6),
        "LinearSVC, s": peer_seconds,
        "Its accuracy": accuracy,
    }


def _train_apart(place: Path) -> tuple[float, float]:
    """In a process of its own, so that the peak of memory is training's."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(_train, place).result()


def _train(place: Path) -> tuple[float, float]:
    start = time.perf_counter()
    Project(place).train()
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
