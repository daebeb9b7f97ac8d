import json

import numpy as np
import pytest

from pipeline import Model
from pipeline.numerics.metrics import Judged, difference_interval
from pipeline.project.demo import EXAMPLE


def test_a_model_equals_its_own_file(demo, packed_demo):
    against = demo.evaluate_against(packed_demo)
    assert (against.overall.difference, against.overall.difference_interval) == (0, (0, 0))
    assert (against.changed, against.gained, against.lost, against.changed_share) == ([], [], [], 0)


def test_more_labels_show_as_a_gain(demo, packed_demo, cli):
    before = demo.evaluate().f1
    demo.import_data(labels=EXAMPLE / "queries.tsv")
    against = json.loads(cli("evaluate", demo.folder, "--against", packed_demo, "--json").stdout)
    overall = against["overall"]
    assert (overall["f1"], overall["packed_f1"]) == pytest.approx((demo.evaluate().f1, before))
    assert 0 < overall["difference_interval"][0] < overall["difference"] < overall["difference_interval"][1]
    assert len(against["gained"]) > len(against["lost"])
    now, then = demo.model(), Model.load(packed_demo)
    for change in against["changed"]:
        assert set(change["categories"]) == set(now.predict(change["text"])[0].categories)
        assert set(change["packed_categories"]) == set(then.predict(change["text"])[0].categories)
    assert {change["people"] is None for change in against["changed"]} == {True, False}
    assert "is better" in cli("evaluate", demo.folder, "--against", packed_demo).stdout


def test_renames_and_merges_are_followed_and_other_differences_named(demo, tmp_path):
    demo.categories.retire("Home\\Pets")
    demo.pack(tmp_path / "earlier")
    demo.categories.add("Home\\Pets")
    demo.categories.rename("Travel\\Hotels", "Travel\\Lodging")
    demo.categories.merge("Travel\\Flights", "Travel\\Lodging")
    demo.categories.retire("Money\\Taxes")
    against = demo.evaluate_against(tmp_path / "earlier")
    assert (against.only_in_project, against.only_in_packed) == (["Home\\Pets"], ["Money\\Taxes"])
    assert against.gained[0].name == "Home\\Pets"
    assert against.on_shared_categories.queries < against.overall.queries
    assert against.on_shared_categories.difference < against.overall.difference


def test_with_nothing_to_score_against_the_changes_are_still_shown(demo, packed_demo):
    demo.undo_import(3)
    demo.undo_import(2)
    against = demo.evaluate_against(packed_demo)
    assert against.overall is None and "more answers" in against.source and against.changed_share > 0.1
    reserved = demo.workspace.queries().texts(list(demo.workspace.snapshot().reserved))
    assert against.changed and not {change.text for change in against.changed} & set(reserved)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_interval_holds_a_small_true_difference_even_on_few_queries(weighted):
    rng, held = np.random.default_rng(0), 0
    truth = np.tile([True, False], (30, 1))
    for seed in range(60):
        only_ours = rng.random((30, 1)) < 0.04
        weights = rng.uniform(1, 5, 30) if weighted else None
        low, high = difference_interval(truth, truth ^ only_ours, [Judged(np.arange(30), truth)], seed, weights)
        held += low <= 0.04 <= high
    assert held >= 55
