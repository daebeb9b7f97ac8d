"""The train stage: a project's labels as a training set, and its model at work on the project's queries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import embed, encoders_of
from pipeline.features.sample import EncodedSample, load_sample, views_of_queries, views_of_texts
from pipeline.features.views import Views, stack_views
from pipeline.files.records import Prediction
from pipeline.model.decision import Answers
from pipeline.training.classifier import Classifier, train_classifier
from pipeline.training.fitting import Checked
from pipeline.training.large.parts import settled_labels
from pipeline.training.learners.choosing import learner_for
from pipeline.training.machines.rows import with_machine_answers
from pipeline.training.older_answers import with_known, with_split_answers
from pipeline.training.problem import Problem
from pipeline.training.summary import Forecast, TrainingSummary
from pipeline.training.training_set import Example, TrainingSet
from pipeline.training.trend import forecast
from pipeline.training.uncovered import uncovered_share

if TYPE_CHECKING:
    from pipeline.model.model import Model

SCORES_AT_ONCE = 1_000_000
Queries = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class TrainResult:
    classifier: Classifier
    summary: TrainingSummary


@dataclass(frozen=True)
class TrainedModel:
    """A project's model, beside what it was trained from. Its columns are `snapshot.taxonomy.active`."""

    workspace: Workspace
    snapshot: Snapshot  # as it stood when the model was loaded
    classifier: Classifier
    summary: TrainingSummary

    @cached_property
    def model(self) -> "Model":
        """What gives every answer, and what `pack` writes."""
        stamp = self.snapshot.stamps["train"]
        head = self.workspace.stages.result("head", stamp, bytes, lambda: self.classifier.head(self.sample.space))
        return self.workspace.stages.remember("model", stamp, lambda: project_model(self.snapshot, head))

    @cached_property
    def sample(self) -> EncodedSample:
        return load_sample(self.workspace, self.snapshot)

    @property
    def category_names(self) -> tuple[str, ...]:
        return self.snapshot.taxonomy.names(self.snapshot.taxonomy.active)

    def quietly(self) -> "TrainedModel":
        """For work that shows its own progress."""
        return replace(self, workspace=self.workspace.scratch())

    def predict(self, texts: Iterable[str]) -> list[Prediction]:
        return self.model.predict(texts)

    def answers(self, queries: Queries) -> Answers:
        return self.model.answers(*self._inputs(queries))

    def indicators(self, queries: Queries) -> np.ndarray:
        """(queries, categories): the model's answers, whatever people have said."""
        return self.answers(queries).indicators(len(self.model.categories))

    def scores(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        return self.model.scores(*self._inputs(queries))

    def none_probabilities(self, queries: Queries) -> np.ndarray:
        """For each query, the chance that no category applies. It is zero until "none" has been met."""
        return self.answers(queries).none

    def picking_probabilities(self, views: Views, corrected: bool = False) -> np.ndarray:
        """With "none" as a last category, once it is a class, so that queries that surely have none are not asked.

        `corrected` ones are truer, but doubt untypical queries most, and those teach little about the others.
        """
        classifier = self.classifier
        if not corrected:
            classifier = replace(classifier, decision=replace(classifier.decision, first_weights=None))
        has_none, categories = classifier.decision.none_weights is not None, len(self.category_names)
        chances, step = np.empty((len(views), categories + has_none), np.float32), SCORES_AT_ONCE // categories
        for start in range(0, len(views), step):
            probabilities, none, _ = classifier.outcome(views.take(slice(start, start + step)))
            chances[start : start + step] = np.hstack([probabilities, none])[:, : chances.shape[1]]
        return chances

    def views(self, queries: Queries) -> Views:
        return views_of_queries(self.workspace, self.snapshot, self.sample, np.asarray(queries, np.int64))

    def _inputs(self, queries: Queries) -> tuple[list[str], list[np.ndarray]]:
        keys = self.workspace.queries().keys(queries)
        return keys, embed(self.workspace, self.model.encoders, keys)


def load_model(workspace: Workspace, snapshot: Snapshot) -> TrainedModel:
    """Trains first if the stored model is stale."""
    snapshot.taxonomy.require_some()
    stored = workspace.stages.result(
        "train", snapshot.stamps["train"], TrainResult, lambda: _train(workspace, snapshot)
    )
    return TrainedModel(workspace, snapshot, stored.classifier, stored.summary)


def project_model(snapshot: Snapshot, head: bytes) -> "Model":
    from pipeline.model.head import Head  # ONNX Runtime is slow to import, and picking does without it
    from pipeline.model.model import Model

    taxonomy, settings = snapshot.taxonomy, snapshot.settings
    codes = {each.name: each.code for each in taxonomy.categories if each.code and not each.retired}
    names = taxonomy.names(taxonomy.active)
    return Model(names, settings.max_labels, encoders_of(snapshot), Head(head, settings.word_rules), codes)


def training_set(taxonomy: Taxonomy, texts: Iterable[str] = (), answers: Iterable[Sequence[int]] = ()) -> TrainingSet:
    column = {category: place for place, category in enumerate(taxonomy.active)}
    labels = (
        Example(text, tuple(column[each] for each in answer)) for text, answer in zip(texts, answers, strict=True)
    )
    return TrainingSet.of([taxonomy.categories[each] for each in taxonomy.active], labels)


def training_problem(workspace: Workspace, snapshot: Snapshot) -> Problem:
    """Its labels are `snapshot.training`, in that order."""
    snapshot.taxonomy.require_some()
    sample, queries = load_sample(workspace, snapshot), np.fromiter(snapshot.training, np.int64)
    examples = training_set(snapshot.taxonomy, workspace.queries().keys(queries), snapshot.training.values())
    labelled = views_of_queries(workspace, snapshot, sample, queries)
    made_up = views_of_texts(workspace, snapshot, sample, examples.texts[len(queries) :])
    in_pool = np.flatnonzero(np.isin(sample.queries, queries))
    return Problem(with_known(snapshot, examples), stack_views([labelled, made_up]), sample.views, in_pool)


def _train(workspace: Workspace, snapshot: Snapshot) -> TrainResult:
    settings, problem, stages = snapshot.settings, training_problem(workspace, snapshot), workspace.stages
    learner, basis = learner_for(settings), f"{snapshot.stamps['features']} {settings}"

    def keep(digest: str, build: Callable[[], Checked]) -> Checked:
        return stages.result("checked", basis + digest, Checked, build)

    def forecasts() -> list[Forecast]:
        found = forecast(problem, classifier, learner, _steps(snapshot), settings.seed)
        return [found] if found else []

    workspace.progress("Training", 0, 1)
    problem = with_split_answers(workspace, snapshot, problem)
    problem, machines = with_machine_answers(workspace, snapshot, problem)
    is_logged = _is_logged(snapshot, problem)
    classifier = train_classifier(problem, settings.max_labels, settings.seed, learner, None, is_logged, keep)
    # Like tuning, the forecast from thousands of labels is not worked out again for every few more.
    settled = basis + problem.examples.digest(settled_labels(problem))
    found = stages.result("forecast", settled, list[Forecast], forecasts)
    missing = len(snapshot.taxonomy.active) - len(set().union(*snapshot.training.values()))
    uncovered = uncovered_share(workspace, snapshot, classifier)
    workspace.progress("Training", 1, 1)
    summary = TrainingSummary(len(snapshot.training), next(iter(found), None), missing, uncovered, machines)
    return TrainResult(classifier, summary)


def _steps(snapshot: Snapshot) -> np.ndarray:
    return np.array([snapshot.labels.live(query)[0][0] for query in snapshot.training])


def _is_logged(snapshot: Snapshot, problem: Problem) -> np.ndarray:
    """For each label, whether a log holds its query."""
    logged = snapshot.pool.in_log(snapshot.training)
    return np.pad(logged, (0, problem.examples.labels - len(logged)), constant_values=True)
