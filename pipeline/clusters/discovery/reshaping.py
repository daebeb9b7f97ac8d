"""Proposes splitting a category that holds distinct topics, and merging two that people confuse."""

from collections import Counter
from itertools import combinations

import numpy as np

from pipeline.clusters.discovery.grouping import group
from pipeline.clusters.discovery.results import Merge, Split
from pipeline.clusters.discovery.survey import Survey
from pipeline.normalise import LEVEL_SEPARATOR
from pipeline.numerics.neighbours import nearest
from pipeline.numerics.vectors import centrality, cluster_sums, unit_rows

MOST_PROPOSED = 5
FEWEST_IN_A_PART, LEAST_PART_SHARE = 12, 0.25
MOST_ALIKE, LEAST_TIGHT = 0.2, 0.7  # cosines of topic rows: between the parts' centres, and of members to their own
FEWEST_LABELS_TO_SPLIT = 2
FEWEST_DISPUTES, LEAST_DISPUTED = 3, 0.3
FEWEST_MIXED, LEAST_MIXED = 6, 0.4  # where people choose between two at random, half of the neighbours differ
MOST_LABELS = 5000
Pair = tuple[int, int]


def propose_splits(survey: Survey, dismissed: set[tuple[int, ...]]) -> list[Split]:
    """People must have given the category in each part. Otherwise the part may just have no category of its own."""
    taxonomy, training, rows = survey.snapshot.taxonomy, survey.snapshot.training, survey.topic_rows
    likeliest, none = (each[: len(rows)] for each in survey.guesses)
    found = []
    for column, category in enumerate(taxonomy.active if survey.model else ()):
        inside = np.flatnonzero((likeliest == column) & (none < 0.5))
        if len(inside) < 2 * FEWEST_IN_A_PART or (category,) in dismissed:
            continue
        is_given = np.array([category in training.get(query, ()) for query in survey.queries[inside].tolist()])
        if is_given.sum() < FEWEST_LABELS_TO_SPLIT:
            continue
        halves = group(rows[inside], 2, survey.snapshot.settings.seed)
        if len(set(halves[is_given])) == 2 and _are_distinct(rows[inside], halves):
            found.append((category, [inside[halves == half] for half in (0, 1)]))
    found.sort(key=lambda each: -survey.shares[np.concatenate(each[1])].sum())
    splits, taken = [], set(taxonomy.ids_by_key)
    for category, parts in found[:MOST_PROPOSED]:
        name = taxonomy.categories[category].name
        names = survey.namer.names(parts, taken, [name.rpartition(LEVEL_SEPARATOR)[0]] * len(parts))
        proposals = map(survey.proposal, names, parts)
        splits.append(Split(name, tuple(sorted(proposals, key=lambda each: -each.share))))
    return splits


def propose_merges(survey: Survey, dismissed: set[tuple[int, ...]]) -> list[Merge]:
    """The category with fewer labels goes into the other."""
    snapshot = survey.snapshot
    reasons = _mixed_neighbours(survey) | _disputed(survey)
    labels = Counter(category for answer in snapshot.training.values() for category in answer)
    pairs = sorted(reasons.keys() - dismissed, key=lambda pair: (-labels[pair[0]] - labels[pair[1]], pair))
    names = (snapshot.taxonomy.names(sorted(pair, key=labels.__getitem__)) for pair in pairs)
    return [
        Merge(fewer, more, reasons[pair]) for pair, (fewer, more) in zip(pairs[:MOST_PROPOSED], names, strict=False)
    ]


def _are_distinct(rows: np.ndarray, halves: np.ndarray) -> bool:
    sizes, centres = np.bincount(halves), unit_rows(cluster_sums(rows, halves, 2))
    is_even = sizes.min() >= max(FEWEST_IN_A_PART, LEAST_PART_SHARE * len(rows))
    tightness = np.bincount(halves, centrality(rows, halves)) / sizes
    return is_even and centres[0] @ centres[1] <= MOST_ALIKE and tightness.min() >= LEAST_TIGHT


def _disputed(survey: Survey) -> dict[Pair, str]:
    """Where two people answered one query, and one chose the first category and the other the second."""
    labels, answered = survey.snapshot.labels, list[Pair]()
    for query in (query for query, history in labels.history.items() if len(history) > 1):
        singles = [
            answer[0] for answer in labels.standing(query, settled=False).values() if answer and len(answer) == 1
        ]
        answered += combinations(singles, 2)
    return {
        pair: f"People disagreed between them on {crossed:,} of the {total:,} queries that two answered with either."
        for pair, crossed, total in _crossings(answered)
        if crossed >= max(FEWEST_DISPUTES, LEAST_DISPUTED * total)
    }


def _mixed_neighbours(survey: Survey) -> dict[Pair, str]:
    """Where the labelled query that is most like one with the first category has the second."""
    training, sampled = survey.snapshot.training, survey.queries[: len(survey.topic_rows)].tolist()
    rows = [row for row, query in enumerate(sampled) if len(training.get(query, ())) == 1][:MOST_LABELS]
    if len(rows) < FEWEST_MIXED:
        return {}
    categories = np.array([training[sampled[row]][0] for row in rows])
    neighbours = nearest(survey.topic_rows[rows], survey.topic_rows[rows], 2)[0]
    others = np.where(neighbours[:, 0] == np.arange(len(rows)), neighbours[:, 1], neighbours[:, 0])
    return {
        pair: f"For {crossed:,} of their {total:,} labelled queries, the most similar one was given the other."
        for pair, crossed, total in _crossings(list(zip(categories.tolist(), categories[others].tolist(), strict=True)))
        if crossed >= max(FEWEST_MIXED, LEAST_MIXED * total)
    }


def _crossings(links: list[Pair]) -> list[tuple[Pair, int, int]]:
    """For each two categories, the links between them, and all the links that have either."""
    having = Counter(category for link in links for category in set(link))
    crossed = Counter((min(link), max(link)) for link in links if link[0] != link[1])
    return [(pair, count, having[pair[0]] + having[pair[1]] - count) for pair, count in crossed.items()]
