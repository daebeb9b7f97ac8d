"""Looking back: the history, and skipped queries."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pipeline.data.state.snapshot import Snapshot
from pipeline.labelling.desk.finding import containing
from pipeline.normalise import query_key
from stores.queries import QueryTable
from stores.records import Answer, LabelSource


@dataclass(frozen=True)
class PastAnswer:
    step: int
    step_size: int  # the answers that undoing the step takes back
    time: float
    source: LabelSource
    labeler: str
    query: int
    text: str
    categories: tuple[str, ...] | None  # None is a skip
    is_latest: bool  # it still counts
    is_overruled: bool  # by a settlement


def history(snapshot: Snapshot, table: QueryTable, words: str, limit: int, only_skipped: bool) -> list[PastAnswer]:
    """Newest first. The words are sought in the query, the categories and the labeller's name."""
    labels, sought = snapshot.labels, query_key(words).split()
    in_text = {word: containing(table, word) for word in sought}

    def names(answer: Answer) -> tuple[str, ...] | None:
        current = None if answer.categories is None else snapshot.taxonomy.current(answer.categories)
        return None if current is None else snapshot.taxonomy.names(current)

    def matches(answer: Answer) -> bool:
        if only_skipped and answer.query not in labels.skipped:
            return False
        if answer.categories is not None and names(answer) is None:  # all its categories are retired
            return False
        about = query_key(" ".join([answer.labeler, *(names(answer) or ())]))
        return all(in_text[word][answer.query] or word in about for word in sought)

    def described(step: int, answer: Answer) -> PastAnswer:
        entry, text = labels.entries[step], table.texts([answer.query])[0]
        theirs = [(number, each) for number, each in labels.live(answer.query) if each.labeler == answer.labeler]
        # A skip replaces no answer.
        last = max((number for number, each in theirs if each.categories is not None), default=theirs[-1][0])
        standing, is_their_last = labels.standing(answer.query), step == last
        is_overruled = is_their_last and answer.categories is not None and standing.get(answer.labeler) is None
        is_latest = is_their_last and answer.labeler in standing and not is_overruled
        origin = step, len(entry.answers), entry.time, entry.source, answer.labeler
        return PastAnswer(*origin, answer.query, text, names(answer), is_latest, is_overruled)

    return list(islice((described(step, answer) for step, answer in _newest_first(snapshot) if matches(answer)), limit))


def is_reviewed(snapshot: Snapshot, query: int) -> bool:
    live = snapshot.labels.live(query)
    return bool(live) and snapshot.labels.entries[live[-1][0]].source in ("review", "settled")


def _newest_first(snapshot: Snapshot) -> Iterator[tuple[int, Answer]]:
    labels = snapshot.labels
    for step in reversed(range(len(labels.entries))):
        if step not in labels.undone:
            yield from ((step, answer) for answer in labels.entries[step].answers)
