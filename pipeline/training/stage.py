"""The train stage: a project's labels as a training set, and its model at work on the project's queries."""

from collections.abc import Iterable, Sequence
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
from pipeline.training.learners.choosing import learner_for
from pipeline.training.problem import Problem
from pipeline.training.summary import TrainingSummary
from pipeline.training.training_set import Example, TrainingSet
from pipeline.training.trend import recent_gain

if TYPE_CHECKING:
    from pipeline.model.model import Model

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

    def views(self, queries: Queries) -> Views:
        return views_of_queries(self.workspace, self.snapshot, self.sample, np.asarray(queries, np.int64))

    def _inputs(self, queries: Queries) -> tuple[list[str], list[np.ndarray]]:
        keys = self.workspace.queries().keys(queries)
        return keys, embed(self.workspace, self.model.encoders, keys)


def load_model(workspace: Workspace, snapshot: Snapshot) -> TrainedModel:
    """Trains first if the stored model is stale."""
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
    sample, queries = load_sample(workspace, snapshot), np.fromiter(snapshot.training, np.int64)
    examples = training_set(snapshot.taxonomy, workspace.queries().keys(queries), snapshot.training.values())
    labelled = views_of_queries(workspace, snapshot, sample, queries)
    made_up = views_of_texts(workspace, snapshot, sample, examples.texts[len(queries) :])
    in_pool = np.flatnonzero(np.isin(sample.queries, queries))
    return Problem(examples, stack_views([labelled, made_up]), sample.views, in_pool)


def _train(workspace: Workspace, snapshot: Snapshot) -> TrainResult:
    settings, problem = snapshot.settings, training_problem(workspace, snapshot)
    workspace.progress("Training", 0, 1)
    learner = learner_for(settings)
    classifier = train_classifier(problem, settings.max_labels, settings.seed, learner)
    steps = np.array([snapshot.labels.live(query)[0][0] for query in snapshot.training])
    summary = TrainingSummary(len(steps), *recent_gain(problem, classifier, learner, steps, settings.seed))
    workspace.progress("Training", 1, 1)
    return TrainResult(classifier, summary)
