"""The train stage, and the trained model at work on queries and texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from pipeline.data.settings import Settings
from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import keep_none
from pipeline.features.sample import EncodedSample, load_sample, views_of_queries, views_of_texts
from pipeline.features.space import Space, Views
from pipeline.features.term_counts import words_of
from pipeline.files.records import Prediction
from pipeline.normalise import query_key
from pipeline.numerics.metrics import expected_f1
from pipeline.training.classifier import Classifier, Learner, train_classifier
from pipeline.training.one_vs_rest import fit_svm
from pipeline.training.problem import NameExamples, Problem, make_name_examples
from pipeline.training.summary import TrainingSummary

LABELS_FOR_A_TREND = 100
RECENT_SHARE = 1 / 3
TREND_ROWS = 3000


@dataclass(frozen=True)
class StoredModel:
    classifier: Classifier
    added_words: pa.Array  # those of the labelled queries that the sample lacks
    summary: TrainingSummary


@dataclass(frozen=True)
class TrainedModel:
    """A classifier with all that it needs. Its columns are `snapshot.taxonomy.active`."""

    workspace: Workspace
    snapshot: Snapshot  # as it stood when the model was loaded
    sample: EncodedSample
    space: Space
    classifier: Classifier
    summary: TrainingSummary

    @property
    def category_names(self) -> tuple[str, ...]:
        return self.snapshot.taxonomy.names(self.snapshot.taxonomy.active)

    def quietly(self) -> "TrainedModel":
        """For work that shows its own progress."""
        return replace(self, workspace=self.workspace.scratch())

    def views(self, queries: Sequence[int] | np.ndarray) -> Views:
        return views_of_queries(self.workspace, self.snapshot, self.sample, self.space, np.asarray(queries, np.int64))

    def views_of_texts(self, texts: Sequence[str]) -> Views:
        return views_of_texts(self.workspace, self.snapshot, self.space, list(map(query_key, texts)), keep_none)

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        answers, names = self.classifier.answers(self.views_of_texts(texts)), np.array(self.category_names, object)
        rows = zip(texts, answers.ranked, answers.probabilities.tolist(), answers.lengths, strict=True)
        return [Prediction(text, tuple(names[ranked[:n]]), tuple(chances[:n])) for text, ranked, chances, n in rows]

    def probabilities(self, views: Views) -> np.ndarray:
        return self.classifier.decision.probabilities(self.classifier.margins(views))

    def indicators(self, views: Views) -> np.ndarray:
        """(texts, categories): the model's own answers."""
        return self.classifier.answers(views).indicators(len(self.snapshot.taxonomy.active))


def load_model(workspace: Workspace, snapshot: Snapshot) -> TrainedModel:
    """Trains first if the stored model is stale."""
    sample = load_sample(workspace, snapshot)
    stored = workspace.stages.result(
        "train", snapshot.stamps["train"], StoredModel, lambda: _train(workspace, snapshot)
    )
    return TrainedModel(
        workspace, snapshot, sample, sample.space.with_words(stored.added_words), stored.classifier, stored.summary
    )


def training_problem(workspace: Workspace, snapshot: Snapshot) -> tuple[Problem, Space]:
    """The problem's rows are `snapshot.training`, in its order. Further rows must come from the returned space."""
    sample, taxonomy = load_sample(workspace, snapshot), snapshot.taxonomy
    queries = np.fromiter(snapshot.training, np.int64)
    hints = name_examples_of(taxonomy)
    words = words_of(workspace.queries().keys(queries) + hints.texts, snapshot.settings)
    space = sample.space.with_words(sample.space.words.unknown(words.terms))
    labelled = views_of_queries(workspace, snapshot, sample, space, queries)
    named = views_of_texts(workspace, snapshot, space, hints.texts)
    indicators = indicators_of(snapshot, snapshot.training.values())
    in_pool = np.flatnonzero(np.isin(sample.queries, queries))
    return Problem(labelled, indicators, hints, named, sample.views.widened(space.terms), in_pool), space


def name_examples_of(taxonomy: Taxonomy) -> NameExamples:
    return make_name_examples(
        taxonomy.names(taxonomy.active), [taxonomy.categories[each].keywords for each in taxonomy.active]
    )


def learner_for(settings: Settings) -> Learner:
    if settings.model == "svm":
        return fit_svm
    from pipeline.training.learners.linear import linear_learner  # brings in scikit-learn, which is slow to import

    return linear_learner(settings)


def _train(workspace: Workspace, snapshot: Snapshot) -> StoredModel:
    settings = snapshot.settings
    problem, space = training_problem(workspace, snapshot)
    workspace.progress("Training", 0, 1)
    classifier = train_classifier(problem, settings.max_labels, settings.seed, learner_for(settings))
    summary = TrainingSummary(len(problem.indicators), *_recent_gain(snapshot, problem, classifier))
    workspace.progress("Training", 1, 1)
    known_words = len(load_sample(workspace, snapshot).space.words.terms)
    return StoredModel(classifier, pa.concat_arrays([space.words.terms[known_words:]]), summary)


def _recent_gain(snapshot: Snapshot, problem: Problem, classifier: Classifier) -> tuple[int, float | None]:
    """How many labels are recent, and the F1 that they added as judged by today's probabilities. Needs no gold."""
    if len(problem.indicators) < LABELS_FOR_A_TREND:
        return 0, None
    steps = np.array([snapshot.labels.live(query)[0][0] for query in snapshot.training])
    # A file may be sorted by category, so the labels of one step are taken in random order.
    order = np.lexsort((np.random.default_rng(snapshot.settings.seed).random(len(steps)), steps))
    recent = int(RECENT_SHARE * len(order))
    model = learner_for(snapshot.settings)(problem.take(order[:-recent]), classifier.hyperparameters)
    views = problem.pool.take(slice(TREND_ROWS))
    probabilities = classifier.decision.probabilities(classifier.margins(views))
    now, before = (
        expected_f1(each.answers(views).indicators(problem.indicators.shape[1]), probabilities)
        for each in (classifier, replace(classifier, model=model))
    )
    return recent, now - before
