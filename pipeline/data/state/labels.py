"""What the label log adds up to: each person's standing answers, and the combined answer for each query."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories, combine_with_imports
from pipeline.normalise import collapse, query_key
from stores.records import Answer, Entry


class Verdict(NamedTuple):
    """What counts on one query."""

    standing: dict[str, tuple[int, Categories | None]]  # each labeller's step and answer, the most recent last
    settler: str | None = None  # whose answer overrides the others


@dataclass(frozen=True)
class Labels:
    """Never changed in place, so that a background thread can train on one while people save."""

    taxonomy: Taxonomy
    max_labels: int
    entries: tuple[Entry, ...] = ()
    undone: frozenset[int] = frozenset()
    history: dict[int, tuple[tuple[int, Answer], ...]] = field(default_factory=dict)  # entry numbers and answers
    tokens: dict[str, int] = field(default_factory=dict)  # the entry that each client's request made
    labelers: dict[str, str] = field(default_factory=dict)  # each name as it was first spelt, by its key
    combined: dict[int, Categories] = field(default_factory=dict)
    blind: dict[int, Categories] = field(default_factory=dict)  # of the random sample's cards alone: these score
    skipped: set[int] = field(default_factory=set)  # seen, but answered by nobody
    settled: set[int] = field(default_factory=set)
    audited: set[int] = field(default_factory=set)  # seen as part of the random sample

    def after(self, entries: Sequence[Entry]) -> "Labels":
        """With further entries. Only the queries that they touch are worked out again."""
        if not entries:
            return self
        undone, labelers = set(self.undone), dict(self.labelers)
        for entry in entries:
            if entry.undoes is not None:
                undone.add(entry.undoes)
            elif entry.redoes is not None:
                undone.discard(entry.redoes)
        later = replace(
            self,
            entries=self.entries + tuple(_with_first_spellings(entry, labelers) for entry in entries),
            undone=frozenset(undone),
            history=dict(self.history),
            tokens=dict(self.tokens),
            labelers=labelers,
            combined=dict(self.combined),
            blind=dict(self.blind),
            skipped=set(self.skipped),
            settled=set(self.settled),
            audited=set(self.audited),
        )
        touched: set[int] = set()
        for number, entry in enumerate(later.entries[len(self.entries) :], start=len(self.entries)):
            if entry.token is not None:
                later.tokens[entry.token] = number
            for answer in entry.answers:
                later.history[answer.query] = (*later.history.get(answer.query, ()), (number, answer))
            touched.update(answer.query for answer in later.touched_by(entry))
        for query in touched:
            later._update(query)
        return later

    def labeler_named(self, name: str) -> str:
        """The spelling under which a person's answers are found. Letter case and spacing tell nobody apart."""
        return self.labelers.get(query_key(name)) or collapse(name)

    def touched_by(self, entry: Entry) -> tuple[Answer, ...]:
        """The answers that an entry gives, takes back or brings back."""
        step = entry.redoes if entry.undoes is None else entry.undoes
        return entry.answers if step is None else self.entries[step].answers

    def live(self, query: int) -> list[tuple[int, Answer]]:
        """The answers on a query that were not undone, oldest first."""
        return [(number, answer) for number, answer in self.history.get(query, ()) if number not in self.undone]

    def standing(self, query: int, settled: bool = True) -> dict[str, Categories | None]:
        """Each labeller's latest answer, the most recent last. None is a skip, which never replaces a label.

        With `settled` false, settlements are ignored, which gives what people said by themselves.
        """
        live = [each for each in self.live(query) if settled or self.entries[each[0]].source != "settled"]
        return {labeler: answer for labeler, (_, answer) in self.verdict(live).standing.items()}

    def verdict(self, answers: Sequence[tuple[int, Answer]]) -> Verdict:
        """From answers on one query, oldest first. Saying again what a settlement overruled does not reopen it."""
        standing: dict[str, tuple[int, Categories | None]] = {}
        overruled: set[tuple[str, frozenset[int]]] = set()
        settler = None
        for step, answer in answers:
            labeler = answer.labeler
            if self.entries[step].source == "settled":
                overruled |= {(who, frozenset(said)) for who, (_, said) in standing.items() if said is not None}
                standing, settler = {}, labeler
            if answer.categories is None:
                standing.setdefault(labeler, (step, None))
                continue
            categories = self.taxonomy.current(answer.categories)
            is_unchanged = categories is not None and labeler in standing and standing[labeler][1] == categories
            if is_unchanged and self.entries[step].source == "import":
                continue  # keeps its place, which decides ties
            standing.pop(labeler, None)
            if categories is None:
                if labeler == settler:  # all that the settlement chose is retired, so the query is open again
                    settler, overruled = None, set()
            elif labeler == settler or not overruled or (labeler, frozenset(categories)) not in overruled:
                standing[labeler] = step, categories
        return Verdict(standing, settler)

    def outcome(self, verdict: Verdict) -> Categories | None:
        """The one answer that training and predictions use."""
        if len(verdict.standing) == 1 or verdict.settler:
            _, said = verdict.standing.get(verdict.settler or next(iter(verdict.standing)), (None, None))
            if said is not None:
                return said[: self.max_labels]
        given = {labeler: (step, said) for labeler, (step, said) in verdict.standing.items() if said is not None}
        if not given:
            return None
        imports = [step for step, _ in given.values() if self.entries[step].source == "import"]
        later_imports = set(imports) - ({imports[0]} if len(imports) == len(given) else set())
        established = [said for step, said in given.values() if step not in later_imports]
        imported = [said for step, said in given.values() if step in later_imports]
        return combine_with_imports(established, imported, self.max_labels)

    def _update(self, query: int) -> None:
        live = self.live(query)
        verdict = self.verdict(live)
        for answers in (self.combined, self.blind):
            answers.pop(query, None)
        for queries in (self.skipped, self.settled, self.audited):
            queries.discard(query)
        if (outcome := self.outcome(verdict)) is not None:
            self.combined[query] = outcome
            if verdict.settler:
                self.settled.add(query)
        elif verdict.standing:
            self.skipped.add(query)
        blind = [(step, answer) for step, answer in live if answer.blind or self.entries[step].source == "audit"]
        if verdict.standing and blind:
            self.audited.add(query)
            if (outcome := self.outcome(self.verdict(blind))) is not None:
                self.blind[query] = outcome


def _with_first_spellings(entry: Entry, labelers: dict[str, str]) -> Entry:
    """Adds the entry's new names to `labelers`."""
    names = dict.fromkeys(answer.labeler for answer in entry.answers)
    first = {name: labelers.setdefault(query_key(name), name) for name in names}
    if all(name == spelling for name, spelling in first.items()):
        return entry
    return replace(entry, answers=tuple(replace(answer, labeler=first[answer.labeler]) for answer in entry.answers))
