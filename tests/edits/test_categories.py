"""Labels follow edits to the category list."""

import pytest

from pipeline import UserError

TRAVEL, FOOD, BARGAINS, TENNIS = "Living\\Travel", "Living\\Food & Cooking", "Shopping\\Bargains", "Sports\\Tennis"


@pytest.fixture
def project(tiny):
    tiny.label("cheap flights", [TRAVEL, BARGAINS])
    tiny.label("coupon codes", [BARGAINS])
    tiny.label("used laptops", [])
    return tiny


def test_rename_and_files_with_the_old_name(project, file, labels_of):
    project.train()
    project.categories.rename("shopping \\ bargains", "Deals")
    project.import_data(labels=file("old.tsv", f"tennis shoes\t{BARGAINS}"))
    assert labels_of(project)["coupon codes"] == labels_of(project)["tennis shoes"] == ["Deals"]
    assert "Deals" in project.predict(["coupon"])[0].categories


def test_merges_follow_through_chains_and_into_gold(project, file, labels_of):
    project.import_data(gold=file("gold.tsv", f"coupon\t{BARGAINS}"))
    project.categories.merge(BARGAINS, TRAVEL)
    project.categories.merge(TRAVEL, FOOD)
    assert labels_of(project) == {"cheap flights": [FOOD], "coupon codes": [FOOD], "used laptops": []}
    assert [each.name for each in project.evaluate().categories if each.wanted] == [FOOD]


def test_retiring_is_not_none_applies_and_can_be_taken_back(project, labels_of):
    before = labels_of(project)
    project.categories.retire(BARGAINS)
    assert labels_of(project) == {"cheap flights": [TRAVEL], "used laptops": []}
    assert "coupon codes" in project.select(10)
    project.categories.add(BARGAINS)
    assert labels_of(project) == before


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        ("add", ["living\\TRAVEL"], "already exists"),
        ("add", [" \\ "], "needs a name"),
        ("rename", [TENNIS, FOOD], "already exists"),
        ("merge", [TENNIS, TENNIS], "into itself"),
        ("retire", ["Sports\\Tenis"], "nearest"),
    ],
)
def test_refused_edits_change_nothing(project, edit, arguments, cause):
    before = project.categories.all()
    with pytest.raises(UserError, match=cause):
        getattr(project.categories, edit)(*arguments)
    assert project.categories.all() == before


@pytest.mark.parametrize("by", ["name", "page"])
def test_an_edit_never_acts_on_a_merges_target(project, by):
    editor = project.categories
    shown = {each.name: each if by == "page" else each.name for each in editor.in_use()}
    said = editor.merge(BARGAINS, TRAVEL)
    before = editor.all()
    assert editor.merge(shown[BARGAINS], shown[TRAVEL]) == said
    for edit, *arguments in [
        (editor.retire, shown[BARGAINS]),
        (editor.merge, shown[BARGAINS], shown[FOOD]),
        (editor.merge, shown[FOOD], shown[BARGAINS]),
        (editor.rename, shown[BARGAINS], "Deals"),
        (editor.set_keywords, shown[BARGAINS], ["sale"]),
    ]:
        with pytest.raises(UserError, match="has been merged into"):
            edit(*arguments)
    assert editor.all() == before


def test_a_stale_page_overwrites_no_keywords(project):
    shown = project.categories.in_use()[0]
    for _ in range(2):
        project.categories.set_keywords(shown, "hotels")
    with pytest.raises(UserError, match="have changed"):
        project.categories.set_keywords(shown, ["trains"])
    assert project.categories.all()[0].keywords == ("hotels",)


@pytest.mark.parametrize("parent_is_a_category", [False, True])
def test_renaming_a_parent_takes_its_children_along(project, file, labels_of, parent_is_a_category):
    editor = project.categories
    for name in ["Livingston", *["Living"] * parent_is_a_category]:
        editor.add(name)
    editor.retire(FOOD)
    editor.rename("living", "Home\\Life")
    project.import_data(labels=file("old.tsv", f"hotels in rome\t{TRAVEL}"))
    assert labels_of(project)["hotels in rome"] == ["Home\\Life\\Travel"]
    assert [each.name for each in editor.retired()] == ["Home\\Life\\Food & Cooking"]
    assert [each.name for each in editor.all() if "Livi" in each.name] == ["Livingston"]
    editor.add("Shopping\\Travel")
    with pytest.raises(UserError, match="already exists"):
        editor.rename("Home\\Life", "Shopping")


def test_taking_a_retired_name_never_revives_the_wrong_labels(project, labels_of, cli):
    editor = project.categories
    editor.retire(BARGAINS)
    editor.rename(TRAVEL, BARGAINS)
    editor.retire(BARGAINS)
    editor.add(BARGAINS)
    assert labels_of(project) == {"cheap flights": [BARGAINS], "used laptops": []}
    editor.merge(TENNIS, FOOD)
    listed = cli("categories", "list", project.folder, "--retired").stdout.splitlines()
    assert listed == [f"{BARGAINS} (retired)", f"{TENNIS}\t{FOOD}"]
