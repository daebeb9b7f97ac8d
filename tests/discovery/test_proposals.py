import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from pipeline import Project, UserError
from pipeline.clusters.discovery.grouping import group
from pipeline.numerics.vectors import unit_rows


def topics_in(project, proposal, topic_of):
    return Counter(topic_of[text] for text in project.workspace.queries().texts(proposal.members))


@pytest.mark.parametrize("topics", [3, 7, 20])
def test_the_number_of_clear_topics_is_found(topics):
    rng = np.random.default_rng(topics)
    truth = np.repeat(np.arange(topics), rng.integers(40, 90, topics))
    rows = unit_rows(np.eye(64)[truth] + 0.04 * rng.standard_normal((len(truth), 64)))
    for count in (None, topics):
        groups = group(rows, count, 0)
        assert groups.max() + 1 == len(set(zip(groups, truth, strict=True))) == topics


def test_from_no_list_to_predictions_on_the_command_line(cli, tmp_path, topic_of):
    folder, log, found = tmp_path / "bare", tmp_path / "log.txt", tmp_path / "found.csv"
    log.write_text("\n".join(topic_of))
    cli("init", folder)
    assert "pool is empty" in cli("discover", folder, fails=True).stderr
    cli("import", folder, "--queries", log)
    assert "discover" in cli("status", folder).stdout
    assert len(cli("select", folder, "--count", 5).stdout.splitlines()) == 5
    assert "no categories yet" in cli("predict", folder, fails=True).stderr.splitlines()[-1]
    shown = json.loads(cli("discover", folder, "--count", 4, "--output", found, "--json").stdout)
    members = pd.read_csv(found)
    assert list(members) == ["query", "proposal"] and sorted(members["query"]) == sorted(topic_of)
    assert [each["name"] for each in shown["proposals"]] == list(members["proposal"].unique())
    assert sum(each["share"] for each in shown["proposals"]) == pytest.approx(1)
    names = {topic_of[text]: name for text, name in members.to_numpy()}
    assert (
        "tax" in names["Taxes"].lower()
        and members.groupby(members["query"].map(topic_of)).nunique().proposal.max() == 1
    )
    cli("categories", "add", folder, found)
    given = dict(line.split("\t")[:2] for line in cli("predict", folder).stdout.splitlines())
    assert (members["query"].map(given) == members["proposal"]).mean() > 0.95
    assert Project(folder).status().labeled == 0


@pytest.mark.parametrize("method", ["train", "model", "report", "compare", "experiment", "shares"])
def test_what_needs_categories_says_so(tmp_path, topic_of, method):
    project = Project.init(tmp_path / "bare", encoder="none")
    project.import_data(queries=list(topic_of))
    with pytest.raises(UserError, match="no categories yet|labels"):
        getattr(project, method)()


@pytest.mark.parametrize("encoder", ["none", "all-MiniLM-L6-v2"])
@pytest.mark.parametrize("queries", [["one"], ["?", "!"], ["a b", "b a", "c"], ["猫の餌", "犬の餌", "🍕", "税金"]])
def test_tiny_pools_give_proposals_that_can_be_accepted(tmp_path, queries, encoder):
    project = Project.init(tmp_path / "bare", encoder=encoder)
    project.import_data(queries=queries)
    for count in (9, None):
        found = project.discover(count).proposals
        assert sum(len(each.members) for each in found) == len(queries)
    project.proposals.accept_all(found)
    assert len(project.categories.all()) == len(found)
    project.discover(2)
    assert len(project.predict(queries)) == len(queries)


def test_many_proposals_get_two_levels_and_the_rest_outlast_accepting_one(project_with):
    project = project_with()
    found = project.discover(12).proposals
    parents = {each.name.split("\\")[0] for each in found}
    assert len({each.name for each in found}) == 12 and 2 <= len(parents) <= 4
    first, *others = project.discover(4).proposals
    project.proposals.accept(first)
    left = {query for each in project.discover().proposals for query in each.members}
    assert left >= {query for each in others for query in each.members} and first.members[0] not in left


def test_a_pool_beyond_the_sample_is_written_whole(project_with, tmp_path, topic_of):
    project = project_with(sample_size=100)
    project.discover(4, tmp_path / "found.tsv")
    members = pd.read_csv(tmp_path / "found.tsv", sep="\t")
    assert sorted(members["query"]) == sorted(topic_of)
    assert members.groupby("proposal")["query"].agg(lambda texts: texts.map(topic_of).nunique()).max() == 1
    project.clusters.export(tmp_path / "clusters.csv")
    clusters = pd.read_csv(tmp_path / "clusters.csv")
    assert list(clusters["query"]) == list(topic_of) and clusters.groupby("cluster")["name"].nunique().max() == 1


def test_missing_topics_are_ranked_by_traffic_and_stay_dismissed(project_with, answer, topic_of):
    project = project_with(["Pets", "Flights"])
    project.import_data(queries=pd.DataFrame({"query": ["tax refund"], "count": [500]}))
    told = list(topic_of.items())[::4]
    answer(project, {text: topic if topic in ("Pets", "Flights") else None for text, topic in told})
    found = project.discover()
    assert topics_in(project, found.proposals[0], topic_of).keys() == {"Taxes"}
    assert "tax refund" in found.proposals[0].typical
    members = sum((topics_in(project, each, topic_of) for each in found.proposals), Counter())
    assert members == {"Taxes": 40, "Recipes": 40}
    assert found.uncovered == pytest.approx(580 / 668, abs=0.1)
    assert "fits no category" in project.status().coverage
    assert "fits no category" in project.report().read_text()
    project.proposals.dismiss(found.proposals[0])
    assert not {query for each in project.discover().proposals for query in each.members} & {
        *found.proposals[0].members
    }
    project.proposals.restore()
    assert project.discover().proposals[0].name == found.proposals[0].name


def test_a_topic_that_is_new_is_proposed_though_nobody_has_answered_none(tmp_path, answer, topic_of):
    project = Project.init(tmp_path / "monthly", ["Pets", "Flights", "Recipes"], max_labels=1)
    before = {text: topic for text, topic in topic_of.items() if topic != "Taxes"}
    project.import_data(queries=list(before))
    answer(project, dict(list(before.items())[::3]))
    assert not project.discover().proposals and project.status().coverage is None
    project.import_data(queries=list(topic_of.keys() - before.keys()))
    assert sum((topics_in(project, each, topic_of) for each in project.discover().proposals), Counter()) == {
        "Taxes": 40
    }


def test_scored_queries_never_become_keywords(project_with, answer, tmp_path, topic_of):
    project = project_with(["Pets"])
    gold = list(topic_of)[::2]
    answer(project, {text: "Pets" if topic_of[text] == "Pets" else None for text in gold}, "gold")
    found = project.discover(3, tmp_path / "found.csv")
    project.categories.add_file(tmp_path / "found.csv")
    keywords = {word for each in project.categories.all() for word in each.keywords}
    assert keywords == {text for each in found.proposals for text in each.typical} and not keywords & set(gold)


def test_a_category_of_two_topics_is_split(project_with, answer, topic_of):
    project = project_with(["Pets", "Recipes", "Misc"])
    answer(project, {text: t if t in ("Pets", "Recipes") else "Misc" for text, t in list(topic_of.items())[::4]})
    found = project.discover()
    (split,) = (each for each in found.splits if each.category == "Misc")
    assert sorted(list(topics_in(project, part, topic_of)) for part in split.parts) == [["Flights"], ["Taxes"]]
    assert not found.merges
    project.proposals.accept_split(split)
    assert [each.categories for each in project.predict(part.typical[0] for part in split.parts)] == [
        (part.name,) for part in split.parts
    ]


@pytest.mark.parametrize("people", [1, 2])
def test_two_categories_that_people_confuse_are_merged(project_with, topic_of, people):
    project, rng = project_with(["Pets", "Flights", "Recipes", "Taxes", "Cooking"]), np.random.default_rng(0)
    for text, topic in list(topic_of.items())[:: 1 if people == 1 else 8]:
        choices = rng.permutation(["Recipes", "Cooking"]).tolist() if topic == "Recipes" else [topic] * 2
        for labeler, category in zip(["Ann", "Bob"][:people], choices, strict=False):
            project.label(text, [category], labeler)
    (merge,) = project.discover().merges
    assert {merge.category, merge.into} == {"Recipes", "Cooking"}
    project.proposals.dismiss(merge)
    assert not project.discover().merges
