"""Categorizes the pool or any other texts, a partition at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Protocol

import numpy as np

from pipeline.data.edits.answers import find_queries
from pipeline.data.settings import Settings
from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import Vectors, embed_partitions
from pipeline.features.space import Space
from pipeline.features.term_counts import words_of
from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.files.records import InputBatch, Prediction, PredictionBatch
from pipeline.normalise import query_key
from pipeline.partitions import PARTITION_SIZE, Runner, runner_for
from pipeline.training.calibration import Answers
from pipeline.training.classifier import Classifier
from pipeline.training.stage import TrainedModel, load_model

POOL_BATCH = 16_384


class Predictor(Protocol):
    """All that a prediction needs, with no tie to the project's files, so that it can be sent to a worker."""

    @property
    def encoders(self) -> tuple[str, ...]: ...

    @property
    def partition_size(self) -> int: ...

    def answers(self, keys: list[str], vectors: Vectors) -> Answers: ...


@dataclass(frozen=True)
class ExactPredictor:
    settings: Settings
    encoders: tuple[str, ...]
    space: Space
    classifier: Classifier
    partition_size: int = PARTITION_SIZE

    @classmethod
    def of(cls, model: TrainedModel) -> "ExactPredictor":
        return cls(model.snapshot.settings, model.snapshot.encoders, model.space, model.classifier)

    def answers(self, keys: list[str], vectors: Vectors) -> Answers:
        return self.classifier.answers(self.space.views(vectors, words_of(keys, self.settings)))


def predict(
    workspace: Workspace, batches: Iterable[InputBatch] | None, fast: bool, scheduler: str | None, notes: list[str]
) -> Iterator[PredictionBatch]:
    """Predictions for `batches`, by default the pool. What a person should know about them is added to `notes`."""
    snapshot, total = workspace.snapshot(), 0
    if batches is None:
        batches, total = _pool_batches(workspace, snapshot), len(snapshot.pool.queries)
    batches = iter(batches)
    first = list(islice(batches, 1))  # a file that cannot be read is refused before any training
    predictor = workspace.stages.repairing(lambda: _predictor(workspace, snapshot, fast, total > 0, notes))
    with runner_for(scheduler) as runner:
        yield from _predict_batches(workspace, snapshot, predictor, chain(first, batches), runner, total)


def _predictor(workspace: Workspace, snapshot: Snapshot, fast: bool, for_pool: bool, notes: list[str]) -> Predictor:
    model = load_model(workspace, snapshot)
    if not fast:
        return ExactPredictor.of(model)
    if not snapshot.encoders:
        notes.append("With no encoder the full model is already the fast one, so the two agree completely.")
        return replace(ExactPredictor.of(model), partition_size=POOL_BATCH)
    from pipeline.training.fast_stage import learn_pool_words, load_fast_predictor

    predictor = load_fast_predictor(model)
    if for_pool:
        learn_pool_words(predictor, model)
    notes.append(predictor.agreement_note)
    return predictor


def _pool_batches(workspace: Workspace, snapshot: Snapshot) -> Iterator[InputBatch]:
    table, queries = workspace.queries(), snapshot.pool.queries
    return (
        InputBatch(table.texts(queries[start : start + POOL_BATCH])) for start in range(0, len(queries), POOL_BATCH)
    )


def _predict_batches(
    workspace: Workspace,
    snapshot: Snapshot,
    predictor: Predictor,
    batches: Iterable[InputBatch],
    runner: Runner,
    total: int,
) -> Iterator[PredictionBatch]:
    """One prediction for each input row. People's answers come before the model's, and an empty text gets none."""
    table, taxonomy, combined = workspace.queries(), snapshot.taxonomy, snapshot.labels.combined
    by_people = dict(zip(table.keys(list(combined)), map(taxonomy.names, combined.values()), strict=True))
    names = taxonomy.names(taxonomy.active)
    codes = {each.name: each.code for each in taxonomy.categories if each.code and not each.retired}

    def partitions() -> Iterator[tuple[tuple[InputBatch, list[str], list[str]], list[str]]]:
        for batch in _cut(batches, predictor.partition_size):
            keys = [query_key(text[:MAX_TEXT_LENGTH]) for text in batch.texts]
            distinct = list(dict.fromkeys(keys))
            yield (batch, keys, distinct), distinct

    def is_in_project(keys: list[str]) -> list[bool]:
        known = find_queries(table, keys)
        return [key in known for key in keys]

    encoded = embed_partitions(workspace, predictor.encoders, partitions(), runner, is_in_project)
    jobs = ((context, (context[2], vectors)) for context, vectors in encoded)
    done = 0
    for (batch, keys, distinct), answers in runner.map(predict_partition, predictor, jobs):
        guesses = dict(zip(distinct, _named(answers, names), strict=True)) | {"": ((), ())}
        predictions = [
            Prediction(text, by_people[key], by_people=True) if key in by_people else Prediction(text, *guesses[key])
            for text, key in zip(batch.texts, keys, strict=True)
        ]
        yield PredictionBatch(predictions, batch.columns, codes)
        done += len(keys)
        workspace.progress("Categorizing", done, total)
    if not total:
        workspace.progress("Categorizing", done, done)


def predict_partition(predictor: Predictor, partition: tuple[list[str], Vectors]) -> Answers:
    return predictor.answers(*partition)


def _cut(batches: Iterable[InputBatch], size: int) -> Iterator[InputBatch]:
    for batch in batches:
        for start in range(0, len(batch.texts), size):
            columns = None if batch.columns is None else batch.columns.slice(start, size)
            yield InputBatch(batch.texts[start : start + size], columns)


def _named(answers: Answers, names: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], tuple[float, ...]]]:
    ranked, probabilities = np.array(names, object)[answers.ranked].tolist(), answers.probabilities.tolist()
    for categories, chances, length in zip(ranked, probabilities, answers.lengths.tolist(), strict=True):
        yield tuple(categories[:length]), tuple(chances[:length])
