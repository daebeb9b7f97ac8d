"""Categorizes any number of texts, a partition at a time, here or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice

import numpy as np

from pipeline.files.records import InputBatch, Prediction, PredictionBatch
from pipeline.model.caution import Caution
from pipeline.model.model import TEXTS_AT_ONCE, Model, Named, model_key
from pipeline.model.word_average import WordAverage
from pipeline.partitions import PARTITION_SIZE, Runner
from pipeline.progress import Progress

# A batch, the key of each of its rows, and the distinct keys.
Partition = tuple[InputBatch, list[str], list[str]]
# Gives each partition the vectors of its distinct keys.
Embedder = Callable[[Iterable[tuple[Partition, list[str]]]], Iterator[tuple[Partition, list[np.ndarray]]]]


def predict_batches(
    model: Model,
    batches: Iterable[InputBatch],
    runner: Runner,
    by_people: Mapping[str, tuple[str, ...]],
    caution: Caution,
    embedder: Embedder | None = None,
) -> Iterator[PredictionBatch]:
    """One prediction for each input row. People's answers, by key, come before the model's.

    Without an `embedder`, the model encodes every text itself.
    """
    is_quick = all(isinstance(encoder, WordAverage) for encoder in model.encoders)
    partitions = _partitions(batches, TEXTS_AT_ONCE if is_quick else PARTITION_SIZE)
    encoded = embedder(partitions) if embedder else ((partition, None) for partition, _ in partitions)
    jobs = ((partition, (partition[2], vectors, caution)) for partition, vectors in encoded)
    for (batch, keys, _), guesses in runner.map(answer_partition, model, jobs):
        predictions = [
            Prediction(text, by_people[key], by_people=True) if key in by_people else Prediction(text, *guesses[key])
            for text, key in zip(batch.texts, keys, strict=True)
        ]
        yield PredictionBatch(predictions, batch.columns, model.codes, batch.counts)


def answer_partition(model: Model, partition: tuple[list[str], list[np.ndarray] | None, Caution]) -> dict[str, Named]:
    return model.named(*partition)


def started(batches: Iterable[InputBatch]) -> Iterator[InputBatch]:
    """Reads the first batch now, so that a file that cannot be read is refused before any long work."""
    batches = iter(batches)
    return chain(list(islice(batches, 1)), batches)


def reporting(batches: Iterable[PredictionBatch], progress: Progress, total: int = 0) -> Iterator[PredictionBatch]:
    done = 0
    for batch in batches:
        yield batch
        done += len(batch.predictions)
        progress("Categorizing", done, total)
    if not total:
        progress("Categorizing", done, done)


def _partitions(batches: Iterable[InputBatch], size: int) -> Iterator[tuple[Partition, list[str]]]:
    for batch in batches:
        for start in range(0, len(batch.texts), size):
            columns = None if batch.columns is None else batch.columns.slice(start, size)
            texts = batch.texts[start : start + size]
            keys = list(map(model_key, texts))
            distinct = list(dict.fromkeys(keys))
            counts = batch.counts and batch.counts[start : start + size]
            yield (InputBatch(texts, columns, counts), keys, distinct), distinct
