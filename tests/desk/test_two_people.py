"""Two people work at random, with repeats and stale pages. After each step the store must equal a plain model."""

import io
import random
from dataclasses import dataclass, field

import pytest

from pipeline import Project, UserError
from pipeline.data.edits.answers import redo_step, undo_step
from pipeline.labelling.desk.steps import redoable_step, undoable_step

NAMES = ["a", "b", "c", "d", "e", "f"]
TEXTS = [f"query {number}" for number in range(7)]
PEOPLE = ["ann", "bo"]
STEPS = 120


@dataclass
class Step:
    place: int
    who: str
    kind: str
    answers: dict  # by query: a set of category ids, or None for a skip
    is_undone: bool = False


@dataclass
class Page:
    """What one person's browser last showed."""

    seen: int
    steps: int  # of the model
    categories: list
    changed: set = field(default_factory=set)  # the queries on which it is out of date


class Model:
    def __init__(self):
        self.steps, self.merged, self.retired, self.names = [], {}, set(), dict(enumerate(NAMES))

    def follow(self, category):
        return self.follow(self.merged[category]) if category in self.merged else category

    def is_in_use(self, category):
        return category not in self.retired and category not in self.merged

    def meaning(self, answer):
        """False for an answer of which nothing is left."""
        kept = {self.follow(category) for category in answer} - self.retired
        return kept if kept or not answer else False

    def given(self, query):
        return [(step, step.answers[query]) for step in self.steps if query in step.answers and not step.is_undone]

    def state(self, query, upto=None):
        """Each person's answer with its step, and the one that counts."""
        said, overruled, settler = {}, [], None
        for step, answer in self.given(query)[:upto]:
            if step.kind == "settled":
                overruled += [(who, old) for who, (old, _) in said.items()]
                said, settler = {}, step.who
            if answer is None:
                said.setdefault(step.who, (None, step))
            elif (answer := self.meaning(answer)) is False:
                said.pop(step.who, None)
                if step.who == settler:
                    overruled, settler = [], None
            elif step.who != settler and (step.who, answer) in overruled:
                said.pop(step.who, None)
            elif step.kind != "import" or said.get(step.who, [None])[0] != answer:
                said[step.who] = answer, step
        answers = {who: each for who, each in said.items() if each[0] is not None}
        if settler in answers:
            return said, answers[settler][0], True
        on_screen = [answer for answer, step in answers.values() if step.kind != "import"]
        from_files = sorted(answers.values(), key=lambda each: each[1].place)
        # Of two people either is half, but a file wins no tie.
        return said, set().union(*on_screen) if on_screen else from_files[0][0] if from_files else None, False


class Office:
    def __init__(self, folder, seed):
        self.rng, self.folder, self.model = random.Random(seed), folder, Model()
        self.project = Project.init(folder / "project", NAMES, max_labels=4, encoder="none", overlap=0.5)
        self.project.import_data(queries=TEXTS)
        self.pages = {}
        self.numbers, self.imports, self.exports, self.requests = {}, {}, [], []
        for who in PEOPLE:
            self.reload(who)

    @property
    def workspace(self):
        return self.project.workspace

    def typed(self, who):
        return self.rng.choice([who, who.upper(), f" {who.title()}"])

    def twice(self, action):
        """As a double click."""
        first = action()
        assert action() == first
        return first

    def record(self, step):
        for page in self.pages.values():
            page.changed |= {query for query, answer in step.answers.items() if answer is not None}

    def reload(self, who):
        self.pages[who] = Page(self.project.desk.seen(), len(self.model.steps), self.project.categories.in_use())

    def restart(self, who):
        self.project = Project(self.project.folder)

    def save(self, who, queries, kind):
        page, token, name = self.pages[who], f"token {self.rng.random()}", self.typed(who)
        chosen = self.rng.sample(page.categories, self.rng.choice([0, 1, 1, 1, 2]))
        is_skip = kind == "screen" and self.rng.random() < 0.15
        ids, names = (None, None) if is_skip else ([each.id for each in chosen], [each.name for each in chosen])
        method = {"screen": "save", "bulk": "label_many", "review": "revise", "settled": "settle"}[kind]

        def request():
            return getattr(self.project.desk, method)(
                queries if kind == "bulk" else queries[0], names, name, token, page.seen
            )

        said, _, is_settled = self.model.state(queries[0])
        is_stale = bool(page.changed & set(queries))
        if kind == "screen":  # a card's answer stands beside other people's
            newer = [step.who for step, _ in self.model.given(queries[0]) if step.place >= page.steps]
            is_stale &= not is_skip and (who in newer or (is_settled and bool(newer)))
        if is_stale or any(self.model.follow(each) in self.model.retired for each in ids or ()):
            with pytest.raises(UserError, match=r"Nothing was saved|no category"):
                request()
            return
        if kind == "review" and (is_settled or any(other != who and said[other][0] is not None for other in said)):
            kind = "settled"
        step = Step(len(self.model.steps), who, kind, dict.fromkeys(queries, None if ids is None else set(ids)))
        self.numbers[self.twice(request)] = step
        self.model.steps.append(step)
        self.requests.append(request)
        self.record(step)

    def answer_a_card(self, who):
        self.reload(who)
        snapshot, waiting = self.workspace.snapshot(), self.workspace.snapshot().only_open(range(len(TEXTS)))
        hand = self.project.desk.dealer.deal(snapshot, who, self.typed(who), [], [], waiting, True)
        self.project.desk.dealer.leave(who)
        for query in hand:
            said, _, is_settled = self.model.state(query)
            assert who not in said and not is_settled
        if hand:
            self.save(who, [self.rng.choice(hand)], "screen")

    def answer_any(self, who):
        self.save(who, [self.rng.randrange(len(TEXTS))], self.rng.choice(["screen", "review", "settled"]))

    def label_many(self, who):
        self.save(who, self.rng.sample(range(len(TEXTS)), 3), "bulk")

    def send_an_old_request_again(self, who):
        if self.requests:
            self.rng.choice(self.requests)()

    def undo(self, who):
        found = undoable_step(self.workspace.snapshot(), self.typed(who))
        theirs = [number for number, step in self.numbers.items() if step.who == who and not step.is_undone]
        assert (found and found.number) == max(theirs, default=None)
        if found:
            self.turn(undo_step, found.number, True)
            assert redoable_step(self.workspace.snapshot(), who) == found

    def redo(self, who):
        if found := redoable_step(self.workspace.snapshot(), self.typed(who)):
            assert (self.numbers[found.number].who, self.numbers[found.number].is_undone) == (who, True)
            self.turn(redo_step, found.number, False)

    def turn(self, action, number, is_undone):
        step = self.numbers[number]
        assert self.twice(lambda: action(self.workspace, number)) == len(step.answers)
        step.is_undone = is_undone
        self.record(step)

    def import_answers(self, who):
        in_use = [each for each in self.model.names if self.model.is_in_use(each)]
        answers = {query: {self.rng.choice(in_use)} for query in self.rng.sample(range(len(TEXTS)), 2)}
        rows = [f"{TEXTS[query]},{self.model.names[category]}\n" for query, (category,) in answers.items()]
        content = "query,category\n" + "".join(rows)
        (summary,) = self.project.import_data(labels=io.BytesIO(content.encode()), labeler=self.typed(who))
        if summary.repeated:
            assert self.imports[summary.number].is_undone is False
            return
        assert self.project.import_data(labels=io.BytesIO(content.encode()), labeler=self.typed(who))[0].repeated
        new = {query: answer for query, answer in answers.items() if self.is_taken(who, query, answer)}
        self.imports[summary.number] = step = Step(len(self.model.steps), who, "import", new)
        self.model.steps.append(step)
        self.record(step)

    def is_taken(self, who, query, answer):
        """A file cannot bring back an answer that the person has given before."""
        earlier = [self.model.meaning(old) for step, old in self.model.given(query) if step.who == who and old]
        standing, step = self.model.state(query)[0].get(who, (None, None))
        return answer not in earlier or (standing == answer and step.kind == "import")

    def undo_an_import(self, who):
        if self.imports:
            number, step = self.rng.choice(list(self.imports.items()))
            self.twice(lambda: self.project.undo_import(number))
            if not step.is_undone:
                step.is_undone = True
                self.record(step)

    def export(self, who):
        path = self.folder / f"export {self.rng.random()}{self.rng.choice(['.csv', '.tsv'])}"
        if any(self.model.state(query)[1] for query in range(len(TEXTS))):
            self.project.export(path)
            self.exports.append(path)

    def import_an_earlier_export(self, who):
        """It holds nothing new, so the model stays as it is."""
        if self.exports:
            path = self.rng.choice(self.exports)
            (summary,) = self.project.import_data(labels=path)
            self.check()
            if not summary.repeated:
                self.project.undo_import(summary.number)
            for person in PEOPLE:
                self.reload(person)

    def edit_a_category(self, who):
        model, editor = self.model, self.project.categories
        shown, target = self.rng.sample(self.pages[who].categories, 2)
        is_current = [model.is_in_use(each.id) and model.names[each.id] == each.name for each in (shown, target)]
        edit = self.rng.choice(["rename", "merge", "retire"] if len(editor.in_use()) > 3 else ["rename"])
        name = f"name {self.rng.randrange(10**9)}"
        arguments = {"rename": [name], "merge": [target], "retire": []}[edit]
        is_done = {"merge": model.merged.get(shown.id) == target.id, "retire": shown.id in model.retired}.get(edit)
        if is_done:
            getattr(editor, edit)(shown, *arguments)
        elif not is_current[0] or (edit == "merge" and not is_current[1]):
            with pytest.raises(UserError, match="Nothing was changed"):
                getattr(editor, edit)(shown, *arguments)
        else:
            self.twice(lambda: getattr(editor, edit)(shown, *arguments))
            if edit == "rename":
                model.names[shown.id] = name
            elif edit == "merge":
                model.merged[shown.id] = target.id
            else:
                model.retired.add(shown.id)
                self.exports.clear()  # a file that names a retired category is refused

    def bring_back_a_category(self, who):
        if self.model.retired:
            category = self.rng.choice(sorted(self.model.retired))
            self.project.categories.add(self.model.names[category])
            self.model.retired.remove(category)
            self.exports.clear()

    def check(self):
        labels, model = self.workspace.snapshot().labels, self.model
        in_use = {each.id: each.name for each in self.project.categories.in_use()}
        assert in_use == {each: name for each, name in model.names.items() if model.is_in_use(each)}
        disputed = {each.query for each in self.project.desk.team().disagreements}
        for query in range(len(TEXTS)):
            said, counted, is_settled = model.state(query)
            standing = {who.lower(): None if ids is None else set(ids) for who, ids in labels.standing(query).items()}
            assert standing == {who: answer for who, (answer, _) in said.items()}
            assert (set(labels.combined[query]) if query in labels.combined else None) == counted
            assert (query in labels.skipped, query in labels.settled) == (bool(said) and counted is None, is_settled)
            assert (query in disputed) == (len({frozenset(each) for each, _ in said.values() if each is not None}) > 1)


WEIGHTS = {
    Office.answer_a_card: 4,
    Office.answer_any: 6,
    Office.label_many: 1,
    Office.reload: 5,
    Office.restart: 1,
    Office.send_an_old_request_again: 1,
    Office.undo: 2,
    Office.redo: 2,
    Office.import_answers: 2,
    Office.undo_an_import: 1,
    Office.export: 1,
    Office.import_an_earlier_export: 2,
    Office.edit_a_category: 2,
    Office.bring_back_a_category: 1,
}


@pytest.mark.parametrize("seed", range(12))
def test_the_store_holds_what_people_meant(seed, tmp_path):
    office = Office(tmp_path, seed)
    for action in office.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        action(office, office.rng.choice(PEOPLE))
        if action in (Office.undo, Office.undo_an_import):
            office.exports.clear()  # an answer that was taken back may be given again, by a file too
        office.check()
    assert len(office.model.steps) > 10
