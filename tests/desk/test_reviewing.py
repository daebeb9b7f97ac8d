import pytest

from pipeline import UserError
from pipeline.data.edits.answers import save_answers

PETS, TAXES = "Home\\Pets", "Money\\Taxes"
TRAVEL, FOOD = "Living\\Travel", "Living\\Food & Cooking"


def test_labelling_many_is_one_step_that_spares_reserved_queries(example):
    desk, before = example.desk, example.workspace.snapshot()
    hits = [hit.query for hit in desk.search("a", 10_000).first]
    assert hits
    assert not set(hits) & (before.reserved | before.labels.combined.keys())
    step = desk.label_many([*hits, *before.reserved], [PETS], "me")
    assert example.workspace.snapshot().labels.combined == before.labels.combined | dict.fromkeys(
        hits, (before.taxonomy.find(PETS),)
    )
    desk.undo(step)
    assert example.workspace.snapshot().labels.combined == before.labels.combined
    with pytest.raises(UserError):
        desk.label_many(list(before.reserved), [PETS], "me")


def test_history_is_searched_by_query_category_and_labeller(tiny):
    desk = tiny.desk
    desk.save(0, [TRAVEL], "first", "token")
    desk.save(0, [TRAVEL], "first", "token")
    desk.save(2, [FOOD], "second")
    desk.save(3, None, "second")

    def found(*arguments, **options):
        return [each.query for each in desk.history(*arguments, **options)]

    assert (found(), found("FLIGHTS"), found("cooking"), found("second pasta")) == ([3, 2, 0], [0], [2], [2])
    assert found(only_skipped=True) == [3]
    desk.revise(3, [], "second")
    desk.undo_save("token")
    assert found(only_skipped=True) == []
    assert [(each.categories, each.is_latest) for each in desk.history()] == [
        ((), True),
        (None, False),
        ((FOOD,), True),
    ]


def test_agreement_and_settling(tiny):
    desk = tiny.desk
    for labeler, answers in {"first": [[TRAVEL], [TRAVEL]], "second": [[TRAVEL], [TRAVEL, FOOD]]}.items():
        for query, answer in enumerate(answers):
            desk.save(query, answer, labeler)
    team = desk.team()
    assert (team.shared, team.agreement, team.identical) == (2, 0.8, 0.5)
    assert [(each.name, each.agreement) for each in team.categories] == [(FOOD, 0), (TRAVEL, 1)]
    assert [each.query for each in team.disagreements] == [1]
    desk.settle(1, [FOOD], "third")
    assert (desk.team().disagreements, desk.team().agreement) == ([], 0.8)
    assert desk.examples()[FOOD] == desk.examples()[TRAVEL] == 1


def test_a_planted_mistake_is_found_unless_it_is_in_the_random_sample(demo):
    desk, snapshot = demo.desk, demo.workspace.snapshot()
    planted = desk.search("flights", 1).first[0].query
    desk.save(planted, [PETS], "me")
    for query in snapshot.reserved - snapshot.pool.gold:
        desk.save(query, [TAXES], "me")
    disputes = {each.query: each for each in desk.likely_mistakes()}
    assert disputes[planted].suggested.startswith("Travel")
    assert not disputes.keys() & snapshot.reserved
    desk.revise(planted, [PETS], "me")
    assert planted not in {each.query for each in desk.likely_mistakes()}


def test_history_shows_an_overruled_answer_as_such(tiny):
    save_answers(tiny.workspace, [0], [FOOD], "first", "screen")
    save_answers(tiny.workspace, [0], [TRAVEL], "second", "settled")
    assert [(each.is_latest, each.is_overruled) for each in tiny.desk.history()] == [(True, False), (False, True)]
