import os

from playwright.sync_api import expect

from pipeline import Project

REPORT = "Haku;Maa;Näytöt;Klikit\nski poles;FI;3;90\nbean stew;SE;8;240\n"


def pick(person, title, option, place=0):
    person.waits()
    person.page.get_by_role("combobox", name=title).nth(place).click()
    person.page.keyboard.type(option)
    person.page.get_by_role("option", name=option, exact=True).click()


def sees(person, text):
    expect(person.page.get_by_text(text).first).to_be_visible()


def test_each_file_is_shown_as_read_and_has_lists_of_its_own(tmp_path, serve, visit, pool_of):
    queries, categories = tmp_path / "report.csv", tmp_path / "categories.txt"
    queries.write_text(REPORT, encoding="utf-8")
    categories.write_text("Спорт\nЕда и напитки\n", encoding="cp1251")
    person = visit(serve(tmp_path / "new").url)
    person.upload(queries)
    sees(person, "Cannot tell which column")
    expect(person.page.get_by_text("--text-column")).to_have_count(0)
    pick(person, "Column of queries", "Haku")
    sees(person, "Took no counts")
    pick(person, "Column of counts", "Klikit")
    sees(person, "a total count of 330")
    person.upload(categories, "Categories")
    sees(person, "is not UTF-8")
    pick(person, "Encoding", "cp1251", 1)
    person.sees("Спорт")
    expect(person.page.get_by_text("--")).to_have_count(0)
    pick(person, "Encoder", "No encoder: words alone, nothing to download")
    person.click("Start labelling")
    assert person.query
    assert pool_of(Project(tmp_path / "new")) == {"ski poles": 90, "bean stew": 240}


def test_the_example_leaves_the_folder_and_the_uploads_alone(tmp_path, serve, visit):
    queries = tmp_path / "log.txt"
    queries.write_text("ski poles\n")
    person = visit(serve(tmp_path / "new", env=os.environ | {"TMPDIR": str(tmp_path)}).url)
    person.upload(queries)
    person.sees("ski poles")
    pick(person, "Encoder", "No encoder: words alone, nothing to download")
    person.click("Try the example instead")
    assert person.query
    assert not (tmp_path / "new").exists()
    person.click("Leave the example")
    person.sees("log.txt")
    person.sees("ski poles")


def test_labels_are_stored_once_under_the_persons_name(tiny, tmp_path, serve, visit):
    labels = tmp_path / "labels.csv"
    labels.write_text("query,labeler,first,second\ntea,,Living\\Travel,Sports\\Tennis\nski,bo,,Sports\\Tennis\n")
    person = visit(serve(tiny.folder, "--labeler", "ann").url)
    person.open("Data")
    person.page.get_by_role("radiogroup", name="It holds").get_by_text("Labels", exact=True).click()
    person.upload(labels)
    sees(person, "Cannot tell which column")
    pick(person, "Column of categories", "second")
    person.press("Escape")
    sees(person, "2 answers to store")
    person.page.get_by_role("button", name="Import", exact=True).dblclick()
    sees(person, "labels.csv: import 2")
    stored = {(each.text, each.labeler, each.categories) for each in tiny.desk.history(limit=10)}
    assert stored == {("tea", "ann", ("Sports\\Tennis",)), ("ski", "bo", ("Sports\\Tennis",))}
    assert len(tiny.status().imports) == 2
