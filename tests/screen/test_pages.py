import os

from playwright.sync_api import expect

from pipeline import Model, Project
from pipeline.project.demo import EXAMPLE

PETS, TAXES = "Home\\Pets", "Money\\Taxes"
ACTIVE = (EXAMPLE.parents[1] / "tests" / "inputs" / "looks-active.txt").read_text(encoding="utf-8").splitlines()


def test_a_project_is_started_labelled_and_downloaded_in_the_browser(tmp_path, serve, visit):
    folder, scratch, queries = tmp_path / "new", tmp_path / "scratch", tmp_path / "log.csv"
    scratch.mkdir()
    queries.write_text("query,count\ndog food,7\nincome tax,2\ncat litter,3\n")
    person = visit(serve(folder, env=os.environ | {"TMPDIR": str(scratch)}).url)
    person.upload(queries)
    person.sees("income tax")
    person.waits()
    person.upload(EXAMPLE / "categories.txt", "Categories")
    person.sees("Entertainment\\Music")
    person.waits()
    person.page.get_by_role("combobox", name="Encoder").click()
    person.page.get_by_role("option", name="No encoder").click()
    person.waits()
    person.button("Start labelling").dblclick()
    labelled = person.label("pet")
    person.sees_status("saved")
    assert len(Project(folder).status().imports) == 1
    person.open("Data")
    for button, name, rows in (("Export the labels", "labels", 2), ("Categorize every query", "predictions", 4)):
        person.click(button)
        with person.page.expect_download() as download:
            person.click(f"Download {name}.csv")
        lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
        assert len(lines) == rows
        assert any(labelled in line and PETS in line for line in lines)
    assert not [path for path in scratch.rglob("*") if path.is_file() and b"dog food" in path.read_bytes()]
    assert not list(folder.rglob(".download*"))


def test_labelling_many_reviewing_and_changing_categories(example, serve, visit, stored):
    person = visit(serve(example.folder).url)
    page = person.page
    person.click("Label this cluster together")
    expect(page.get_by_text("Tick all")).to_be_visible()
    hits = [hit.text for hit in example.desk.search("dog", 100).first]
    person.enter("Search", "DOG")
    page.get_by_text(f"Tick all {len(hits)} shown").click()
    page.get_by_text(hits[0], exact=True).click()
    person.choose("Categories", PETS)
    person.click("Label the ticked")
    person.is_told(f"Saved: {len(hits) - 1} queries → {PETS}")
    assert stored(example) == dict.fromkeys(hits[1:], (PETS,))
    expect(page.locator(".pick")).to_have_count(0)  # the next group starts afresh
    person.click("Undo the last group")
    person.is_told(f"Undone: {len(hits) - 1} queries → {PETS}")
    assert stored(example) == {}

    example.label(hits[0], [TAXES])
    person.open("Review")
    person.click("Edit")
    page.get_by_label("Spelling").fill("a first spelling")
    person.click("Save")
    person.is_told("Corrected the spelling to “a first spelling”")
    assert stored(example) == {"a first spelling": (TAXES,)}
    person.click("Edit")
    page.get_by_label("Spelling").fill("a new spelling")
    person.choose("Categories", PETS)
    person.click("Save")
    person.is_told("Corrected the spelling, and saved")
    assert stored(example) == {"a new spelling": (TAXES, PETS)}
    expect(page.get_by_label("Spelling")).to_have_count(0)
    person.sees("changed since")
    person.click("Undo")
    person.is_told("Undone: “a new spelling”")

    person.open("Categories")
    person.enter("New category", "Money\\Duties")
    person.is_told("Added")
    person.choose("Change a category", TAXES)
    page.get_by_label("Keywords, one a line").fill("levy\ntariff")
    person.click("Save keywords")
    person.sees("levy, tariff")
    person.choose("Merge into", "Money\\Duties")
    person.click("Merge")
    person.click("Yes, merge")
    person.is_told("Merged")
    person.choose("Change a category", "Money\\Duties")
    person.enter("Name", "Money\\Levies")
    person.is_told("Renamed")
    assert stored(example) == {"a new spelling": ("Money\\Levies",)}

    person.open("Progress")
    person.sees("Precision")
    person.enter("Try any query", "tariff levy")
    expect(page.get_by_role("cell", name="Money\\Levies")).to_be_visible()


def test_the_model_is_packed_and_compared_with_a_later_one(example, serve, visit, tmp_path):
    person = visit(serve(example.folder).url)
    page = person.page
    person.open("Data")
    person.click("Pack the model")
    with page.expect_download() as download:
        person.click("Download model.zip")
    download.value.save_as(tmp_path / "model.zip")
    assert Model.load(tmp_path / "model.zip").predict(["dog food"])
    for hit in example.desk.search("a", 40).first:
        example.label(hit.text, [TAXES])
    person.open("Progress")
    page.locator("input[type=file]").set_input_files({"name": "no.zip", "mimeType": "", "buffer": b"no model"})
    person.click("Compare")
    expect(page.locator(".notice.error")).to_contain_text("no.zip")
    page.reload()
    page.locator("input[type=file]").set_input_files(tmp_path / "model.zip")
    person.click("Compare")
    expect(page.get_by_text("against the packed model's")).to_be_visible()
    for heading in ("Lost", "Changed answer"):
        person.sees(heading)


def test_text_that_looks_active_shows_as_typed_on_every_page(tmp_path, serve, visit):
    names, unused, people = ACTIVE[4:7], ACTIVE[7], ACTIVE[4:6]
    project = Project.init(tmp_path / "active", [*names, unused], encoder="none")
    project.import_data(queries=ACTIVE)
    person = visit(serve(project.folder, "--labeler", people[0]).url)
    page = person.page

    person.open("Label many")
    person.enter("Search", "e")
    for text in ACTIVE:
        if "e" in text:
            person.sees(text)
    page.get_by_role("link", name="Label", exact=True).click()
    expect(page.locator(".options .name")).to_have_count(4)
    assert sorted(page.locator(".options .name").all_text_contents()) == sorted([*names, unused])
    assert sorted(person.label("alert") for _ in ACTIVE) == sorted(ACTIVE)
    person.sees_status("saved")
    expect(page.get_by_text("Nothing is left for you to label")).to_be_visible()
    for text in ACTIVE:
        project.label(text, [names[0], names[2]], people[1])

    person.open("Review")
    for text in [*ACTIVE, names[1], f"{names[0]}, {names[2]}"]:
        person.sees(text)
    expect(page.get_by_text(f"{people[1]} · ").first).to_be_visible()
    person.open("Team")
    for text in [*ACTIVE[:7], *people]:
        person.sees(text)
    person.click("Settle")
    person.sees("Disagreements to settle: 7")
    person.open("Categories")
    for name in [*names, unused]:
        person.sees(name)
    person.enter("New category", names[0].upper())
    expect(page.get_by_role("alert")).to_contain_text(f'"{names[0].upper()}" already exists')
    person.open("Progress")
    person.sees(unused)
    person.open("Data")
    person.upload({"name": "a$ap ke$ha.txt", "mimeType": "", "buffer": b"more\n"})
    person.click("Import")
    person.sees("queries: a$ap ke$ha.txt")
    person.open("Topics")
    expect(page.locator(".notice.error, .katex, img[src=x]")).to_have_count(0)
