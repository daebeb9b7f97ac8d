"""The models side by side: the same training labels, the same held-out queries, the same score."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pipeline.arguments import listed
from pipeline.data.outputs import REPORTS_FOLDER
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.errors import UserError
from pipeline.evaluation.classic.interface import ComparedModel, Queries, Training
from pipeline.evaluation.classic.models import MODELS, find_model
from pipeline.evaluation.classic.results import Comparison, ModelRow
from pipeline.evaluation.held_out import FEWEST_LABELS_TO_SPLIT, HeldOut, held_out, labels_kept_back
from pipeline.features.embeddings import snapshot_for_encoding
from pipeline.features.sample import load_sample, views_of_queries
from pipeline.training.fitting import check
from pipeline.training.learners.choosing import LEARNERS
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import Hyperparameters
from pipeline.training.stage import training_problem

CHUNK_ROWS = 4096
TASK = "Comparing models"
SPLIT_NOTE = (
    "There is no gold file and too small a random sample, so a seeded quarter of the labels was held out. "
    "Labelled queries are seldom typical of the pool: use these scores to rank the models, not to predict quality."
)


@dataclass(frozen=True)
class _Test:
    queries: Queries
    answers: HeldOut


def compare_models(workspace: Workspace, models: Sequence[str] = ()) -> Comparison:
    """Scores the named models, by default all."""
    chosen = {name: find_model(name) for name in listed(models) or MODELS}
    snapshot = snapshot_for_encoding(workspace)
    answers, source = _held_out(snapshot)
    training, queries = _inputs(workspace, snapshot, answers.queries)
    rows = [_unscored(name, model, training) for name, model in chosen.items()]
    workspace.progress(TASK, 0, len(rows))
    if not all(row.not_run for row in rows):
        training = replace(
            training, hyperparameters=check(training.problem, snapshot.settings.seed, fit_svm).hyperparameters
        )
    for done, row in enumerate(rows):
        if not row.not_run:
            rows[done] = _scored(row, training, _Test(queries, answers))
        workspace.progress(TASK, done + 1, len(rows))
    folder = workspace.folder / REPORTS_FOLDER
    return Comparison(
        models=sorted(rows, key=lambda row: (row.f1 is None, -(row.f1 or 0))),
        labels=len(training.texts),
        queries=len(queries),
        source=source,
        note=SPLIT_NOTE if source == "part of the labels" else None,
        current=snapshot.settings.model,
        csv=str(folder / "comparison.csv"),
        page=str(folder / "comparison.html"),
    )


def _held_out(snapshot: Snapshot) -> tuple[HeldOut, str]:
    with suppress(UserError):
        answers = held_out(snapshot)
        return answers, answers.source
    if (labels := len(snapshot.training)) < FEWEST_LABELS_TO_SPLIT:
        raise UserError(
            f"Comparing models needs a gold file or {FEWEST_LABELS_TO_SPLIT} labels, and there are {labels}. "
            "Go on with `protolabel label`, or add a gold file with `protolabel import --gold`."
        )
    return labels_kept_back(snapshot, snapshot.training), "part of the labels"


def _inputs(workspace: Workspace, snapshot: Snapshot, tested: np.ndarray) -> tuple[Training, Queries]:
    """The labels, less any on the tested queries; and those queries."""
    problem = training_problem(workspace, snapshot)
    labelled, keys = np.fromiter(snapshot.training, np.int64), workspace.queries().keys
    training = Training(problem, Hyperparameters(), snapshot.settings)
    views = views_of_queries(workspace, snapshot, load_sample(workspace, snapshot), tested)
    return training.without(np.flatnonzero(np.isin(labelled, tested))), Queries(keys(tested), views)


def _unscored(name: str, model: ComparedModel, training: Training) -> ModelRow:
    features = model.features if training.problem.labelled.embedding.shape[1] else model.features_without_encoder
    return ModelRow(name, features, name in LEARNERS, not_run=model.obstacle(training.problem))


def _scored(row: ModelRow, training: Training, test: _Test) -> ModelRow:
    started = time.perf_counter()
    predictor = MODELS[row.model].fit(training)
    trained = time.perf_counter()
    chunks = np.split(np.arange(len(test.queries)), range(CHUNK_ROWS, len(test.queries), CHUNK_ROWS))
    given = np.vstack([predictor(test.queries.take(rows)) for rows in chunks])
    row = replace(row, train_seconds=trained - started, predict_seconds=time.perf_counter() - trained)
    score, (low, high) = test.answers.score(given, training.settings.seed)
    return replace(row, **vars(score), f1_low=low, f1_high=high)
