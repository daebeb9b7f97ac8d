"""The answers that a model is scored against: gold where there is some, and otherwise the random sample."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.labels import Categories
from pipeline.data.state.random_sample import ANSWERS_NEEDED
from pipeline.data.state.sample_answers import sample_answers, unasked
from pipeline.data.state.snapshot import Snapshot
from pipeline.errors import UserError
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Interval, Judged, Score

FEWEST_LABELS_TO_SPLIT = 20
KEPT_BACK_SHARE = 0.25


@dataclass(frozen=True)
class HeldOut:
    """Queries that no model is trained on, and people's answers for them."""

    queries: np.ndarray
    judges: dict[str, Judged]
    weights: np.ndarray | None = None  # for the random sample: how many pool queries each one stands for

    @property
    def source(self) -> str:
        return "gold" if self.weights is None else "random sample"

    def score(self, given: np.ndarray, seed: int) -> tuple[Score, Interval]:
        """Of answers to `queries`, with a 95% interval for F1."""
        judges = list(self.judges.values())
        if self.weights is not None:
            return metrics.sampled_score(given, judges[0].truth, self.weights)
        return metrics.mean_score(metrics.judge_scores(given, judges)), metrics.f1_interval(given, judges, seed)


def held_out(snapshot: Snapshot) -> HeldOut:
    """Raises a UserError that says what is missing if there is nothing to score against."""
    return _gold(snapshot) or _random_sample(snapshot)


def _gold(snapshot: Snapshot) -> HeldOut | None:
    queries = np.array(sorted(snapshot.pool.gold), np.int64)
    judges: dict[str, Judged] = {}
    for judge in snapshot.pool.judges:
        current = {query: snapshot.taxonomy.current(answer) for query, answer in judge.answers.items()}
        answers = {query: answer for query, answer in current.items() if answer is not None}
        if answers:
            name = judge.name if judge.name not in judges else f"{judge.name} ({len(judges) + 1})"
            judges[name] = Judged(np.searchsorted(queries, list(answers)), indicators_of(snapshot, answers.values()))
    return HeldOut(queries, judges) if judges else None


def _random_sample(snapshot: Snapshot) -> HeldOut:
    sample = sample_answers(snapshot)
    if (missing := ANSWERS_NEEDED - len(sample.queries)) > 0:
        raise UserError(f"A score needs {missing} more answers on the random sample{_how_to_answer(snapshot, missing)}")
    truth = indicators_of(snapshot, sample.answers)
    return HeldOut(sample.queries, {"random sample": Judged(np.arange(len(truth)), truth)}, sample.weights)


def _how_to_answer(snapshot: Snapshot, missing: int) -> str:
    waiting, share = len(unasked(snapshot, snapshot.random_sample)), snapshot.settings.audit_share
    if waiting < missing and waiting + snapshot.is_open(snapshot.pool.queries).sum() < missing:
        return ", but too few queries are unlabelled. Add a gold file with: protolabel import PROJECT --gold FILE"
    in_a_file = "answer and import the queries from `protolabel select PROJECT --count N --strategy sample`."
    if waiting < missing or not share:
        return f". To give them, {in_a_file}"
    return f": about {math.ceil(missing / share):,} more cards on the screen. Or import a gold file, or {in_a_file}"


def labels_kept_back(snapshot: Snapshot, labels: Mapping[int, Categories]) -> HeldOut:
    """A seeded share of some labels, for when there is nothing better to score against."""
    drawn = np.random.default_rng(snapshot.settings.seed).permutation(list(labels))
    queries = drawn[: int(KEPT_BACK_SHARE * len(labels))]
    truth = indicators_of(snapshot, (labels[query] for query in queries.tolist()))
    # Equal weights bring the interval that suits small samples.
    return HeldOut(queries, {"labels": Judged(np.arange(len(queries)), truth)}, np.ones(len(queries)))
