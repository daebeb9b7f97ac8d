"""The model behind `predict --fast`."""

from dataclasses import dataclass, field

import numpy as np

from pipeline.features.embeddings import Vectors, embed, encode_partition
from pipeline.features.term_counts import pool_words
from pipeline.model.encoders.names import quickest
from pipeline.numerics.terms import count_words, single_words
from pipeline.progress import in_chunks
from pipeline.training.calibration import Answers
from pipeline.training.distillation import Student, distil
from pipeline.training.stage import TrainedModel

TAUGHT_SAMPLES = 2  # times `sample_size`
TEACHING_BATCH = 10_000
MOST_WORDS_KEPT = 300_000


@dataclass(frozen=True)
class StoredStudent:
    student: Student
    words: list[str]
    word_vectors: np.ndarray


@dataclass(frozen=True)
class FastPredictor:
    student: Student
    encoder: str
    known_words: dict[str, np.ndarray] = field(repr=False)
    encoders: tuple[str, ...] = ()  # no whole query is encoded
    partition_size: int = 16_384

    @property
    def agreement_note(self) -> str:
        return f"The fast model agrees with the full one at F1 {self.student.agreement:.3f}, on held-out pool queries."

    def answers(self, keys: list[str], vectors: Vectors) -> Answers:
        terms = count_words(keys)
        words = single_words(terms)
        margins = self.student.margins(terms, words.matrix, self._vectors(words.terms.to_pylist()))
        return self.student.decision.answers(margins)

    def _vectors(self, words: list[str]) -> np.ndarray:
        missing = [word for word in words if word not in self.known_words]
        new = dict(zip(missing, encode_partition([self.encoder], [missing])[0], strict=True))
        if len(self.known_words) < MOST_WORDS_KEPT:
            self.known_words.update(new)
        rows = [new[word] if word in new else self.known_words[word] for word in words]
        return np.array(rows, np.float16).reshape(len(words), len(self.student.centre))


def load_fast_predictor(model: TrainedModel) -> FastPredictor:
    encoder = quickest(model.snapshot.encoders)
    stored = model.workspace.stages.result(
        "fast", model.snapshot.stamps["train"], StoredStudent, lambda: _teach(model, encoder)
    )
    return FastPredictor(stored.student, encoder, dict(zip(stored.words, stored.word_vectors, strict=True)))


def learn_pool_words(predictor: FastPredictor, model: TrainedModel) -> None:
    """Words met on the way are encoded and then forgotten. The pool's own go through the store, so only once."""
    if model.snapshot.settings.stemming:  # the stored counts then hold stems, not words
        return
    for _, counts in pool_words(model.workspace, model.snapshot):
        missing = [word for word in single_words(counts).terms.to_pylist() if word not in predictor.known_words]
        if missing and len(predictor.known_words) < MOST_WORDS_KEPT:
            vectors = embed(model.workspace, [predictor.encoder], missing)[0]
            predictor.known_words.update(zip(missing, vectors, strict=True))


def _teach(model: TrainedModel, encoder: str) -> StoredStudent:
    workspace, settings = model.workspace, model.snapshot.settings
    queries = model.snapshot.pool.sample(TAUGHT_SAMPLES * settings.sample_size, settings.seed)
    quiet = model.quietly()
    batches = in_chunks(workspace.progress, "Teaching the fast model", len(queries), TEACHING_BATCH)
    margins = np.concatenate([model.classifier.margins(quiet.views(queries[rows])) for rows in batches])
    terms = count_words(workspace.queries().keys(queries))
    words = single_words(terms)
    spellings = words.terms.to_pylist()
    # The empty text gives the vectors a width even where the pool has no words.
    vectors = embed(workspace, [encoder], [*spellings, ""])[0][:-1]
    return StoredStudent(distil(terms, words.matrix, vectors, margins, model.classifier.decision), spellings, vectors)
