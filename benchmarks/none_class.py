"""Logs of which much fits no category: Curekart's live messages, and Banking77 less a quarter of its intents."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.data_sets import DATA_SETS, DataSet, Labelled, job_of, read, split
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.evaluation.experiment.simulation import answers_on, simulate, with_settings
from pipeline.evaluation.held_out import held_out

CUREKART = DataSet("curekart")
CUREKART_ANSWERS, BANKING_LABELS = (0, 50, 100), (100, 200, 400)


def none_class(bench: Bench) -> Tables:
    for title, runs in (
        ("Curekart, by answers", _curekart(bench)),
        ("Banking77 less a quarter, by labels", _banking(bench)),
    ):
        scores = defaultdict(list)
        for labels, workspace, snapshot in runs:
            test = held_out(snapshot)
            (judge,) = test.judges.values()
            given = answers_on(workspace, snapshot, test)[judge.rows]
            scores['accuracy, "none" included', labels].append((given == judge.truth).all(axis=1).mean())
            scores['error in the share of "none"', labels].append(
                abs(given.any(axis=1).mean() - judge.truth.any(axis=1).mean())
            )
            scores['labels that were "none"', labels].append(sum(not answer for answer in snapshot.training.values()))
        yield title, by_columns("Measure", scores, mean_only)


def _curekart(bench: Bench) -> Iterator[tuple[int, Workspace, Snapshot]]:
    """Its makers' examples are imported as labels, and its live messages are the log."""
    if not (bench.data / CUREKART.folder).is_dir():
        return
    examples = read(bench.data, CUREKART, "labels")
    pool, scored = split(bench, CUREKART)
    names = sorted({name for row in examples for name in row.categories})
    project, known = job_of(bench, "Curekart", names, 1, pool, scored)
    project.import_data(labels=bench.data / CUREKART.folder / "labels.tsv")
    scratch = project.workspace.scratch()
    for seed in SEEDS:
        runs = simulate(scratch, with_settings(scratch.snapshot(), seed=seed), known, "adaptive", CUREKART_ANSWERS)
        yield from ((labels, scratch, later) for labels, later in zip(CUREKART_ANSWERS, runs, strict=True))


def _banking(bench: Bench) -> Iterator[tuple[int, Workspace, Snapshot]]:
    """Each seed leaves out another quarter."""
    parts = split(bench, DATA_SETS["Banking77"])
    names = sorted({name for row in parts[0] for name in row.categories})
    for seed in SEEDS:
        kept = sorted(np.random.default_rng(seed).permutation(names)[len(names) // 4 :].tolist())
        pool, scored = ([Labelled(row.text, tuple(set(row.categories) & set(kept))) for row in rows] for rows in parts)
        project, known = job_of(bench, f"Banking77 without quarter {seed}", kept, 1, pool, scored)
        scratch = project.workspace.scratch()
        runs = simulate(scratch, with_settings(scratch.snapshot(), seed=seed), known, "adaptive", BANKING_LABELS)
        yield from ((labels, scratch, later) for labels, later in zip(BANKING_LABELS, runs, strict=True))
