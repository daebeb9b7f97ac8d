"""What a caller may ask of answers that the model is not sure of."""

from typing import NamedTuple

LIKELY = 0.7  # with `parents` alone: an answer that is less likely gives way to a branch that is as likely


class Caution(NamedTuple):
    precision: float | None = None  # withhold answers, so that those given are right at this rate
    parents: bool = False  # give the deepest sure branch in place of an unsure category
