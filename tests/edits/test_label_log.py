"""The label log against a plain list of what people did."""

import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pipeline import Project
from pipeline.data.edits.answers import save_answers, undo_step
from pipeline.data.state.labels import combine

NAMES = ["a", "b", "c", "d"]
QUERIES = range(4)
some_queries = st.lists(st.sampled_from(QUERIES), min_size=1, max_size=3, unique=True)
answers = st.none() | st.lists(st.sampled_from(NAMES), max_size=2, unique=True)


class LabelLog(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project.init(self.folder.name, NAMES, encoder="none")
        self.project.import_data(queries=[f"query {number}" for number in QUERIES])
        self.steps, self.undone, self.tokens = {}, set(), {}
        self.meaning = {name: name for name in NAMES}

    def teardown(self):
        self.folder.cleanup()

    @rule(
        queries=some_queries,
        answer=answers,
        labeler=st.sampled_from(["ann", "bo"]),
        source=st.sampled_from(["screen", "bulk", "settled"]),
        token=st.sampled_from([None, None, "x", "y"]),
    )
    def save(self, queries, answer, labeler, source, token):
        step = save_answers(self.project.workspace, queries, answer, labeler, source, token)
        if token in self.tokens:
            assert step == self.tokens[token]
            return
        assert step not in self.steps
        self.steps[step] = queries, answer, labeler, source
        if token:
            self.tokens[token] = step

    @precondition(lambda self: self.steps)
    @rule(data=st.data())
    def undo(self, data):
        step = data.draw(st.sampled_from(sorted(self.steps)))
        undo_step(self.project.workspace, step)
        self.undone.add(step)

    @rule(name=st.sampled_from(NAMES), into=st.sampled_from(NAMES))
    def merge(self, name, into):
        name, into = self.meaning[name], self.meaning[into]
        if name != into:
            self.project.categories.merge(name, into)
            self.meaning = {old: into if new == name else new for old, new in self.meaning.items()}

    @rule()
    def reopen(self):
        self.project = Project(self.folder.name)

    def expected(self, query):
        said = {}
        for step, (queries, answer, labeler, source) in self.steps.items():
            if query in queries and step not in self.undone:
                if source == "settled":
                    said = {}
                if answer is not None or labeler not in said:
                    said[labeler] = None if answer is None else {self.meaning[name] for name in answer}
        return said

    @invariant()
    def the_log_agrees(self):
        labels = self.project.workspace.snapshot().labels
        for query in QUERIES:
            said = self.expected(query)
            standing = labels.standing(query).items()
            assert {who: None if ids is None else set(labels.taxonomy.names(ids)) for who, ids in standing} == said
            given = [answer for answer in said.values() if answer is not None]
            assert (query in labels.combined, query in labels.skipped) == (bool(given), bool(said) and not given)
            # Of two people, either is half.
            assert set(labels.taxonomy.names(labels.combined.get(query, ()))) == set().union(*given)


TestLabelLog = LabelLog.TestCase
TestLabelLog.settings = settings(derandomize=True, deadline=None, max_examples=40, stateful_step_count=25)


def test_several_peoples_answers_are_combined_by_vote():
    assert combine([(0, 1), (0, 2), (0, 1)], 5) == (0, 1)
    assert combine([(), (), (1,)], 5) == ()
    assert combine([(0,), (1,), (2,)], 5) == (2,)
    assert combine([(0,), (1,)], 1) == (1,)
