"""Answers as a matrix: a row for each, a column for each category in use, and true where it was given."""

from collections.abc import Iterable, Sequence

import numpy as np

from pipeline.data.state.snapshot import Snapshot


def indicators_of(snapshot: Snapshot, answers: Iterable[Sequence[int]]) -> np.ndarray:
    """(answers, categories), from ids of categories in use."""
    answers, column = list(answers), {category: place for place, category in enumerate(snapshot.taxonomy.active)}
    indicators = np.zeros((len(answers), len(column)), bool)
    for row, categories in zip(indicators, answers, strict=True):
        row[[column[category] for category in categories]] = True
    return indicators
