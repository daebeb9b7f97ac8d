import shutil

import pytest

from pipeline import Project, UserError
from pipeline.project.demo import EXAMPLE


@pytest.mark.parametrize("strategy", ["adaptive", "prototypes", "random", "blind"])
def test_picks_are_new_each_time_and_never_labelled_gold_or_the_random_sample(demo, strategy, example_answers):
    demo.import_data(queries=EXAMPLE / "gold.tsv")
    picked = demo.select(300, strategy) + demo.select(300, strategy)
    sample = demo.workspace.queries().texts(demo.workspace.snapshot().random_sample.queries)
    assert len(set(picked)) == demo.status().queued == 600
    assert set(picked) <= example_answers.keys() - set(sample)


def test_the_same_inputs_give_the_same_picks(demo, tmp_path):
    demo.backup(tmp_path / "copy")
    assert Project(tmp_path / "copy").select(30) == demo.select(30)


def test_a_small_pool_is_offered_whole_and_again_while_unlabelled(tiny):
    assert len(set(tiny.select(50))) == 6
    tiny.label("cheap flights", [])
    assert len(set(tiny.select(50)) - {"cheap flights"}) == 5


def test_prototypes_find_more_categories_than_chance(tmp_path, example_answers):
    project = Project.init(tmp_path / "picked", EXAMPLE / "categories.txt")
    project.import_data(queries=list(example_answers))
    project.features()
    twin = Project(shutil.copytree(project.folder, tmp_path / "random"))
    picked, random = (
        {example_answers[query][0] for query in own} for own in (project.select(20), twin.select(20, "random"))
    )
    assert len(picked) > len(random)


def test_a_rare_topic_outside_the_sample_is_found(demo):
    demo.configure(sample_size=100)
    demo.import_data(queries=["beekeeping for beginners"])
    demo.categories.add("Hobbies\\Beekeeping")
    snapshot = demo.workspace.snapshot()
    assert "beekeeping for beginners" not in demo.workspace.queries().texts(snapshot.pool.sample(200, 0))
    assert "beekeeping for beginners" in demo.select(10)


def test_an_unknown_strategy_names_the_known_ones(tiny):
    with pytest.raises(UserError, match="prototypes"):
        tiny.select(1, "best")
