"""Picking by traffic, and whether shares, their intervals and their changes are right."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.data_sets import DATA_SETS, labelling_job, present, split
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from benchmarks.measure import protolabel
from benchmarks.speed import _pool_file
from benchmarks.sureness import score_interval_holds, with_random_answers
from pipeline import Project
from pipeline.data.edits.spellings import find_queries
from pipeline.data.state.labels import Categories
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import held_out
from pipeline.evaluation.traffic.checked import traffic_right
from pipeline.evaluation.traffic.evidence import Evidence
from pipeline.evaluation.traffic.groups import Groups, whole_traffic
from pipeline.evaluation.traffic.shares import NONE, traffic_shares
from pipeline.normalise import query_key
from pipeline.numerics.metrics import Z_95
from pipeline.training.stage import TrainedModel, load_model

LABELS, RANDOM_LABELS = 300, 30
EXPONENT = 1.0  # of the made-up Zipf counts
MONTH, RISE, PLANTED = 200_000, 0.03, 5  # a month's occurrences; the rise; the categories that get it, in turn
Known = dict[int, Categories]


def traffic(bench: Bench) -> Tables:
    for name in present(bench, "Magnetic", "Banking77", "HWU64"):
        project, known = labelling_job(bench, name)
        scratch, figures = project.workspace.scratch(), defaultdict(list)
        for seed in SEEDS:
            counts = _real_counts(bench, project, name) if name == "Magnetic" else _zipf_counts(project, known, seed)
            start = _with_counts(with_settings(scratch.snapshot(), seed=seed), known, counts)
            fewer, picked = simulate(scratch, start, known, "adaptive", (LABELS - RANDOM_LABELS, LABELS))
            (unweighted,) = simulate(scratch, with_settings(start, follow_traffic=False), known, "adaptive", (LABELS,))
            for column, snapshot in (
                (f"{LABELS} picked", picked),
                (
                    f"{LABELS - RANDOM_LABELS} picked, {RANDOM_LABELS} random",
                    with_random_answers(fewer, known, RANDOM_LABELS),
                ),
                ("follow_traffic off", unweighted),
            ):
                for measure, value in _measures(scratch, snapshot, known):
                    figures[measure, column].append(value)
        kind = "its own" if name == "Magnetic" else "Zipf"
        yield f"{name} with {kind} counts", by_columns("Measure", figures, mean_only)


def shares_speed(bench: Bench) -> Tables:
    """Each query has a Zipf count in one month of twelve, and the commonest tenth in every month."""
    size, folder, output = max(bench.sizes), bench.work / "months", bench.work / "output.csv"
    shutil.rmtree(folder, ignore_errors=True)
    project, rng = Project.init(folder, bench.data / "kdd2005" / "Categories.txt"), np.random.default_rng(0)
    texts = _pool_file(bench, size).read_text(encoding="utf-8").splitlines()
    log = pd.DataFrame({"query": texts, "count": size // rng.permutation(np.arange(1, len(texts) + 1))})
    months = rng.integers(1, 13, len(log))
    for month in range(1, 13):
        project.import_data(queries=log[(months == month) | (log["count"] >= 10)].assign(date=f"2024-{month:02}"))
    project.import_data(labels=bench.data / "kdd2005" / "CategorizedQuerySample.txt")
    project.train()

    def cpu_seconds(*arguments: object) -> str:
        before = sum(os.times()[2:4])
        protolabel(*arguments, folder, "--output", output)
        return f"{sum(os.times()[2:4]) - before:.1f}"

    commands = ("shares", "--by", "month"), ("shares",), ("predict", "--fast")
    rows = [{"Command": " ".join(each), "First": cpu_seconds(*each), "Again": cpu_seconds(*each)} for each in commands]
    yield f"CPU seconds on {size:,} queries over 12 months", rows


def _real_counts(bench: Bench, project: Project, name: str) -> np.ndarray:
    rows, counts = split(bench, DATA_SETS[name])[0], np.zeros_like(project.workspace.snapshot().pool.counts)
    ids = find_queries(project.workspace.queries(), [row.text for row in rows])
    np.add.at(counts, [ids[query_key(row.text)] for row in rows], [row.count for row in rows])
    return counts


def _zipf_counts(project: Project, known: Known, seed: int) -> np.ndarray:
    counts, ranks = np.zeros_like(project.workspace.snapshot().pool.counts), np.arange(1, len(known) + 1)
    counts[np.random.default_rng(seed).permutation(sorted(known))] = np.ceil((len(known) / ranks) ** EXPONENT)
    return counts


def _with_counts(snapshot: Snapshot, known: Known, counts: np.ndarray) -> Snapshot:
    """The few pool queries that are gold too get none, since nobody may label them."""
    pool, counts = snapshot.pool, counts * np.isin(np.arange(len(counts)), list(known))
    return replace(snapshot, pool=replace(pool, counts=counts, uncounted=pool.queries[counts[pool.queries] == 0]))


def _measures(workspace: Workspace, snapshot: Snapshot, known: Known) -> Iterator[tuple[str, float]]:
    model, queries = load_model(workspace, snapshot), np.array(list(known))
    weights, truth = (
        snapshot.pool.counts[queries] / snapshot.pool.total,
        Evidence(model, snapshot).truth(known.values()),
    )
    is_answered, given = np.isin(queries, list(snapshot.labels.combined)), model.indicators(queries)
    right = weights @ (is_answered | (given == truth.toarray()[:, :-1]).all(axis=1))
    estimate = traffic_right(model, snapshot)
    yield "traffic checked", weights @ is_answered
    yield "traffic right", right
    yield "traffic right, as estimated", estimate.right
    yield "its interval holds the truth", estimate.low <= right <= estimate.high
    if not snapshot.labels.blind:
        yield "intervals of F1 that hold the truth", score_interval_holds(model, known)
        yield "intervals of F1 by counts that hold the truth", score_interval_holds(model, known, by_counts=True)
    yield "accuracy on the test file", score_on(workspace, snapshot, held_out(snapshot)).f1

    true = dict(zip([*model.category_names, NONE], weights @ truth, strict=True))
    shares = traffic_shares(model, snapshot, whole_traffic(snapshot.pool))
    share, low, high, real = np.array([(row.share, row.low, row.high, true[row.category]) for row in shares]).T
    yield "points misallocated", 50 * np.abs(share - real).sum()
    yield "intervals that hold the truth", np.mean((low - 1e-9 <= real) & (real <= high + 1e-9))
    yield (
        "their width, over that of labels by count",
        np.sum(high - low) / np.sum(2 * Z_95 * np.sqrt(real * (1 - real) / LABELS)),
    )
    yield from _changes(model, snapshot, queries, weights, truth.toarray())


def _changes(
    model: TrainedModel, snapshot: Snapshot, queries: np.ndarray, weights: np.ndarray, truth: np.ndarray
) -> Iterator[tuple[str, float]]:
    """Months are drawn from the same traffic, and every third has a rise planted in a category's queries."""
    rng, true, names = np.random.default_rng(snapshot.settings.seed), weights @ truth, [*model.category_names, NONE]
    planted, months = rng.choice(np.flatnonzero(true), PLANTED, replace=False), []
    for column in planted:
        factors = np.where(truth[:, column], 1 + RISE / true[column], 1 - RISE / (1 - true[column]))
        months += [weights, weights, weights * factors]
    counts = np.zeros((len(snapshot.pool.counts), len(months)))
    counts[queries] = rng.poisson(MONTH * np.transpose(months))
    groups = Groups(list(map(str, range(len(months)))), sparse.csr_array(counts), len(months))
    rows = {(int(row.group or 0), row.category): row for row in traffic_shares(model, snapshot, groups, "month")}
    rises = [rows[3 * turn + 2, names[column]] for turn, column in enumerate(planted)]
    yield "planted rises found", np.mean([(row.change_low or 0) > 0 for row in rises])
    yield (
        "their intervals hold 3 points",
        np.mean([(row.change_low or 0) <= RISE <= (row.change_high or 0) for row in rises]),
    )
    yield "false alarms", np.mean([row.has_changed for (month, _), row in rows.items() if month % 3 == 1])
