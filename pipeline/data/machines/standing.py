"""What the stored batches add up to: each source's latest answer on each query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from pipeline.data.state.taxonomy import Taxonomy
from pipeline.data.state.voting import Categories
from pipeline.errors import UserError
from pipeline.files.notes import listed, quoted
from pipeline.normalise import collapse, query_key
from stores.machines import PART, MachineBatch, read_batches
from stores.records import Import
from stores.work import WorkTransaction


class StandingAnswer(NamedTuple):
    categories: Categories  # in use today
    confidence: float | None
    known: int  # it says nothing of the category ids from this one on


@dataclass(frozen=True)
class MachineAnswers:
    batches: Sequence[MachineBatch] = ()  # those that count, oldest first
    taxonomy: Taxonomy = field(default_factory=lambda: Taxonomy([]))
    max_labels: int = 1
    version: str = ""  # empty while no batch counts

    @cached_property
    def by_source(self) -> dict[str, dict[int, StandingAnswer]]:
        """Under each source's first spelling, by query."""
        current, spellings = cache(self.taxonomy.current), dict[str, str]()
        sources: dict[str, dict[int, StandingAnswer]] = {}
        for batch in self.batches:
            answers = sources.setdefault(spellings.setdefault(query_key(batch.source), batch.source), {})
            for each in batch.answers:
                if (categories := current(each.categories)) is None:
                    answers.pop(each.query, None)
                else:  # "none of this shortlist" is no evidence that none applies
                    known = 0 if batch.from_shortlist and not categories else batch.known
                    answers[each.query] = StandingAnswer(categories[: self.max_labels], each.confidence, known)
        return {source: answers for source, answers in sources.items() if answers}

    def of(self, source: str) -> dict[int, StandingAnswer]:
        """Letter case and spacing tell no sources apart."""
        return next((each for name, each in self.by_source.items() if query_key(name) == query_key(source)), {})

    def on(self, query: int) -> dict[str, StandingAnswer]:
        return {source: answers[query] for source, answers in self.by_source.items() if query in answers}


def read_machine_answers(work: WorkTransaction, taxonomy: Taxonomy, max_labels: int) -> MachineAnswers:
    imports = work.imports()
    standing = {number: batch for number, batch in enumerate(read_batches(work)) if counts(batch, imports)}
    version = f"{work.version(PART)} {list(standing)}" if standing else ""
    return MachineAnswers(list(standing.values()), taxonomy, max_labels, version)


def counts(batch: MachineBatch, imports: Sequence[Import]) -> bool:
    return not batch.withdrawn and (batch.import_number is None or not imports[batch.import_number].undone)


def source_name(name: str) -> str:
    if not collapse(name):
        raise UserError("A machine needs a name, such as its model's. Give one.")
    return collapse(name)


def no_such_source(name: str, sources: Iterable[str], kind: str = "machine") -> UserError:
    others = listed(dict.fromkeys(sources))
    advice = f"Choose from {others}." if others else "The project has none."
    return UserError(f"There is no {kind} {quoted(name)}. {advice}")
