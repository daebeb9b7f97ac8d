"""Answers that are older than a category. They speak only of the categories that existed when they were given."""

from bisect import bisect_left, bisect_right
from functools import cache
from typing import NamedTuple

from pipeline.data.state.labels import Categories, Labels
from pipeline.data.state.taxonomy import Taxonomy
from stores.list_changes import asked_again
from stores.work import WorkTransaction


class OlderAnswer(NamedTuple):
    known: int  # how many of the categories in use, the first ones, it speaks of
    split: Categories = ()  # where one of its categories has been split since: those that it may mean now


def older_answers(labels: Labels) -> dict[int, OlderAnswer]:
    """By query, from its latest answer. That may have only a category that was split and is no longer in use."""
    taxonomy = labels.taxonomy
    added = [taxonomy.categories[each].steps_before for each in taxonomy.active]
    if not any(added):
        return {}

    @cache
    def older(known: int, stored: Categories) -> OlderAnswer:
        merged_into_later = (bisect_left(taxonomy.active, each) + 1 for each in taxonomy.current(stored) or ())
        return OlderAnswer(max([known, *merged_into_later]), _split_since(taxonomy, stored, known))

    found = {}
    for query in labels.history:
        given = [(step, answer.categories) for step, answer in labels.live(query) if answer.categories is not None]
        if given and given[-1][0] < added[-1]:
            step, stored = given[-1]
            answer = older(bisect_right(added, step), (*stored, *labels.combined.get(query, ())))
            if answer.split or query in labels.combined:
                found[query] = answer
    return found


def waiting_again(work: WorkTransaction, labels: Labels) -> dict[int, int]:
    """Of the answers that were asked again, those that nobody has answered or skipped since."""
    asked = asked_again(work.values).items()
    return {query: step for query, step in asked if (live := labels.live(query)) and live[-1][0] < step}


def _split_since(taxonomy: Taxonomy, stored: Categories, known: int) -> Categories:
    wholes = set(map(taxonomy.follow, stored))
    parts = {part: split for part in taxonomy.active[known:] if (split := wholes & taxonomy.split_from(part))}
    kept = (whole for split in parts.values() for whole in split if not taxonomy.categories[whole].retired)
    return tuple(sorted({*kept, *parts}))
