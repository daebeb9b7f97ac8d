"""The kinds of answer that the browser's outbox sends. Each is safe to save twice, and says what it did."""

import msgspec

from labeling_ui.actions import save_text
from pipeline.project.desk import Desk


class Answer(msgspec.Struct, tag_field="kind"):
    token: str
    labeler: str
    seen: int | None


class OnCard(Answer, tag="card"):
    query: int
    categories: list[str] | None

    def save(self, desk: Desk) -> str:
        return _told("Saved", desk, desk.save(self.query, self.categories, self.labeler, self.token, self.seen))


class OnMany(Answer, tag="many"):
    queries: list[int]
    categories: list[str]

    def save(self, desk: Desk) -> str:
        return _told("Saved", desk, desk.label_many(self.queries, self.categories, self.labeler, self.token, self.seen))


class Settlement(Answer, tag="settle"):
    query: int
    categories: list[str]

    def save(self, desk: Desk) -> str:
        return _told("Settled", desk, desk.settle(self.query, self.categories, self.labeler, self.token, self.seen))


class Revision(Answer, tag="revise"):
    """With no categories, only the spelling changes."""

    query: int
    categories: list[str] | None
    spelling: str | None

    def save(self, desk: Desk) -> str:
        if self.categories is None:
            desk.correct(self.query, self.spelling or "")
            return f"Corrected the spelling to “{self.spelling}”. Its labels stay."
        step = desk.revise(self.query, self.categories, self.labeler, self.token, self.seen, self.spelling)
        return _told("Saved" if self.spelling is None else "Corrected the spelling, and saved", desk, step)


class TakingBack(msgspec.Struct, tag_field="kind", tag="take_back"):
    """Of the answer that had the token `undoes`."""

    undoes: str

    def save(self, desk: Desk) -> str:
        step = desk.undo_save(self.undoes)
        return "That answer was never saved." if step is None else _told("Undone", desk, step)


AnyAnswer = OnCard | OnMany | Settlement | Revision | TakingBack


def _told(verb: str, desk: Desk, step: int) -> str:
    return f"{verb}: {save_text(desk.save_at(step))}"
