"""Everything that stages are built from, as it stood at one moment."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.data.machines.standing import MachineAnswers
from pipeline.data.settings import Settings
from pipeline.data.state.labels import Categories, Labels
from pipeline.data.state.older_answers import older_answers
from pipeline.data.state.pool import Pool
from pipeline.data.state.random_sample import RandomSample
from pipeline.data.state.taxonomy import Taxonomy
from pipeline.model.encoders.files import encoder_identity
from pipeline.model.encoders.names import model_names


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    pool: Pool
    labels: Labels
    corrections: str  # changes when a query's text does
    solution: str = ""  # changes when a clustering is read in, or dropped
    machines: MachineAnswers = field(default_factory=MachineAnswers)

    @property
    def taxonomy(self) -> Taxonomy:
        return self.labels.taxonomy

    @property
    def encoders(self) -> tuple[str, ...]:
        return model_names(self.settings.encoder_in_use)

    @property
    def random_sample(self) -> RandomSample:
        return self.pool.random_sample(self.settings.seed)

    @cached_property
    def training(self) -> dict[int, Categories]:
        """People's answers without those that scores rest on, in the order in which they were first given."""
        held_out = self.pool.gold | self.labels.audited
        combined, history = self.labels.combined, self.labels.history
        queries = sorted(combined.keys() - held_out, key=lambda query: (history[query][0][0], query))
        return {query: combined[query] for query in queries}

    @cached_property
    def reserved(self) -> set[int]:
        """Gold queries and the random sample: never picked, and never labelled in bulk."""
        members = [*self.random_sample.queries.tolist(), *self.pool.drawn.handed_out]
        unasked = (query for query in members if query not in self.labels.combined)
        return self.pool.gold | self.labels.audited | set(unasked)

    def is_open(self, queries: np.ndarray) -> np.ndarray:
        """Which of these queries may be picked for labelling."""
        closed = np.fromiter(self.reserved | self.labels.combined.keys() | self.labels.skipped, np.int64)
        return self.pool.holds(queries) & ~np.isin(queries, closed)

    def only_open(self, queries: Sequence[int]) -> list[int]:
        ids = np.array(queries, np.int64)
        return ids[self.is_open(ids)].tolist() if len(ids) else []

    @cached_property
    def stamps(self) -> dict[str, str]:
        """For each stage, a digest of what it is built from. A stored result is stale when its stamp differs."""
        each = self.settings
        words = each.stop_words, each.stemming
        encoders = tuple(map(encoder_identity, self.encoders))
        features = _digest(self.pool.membership, self.corrections, encoders, each.sample_size, each.seed, words)
        learner = each.model, each.unlabelled_choice, each.unlabelled_amount, each.unlabelled_factor
        older = older_answers(self.labels)
        train = _digest(features, self.taxonomy.version, self.training, older, each.max_labels, learner)
        if self.machines.version:  # their rows give way to held-out and skipped queries
            train = _digest(train, self.machines.version, sorted(self.reserved | self.labels.skipped))
        cluster = _digest(features, each.clusters, self.solution)
        report = _digest(train, cluster, self.pool.imports, len(self.labels.entries))
        return {"features": features, "cluster": cluster, "train": train, "report": report}


def _digest(*inputs: object) -> str:
    return hashlib.blake2b(repr(inputs).encode(), digest_size=16).hexdigest()
