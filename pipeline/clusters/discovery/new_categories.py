"""Proposes categories: for the whole pool if there is no list, and otherwise for the groups that none claims."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from pipeline.clusters.discovery.grouping import group
from pipeline.clusters.discovery.results import Proposal
from pipeline.clusters.discovery.survey import Survey
from pipeline.normalise import category_key
from pipeline.numerics.bisecting import bisecting_kmeans
from pipeline.numerics.vectors import Rows, cluster_sums, nearest_row, unit_rows

FINER = 1.5  # people's answers can tell apart groups that are smaller than a topic
SURELY_NONE, MAYBE_NONE = 0.5, 0.25
NONE_WEIGHT = 2  # of the chance of "none", beside margins
FAR_MARGIN, WEAK_MARGIN = -0.6, -0.2
MOST_WEAK = 10
FEWEST_MEMBERS = 3
FEWEST_FOR_LEVELS = 8


@dataclass(frozen=True)
class NewCategories:
    proposals: list[Proposal]  # by traffic
    centres: Rows  # of the proposals in that order, and then of the groups that are not proposed


def propose_categories(survey: Survey, count: int | None, dismissed: set[int]) -> NewCategories:
    """Leaves out a group if most of it is among the `dismissed` queries."""
    rows, seed = survey.topic_rows, survey.snapshot.settings.seed
    if survey.model is None:
        groups = group(rows, count, seed)
        wanted = np.arange(groups.max() + 1)
    else:
        groups, wanted = _unclaimed(survey, count, np.isin(survey.queries[: len(rows)], list(dismissed)))
    centres = survey.centres(groups)
    groups = np.concatenate([groups, nearest_row(survey.views.geometry[len(rows) :], centres)])
    members = {each: np.flatnonzero((groups == each) & ~survey.has_category) for each in wanted.tolist()}
    fewest = 1 if count or survey.model is None else FEWEST_MEMBERS
    kept = [
        each
        for each, inside in members.items()
        if len(inside) >= fewest and np.isin(survey.queries[inside], list(dismissed)).mean() <= 0.5
    ]
    kept.sort(key=lambda each: -survey.shares[members[each]].sum())
    names = _names(survey, [members[each] for each in kept])
    proposals = [survey.proposal(name, members[each]) for name, each in zip(names, kept, strict=True)]
    return NewCategories(proposals, centres[np.array([*kept, *np.setdiff1d(groups, kept)], int)])


def _unclaimed(survey: Survey, count: int | None, is_dismissed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sampled query's group, and the groups to propose."""
    rows, seed = survey.topic_rows, survey.snapshot.settings.seed
    none, groups = survey.guesses[1][: len(rows)], group(rows, None, seed)
    topics = int(groups.max()) + 1
    if (finer := max(round(FINER * topics) if none.any() else 0, 2 * (count or 0))) > topics:
        groups = group(rows, finer, seed)
    groups = _with_refused_apart(groups, none > SURELY_NONE)
    none, (best, behind) = _means(none, groups), _claims(survey, groups)
    order = np.argsort(best - behind - NONE_WEIGHT * none, kind="stable")
    order = order[_means(is_dismissed, groups)[order] <= 0.5]
    is_nobodys = (_means(survey.has_category[: len(rows)], groups) == 0) & (behind > 0)
    is_uncovered = (none > SURELY_NONE) | (is_nobodys & (best < FAR_MARGIN))
    uncovered, others = order[is_uncovered[order]], order[~is_uncovered[order]]
    doubtful = np.concatenate([uncovered, others[none[others] > MAYBE_NONE]])
    if count is None:
        groups, wanted = _regrouped(survey, groups, uncovered, None)
        wanted = np.concatenate([wanted, others[(is_nobodys & (best < WEAK_MARGIN))[others]][:MOST_WEAK]])
    elif len(doubtful) < count / 2:  # the least claimed make up the number
        wanted = np.concatenate([uncovered, others])[:count]
    else:
        groups, wanted = _regrouped(survey, groups, doubtful, count)
    numbers, groups = np.unique(groups, return_inverse=True)
    return groups, np.searchsorted(numbers, wanted)


def _with_refused_apart(groups: np.ndarray, is_refused: np.ndarray) -> np.ndarray:
    """A small topic with no category may share its group with a larger one that has one."""
    shares = _means(is_refused, groups)
    is_mixed = (shares >= MAYBE_NONE) & (shares < 1 - MAYBE_NONE)
    return np.unique(2 * groups + (is_refused & is_mixed[groups]), return_inverse=True)[1]


def _regrouped(
    survey: Survey, groups: np.ndarray, chosen: np.ndarray, count: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The chosen groups' queries, grouped again among themselves under new numbers; and the `count` with most traffic.

    A small count does not force unrelated topics together.
    """
    inside, seed = np.flatnonzero(np.isin(groups, chosen)), survey.snapshot.settings.seed
    if not len(inside):
        return groups, chosen
    again = group(survey.topic_rows[inside], None, seed)
    if count and count > again.max() + 1:
        again = group(survey.topic_rows[inside], count, seed)
    traffic = np.bincount(again, (survey.shares * np.maximum(survey.guesses[1], 0.01))[inside])
    first_new, groups = groups.max() + 1, groups.copy()
    groups[inside] = first_new + again
    return groups, first_new + np.argsort(-traffic, kind="stable")[:count]


def _claims(survey: Survey, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group, the highest mean margin of any category, and how far it is from being some category's best."""
    assert survey.model
    sizes, sample = np.bincount(groups), survey.views.take(slice(len(groups)))
    sums = sum(
        cluster_sums(survey.model.classifier.margins(sample.take(rows)), groups[rows], len(sizes))
        for rows in survey.blocks
        if rows.start < len(groups)
    )
    margins = sums / sizes[:, None]
    return margins.max(axis=1), (margins.max(axis=0) - margins).min(axis=1)


def _means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)


def _names(survey: Survey, members: list[np.ndarray]) -> list[str]:
    """Where the proposals are most of the list, they go under parents that are made by bisecting their centres."""
    taxonomy = survey.snapshot.taxonomy
    taken = {*taxonomy.ids_by_key, *(category_key(each.name) for each in taxonomy.categories)}
    parents = [""] * len(members)
    if len(members) >= max(FEWEST_FOR_LEVELS, len(taxonomy.active)):
        sampled = (rows[rows < len(survey.topic_rows)] for rows in members)
        centres = unit_rows(np.array([survey.topic_rows[rows].sum(axis=0) for rows in sampled]))
        families = bisecting_kmeans(centres, round(len(members) ** 0.5), survey.snapshot.settings.seed).assignment
        family_rows = (np.concatenate(list(compress(members, families == each))) for each in range(families.max() + 1))
        names = survey.namer.names(list(family_rows), taken)
        parents = [names[family] for family in families]
    return survey.namer.names(members, taken, parents)
