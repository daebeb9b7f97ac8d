"""F1 on KDD Cup 2005: from the 111 sample labels, with each ingredient taken out, and with 300 more labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.jobs import SEEDS, Bench, Tables, ablations, by_columns, mean_only
from benchmarks.kdd import kdd_project
from pipeline import Project
from pipeline.data.edits.categories import with_keywords
from pipeline.data.state.labels import Labels
from pipeline.data.state.pool import Judge
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.evaluation.experiment.simulation import answers_on, score_on, simulate, with_settings
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.files.read.readers import read_keywords
from pipeline.files.records import Reading, ReadOptions
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Judged
from pipeline.training.fast.stage import load_fast_model
from pipeline.training.stage import load_model, training_problem

KEYWORDS = Path(__file__).with_name("kdd-keywords.tsv")
LINES = {"all 800": slice(None), "odd lines": slice(0, None, 2), "even lines": slice(1, None, 2)}
FOLDS, MORE_LABELS = 5, 300


def cup_scores(bench: Bench) -> Tables:
    project = kdd_project(bench.work / "kdd", bench.data)
    scratch, base = project.workspace.scratch(), project.workspace.snapshot()
    test, parts = held_out(base), {"odd lines": LINES["odd lines"]} if bench.development else LINES
    scores, ablated = defaultdict(list), defaultdict(list)
    for seed in SEEDS:
        for name, given in _methods(project, scratch, with_settings(base, seed=seed), test):
            for part, lines in parts.items():
                scores[name, part].append(_f1(given, test, lines))
        snapshot = with_settings(base, seed=seed)
        problem = training_problem(scratch, snapshot)
        views = views_of_queries(scratch, snapshot, load_sample(scratch, snapshot), test.queries)
        for name, train in ablations(problem, snapshot).items():
            ablated[name, "KDD, 111"].append(_f1(train().indicators(views), test, next(iter(parts.values()))))
    yield "KDD Cup 2005, F1 from 111 labels", by_columns("Method", scores)
    yield "Ablation on KDD Cup 2005", by_columns("Classifier", ablated, mean_only)


def cup_with_more_labels(bench: Bench) -> Tables:
    """Each seed has another judge answer. Each fold is scored by all three."""
    if bench.development:
        return
    project = kdd_project(bench.work / "kdd", bench.data)
    scratch, base = project.workspace.scratch(), _with_cup_keywords(project.workspace.snapshot())
    scores = defaultdict(list)
    for seed, answering in zip(SEEDS, base.pool.judges, strict=True):
        folds = defaultdict(list)
        for fold in np.array_split(np.random.default_rng(seed).permutation(sorted(base.pool.gold)), FOLDS):
            snapshot = _fold_project(with_settings(base, seed=seed, encoder="best"), fold.tolist())
            known = {query: answer for query, answer in answering.answers.items() if query not in snapshot.pool.gold}
            test = held_out(snapshot)
            folds["none"].append(score_on(scratch, snapshot, test).f1)
            for strategy in ("adaptive", "random"):
                (later,) = simulate(scratch, snapshot, known, strategy, [MORE_LABELS])
                folds[strategy].append(score_on(scratch, later, test).f1)
        for name, f1s in folds.items():
            scores[name, "mean"].append(np.mean(f1s))
            scores[name, f"{answering.name} answers"].append(np.mean(f1s))
    yield f"KDD Cup 2005, best with keywords, F1 with {MORE_LABELS} more labels", by_columns("Added", scores)


def _methods(
    project: Project, scratch: Workspace, snapshot: Snapshot, test: HeldOut
) -> Iterator[tuple[str, np.ndarray]]:
    yield "tf-idf alone", answers_on(scratch, with_settings(snapshot, encoder="none"), test)
    best = with_settings(snapshot, encoder="best")
    yield "best", answers_on(scratch, best, test)
    yield "best, keywords", answers_on(scratch, _with_cup_keywords(best), test)
    yield "default, keywords", answers_on(scratch, _with_cup_keywords(snapshot), test)
    yield "default", answers_on(scratch, snapshot, test)
    fast = load_fast_model(load_model(scratch, snapshot))[0].answers(project.workspace.queries().keys(test.queries))
    yield "default, --fast", fast.indicators(len(snapshot.taxonomy.active))


def _f1(given: np.ndarray, test: HeldOut, lines: slice) -> float:
    """A judge's rows are in the order of their file's lines."""
    judges = [Judged(judge.rows[lines], judge.truth[lines]) for judge in test.judges.values()]
    return metrics.mean_score(metrics.judge_scores(given, judges)).f1


def _with_cup_keywords(snapshot: Snapshot) -> Snapshot:
    taxonomy = snapshot.taxonomy
    keywords = read_keywords(KEYWORDS, taxonomy.spellings, ReadOptions(), Reading())
    categories = [with_keywords(category, keywords[category.name]) for category in taxonomy.categories]
    labels = Labels(Taxonomy(categories, "with keywords"), snapshot.settings.max_labels)
    return replace(snapshot, labels=labels.after(snapshot.labels.entries))


def _fold_project(snapshot: Snapshot, fold: list[int]) -> Snapshot:
    """The fold is the only gold, and the other judged queries have joined the pool."""
    counts, others = snapshot.pool.counts.copy(), list(snapshot.pool.gold - set(fold))
    counts[others] = np.maximum(counts[others], 1)
    judges = [Judge(judge.name, {query: judge.answers[query] for query in fold}) for judge in snapshot.pool.judges]
    return replace(snapshot, pool=replace(snapshot.pool, counts=counts, judges=judges))
