"""What a step of the label log saved, for telling people."""

from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.data.state.labels import Labels
from stores.queries import QueryTable


@dataclass(frozen=True)
class Save:
    step: int
    labeler: str
    size: int
    first_text: str
    categories: tuple[str, ...] | None  # None is a skip


def save_at(labels: Labels, table: QueryTable, step: int) -> Save:
    answers, taxonomy = labels.entries[step].answers, labels.taxonomy
    first = answers[0]
    names = None if first.categories is None else taxonomy.names(dict.fromkeys(map(taxonomy.follow, first.categories)))
    return Save(step, first.labeler, len(answers), table.texts([first.query])[0], names)


def undone_steps(labels: Labels) -> Iterator[int]:
    """Those that can be redone, the most recently undone first."""
    undos = (entry.undoes for entry in reversed(labels.entries) if entry.undoes is not None)
    for step in dict.fromkeys(undos):
        if step in labels.undone and labels.entries[step].answers and labels.entries[step].source != "import":
            yield step
