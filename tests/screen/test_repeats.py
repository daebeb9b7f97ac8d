"""One intent has one effect."""

import ast
import os
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from labeling_ui.pages.progress import MORE_SAMPLE

PETS, TAXES, MUSIC = "Home\\Pets", "Money\\Taxes", "Entertainment\\Music"
PAGES = Path(__file__).parents[2] / "labeling_ui" / "pages"


def state_of(project):
    snapshot = project.workspace.snapshot()
    return {
        "steps": len(snapshot.labels.entries),
        "imports": len(project.status().imports),
        "categories": len(snapshot.taxonomy.active),
    }


@pytest.fixture
def twice(example):
    """Double-clicks a button slowly enough for the page to change in between, and checks what that did."""

    def press(person, name, told=None, **change):
        before, mouse = state_of(example), person.page.mouse
        person.click(name)
        if told:
            person.is_told(told)
        mouse.down(click_count=2)
        mouse.up(click_count=2)
        person.page.wait_for_timeout(300)
        person.waits()
        expected = {key: count + change.get(key, 0) for key, count in before.items()}
        for _ in range(100):
            if state_of(example) == before != expected:
                person.page.wait_for_timeout(100)
        assert state_of(example) == expected, name
        expect(person.page.locator(".notice.error")).to_have_count(0)

    return press


def test_a_double_click_on_any_button_that_answers_has_one_effect(example, disputed, serve, visit, twice, stored):
    person = visit(serve(example.folder).url)
    page = person.page
    for name in ("None applies 0", "Skip →"):
        assert person.query
        twice(person, name, steps=1)
    page.locator(".options li").first.dblclick()
    expect(page.locator(".pick:not(.proposed)")).to_have_count(1)
    twice(person, "Save Enter", steps=1)
    twice(person, "Undo ←", steps=1)
    twice(person, "Redo", steps=1)

    for open_list in (lambda: person.search("dog"), lambda: person.open("Topics")):
        open_list()
        page.locator(".ticks input").first.check()
        person.choose("Categories", PETS)
        twice(person, "Label the ticked", f"→ {PETS}", steps=1)
        page.locator(".ticks input").first.check()
        twice(person, "None applies", "→ None applies", steps=1)
        twice(person, "Undo the last group", "Undone", steps=1)
        twice(person, "Redo", "Redone", steps=1)

    person.open("Team")
    twice(person, "Settle", f"Settled: “{disputed[0]}”", steps=1)
    twice(person, "None applies", f"Settled: “{disputed[1]}”", steps=1)
    twice(person, "Undo the last settlement", f"Undone: “{disputed[1]}”", steps=1)

    person.open("Review")
    for name in ("Save", "None applies"):
        person.click("Edit")
        twice(person, name, "Saved", steps=1)
    twice(person, "Undo", "Undone", steps=1)
    page.get_by_role("radio", name="Undone").click()
    twice(person, "Redo", "Redone", steps=1)

    for words in ("recipe", "flights", "tax"):
        example.label(example.desk.search(words, 1).first[0].text, [MUSIC])
    example.categories.add("Other")  # so that the page does not use the model from before these labels
    page.get_by_role("radio", name="Likely mistakes").click()
    twice(person, "Keep", "Saved", steps=1)
    twice(person, "Switch", "Saved", steps=1)


def test_a_double_click_on_any_other_button_that_writes_has_one_effect(example, serve, visit, twice):
    person = visit(serve(example.folder).url)
    page = person.page
    person.open("Categories")
    page.get_by_label("New category").fill("Duties")
    twice(person, "Add", "Added", categories=1)
    person.choose("Change a category", "Duties")
    page.get_by_label("Keywords, one a line").fill("levy")
    twice(person, "Save keywords", "Saved the keywords")
    page.get_by_label("Name", exact=True).fill("Levies")
    twice(person, "Rename", "Renamed")
    person.choose("Change a category", "Levies")
    twice(person, "Retire", "Retired", categories=-1)
    person.sees("Retired and merged: 1")
    twice(person, "Bring back", "Brought back", categories=1)
    person.choose("Change a category", "Levies")
    person.choose("Merge into", TAXES)
    twice(person, "Merge")
    twice(person, "Yes, merge", f'Merged "Levies" into "{TAXES}"', categories=-1)
    person.sees(f"merged into {TAXES}")
    person.choose("Change a category", PETS)
    page.get_by_label("Split into, one a line").fill("Dogs\nCats")
    twice(person, "Split", "Split", categories=1)
    page.get_by_text("Add from a file, or download the list").click()
    page.locator("input[type=file]").set_input_files({"name": "c.txt", "mimeType": "", "buffer": b"Boats\nKites\n"})
    twice(person, "Add these", "Added", categories=2)

    person.open("Data")
    person.upload({"name": "more.txt", "mimeType": "", "buffer": b"one more\n"})
    twice(person, "Import", imports=1)
    twice(person, "Undo this import")
    twice(person, "Cancel")
    twice(person, "Undo this import")
    twice(person, "Yes, undo this import", "more.txt", imports=-1)
    twice(person, "Save settings", "Saved the settings")
    first = page.locator(".floating .success").element_handle()
    person.click("Save settings")
    first.wait_for_element_state("hidden")  # the same message, shown afresh
    person.is_told("Saved the settings")


def test_a_double_click_decides_one_proposal(example, serve, visit, twice):
    for category in example.categories.all()[2:]:
        example.categories.retire(category.name)
    person = visit(serve(example.folder).url)
    person.open("Discover")
    person.enter("How many", "5")
    expect(person.page.get_by_text("Proposal 1 of")).to_be_visible()
    person.waits()
    twice(person, "Accept", "Added", categories=1)
    twice(person, "Dismiss", "Dismissed")
    assert len(example.proposals.dismissed()) == 1


def test_a_double_click_enlarges_the_random_sample_once(example, example_answers, serve, visit, twice):
    asked = example.select(example.status().sample_waiting, "sample")
    example.import_data(labels=pd.DataFrame({"query": asked, "category": [example_answers[each][0] for each in asked]}))
    example.undo_import(next(number for number, each in example.status().imports.items() if "gold" in each))
    person = visit(serve(example.folder).url)
    person.open("Progress")
    twice(person, "Enlarge the random sample", "now wait for answers")
    assert example.status().sample_waiting == MORE_SAMPLE


def test_a_double_click_pays_a_language_model_once(example, endpoint, serve, visit, twice):
    named = os.environ | {"PROTOLABEL_ENDPOINT": endpoint.url, "PROTOLABEL_MODEL": "mock"}
    person = visit(serve(example.folder, env=named).url)
    person.open("Machines")
    person.enter("Queries", "20")
    person.click("See what would be sent")
    expect(person.page.locator(".notice", has_text="20 queries")).to_contain_text(endpoint.url)
    assert not endpoint.requests
    twice(person, "Send", "20")
    assert len(endpoint.asked) == 20 and example.status().machine_answers == {"mock": 20}
    twice(person, "Withdraw", "Withdrew")
    assert example.machines.withdrawn() == ["mock"]
    twice(person, "Restore", "Restored")
    assert example.status().machine_answers == {"mock": 20}

    endpoint.usual = lambda request: {at: [f"word {at}"] for at in request.data["numbered"]}
    twice(person, "Draft keywords")
    assert not any(each.keywords for each in example.categories.all())
    twice(person, "Accept these keywords", "Added")
    assert {len(each.keywords) for each in example.categories.all()} == {1}


def test_the_double_clicks_reach_every_button_that_is_made_for_an_action():
    calls = [node for path in PAGES.glob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    labels = [
        call.args[0]
        for call in calls
        if getattr(getattr(call, "func", None), "id", "") in ("action_button", "submit_button")
    ]
    names = {label.value for label in labels if isinstance(label, ast.Constant)}
    assert names
    assert {name for name in names if f'twice(person, "{name}"' not in Path(__file__).read_text("utf-8")} == set()


def test_undo_survives_a_reload_and_can_be_redone(example, serve, visit, stored):
    person = visit(serve(example.folder).url)
    query = person.label("pet")
    person.sees_status("saved")
    person.page.reload()
    assert person.query != query
    person.press("ArrowLeft")
    person.sees(f"Undone: “{query}”")
    assert stored(example) == {}
    person.press("Control+Shift+Z")
    person.sees(f"Saved: “{query}” → {PETS}")

    person.search("tax").first.check()
    person.click("None applies")
    person.is_told("Saved")
    for name, told, answers in (("Undo the last group", "Undone", 1), ("Redo", "Redone", 2)):
        person.page.reload()
        person.click(name)
        person.is_told(told)
        assert len(stored(example)) == answers
