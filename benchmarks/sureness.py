"""Whether the model's word holds: its probabilities, `--precision`, and its advice on more labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.data_sets import labelling_job, present
from benchmarks.jobs import SEEDS, Bench, Tables, by_columns, mean_only
from pipeline.data.state.indicators import indicators_of
from pipeline.data.state.labels import Categories
from pipeline.data.state.sample_answers import sample_answers, unasked
from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.experiment.simulation import score_on, simulate, with_settings
from pipeline.evaluation.held_out import HeldOut, held_out
from pipeline.model.decision import Answers
from pipeline.numerics.metrics import sampled_score
from pipeline.training.deciding.stage import with_precision
from pipeline.training.stage import TrainedModel, load_model
from pipeline.training.summary import WORTHWHILE_GAIN
from stores.records import Answer, Entry

BUDGETS = {"Banking77": (100, 200, 400, 800), "HWU64": (100, 200, 400, 800), "Magnetic": (100, 200, 400, 800)}
BUDGETS |= {"Hotels": (100, 200)}  # its pool is small
RATE, PICKED, RANDOM = 0.95, 400, 100
SCORED, DRAWS = 40, 100


def sureness(bench: Bench) -> Tables:
    errors, precision, advice, held = (defaultdict(list) for _ in range(4))
    for name in present(bench, *BUDGETS):
        project, known = labelling_job(bench, name)
        scratch, base, budgets = project.workspace.scratch(), project.workspace.snapshot(), BUDGETS[name]
        test = held_out(base)
        for seed in SEEDS:
            runs = []
            for later in simulate(scratch, with_settings(base, seed=seed), known, "adaptive", budgets):
                trained, labels = load_model(scratch, later), budgets[len(runs)]
                errors[name, labels].append(_calibration_error(*_answered(trained.answers(test.queries), test)))
                held[name, labels].append(score_interval_holds(trained, known))
                runs.append((trained.summary, score_on(scratch, later, test).f1))
                if labels == min(PICKED, budgets[-1]):
                    for measure, value in _at_the_rate(trained, test, known):
                        precision[name, measure].append(value)
            for (summary, f1), (_, doubled) in zip(runs, runs[1:], strict=False):
                if summary.forecast:
                    is_held = summary.forecast.low <= max(doubled - f1, 0) <= summary.forecast.high
                    advice[name, "the range held the gain"].append(is_held)
                if doubled - f1 > WORTHWHILE_GAIN:
                    advice[name, '"stopped", where it had not'].append(summary.has_levelled_off)
    yield "Calibration error, by labels", by_columns("Data", errors, mean_only)
    yield f"Score intervals from {SCORED} random answers that hold the truth", by_columns("Data", held, mean_only)
    yield f"--precision {RATE}, from {PICKED} picked labels", by_columns("Data", precision, _mean_and_least)
    yield "Advice on doubling the labels", by_columns("Data", advice, lambda said: f"{sum(said)} of {len(said)}")


def with_random_answers(snapshot: Snapshot, known: dict[int, Categories], count: int) -> Snapshot:
    asked = [query for query in unasked(snapshot, snapshot.random_sample) if query in known][:count]
    entry = Entry(0, "audit", tuple(Answer(query, "simulated", known[query]) for query in asked))
    return replace(snapshot, labels=snapshot.labels.after([entry]))


def score_interval_holds(trained: TrainedModel, known: dict[int, Categories], by_counts: bool = False) -> float:
    """How often, over random samples. The truth is the score on all the queries that the model was not trained on."""
    snapshot, held = trained.snapshot, []
    queries = np.array(sorted(known.keys() - snapshot.training.keys()))
    given, truth = trained.indicators(queries), indicators_of(snapshot, map(known.__getitem__, queries.tolist()))
    counts = snapshot.pool.occurrences[queries] if by_counts else np.ones(len(queries))
    true = sampled_score(given, truth, counts)[0].f1
    for draw in range(DRAWS):
        sample = sample_answers(with_random_answers(with_settings(snapshot, seed=DRAWS + draw), known, SCORED))
        rows = np.searchsorted(queries, sample.queries)
        low, high = sampled_score(given[rows], truth[rows], sample.weights * counts[rows])[1]
        held.append(low <= true <= high)
    return float(np.mean(held))


def _answered(answers: Answers, test: HeldOut) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each answer with a category, and the share of it that was right."""
    (judge,) = test.judges.values()
    answers = answers.take(judge.rows)
    return answers.confidence[answers.lengths > 0], answers.share_right(judge.truth)[answers.lengths > 0]


def _calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    return np.abs(np.bincount((10 * confidence).astype(int).clip(max=9), confidence - right)).sum() / len(confidence)


def _at_the_rate(trained: TrainedModel, test: HeldOut, known: dict[int, Categories]) -> Iterator[tuple[str, float]]:
    snapshot = trained.snapshot
    confidence, right = _answered(trained.answers(test.queries), test)
    reached = np.cumsum(right[np.argsort(-confidence)]) >= RATE * np.arange(1, len(right) + 1)
    in_hindsight = np.flatnonzero(reached).max(initial=0) + 1
    for count in (RANDOM, 0):
        checked = load_model(trained.workspace, with_random_answers(snapshot, known, count))
        cutoff = with_precision(checked.model, checked).precision.cutoff(RATE)
        sure = confidence >= (cutoff.confidence if cutoff else np.inf)
        yield f"right, {count} random", right[sure].mean() if sure.any() else np.nan
        yield f"answered, {count} random", sure.mean()
        yield f"of hindsight, {count} random", sure.sum() / in_hindsight


def _mean_and_least(values: list[float]) -> str:
    known = [value for value in values if not np.isnan(value)]
    return f"{np.mean(known):.3f} (least {min(known):.2f})" if known else "answers nothing"
