from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from pipeline.evaluation.classic.waiting_time import log_polynomials


@pytest.mark.parametrize(("chances", "longest"), [((0.5, 0.3, 0.2), 7), ((0.05, 0.1, 0.15, 0.7), 5)])
def test_it_equals_the_sum_over_every_ordering(chances, longest):
    sums = defaultdict(float)
    for length in range(longest + 1):
        for text in product(range(len(chances)), repeat=length):
            counts = tuple(text.count(word) for word in range(len(chances)))
            last = {word: position for position, word in enumerate(text, 1)}
            sums[counts] += np.prod(
                [chances[word] ** counts[word] * (1 - chances[word]) ** (last[word] - counts[word]) for word in last]
            )
    logs = log_polynomials(np.array(list(sums)), np.array([chances]))
    np.testing.assert_allclose(np.exp(logs[:, 0]), list(sums.values()))


def test_it_has_the_authors_two_maxima():
    counts = np.array([(a, b, 25 - a - b) for a in range(1, 24) for b in range(1, 25 - a)])
    logs = log_polynomials(counts, np.array([(0.33, 0.33, 0.34), (0.4, 0.3, 0.3)]))
    even, skewed = (counts[np.isclose(column, column.max(), rtol=1e-12)].tolist() for column in logs.T)
    assert len(counts) == 276
    assert even == [[8, 8, 9]]
    assert skewed == [[15, 1, 9], [15, 9, 1]]  # the last two words have the same parameter
