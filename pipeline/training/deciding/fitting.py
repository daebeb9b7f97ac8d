"""Fits the whole decision on the held-out labels and on the pool."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.features.views import Views
from pipeline.model.decision import Decision, Signals
from pipeline.model.signals import SignalReader, likeness
from pipeline.training.calibration import fit_categories
from pipeline.training.deciding.none_class import GUESSED_ANSWERS, fit_none_weights, fit_regions, unclaimed
from pipeline.training.deciding.one_category import fit_one_category
from pipeline.training.deciding.precision import CheckedAnswers
from pipeline.training.fitting import LinearFit
from pipeline.training.problem import Problem

POOL_ROWS = 1500
MOST_HELD_OUT, MOST_NAMES = 1200, 300
SINGLE_ANSWERS = 50  # after so many answers with never a second category, none is expected
LEAST_SPREAD = 0.01
TAKEN_FROM = -0.5  # a margin: after "none applies", even an unrelated category comes first
ANSWERS_OVER_A_GUESS = 20  # after so many answers on the log itself, its shape says nothing more


@dataclass(frozen=True)
class _Scored:
    views: Views
    margins: np.ndarray


def fit_deciding(
    problem: Problem, fit: LinearFit, max_labels: int, is_logged: np.ndarray | None
) -> tuple[SignalReader, Decision, CheckedAnswers]:
    """`is_logged` tells which labels are on queries of the log, and not only in a label file; by default all."""
    rows, pool = fit.held_out[:MOST_HELD_OUT], _scored(fit, _unlabelled(problem))
    held = _Scored(problem.rows.take(rows), fit.held_out_margins[:MOST_HELD_OUT])
    truth, reader = problem.indicators_of(rows), _typicality_reader(pool.views if len(pool.views) else held.views)
    has_category, typicality = truth.sum(axis=1) > 0, read_signals(reader, held.views).typicality
    margins, most_given = held.margins[has_category], problem.examples.targets.sum(axis=1).max()
    if max_labels == 1 or (most_given == 1 and len(margins) >= SINGLE_ANSWERS):
        first = truth[has_category].argmax(axis=1)
        decision, harder = fit_one_category(margins, first, typicality[has_category, 0], pool.margins)
    else:
        decision, harder = fit_categories(margins, truth[has_category], max_labels), 0

    is_none, weights, best = _none_answers(problem, fit, rows, held, has_category)
    near_none = np.zeros(len(rows))
    if is_none.any() and _has_contexts(held.views):
        names = problem.rows.context[problem.examples.labels :]
        regions, near_none = fit_regions(held.views.context, is_none, names[:: -(-len(names) // MOST_NAMES)])
        reader = replace(reader, regions=regions)
    on_log = np.ones(len(rows), bool) if is_logged is None else is_logged[rows]
    none_weights = _none_weights(best, near_none, is_none, weights, on_log, pool, reader)
    decision = replace(decision, none_weights=none_weights)

    answers = decision.answers(held.margins, Signals(typicality, near_none[:, None]))
    answered = (answers.lengths > 0) & (on_log if on_log.any() else True)
    checked = answers.confidence[answered], answers.share_right(truth)[answered]
    return reader, decision, CheckedAnswers(*checked, (1 - harder) ** 2)


def read_signals(reader: SignalReader, views: Views) -> Signals:
    return reader.signals(views.embedding.astype(np.float32), views.context.astype(np.float32))


def _unlabelled(problem: Problem) -> Views:
    labelled = () if problem.labelled_in_pool is None else problem.labelled_in_pool
    return problem.pool.take(np.setdiff1d(np.arange(len(problem.pool)), labelled)[:POOL_ROWS])


def _scored(fit: LinearFit, views: Views) -> _Scored:
    return _Scored(views, fit.linear.margins(views.blend(fit.hyperparameters.context, fit.hyperparameters.lexical)))


def _has_contexts(views: Views) -> bool:
    """In a tiny pool a query's context is its own embedding, which no model may hold."""
    return not np.array_equal(views.embedding, views.context)


def _typicality_reader(views: Views) -> SignalReader:
    if not _has_contexts(views):
        return SignalReader()
    alike = likeness(views.embedding.astype(np.float32), views.context.astype(np.float32))
    return SignalReader(float(alike.mean()), 1 / max(float(alike.std()), LEAST_SPREAD))


def _none_answers(
    problem: Problem, fit: LinearFit, rows: np.ndarray, held: _Scored, has_category: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which held-out answers still mean "none", how much each answer counts, and its best margin.

    An answer says nothing against a later category. Where such a category now comes first, the query is taken to have
    it. The more of them are taken, the less the remaining answers of that age count.
    """
    known, categories = problem.examples.known[rows], held.margins.shape[1]
    is_older, margins = ~has_category & (known < categories), held.margins.copy()
    if not is_older.any():
        return ~has_category, np.ones(len(rows)), margins.max(axis=1, initial=-np.inf)
    is_later = np.arange(categories) >= known[is_older, None]
    margins[is_older] = np.where(is_later, _scored(fit, held.views.take(is_older)).margins, margins[is_older])
    is_taken = is_older & (margins.argmax(axis=1) >= known) & (margins.max(axis=1) > TAKEN_FROM)
    weights = np.where(is_older & ~is_taken, (1 - is_taken.sum() / is_older.sum()) ** 2, 1)
    return ~has_category & ~is_taken, weights, margins.max(axis=1)


def _none_weights(
    best: np.ndarray,
    near_none: np.ndarray,
    is_none: np.ndarray,
    weights: np.ndarray,
    on_log: np.ndarray,
    pool: _Scored,
    reader: SignalReader,
) -> tuple[float, ...] | None:
    """Examples from a file with no "none" among them say nothing of how much of the log fits no category."""
    if is_none[~on_log].any():
        return fit_none_weights(best, near_none, is_none, weights)
    evidence = [best[on_log], near_none[on_log], is_none[on_log], weights[on_log]]
    pool_best = pool.margins.max(axis=1)
    if on_log.sum() < ANSWERS_OVER_A_GUESS and (guessed := unclaimed(best[~on_log], pool_best)) is not None:
        each = np.full(len(guessed), GUESSED_ANSWERS / len(guessed))
        guesses = pool_best, read_signals(reader, pool.views).near_none[:, 0], guessed, each
        evidence = list(map(np.concatenate, zip(evidence, guesses, strict=True)))
    return fit_none_weights(*evidence)
