"""Scores the model's own answers: against gold where there is some, and otherwise on the random sample."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.algorithms import metrics
from pipeline.algorithms.audit import ANSWERS_NEEDED
from pipeline.algorithms.calibration import top_columns
from pipeline.algorithms.metrics import Interval, Judged, Score
from pipeline.errors import UserError
from pipeline.stages.training import Model, marks_of
from pipeline.state.snapshot import Snapshot


@dataclass(frozen=True)
class JudgeScore(Score):
    name: str
    queries: int


@dataclass(frozen=True)
class CategoryScore(Score):
    """Pooled over the judges."""

    name: str
    given: int
    wanted: float  # the mean over the judges


@dataclass(frozen=True)
class Evaluation(Score):
    f1_interval: Interval  # 95%
    source: str  # "gold" or "random sample"
    queries: int
    labels: int  # that the model was trained on
    one_right: float  # the share of queries with at least one right category
    three_right: float
    judges: list[JudgeScore]
    categories: list[CategoryScore]
    agreement: float | None  # None with a single judge
    baseline: Score | None  # always the commonest categories of the training labels; None without any
    weighted_f1: float | None = None  # by the queries' counts; from the random sample only
    weighted_f1_interval: Interval | None = None


@dataclass(frozen=True)
class HeldOut:
    """Queries that no model is trained on, and people's answers for them."""

    queries: np.ndarray
    judges: dict[str, Judged]
    weights: np.ndarray | None = None  # for the random sample: how many pool queries each one stands for

    def score(self, given: np.ndarray, seed: int) -> tuple[Score, Interval]:
        """Of answers to `queries`, with a 95% interval for F1."""
        judges = list(self.judges.values())
        if self.weights is not None:
            return metrics.sampled_score(given, judges[0].truth, self.weights)
        return metrics.mean_score(metrics.judge_scores(given, judges)), metrics.f1_interval(given, judges, seed)


def held_out(snapshot: Snapshot) -> HeldOut:
    """Raises a UserError that says what is missing if there is nothing to score against."""
    return _gold(snapshot) or _random_sample(snapshot)


def evaluate(model: Model, snapshot: Snapshot) -> Evaluation:
    """`snapshot` may be later than the model's, as long as the categories in use are the same."""
    test = held_out(snapshot)
    given, judges = model.marks(model.views(test.queries)), list(test.judges.values())
    scores = metrics.judge_scores(given, judges)
    overall, interval = test.score(given, snapshot.settings.seed)
    evaluation = Evaluation(
        **vars(overall),
        f1_interval=interval,
        source="gold",
        queries=len(given),
        labels=model.summary.labels,
        one_right=metrics.share_with_right(given, judges, 1),
        three_right=metrics.share_with_right(given, judges, 3),
        judges=[
            JudgeScore(**vars(score), name=name, queries=len(judge.rows))
            for score, (name, judge) in zip(scores, test.judges.items(), strict=True)
        ],
        categories=_category_scores(model.category_names, given, judges),
        agreement=metrics.agreement(judges),
        baseline=_baseline(snapshot, given, judges),
    )
    if test.weights is None:
        return evaluation
    weighted, weighted_interval = metrics.sampled_score(
        given, judges[0].truth, test.weights * snapshot.pool.counts[test.queries]
    )
    return replace(
        evaluation,
        source="random sample",
        judges=[],
        weighted_f1=weighted.f1,
        weighted_f1_interval=weighted_interval,
    )


def _gold(snapshot: Snapshot) -> HeldOut | None:
    queries = np.array(sorted(snapshot.pool.gold), np.int64)
    judges: dict[str, Judged] = {}
    for judge in snapshot.pool.judges:
        current = {query: snapshot.taxonomy.current(answer) for query, answer in judge.answers.items()}
        answers = {query: answer for query, answer in current.items() if answer is not None}
        if answers:
            name = judge.name if judge.name not in judges else f"{judge.name} ({len(judges) + 1})"
            judges[name] = Judged(np.searchsorted(queries, list(answers)), marks_of(snapshot, answers.values()))
    return HeldOut(queries, judges) if judges else None


def _random_sample(snapshot: Snapshot) -> HeldOut:
    labels = snapshot.labels
    audit = snapshot.audit.keeping(np.isin(snapshot.audit.queries, list(snapshot.reserved - snapshot.pool.gold)))
    if len(audit.queries) < ANSWERS_NEEDED:
        raise UserError(
            "There is no gold file, and too few unlabelled queries for a random sample. "
            "Add one with: protolabel import PROJECT --gold FILE"
        )
    positions, weights = audit.usable(np.isin(audit.queries, list(labels.audited)))
    answered = np.isin(audit.queries[positions], list(labels.combined))
    queries = audit.queries[positions][answered]
    if len(queries) < ANSWERS_NEEDED:
        raise UserError(
            f"A score needs {ANSWERS_NEEDED - len(queries)} more answers on the screen's random sample. "
            "Go on labelling there, or import a gold file (--gold)."
        )
    truth = marks_of(snapshot, (labels.combined[query] for query in queries.tolist()))
    return HeldOut(queries, {"random sample": Judged(np.arange(len(queries)), truth)}, weights[answered])


def _category_scores(names: tuple[str, ...], given: np.ndarray, judges: list[Judged]) -> list[CategoryScore]:
    counts = np.mean([metrics.tallies(given[judge.rows], judge.truth, axis=0) for judge in judges], axis=0)
    return [
        CategoryScore(**vars(metrics.score_of(*own)), name=name, given=int(times), wanted=float(own[2]))
        for name, own, times in zip(names, counts.T, given.sum(axis=0), strict=True)
    ]


def _baseline(snapshot: Snapshot, given: np.ndarray, judges: list[Judged]) -> Score | None:
    frequency = marks_of(snapshot, snapshot.training.values()).sum(axis=0)
    if not frequency.any():
        return None
    always = np.zeros_like(given)
    always[:, top_columns(frequency[None], snapshot.settings.max_labels)[0]] = True
    return metrics.mean_score(metrics.judge_scores(always & (frequency > 0), judges))
