"""What is on screen is what is saved."""

import pytest
from playwright.sync_api import expect

from pipeline import Project

NAMES = [
    *(
        "Cars\\Sports cars",
        "Cars\\Kia",
        "Cars\\Koenigsegg",
        "Cats",
        "Dogs",
        "Money\\Online banking fees",
        "Money\\Banking",
    ),
    *("Sports\\Tennis", "Sports", "Café", "E-Books", "Money\\401(k) plans", "K-12", "3D printing", "C#", "C++", "C"),
    *("Video Games", "1984"),
]


@pytest.fixture
def project(tmp_path):
    project = Project.init(tmp_path / "names", NAMES, encoder="none", audit_share=0.0, overlap=0.0)
    project.import_data(queries=[f"cats and dogs {number}" for number in range(450)])
    for number in range(30):
        project.label(f"cats and dogs {number}", ["Cats"], "Ann")
    project.desk.learner.catch_up()
    return project


def test_the_card_saves_what_it_shows(project, serve, visit, stored):
    person, meant = visit(serve(project.folder).url), {}
    page, picks = person.page, person.page.locator(".pick")
    page.locator(".pick.proposed").first.wait_for()
    proposed = picks.first.text_content()
    picks.first.click()
    expect(page.locator(".pick:not(.proposed)")).to_have_text([proposed])
    meant[person.query] = (proposed,)
    person.click("Save Enter")

    meant[person.query] = ("Video Games",)
    page.keyboard.type("Video Games")
    expect(picks).to_have_count(0)
    person.click("Save Enter")

    typed = {"sports": "Sports", "banking": "Money\\Banking", "cafe": "Café", "ebooks": "E-Books", "c++": "C++"}
    for words, name in (typed | {"401k": NAMES[11], "k12": "K-12", "3d": "3D printing", "1984": "1984"}).items():
        meant[person.label(words)] = (name,)

    query, third = person.query, page.locator(".options .name").nth(2).text_content()
    page.keyboard.type("3dogs")  # a pick and then a search, although "3d" starts a name
    person.press("Enter")
    expect(picks).to_have_text(list(dict.fromkeys([third, "Dogs"])))
    person.press("Escape")
    for words in ("zebra", "70s"):
        page.keyboard.type(words)
        person.sees(f"No category matches “{words}”.")
        person.press("Enter")
        person.click("Save Enter")
        person.press("Escape")
    assert person.query == query
    person.sees_status("saved")
    assert stored(project) == meant


def test_every_hit_can_be_ticked_and_one_name_is_one_pick(project, serve, visit, stored):
    person = visit(serve(project.folder).url)
    page, boxes, total = person.page, person.search("cats"), project.desk.search("cats", 0).total
    boxes.nth(1).check()
    boxes.nth(3).check()
    person.sees("2 ticked")
    page.get_by_text("Tick all").click()
    person.sees("200 ticked")
    page.get_by_text("Tick all").click()
    person.sees("2 ticked")
    while (shown := boxes.count()) < total:
        person.click("Show more")
        expect(boxes).to_have_count(min(2 * shown, total))
    boxes.last.check()
    person.choose("Categories", "Banking")
    expect(page.locator(".pick")).to_have_text(["Money\\Banking"])
    page.keyboard.type("cars kia")
    person.click("Label the ticked")
    person.is_told("Saved: 3 queries")
    assert list(stored(project).values()) == [("Money\\Banking", "Cars\\Kia")] * 3
    person.sees("0 ticked")


def test_each_of_5595_names_is_the_first_hit_for_itself(shared_data, tmp_path, serve, visit):
    project = Project.init(tmp_path / "shop", shared_data / "taxonomies" / "google-with-ids.txt", encoder="none")
    project.import_data(queries=["red shoes", "dog bed"])
    names, person = project.desk.category_list().names, visit(serve(project.folder).url)
    assert len(names) == 5595
    missed = person.page.evaluate(
        """async (names) => {
          const { matching, searchable } = await import("/browser/matching.js");
          const [entries, leaf] = [names.map(searchable), (name) => name.split("\\\\").at(-1).toLowerCase()];
          const first = (typed) => matching(entries, typed)[0];
          return names.filter((name) => first(name) !== name || leaf(first(leaf(name))) !== leaf(name));
        }""",
        list(names),
    )
    assert missed == []
    assert person.query
    assert person.page.locator(".options li").count() < 100  # only what can be seen is drawn
