"""The categories as a tree, by the levels of their names."""

from collections.abc import Sequence

import numpy as np

from pipeline.normalise import LEVEL_SEPARATOR, category_key, category_levels


class CategoryTree:
    """A branch is a name's first levels. It need not be a category itself."""

    def __init__(self, categories: Sequence[str]) -> None:
        paths = [category_levels(name) for name in categories]
        self.depth = max(map(len, paths))
        numbers: dict[str, int] = {}
        self.names: list[str] = []  # by branch
        self.branches = np.empty((len(paths), self.depth), np.intp)  # a shallow category repeats its deepest
        for category, path in enumerate(paths):
            for level in range(self.depth):
                name = LEVEL_SEPARATOR.join(path[: level + 1])
                self.branches[category, level] = numbers.setdefault(category_key(name), len(numbers))
                if len(numbers) > len(self.names):
                    self.names.append(name)

    def rolled_up(self, indicators: np.ndarray, level: int) -> np.ndarray:
        """(rows, branches) from (rows, categories). Levels count from zero."""
        rolled, (rows, categories) = np.zeros((len(indicators), len(self.names)), bool), np.nonzero(indicators)
        rolled[rows, self.branches[categories, level]] = True
        return rolled

    def above(self, categories: np.ndarray, probabilities: np.ndarray, exclusive: bool) -> np.ndarray:
        """(rows, levels): the probability of each branch that leads to a row's category."""
        # Where categories can apply together, a branch is missed only if all of its categories are.
        terms = probabilities if exclusive else np.log1p(-probabilities.clip(max=1 - 1e-6))
        sums = np.column_stack(
            [(terms * (column == column[categories, None])).sum(axis=1) for column in self.branches.T]
        )
        return sums.clip(max=1) if exclusive else -np.expm1(sums)
