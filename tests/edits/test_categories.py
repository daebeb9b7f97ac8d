"""Labels follow edits to the category list, and corrections to queries."""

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


def test_a_correction_keeps_labels_and_counts(project, pool_of, labels_of):
    project.import_data(queries=["coupon codes"] * 2)
    project.train()
    project.correct({"Coupon Codes": "voucher  deals"})
    assert (labels_of(project)["voucher deals"], pool_of(project)["voucher deals"]) == ([BARGAINS], 3)
    assert "coupon codes" not in pool_of(project)
    assert "train" in project.status().stale


@pytest.mark.parametrize(
    "corrections",
    [
        {"coupon codes": " "},
        {"unknown": "x"},
        {"coupon codes": "tennis shoes", "tennis shoes": "coupon codes"},
    ],
)
def test_refused_corrections_change_nothing(project, pool_of, corrections):
    before = pool_of(project)
    with pytest.raises(UserError):
        project.correct(corrections)
    assert pool_of(project) == before
