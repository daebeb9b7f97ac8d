"""The stages behind a project's fast model."""

from dataclasses import replace
from itertools import chain, islice

import numpy as np

from pipeline.data.state.snapshot import Snapshot
from pipeline.data.workspace import Workspace
from pipeline.features.embeddings import embed
from pipeline.features.sample import load_sample
from pipeline.features.space import fit_space
from pipeline.features.views import Featurizer
from pipeline.model.decision import Signals
from pipeline.model.encoders.files import load_encoder
from pipeline.model.encoders.names import quickest
from pipeline.model.model import Model
from pipeline.model.word_average import MOST_WORDS_KEPT, WordAverage, WordVectors, word_counts
from pipeline.numerics.words import words_in
from pipeline.progress import in_chunks
from pipeline.training.deciding.fitting import read_signals
from pipeline.training.fast.distillation import Student, distil
from pipeline.training.fast.word_vectors import fit_word_graph
from pipeline.training.stage import TrainedModel, project_model

TAUGHT_SAMPLES = 2  # times `sample_size`
AT_ONCE = 10_000


def load_fast_model(trained: TrainedModel, for_pool: bool = False) -> tuple[Model, str]:
    """The model, and a sentence on how far it agrees with the full one. `for_pool` stores the pool's word vectors."""
    workspace, snapshot = trained.workspace, trained.snapshot
    if not snapshot.encoders:
        return trained.model, "With no encoder the full model is already the fast one, so the two agree completely."

    def assemble() -> tuple[Model, float]:
        student = workspace.stages.result("fast", snapshot.stamps["train"], Student, lambda: _teach(trained))
        encoder = _word_average(workspace, snapshot, for_pool)
        return replace(project_model(snapshot, student.head), encoders=(encoder,)), student.agreement

    model, agreement = workspace.stages.remember("fast model", (snapshot.stamps["train"], for_pool), assemble)
    return model, f"The fast model agrees with the full one at F1 {agreement:.3f}, on held-out pool queries."


def _teach(trained: TrainedModel) -> Student:
    workspace, snapshot, quiet = trained.workspace, trained.snapshot, trained.quietly()
    queries = _taught_queries(snapshot)
    batches = in_chunks(workspace.progress, "Teaching the fast model", len(queries), AT_ONCE)
    classifier, parts = trained.classifier, []
    for views in (quiet.views(queries[rows]) for rows in batches):
        parts.append((classifier.margins(views), *read_signals(classifier.reader, views)))
    margins, *signals = map(np.concatenate, zip(*parts, strict=True))
    keys = workspace.queries().keys(queries)
    vectors = _word_average(workspace, snapshot, for_pool=False).encode(keys)
    return distil(keys, vectors, margins, Signals(*signals), classifier.decision, snapshot.settings.word_rules)


def _taught_queries(snapshot: Snapshot) -> np.ndarray:
    return snapshot.pool.sample(TAUGHT_SAMPLES * snapshot.settings.sample_size, snapshot.settings.seed)


def _word_average(workspace: Workspace, snapshot: Snapshot, for_pool: bool) -> WordAverage:
    """It starts with the vectors of the taught queries' words, or of the whole pool's."""
    stamp, encoder = snapshot.stamps["features"], load_encoder(quickest(snapshot.encoders))
    graph = workspace.stages.result("word graph", stamp, bytes, lambda: _fit_word_graph(workspace, snapshot))

    def vectors_for(queries: np.ndarray, known: WordVectors) -> WordVectors:
        keys = (workspace.queries().keys(queries[start : start + AT_ONCE]) for start in range(0, len(queries), AT_ONCE))
        every = dict.fromkeys(chain(known.words, chain.from_iterable(words_in(" ".join(each)) for each in keys)))
        new = list(islice(every, len(known.words), MOST_WORDS_KEPT))
        vectors = WordAverage(encoder, graph).word_vectors(embed(workspace, [encoder], new)[0])
        return WordVectors(known.words + new, np.concatenate([known.vectors.reshape(-1, vectors.shape[1]), vectors]))

    def taught_words() -> WordVectors:
        nothing = WordVectors([], np.empty(0, np.float16))
        return workspace.stages.result(
            "words", stamp, WordVectors, lambda: vectors_for(_taught_queries(snapshot), nothing)
        )

    if for_pool and len(snapshot.pool.queries) > TAUGHT_SAMPLES * snapshot.settings.sample_size:
        known = workspace.stages.result(
            "pool words", stamp, WordVectors, lambda: vectors_for(snapshot.pool.queries, taught_words())
        )
    else:
        known = taught_words()
    return WordAverage(encoder, graph, known)


def _fit_word_graph(workspace: Workspace, snapshot: Snapshot) -> bytes:
    sample, encoders = load_sample(workspace, snapshot), [load_encoder(quickest(snapshot.encoders))]
    keys, space, views = workspace.queries().keys(sample.queries), sample.space, sample.views
    if len(snapshot.encoders) > 1:  # the project's space needs all its encoders
        vectors = embed(workspace, encoders, keys)
        space = fit_space(keys, vectors, snapshot.settings.word_rules)
        views = Featurizer(space).views(keys, vectors)
    words, counts = word_counts(keys)
    if not words:  # any word will do to give the graph its shape
        words, counts = word_counts(["word"] * len(keys))
    return fit_word_graph(space, views, counts, words, embed(workspace, encoders, words))
