"""A topic that comes with a later import is no rise in its neighbours."""

import numpy as np
import pandas as pd
import pytest

from pipeline import Project

LISTED = ["Pets", "Flights", "Recipes"]
NONE = "(none)"


@pytest.fixture
def two_months(tmp_path, topic_of, answer):
    """January is labelled. February has as many other queries of the same topics, and any `more`."""

    def make(more):
        old = np.random.default_rng(0).permutation([text for text in topic_of if topic_of[text] in LISTED]).tolist()
        project = Project.init(tmp_path / "months", LISTED, max_labels=1)
        project.import_data(queries=pd.DataFrame({"query": old[::2], "date": "2024-01-15"}))
        answer(project, {text: topic_of[text] for text in project.select(24)})
        project.import_data(queries=pd.DataFrame({"query": [*old[1::2], *more], "date": "2024-02-15"}))
        return project

    return make


def changes(project):
    return {row.category: row for row in project.shares("month") if row.change is not None}


def test_a_new_topic_is_proposed_asked_about_and_counted_as_none(two_months, topic_of, answer, cli):
    taxes = [text for text in topic_of if topic_of[text] == "Taxes"]
    project = two_months(taxes)
    before = changes(project)
    assert before[NONE].change > 0.15 and not any(before[name].change_low > 0 for name in LISTED)
    assert "newer than most labels" in cli("shares", project.folder).stderr
    assert set(project.discover().proposals[0].typical) <= set(taxes)

    (asked,) = project.select(1)
    assert asked in taxes
    answer(project, {asked: None})
    after = changes(project)[NONE]
    assert after.has_changed and after.drivers[0] in taxes

    project.categories.add("Taxes")
    assert changes(project)["Taxes"].change == pytest.approx(len(taxes) / 104, abs=0.08)
    assert not project.shares().in_new_topics


def test_a_new_topic_that_people_give_a_category_is_its_rise(two_months, topic_of, answer):
    project = two_months([text for text in topic_of if topic_of[text] == "Taxes"])
    answer(project, dict.fromkeys(project.select(4)[:1], "Recipes"))
    assert not project.shares().in_new_topics and changes(project)["Recipes"].change > 0.1


def test_new_queries_of_old_topics_are_no_new_topic(two_months):
    assert not two_months([]).shares().in_new_topics
