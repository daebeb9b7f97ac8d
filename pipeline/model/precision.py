"""Where a model's answers are right at a given rate."""

from dataclasses import dataclass

import numpy as np

from pipeline.errors import UserError
from pipeline.model.decision import Answers


@dataclass(frozen=True)
class Cutoff:
    """Of the pool's queries, `coverage` get a category with at least this confidence, right at the rate `precision`."""

    confidence: float
    coverage: float
    precision: float  # a cautious estimate


@dataclass(frozen=True)
class Precision:
    cutoffs: tuple[Cutoff, ...] = ()  # by falling confidence
    checked: int = 0  # the answers on the random sample that they rest on

    def cutoff(self, precision: float) -> Cutoff | None:
        """The one that answers most. None if the rate cannot be reached."""
        if not 0 < precision <= 1:
            raise UserError(f"A precision is a share above 0 and at most 1, such as 0.95, not {precision}.")
        return next((each for each in reversed(self.cutoffs) if each.precision >= precision), None)

    def unsure(self, answers: Answers, precision: float) -> np.ndarray:
        """An answer of "none" is sure if it is itself that likely."""
        if (cutoff := self.cutoff(precision)) is None:
            return np.ones(len(answers.lengths), bool)
        return answers.confidence < np.where(answers.lengths > 0, cutoff.confidence, precision)

    def note(self, precision: float) -> str:
        rate = f"{100 * precision:g}%"
        if cutoff := self.cutoff(precision):
            return (
                f"To be right {rate} of the time, the model answers about {cutoff.coverage:.0%} of distinct queries. "
                f"That rests on its training labels and on {self.checked:,} answers from the random sample."
            )
        most = max((each.precision for each in self.cutoffs), default=0)
        return (
            f"The model answers nothing: it cannot be right {rate} of the time, but {int(100 * most)}% at most. "
            "Ask for less, or label more, the random sample too."
        )
