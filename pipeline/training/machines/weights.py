"""How much a source's answers count, from how often people agree with them.

People check the disputed answers first, so plain agreement is far too low. Answers are therefore grouped by what a
model that has not seen them makes of them. Agreement is measured within each group, and the groups are then added up
at their true sizes.
"""

from collections.abc import Sequence

import numpy as np

from pipeline.training.machines.source_weight import SourceWeight

Columns = Sequence[int]

CONFIRMED, PLAUSIBLE, REFUTED = range(3)
PLAUSIBLE_RANKS, CATEGORIES_PER_RANK = 3, 4
# Each group's agreement before people have checked any of it, and how many checks that guess is worth.
PRIOR_AGREEMENT, PRIOR_CHECKS = np.array([0.95, 0.4, 0.1]), 10
# On Cohen's kappa: no weight up to the first value, and full weight from the second.
KAPPA_RANGE, PEOPLES_MODEL_KAPPA_RANGE = (0.2, 0.7), (0.05, 0.2)
FULL_WEIGHT = 0.5  # where a person's answer has 1


def groups_of(answers: Sequence[Columns], margins: np.ndarray) -> np.ndarray:
    """`margins` has a last column for "none applies"."""
    best = np.array([row[list(answer) or [-1]].max() for answer, row in zip(answers, margins, strict=True)])
    rank = (margins > best.reshape(-1, 1)).sum(axis=1)
    plausible = min(PLAUSIBLE_RANKS, margins.shape[1] // CATEGORIES_PER_RANK)
    return np.select([rank == 0, rank < plausible], [CONFIRMED, PLAUSIBLE], REFUTED)


def overlap(first: Columns, second: Columns) -> float:
    """F1 between two answers."""
    return 2 * len(set(first) & set(second)) / (len(first) + len(second)) if first or second else 1.0


def weigh(
    answers: Sequence[Columns],
    margins: np.ndarray,
    by_people: Sequence[Columns | None],
    peoples_model: np.ndarray | None,
) -> tuple[SourceWeight, np.ndarray]:
    """One source's weight, and each answer's. `peoples_model` has the margins of a model that saw no machine.

    `by_people` is None where nobody has checked the answer.
    """
    groups = groups_of(answers, margins)
    checked = [row for row, answer in enumerate(by_people) if answer is not None]
    agreed = [overlap(answers[row], by_people[row] or ()) for row in checked]
    hits, checks = (np.bincount(groups[checked], each, len(PRIOR_AGREEMENT)) for each in (agreed, None))
    by_answer = ((hits + PRIOR_CHECKS * PRIOR_AGREEMENT) / (checks + PRIOR_CHECKS))[groups]
    agreement = float(by_answer.mean())
    weight = FULL_WEIGHT * np.interp(_kappa(agreement, answers, margins), KAPPA_RANGE, (0, 1))
    if peoples_model is not None:  # a source that is wrong in a consistent way confirms itself
        confirmed = float(np.mean(groups_of(answers, peoples_model) == CONFIRMED))
        weight *= np.interp(_kappa(confirmed, answers, peoples_model), PEOPLES_MODEL_KAPPA_RANGE, (0, 1))
    return SourceWeight(float(weight), agreement, len(checked)), weight * by_answer


def _kappa(agreement: float, answers: Sequence[Columns], margins: np.ndarray) -> float:
    """Agreement beyond what the same answers would get in any order."""
    shares = np.bincount(margins.argmax(axis=1), minlength=margins.shape[1]) / len(margins)
    chance = np.mean([shares[list(answer) or [-1]].sum() for answer in answers])
    return float((agreement - chance) / max(1 - chance, 1e-6))
