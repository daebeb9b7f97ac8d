"""Accuracy by labels spent on Banking77 and Magnetic, beside scikit-activeml."""

import warnings
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import TypiClust, UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import SEEDS, Bench, Tables, ablations, by_columns, mean_only
from pipeline import Project
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_answers, with_settings
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.features.embeddings import embed, encoders_of
from pipeline.training.stage import load_model, training_problem

DATA_SETS = ("Banking77", "Magnetic")
BUDGETS = (100, 200, 400, 800)
PEER_BUDGETS = (*BUDGETS, 1600)
ABLATED_AT = 200


def label_budgets(bench: Bench) -> Tables:
    ablated = defaultdict(list)
    for name in present(bench, *DATA_SETS):
        project, known = labelling_job(bench, name)
        scratch, base = project.workspace.scratch(), project.workspace.snapshot()
        test, scores = held_out(base), defaultdict(list)
        for seed in SEEDS:
            start = with_settings(base, seed=seed)
            for labels, later in zip(BUDGETS, simulate(scratch, start, known, "adaptive", BUDGETS), strict=True):
                scores["protolabel", labels].append(score_on(scratch, later, test).f1)
                model = load_model(scratch, later)
                if labels == ABLATED_AT:
                    views, truth = model.views(test.queries), _truth(test)
                    for variant, train in ablations(training_problem(scratch, later), later).items():
                        ablated[variant, f"{name}, {labels}"].append(
                            (train().margins(views).argmax(axis=1) == truth).mean()
                        )
            tfidf = with_settings(start, encoder="none")
            for row, setting, strategy in (
                ("prototypes only", start, "prototypes"),
                ("random", start, "random"),
                ("tf-idf alone, prototypes", tfidf, "prototypes"),
                ("tf-idf alone, random", tfidf, "random"),
            ):
                for labels, later in zip(BUDGETS, simulate(scratch, setting, known, strategy, BUDGETS), strict=True):
                    scores[row, labels].append(score_on(scratch, later, test).f1)
        yield f"{name}, accuracy by labels", by_columns("Method", scores)
    yield "Ablation on picked labels", by_columns("Classifier", ablated, mean_only)


def peer_budgets(bench: Bench) -> Tables:
    for name in present(bench, *DATA_SETS):
        project, known = labelling_job(bench, name)
        scratch, base = project.workspace.scratch(), project.workspace.snapshot()
        test, scores = held_out(base), defaultdict(list)
        rows, classes = _vectors(project, list(known)), np.array([answer[0] for answer in known.values()])
        test_rows, truth = _vectors(project, test.queries), _truth(test)
        for seed in SEEDS:
            for labels, accuracy in _scikit_activeml(rows, classes, test_rows, truth, seed):
                scores["scikit-activeml", labels].append(accuracy)
            everything = with_answers(with_settings(base, seed=seed), known)
            scores["protolabel", "all"].append(score_on(scratch, everything, test).f1)
        scores["LinearSVC", "all"].append(LinearSVC().fit(rows, classes).score(test_rows, truth))
        yield f"{name}, peers' accuracy by labels", by_columns("Method", scores)


def _scikit_activeml(
    rows: np.ndarray, classes: np.ndarray, test_rows: np.ndarray, truth: np.ndarray, seed: int
) -> Iterator[tuple[int, float]]:
    """100 by TypiClust, then rounds by margin. It is scored by the better of its own classifier and LinearSVC."""
    answers = np.full(len(rows), np.nan)
    classifier = SklearnClassifier(
        LogisticRegression(C=20, max_iter=500), classes=np.unique(classes), random_state=seed
    )
    margin = UncertaintySampling(method="margin_sampling", random_state=seed)
    picked = TypiClust(random_state=seed, cluster_algo_dict={"random_state": seed}).query(rows, answers, batch_size=100)
    while True:
        answers[picked] = classes[picked]
        seen = np.flatnonzero(~np.isnan(answers))
        with warnings.catch_warnings(action="ignore"):  # that so few labels hold so many classes
            classifier.fit(rows, answers)
            if len(seen) in PEER_BUDGETS:
                models = classifier, LinearSVC().fit(rows[seen], classes[seen])
                yield len(seen), max((model.predict(test_rows) == truth).mean() for model in models)
        if len(seen) >= PEER_BUDGETS[-1]:
            return
        picked = margin.query(rows, answers, classifier, fit_clf=False, batch_size=50 if len(seen) < 800 else 100)


def _truth(test: HeldOut) -> np.ndarray:
    (judge,) = test.judges.values()
    return judge.truth[np.argsort(judge.rows)].argmax(axis=1)


def _vectors(project: Project, queries: np.ndarray | list[int]) -> np.ndarray:
    workspace = project.workspace
    return embed(workspace, encoders_of(workspace.snapshot()), workspace.queries().keys(queries))[0].astype(np.float32)
