"""Estimates how often answers above each confidence are right, allowing for the probabilities being off."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from pipeline.model.decision import Answers, log_odds, sigmoid
from pipeline.model.precision import Cutoff

# The ways in which probabilities may be off: a slope and a shift of their log odds, and a share of answers that
# people dispute however sure the model is. Each has its usual value and spread.
SLOPES, SHIFTS = np.linspace(0.4, 1.6, 9), np.linspace(-2, 2, 17)
DISPUTED = np.array([0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.08, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95])
SLOPE_SPREAD, SHIFT_SPREAD = 0.25, 0.5
DISPUTED_PER_DOUBT = 0.3  # times the square of the mean doubt: where the model is often unsure, so are people
# The quantile of the precision that is promised: with no answer on the random sample, and with enough.
CAUTION, ENOUGH_CHECKED = (0.25, 0.45), 60
MOST_SURPRISE = 9.0  # the model may also be off in a way that is not usual at all
MOST_LABELS, HALVING = 400, 50
STEPS = 100


@dataclass(frozen=True)
class CheckedAnswers:
    """How sure the model was of answers that people have checked, and the share of each that was right."""

    confidence: np.ndarray
    right: np.ndarray
    weight: float = 1.0  # of each; picked queries are too hard to speak for the pool in full


def estimate_cutoffs(answers: Answers, held_out: CheckedAnswers, random: CheckedAnswers) -> tuple[Cutoff, ...]:
    """`answers` are the model's on typical pool queries. Precision is the share of given categories that are right."""
    ranked = answers.take(np.argsort(-answers.confidence))
    pool, tags = ranked.confidence[ranked.lengths > 0], ranked.lengths[ranked.lengths > 0]
    if not len(pool):
        return ()
    # Labels may be unlike the log in ways that only the random sample can show, so it soon has the last word.
    label_weight = min(held_out.weight, MOST_LABELS / max(len(held_out.right), 1)) / (1 + len(random.right) / HALVING)
    confidence, right = np.append(held_out.confidence, random.confidence), np.append(held_out.right, random.right)
    weights = np.repeat([label_weight, random.weight], [len(held_out.right), len(random.right)])
    slope, shift, disputed = (column[:, None] for column in np.array(list(product(SLOPES, SHIFTS, DISPUTED))).T)

    def chances(confidence: np.ndarray) -> np.ndarray:
        return ((1 - disputed) * sigmoid(slope * log_odds(confidence) + shift)).clip(1e-6, 1 - 1e-6)

    edges = np.linspace(-6, 12, 73)  # answers of nearly equal confidence are taken together
    places = np.digitize(log_odds(confidence), edges).clip(max=len(edges) - 1)
    hits, misses = (np.bincount(places, weights * each, len(edges)) for each in (right, 1 - right))
    at_edges = chances(sigmoid(edges - (edges[1] - edges[0]) / 2))
    belief = np.log(at_edges) @ hits + np.log1p(-at_edges) @ misses
    usual_disputed = DISPUTED_PER_DOUBT * (1 - pool.mean()) ** 2 + DISPUTED[1] / 2
    surprise = ((slope - 1) / SLOPE_SPREAD) ** 2 / 2 + (shift / SHIFT_SPREAD) ** 2 / 2 + disputed / usual_disputed
    belief += np.log(np.interp(disputed[:, 0], DISPUTED, np.gradient(DISPUTED)))  # the grid is uneven
    belief += np.logaddexp(-surprise[:, 0], -MOST_SURPRISE)

    ends = np.unique(np.linspace(0, len(pool), STEPS + 1).round().astype(int)[1:].clip(min=1))
    # A cutoff lets through all answers of its confidence, so one in the middle of a tie would promise too much.
    ends = np.unique(np.searchsorted(-pool, -pool[ends - 1], side="right"))
    sizes, sums = (np.add.reduceat(each, np.append(0, ends[:-1])) for each in (tags, tags * pool))
    precisions = np.cumsum(chances(sums / sizes) * sizes, axis=1) / np.cumsum(sizes)
    caution = np.interp(len(random.right), [0, ENOUGH_CHECKED], CAUTION)
    cautious = np.quantile(precisions, caution, axis=0, weights=np.exp(belief - belief.max()), method="inverted_cdf")
    return tuple(map(Cutoff, pool[ends - 1].tolist(), (ends / len(answers.lengths)).tolist(), cautious.tolist()))
