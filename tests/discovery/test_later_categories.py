import pytest

from pipeline import UserError
from pipeline.data.state.older_answers import older_answers

LISTED = ["Pets", "Flights", "Recipes"]


@pytest.fixture
def told(topic_of):
    """Every fourth query, as a person would answer it from a list without Taxes."""
    return {text: topic if topic in LISTED else None for text, topic in list(topic_of.items())[::4]}


@pytest.fixture
def incomplete(project_with, answer, told):
    project = project_with(LISTED)
    answer(project, told)
    return project


def given(project, texts):
    return [each.categories for each in project.predict(texts)]


def test_a_category_works_at_once_whatever_was_answered_before_it(incomplete, topic_of, told):
    taxes = [text for text, topic in topic_of.items() if topic == "Taxes"]
    refused = [text for text in taxes if text in told]
    assert set(given(incomplete, refused)) == {()}
    incomplete.categories.add("Taxes")
    assert set(given(incomplete, taxes)) == {("Taxes",)}
    incomplete.label(refused[0], [])
    assert given(incomplete, refused[:1]) == [()]


def test_an_unrelated_category_leaves_peoples_answers_alone(incomplete, told):
    incomplete.categories.add("Astronomy")
    assert given(incomplete, told) == [(each,) if each else () for each in told.values()]


def test_the_answers_that_may_change_are_asked_again_first_and_once(incomplete, answer, told):
    refused = {text for text in told if not told[text]}
    assert not told.keys() & set(incomplete.select(10))
    incomplete.categories.add("Taxes")
    first, second = incomplete.select(10), incomplete.select(10)
    assert {*first[:5], *second[:5]} == refused and len({*first, *second}) == 20

    answer(incomplete, dict.fromkeys(first[:4], "Taxes") | {first[4]: None})  # the last is as before, and now final
    assert given(incomplete, first[4:5]) == [()]
    hand = incomplete.desk.deal("seat", "me").cards
    assert [card.text for card in hand] == second[:4]
    assert all(card.earlier == () and not card.blind for card in hand)
    assert incomplete.desk.deal("seat", "me", [card.query for card in hand]).cards == hand
    incomplete.desk.save(hand[0].query, None, "me")
    assert incomplete.desk.deal("seat", "me").cards[0].text == second[1]
    assert not set(incomplete.select(10)) & {*first[:5], second[0]}


def test_a_merge_into_a_later_category_keeps_its_examples(incomplete):
    incomplete.categories.add("Zzz")
    incomplete.categories.merge("Pets", "Zzz")
    assert given(incomplete, ["dog food for puppies"]) == [("Zzz",)]


@pytest.mark.parametrize("parts", [["Flights", "Taxes"], ["Misc", "Taxes"], ["Taxes"]])
def test_a_split_works_at_once_and_asks_its_answers_again(project_with, answer, told, topic_of, labels_of, parts):
    project = project_with(["Pets", "Recipes", "Misc"])
    told = {text: topic if topic in ("Pets", "Recipes") else "Misc" for text, topic in told.items()}
    answer(project, told)
    assert project.categories.split("Misc", parts) == project.categories.split("Misc", parts)
    other = "Flights" if "Flights" in parts else "Misc"
    assert {each.name for each in project.categories.all()} == {"Pets", "Recipes", "Taxes", other}
    for topic, wanted in (("Taxes", "Taxes"), ("Flights", other)):
        assert set(given(project, [text for text in topic_of if topic_of[text] == topic])) == {(wanted,)}
    assert ["Taxes"] not in labels_of(project).values()
    split = {text for text in told if told[text] == "Misc"}
    assert set(project.select(2 * len(split))[: len(split)]) == split


@pytest.mark.parametrize("parts", [["Pets"], ["Recipes", "Dogs"], ["Dogs", "dogs"], [" "]])
def test_a_bad_split_changes_nothing(incomplete, parts):
    with pytest.raises(UserError):
        incomplete.categories.split("Pets", parts)
    assert [each.name for each in incomplete.categories.all()] == LISTED
    assert not older_answers(incomplete.workspace.snapshot().labels)


def test_a_judge_is_not_held_to_a_later_category(incomplete, answer, topic_of):
    judged = dict(list(topic_of.items())[1::4])
    answer(incomplete, {text: topic if topic in LISTED else None for text, topic in judged.items()}, "gold")
    incomplete.categories.add("Taxes")
    incomplete.categories.split("Pets", ["Cats"])
    assert incomplete.evaluate().f1 == 1
    incomplete.undo_import()
    answer(incomplete, {text: topic if topic in LISTED else None for text, topic in judged.items()}, "gold")
    assert incomplete.evaluate().precision < 0.8
