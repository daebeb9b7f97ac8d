"""What the label log adds up to: each person's standing answers, and the combined answer for each query."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from pipeline.data.state.taxonomy import Taxonomy
from stores.records import Answer, Entry

Categories = tuple[int, ...]


@dataclass(frozen=True)
class Labels:
    """Never changed in place, so that a background thread can train on one while people save."""

    taxonomy: Taxonomy
    max_labels: int
    entries: tuple[Entry, ...] = ()
    undone: frozenset[int] = frozenset()
    history: dict[int, tuple[tuple[int, Answer], ...]] = field(default_factory=dict)  # entry numbers and answers
    tokens: dict[str, int] = field(default_factory=dict)  # the entry that each client's request made
    combined: dict[int, Categories] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)  # seen, but answered by nobody
    audited: set[int] = field(default_factory=set)  # seen as part of the random sample

    def after(self, entries: Sequence[Entry]) -> "Labels":
        """With further entries. Only the queries that they touch are worked out again."""
        if not entries:
            return self
        later = replace(
            self,
            entries=self.entries + tuple(entries),
            undone=self.undone | {entry.undoes for entry in entries if entry.undoes is not None},
            history=dict(self.history),
            tokens=dict(self.tokens),
            combined=dict(self.combined),
            skipped=set(self.skipped),
            audited=set(self.audited),
        )
        touched: set[int] = set()
        for number, entry in enumerate(entries, start=len(self.entries)):
            if entry.token is not None:
                later.tokens[entry.token] = number
            for answer in entry.answers:
                later.history[answer.query] = (*later.history.get(answer.query, ()), (number, answer))
            answers = entry.answers if entry.undoes is None else later.entries[entry.undoes].answers
            touched.update(answer.query for answer in answers)
        for query in touched:
            later._update(query)
        return later

    def live(self, query: int) -> list[tuple[int, Answer]]:
        """The answers on a query that were not undone, oldest first."""
        return [(number, answer) for number, answer in self.history.get(query, ()) if number not in self.undone]

    def standing(self, query: int, settled: bool = True) -> dict[str, Categories | None]:
        """Each labeller's latest answer, the most recent last. None is a skip, which never replaces a label.

        With `settled` false, settlements are ignored, which gives what people said on their own.
        """
        answers: dict[str, Categories | None] = {}
        for number, answer in self.live(query):
            if self.entries[number].source == "settled":
                if not settled:
                    continue
                answers.clear()
            if answer.categories is None:
                answers.setdefault(answer.labeler, None)
                continue
            answers.pop(answer.labeler, None)
            if (categories := self.taxonomy.current(answer.categories)) is not None:
                answers[answer.labeler] = categories
        return answers

    def _update(self, query: int) -> None:
        standing = self.standing(query)
        given = [categories for categories in standing.values() if categories is not None]
        self.combined.pop(query, None)
        self.skipped.discard(query)
        self.audited.discard(query)
        if given:
            self.combined[query] = combine(given, self.max_labels)
        elif standing:
            self.skipped.add(query)
        if standing and any(self.entries[number].source == "audit" for number, _ in self.live(query)):
            self.audited.add(query)


def combine(answers: Sequence[Categories], max_labels: int) -> Categories:
    """The categories that at least half of the people chose, or else the commonest; ties go to the latest answer."""
    if len(answers) == 1:
        return answers[0][:max_labels]
    if 2 * answers.count(()) > len(answers):
        return ()
    ranked = commonest(reversed(answers))
    agreed = [category for category, votes in ranked if 2 * votes >= len(answers)]
    return tuple(agreed[:max_labels]) or (ranked[0][0],)


def commonest(answers: Iterable[Categories]) -> list[tuple[int, int]]:
    """Categories with their votes, most first, and in order of appearance among equals."""
    return Counter(category for categories in answers for category in categories).most_common()
