import json

import numpy as np
import pytest

from pipeline import Project, UserError
from pipeline.features.sample import load_sample


def ids(project, texts):
    table = project.workspace.queries()
    known = {text: query for query, text in enumerate(table.texts(np.arange(len(table))))}
    return [known[text] for text in texts]


def test_the_tree_covers_the_pool_and_groups_hold_their_children(demo):
    tree, pool = demo.clusters.load(), demo.workspace.snapshot().pool
    assert tree.cluster_count == round(len(pool.queries) ** 0.5)
    assert sorted(tree.members(tree.root)) == pool.queries.tolist()
    for node, (left, right) in enumerate(tree.merges, tree.cluster_count):
        assert set(tree.members(node)) == {*tree.members(left), *tree.members(right)}
    for cluster, members in enumerate(tree.members_by_cluster()):
        assert members.tolist() == tree.members(cluster).tolist()
        assert {tree.cluster_of(query) for query in members} == {cluster}
    assert {tree.cluster_of(query) for query in pool.gold - set(pool.queries)} == {None}
    assert "cluster" not in Project(demo.folder).status().stale


def test_members_come_most_central_first(demo):
    tree, sample = demo.clusters.load(), load_sample(demo.workspace, demo.workspace.snapshot())
    rows = sample.views.geometry[sample.rows_of(tree.members(0))]
    assert np.all(np.diff(rows @ rows.mean(axis=0)) < 1e-5)


@pytest.mark.parametrize("is_group", [False, True])
def test_a_nodes_figures_equal_brute_force(demo, is_group):
    tree, sample = demo.clusters.load(), load_sample(demo.workspace, demo.workspace.snapshot())
    node = tree.cluster_count + 3 if is_group else 3
    inside, rows = np.isin(sample.queries, tree.members(node)), sample.views.embedding.astype(float)
    within, across = ((rows[inside] @ rows[others].T).mean(axis=1) for others in (inside, ~inside))
    row = demo.clusters.describe(node)
    expected = within.mean(), within.std(), across.mean(), across.std()
    assert (row.isim, row.isdev, row.esim, row.esdev) == pytest.approx(expected, abs=1e-3)
    assert row.size == inside.sum()
    assert row.labelled == len(demo.workspace.snapshot().training.keys() & set(tree.members(node)))


def test_queries_outside_the_sample_are_placed_by_their_words(tmp_path):
    project = Project.init(tmp_path / "p", ["A", "B"], encoder="none", sample_size=100, clusters=2)
    topics = [
        [f"{words} {n}" for n in range(first, first + 400)]
        for words, first in (("cheap flights", 1000), ("pasta recipe", 5000))
    ]
    strangers = [f"zq{n}" for n in range(10)]
    project.import_data(queries=topics[0] + topics[1] + strangers)
    tree, table = project.clusters.load(), project.clusters.quality()
    homes = [{tree.cluster_of(query) for query in ids(project, texts)} for texts in topics]
    assert homes in ([{0}, {1}], [{1}, {0}])
    sampled = set(load_sample(project.workspace, project.workspace.snapshot()).queries)
    outside = set(ids(project, strangers)) - sampled
    assert {tree.cluster_of(query) for query in outside} == {None}
    assert (table.sampled, table.unplaced) == (100, len(outside))
    assert "sample of 100" in table.notes[0] and f"{len(outside)} of 810" in table.notes[1]


def test_held_out_queries_are_neither_shown_nor_counted(demo, tmp_path):
    category = demo.categories.all()[0].name
    before = demo.clusters.quality()
    first = [text for row in before.clusters for text in (row.prototype, *row.members)]
    (tmp_path / "gold.tsv").write_text("".join(f"{text}\t{category}\n" for text in first), encoding="utf-8")
    demo.import_data(gold=tmp_path / "gold.tsv")
    demo.label(first[0], [category])
    snapshot, after = demo.workspace.snapshot(), demo.clusters.quality()
    shown = ids(demo, [text for row in after.clusters for text in (row.prototype, *row.members)])
    assert len(shown) > 100 and snapshot.reserved.isdisjoint(shown)
    assert sum(row.labelled for row in after.clusters) == len(snapshot.training) < len(snapshot.labels.combined)


def test_a_labelled_prototype_gives_way_to_the_next(demo):
    before = demo.clusters.describe(0)
    demo.label(before.prototype, [])
    after = demo.clusters.describe(0)
    assert after.prototype != before.prototype and after.labelled == before.labelled + 1


def test_the_command_saves_the_count_and_prints_the_table(tiny, cli):
    result = cli("cluster", tiny.folder, "--clusters", 50, "--json")
    table = json.loads(result.stdout)
    assert [row["size"] for row in table["clusters"]] == [1] * 6 and table["purity"] is None
    assert tiny.settings.clusters == 50 and "too few" in result.stderr
    assert "a single query: cheap flights" in cli("cluster", tiny.folder).stdout


def test_mistakes_are_named(tiny, tmp_path):
    with pytest.raises(UserError, match="no node 99"):
        tiny.clusters.describe(99)
    with pytest.raises(UserError, match="pool is empty"):
        Project.init(tmp_path / "empty", ["A", "B"], encoder="none").clusters.load()
