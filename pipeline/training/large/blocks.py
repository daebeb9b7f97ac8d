"""Divides a large problem into blocks of similar categories, each with a shortlist of the examples that matter to it.

An SVM is settled by its positives and the negatives near them, so a block needs few of the other examples.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import Rows, all_dots, unit_rows
from pipeline.training.problem import Problem

WHOLE_ROWS = 1500  # up to here, every category sees every example
FEWEST_CATEGORIES, MOST_CATEGORIES, USUAL_MEMBERS = 8, 64, 300  # of an average block
NEAR_PER_MEMBER, FEWEST_NEAR = 1.0, 300
FAR_PER_NEAR = 0.5
MOST_STOOD_FOR = 4
LEAST_WORTH = 0.1


@dataclass(frozen=True)
class Block:
    columns: np.ndarray
    rows: np.ndarray
    stands_for: np.ndarray  # how many examples each row counts as


def blocks_of(problem: Problem) -> Iterator[Block]:
    targets = problem.examples.targets
    size, categories = targets.shape
    if size <= WHOLE_ROWS:
        yield Block(np.arange(categories), np.arange(size), np.ones(size, np.float32))
        return
    geometry, by_category = problem.rows.geometry, targets.T.tocsr()
    centres = centres_of(problem)
    count = max(categories // MOST_CATEGORIES, min(categories // FEWEST_CATEGORIES, size // USUAL_MEMBERS))
    worth = np.where(np.arange(size) < problem.examples.labels, problem.examples.weights.clip(LEAST_WORTH, 1), 1)
    shuffled = np.random.default_rng(0).permutation(size)
    for columns in similar_categories(centres, count):
        members = np.unique(by_category[columns].indices)
        nearness = all_dots(geometry, centres[columns]).max(axis=1)
        # A label that is older than all these categories says nothing of them.
        others = shuffled[(~np.isin(shuffled, members)) & (problem.examples.known[shuffled] > columns.min())]
        wanted = max(int(NEAR_PER_MEMBER * len(members)), FEWEST_NEAR)
        is_near = np.zeros(len(others), bool)
        nearest_first = np.argsort(-nearness[others])
        # Rows of little weight, as a poor machine's are, must not crowd out people's.
        is_near[nearest_first[np.cumsum(worth[others[nearest_first]]) <= wanted]] = True
        far = others[~is_near][: int(FAR_PER_NEAR * wanted)]
        rows = np.concatenate([members, others[is_near], far])
        stands_for = np.ones(len(rows), np.float32)
        stands_for[len(rows) - len(far) :] = min((~is_near).sum() / max(len(far), 1), MOST_STOOD_FOR)
        yield Block(columns, rows, stands_for)


def centres_of(problem: Problem) -> Rows:
    """The direction of each category's examples."""
    examples = problem.examples
    return unit_rows(examples.targets.T.tocsr() @ sparse.diags_array(examples.weights) @ problem.rows.geometry)


def similar_categories(centres: Rows, groups: int) -> list[np.ndarray]:
    """About so many groups. Categories that cannot be told apart are divided anyhow, so that no group is huge."""
    assignment = bisecting_kmeans(centres, max(groups, 1)).assignment
    clusters = (np.flatnonzero(assignment == cluster) for cluster in np.unique(assignment))
    return [part for each in clusters for part in np.array_split(each, -(-len(each) // (2 * MOST_CATEGORIES)))]
