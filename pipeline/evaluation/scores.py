"""Scores the model's own answers: against gold where there is some, and otherwise on the random sample."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.sample_answers import sample_answers
from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.held_out import held_out
from pipeline.evaluation.levels import Confusion, LevelScore, confusions, level_scores
from pipeline.model.decision import top_columns
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Interval, Judged, Score
from pipeline.prediction.overtaken import as_listed_then
from pipeline.training.stage import TrainedModel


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
    one_right: float  # of the queries that have a category, the share that get a right one
    three_right: float
    judges: list[JudgeScore]
    categories: list[CategoryScore]
    agreement: float | None  # None with a single judge
    baseline: Score | None  # always the commonest categories of the training labels; None without any
    levels: list[LevelScore]  # empty for a flat list
    confusions: list[Confusion]
    weighted_f1: float | None = None  # by the queries' counts; from the random sample only
    weighted_f1_interval: Interval | None = None
    sample_behind: int = 0  # random answers still needed before the score speaks for the latest imports too

    @property
    def caveats(self) -> list[str]:
        behind = f"The score rests mostly on the queries from before the latest import. {self.sample_behind} more "
        return [f"{behind}answers on the random sample will bring it up to date."] if self.sample_behind else []


def evaluate(model: TrainedModel, snapshot: Snapshot) -> Evaluation:
    """`snapshot` may be later than the model's, as long as the categories in use are the same."""
    test = held_out(snapshot)
    given, judges = as_listed_then(snapshot, test.queries, model.indicators(test.queries)), list(test.judges.values())
    scores = metrics.judge_scores(given, judges)
    overall, interval = test.score(given, snapshot.settings.seed)
    evaluation = Evaluation(
        **vars(overall),
        f1_interval=interval,
        source="gold",
        queries=len(given),
        labels=model.summary.labels,
        one_right=metrics.share_with_right(given, judges, 1, test.weights),
        three_right=metrics.share_with_right(given, judges, 3, test.weights),
        judges=[
            JudgeScore(**vars(score), name=name, queries=len(judge.rows))
            for score, (name, judge) in zip(scores, test.judges.items(), strict=True)
        ],
        categories=_category_scores(model.category_names, given, judges, test.weights),
        levels=level_scores(model.category_names, given, judges, test.weights),
        confusions=confusions(model.category_names, given, judges),
        agreement=metrics.agreement(judges),
        baseline=_baseline(snapshot, given, judges, test.weights),
    )
    if test.weights is None:
        return evaluation
    evaluation, counts = replace(evaluation, source="random sample", judges=[]), snapshot.pool.occurrences[test.queries]
    evaluation = replace(evaluation, sample_behind=sample_answers(snapshot).behind)
    if not counts.any():
        return evaluation
    weighted, weighted_interval = metrics.sampled_score(given, judges[0].truth, test.weights * counts)
    return replace(
        evaluation,
        weighted_f1=weighted.f1,
        weighted_f1_interval=weighted_interval,
    )


def _category_scores(
    names: tuple[str, ...], given: np.ndarray, judges: list[Judged], weights: np.ndarray | None
) -> list[CategoryScore]:
    counts = metrics.category_tallies(given, judges, weights)
    return [
        CategoryScore(**vars(metrics.score_of(*tally)), name=name, given=int(times), wanted=float(tally[2]))
        for name, tally, times in zip(names, counts.T, given.sum(axis=0), strict=True)
    ]


def _baseline(snapshot: Snapshot, given: np.ndarray, judges: list[Judged], weights: np.ndarray | None) -> Score | None:
    frequency = indicators_of(snapshot, snapshot.training.values()).sum(axis=0)
    if not frequency.any():
        return None
    always = np.zeros_like(given)
    always[:, top_columns(frequency[None], snapshot.settings.max_labels)[0]] = True
    return metrics.mean_score(metrics.judge_scores(always & (frequency > 0), judges, weights))
