import csv
import io

import pytest
from playwright.sync_api import expect

from benchmarks.screen import PAGES
from pipeline import Project
from pipeline.project.demo import EXAMPLE


@pytest.fixture
def log(tmp_path, example_answers):
    (path := tmp_path / "log.txt").write_text("\n".join(example_answers), encoding="utf-8")
    return path


def names(project):
    return [each.name for each in project.categories.all()]


def at_proposal(person, number):
    expect(person.page.get_by_text(f"Proposal {number} of")).to_be_visible()
    person.waits()
    return person.page.get_by_role("textbox", name="Name", exact=True)


def test_from_a_bare_log_to_a_categorized_download(serve, visit, log, tmp_path, example_answers, labels_of):
    person = visit(serve(tmp_path / "new").url)
    person.upload(log)
    expect(person.button("Find categories")).to_be_enabled()
    person.click("Find categories")
    at_proposal(person, 1)
    person.enter("How many", "30")  # enough for the example's 20 topics, after some are dismissed and merged
    expect(person.button("Accept all 30")).to_be_visible()
    first = at_proposal(person, 1).input_value()
    project = Project(tmp_path / "new")
    person.page.get_by_text("Proposal 1 of").click()  # takes the keys from the box
    person.press("a")
    at_proposal(person, 2)
    assert names(project) == [first] and "\\" in first and not labels_of(project)

    boxes = person.page.locator(".ticks input")
    boxes.nth(0).check()
    boxes.nth(2).check()
    ticked = [person.page.locator(".ticks bdi").nth(place).text_content() for place in (0, 2)]
    person.click("Label the ticked")
    person.is_told("Saved: 2 queries")
    assert labels_of(project) == {text: [first] for text in ticked}

    at_proposal(person, 2).fill("*Mine*")
    person.press("Enter")
    dismissed = at_proposal(person, 3).input_value()
    person.press("d")
    merged = at_proposal(person, 4).input_value()
    person.choose("Or merge it into", "Mine")
    person.waits()
    person.page.get_by_role("button", name="Merge").click()
    at_proposal(person, 5)
    assert names(project) == [first, "*Mine*"] and len(project.categories.all()[1].keywords) > 8
    person.page.get_by_role("button", name="Accept all").click()
    person.sees("Every proposal is decided.")
    assert len(names(project)) > 8 and not {dismissed, merged} & set(names(project))

    person.open_card()
    query = person.query
    person.page.keyboard.type("Odd one")
    person.press("Shift+Enter", "Enter")
    person.sees_status("saved")
    assert labels_of(project)[query] == ["Odd one"]

    person.open("Data")
    person.click("Categorize every query")
    with person.page.expect_download() as download:
        person.click("Download predictions.csv")
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    given = {row["query"]: row["category_1"] for row in rows}
    assert given.keys() == example_answers.keys() and set(given.values()) <= set(names(project))
    topics = {name: [example_answers[text][0] for text in given if given[text] == name] for name in set(given.values())}
    assert sum(max(map(each.count, each)) for each in topics.values()) > 0.5 * len(given)


def test_the_card_works_with_no_list(serve, visit, log, tmp_path, labels_of):
    project = Project.init(tmp_path / "bare", encoder="none")
    project.import_data(queries=log)
    person = visit(serve(project.folder).url)
    at_proposal(person, 1)
    for page in PAGES:
        person.open(page)
        person.waits()
        assert all("no categories yet" in text for text in person.page.locator(".notice.error").all_text_contents())
    person.open_card()
    query = person.query
    person.page.keyboard.type("\\")
    person.press("Shift+Enter")
    expect(person.page.locator(".hint")).to_contain_text("needs a name")
    person.press("Backspace")
    person.page.keyboard.type("First")
    person.click("New category Shift Enter")
    expect(person.page.locator(".pick")).to_have_text("First")
    person.press("Enter")
    person.sees_status("saved")
    assert labels_of(project) == {query: ["First"]}
    expect(person.page.locator(".alerts")).to_be_empty()


def test_a_missing_category_is_shown_proposed_and_asked_again(serve, visit, log, tmp_path, example_answers):
    missing = "Home\\Pets"
    listed = [name for name in (EXAMPLE / "categories.txt").read_text().splitlines() if name != missing]
    project = Project.init(tmp_path / "partial", listed, max_labels=1)
    project.import_data(queries=log)
    for place, (text, (category, *_)) in enumerate(example_answers.items()):
        if place % 4 == 0:
            project.label(text, [] if category == missing else [category])
    person = visit(serve(project.folder).url)
    assert person.query
    person.open("Topics")
    expect(person.page.locator(".tile.uncovered").first).to_contain_text("no category")
    person.open("Discover")
    at_proposal(person, 1).fill(missing)
    person.press("Enter")
    person.is_told("Added")
    for _ in range(100):
        if project.status().queued and project.desk.deal("other", "me").cards[0].earlier == ():
            break
        person.page.wait_for_timeout(200)
    person.open_card()
    expect(person.page.locator(".earlier")).to_contain_text("It was: none applies")
    expect(person.page.locator(".pick.proposed")).to_have_text(missing)
    assert example_answers[person.query][0] == missing


def test_a_category_is_split_and_the_list_goes_out_and_in(serve, visit, example, tmp_path):
    person = visit(serve(example.folder).url)
    person.open("Categories")
    person.choose("Change a category", "Pets")
    person.page.get_by_label("Split into, one a line").fill("Dogs\n\nCats")
    person.click("Split")
    person.is_told('into "Dogs", "Cats"')
    assert names(example)[-2:] == ["Dogs", "Cats"] and "Home\\Pets" not in names(example)
    person.page.get_by_text("Add from a file, or download the list").click()
    (path := tmp_path / "more.txt").write_text("Birds\nDogs\n")
    person.page.locator("input[type=file]").set_input_files(path)
    person.click("Add these")
    person.is_told("Added categories: 1.")
    person.choose("Change a category", "Dogs")
    person.waits()
    person.click("Export the list")
    with person.page.expect_download() as download:
        person.click("Download categories.csv")
    assert download.value.path().read_text(encoding="utf-8-sig").splitlines()[1:] == names(example)


def test_the_tree_is_walked_by_keyboard(serve, visit, tmp_path, labels_of):
    project = Project.init(tmp_path / "tree", ["A\\B\\C", "A\\B", "A\\D", "E\\F1", "E\\G"], encoder="none")
    project.import_data(queries=["one", "two"])
    person = visit(serve(project.folder).url)
    query, lines = person.query, person.page.locator(".options .leaf")

    def go_to(leaf):
        for _ in range(lines.all_text_contents().index(leaf)):
            person.press("ArrowDown")

    person.page.keyboard.type("\\")
    assert sorted(lines.all_text_contents()) == ["A ›", "E ›"]
    go_to("E ›")
    person.press("Enter")
    assert sorted(lines.all_text_contents()) == ["F1", "G"]
    person.press("ArrowLeft")
    expect(person.page.locator(".options .cursor .leaf")).to_have_text("E ›")
    person.press(str(lines.all_text_contents().index("A ›") + 1))
    go_to("B ›")
    person.press("ArrowRight")
    assert lines.all_text_contents() == ["C"]
    person.press("ArrowLeft", "Enter", "Enter")
    person.sees_status("saved")
    assert labels_of(project) == {query: ["A\\B"]}
