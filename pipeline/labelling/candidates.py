"""The queries that a strategy chooses among."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pipeline.numerics.vectors import Rows


@dataclass(frozen=True)
class Candidates:
    rows: Rows  # unit length
    is_open: np.ndarray  # may be picked
    is_covered: np.ndarray  # labelled, or waiting to be
    examples: np.ndarray  # labelled queries for each category
    # (rows, categories), and a last column once "none" is a class. A call, so that only those who ask pay for a model.
    probabilities: Callable[[], np.ndarray]
    seed: int
    single_label: bool = False

    def without(self, picked: np.ndarray) -> "Candidates":
        taken = np.isin(np.arange(len(self.is_open)), picked)
        return replace(self, is_open=self.is_open & ~taken, is_covered=self.is_covered | taken)
