import pandas as pd
import pytest

from pipeline import Project, UserError
from pipeline.data.edits.answers import save_answers
from pipeline.project.demo import EXAMPLE, make_demo
from pipeline.training.stage import load_model


def frame(answers):
    return pd.DataFrame([(text, name) for text, names in answers.items() for name in names], columns=["text", "label"])


def test_labels_beat_names_alone_which_beat_the_baseline(demo):
    labelled = demo.evaluate()
    demo.undo_import(2)
    unlabelled = demo.evaluate()
    assert unlabelled.labels == 0
    assert labelled.f1 > unlabelled.f1 > 3 * labelled.baseline.f1


def test_everything_runs_on_tf_idf_alone(tmp_path):
    project = make_demo(tmp_path / "demo", encoder="none")
    few = project.evaluate()
    project.import_data(labels=EXAMPLE / "queries.tsv")
    assert project.evaluate().f1 > few.f1 > few.baseline.f1


def test_a_category_with_no_example_is_predicted_from_its_name_and_keywords(demo):
    demo.categories.add("Sports\\Golf")
    demo.categories.add("Other\\Z9")
    demo.categories.set_keywords("Other\\Z9", ["telescope", "planets", "astronomy"])
    golf, stars = demo.predict(["best golf clubs", "see saturn with a telescope"])
    assert (golf.categories[0], stars.categories[0]) == ("Sports\\Golf", "Other\\Z9")


def test_names_that_mislead_lose_their_weight(demo):
    names = [category.name for category in demo.categories.all()]
    for name, other in zip(names, names[7:] + names[:7], strict=True):
        demo.categories.rename(name, f"{other} 2")
    assert load_model(demo.workspace, demo.workspace.snapshot()).classifier.hyperparameters.names < 0.3
    assert demo.evaluate().f1 > 0.45


@pytest.mark.parametrize("encoder", ["none", "all-MiniLM-L6-v2"])
@pytest.mark.parametrize("categories", [["A"], ["A", "B"]])
@pytest.mark.parametrize("queries", [["???"], ["red", "red wine", "!"]])
def test_a_category_with_no_negatives_or_no_positives_trains(tmp_path, encoder, categories, queries):
    project = Project.init(tmp_path / "project", categories, encoder=encoder)
    project.import_data(queries=queries)
    assert len(project.select(5)) == len(queries)
    project.import_data(labels=frame(dict.fromkeys(queries, ["A"])))
    for fast in (False, True):
        assert project.predict(["white wine"], fast)[0].categories[0] == "A"


def test_none_applies_teaches_the_model_to_abstain(tmp_path, example_answers):
    kept = ["Home\\Pets", "Money\\Taxes"]
    project = Project.init(tmp_path / "project", kept, max_labels=1)
    project.import_data(queries=list(example_answers))
    assert project.predict(["cheap flights to rome"])[0].categories
    answers = {text: [name for name in names if name in kept] or ["(none)"] for text, names in example_answers.items()}
    project.import_data(labels=frame(dict(list(answers.items())[:200])))
    assert [each.categories for each in project.predict(["cheap flights to rome", "puppy food"])] == [
        (),
        ("Home\\Pets",),
    ]


def test_labels_on_gold_queries_change_no_score(demo):
    demo.import_data(queries=EXAMPLE / "gold.tsv")
    before = demo.evaluate()
    demo.import_data(labels=EXAMPLE / "gold.tsv")
    assert demo.evaluate() == before


def test_the_random_sample_scores_a_project_without_gold(demo, example_answers):
    demo.undo_import(3)
    with pytest.raises(UserError, match="30 more"):
        demo.evaluate()
    sample = demo.workspace.snapshot().random_sample.queries
    for query, text in zip(sample.tolist(), demo.workspace.queries().texts(sample), strict=True):
        if text in example_answers:
            save_answers(demo.workspace, [query], example_answers[text], "me", "audit")
    unlabelled = demo.evaluate()
    assert (unlabelled.source, unlabelled.labels) == ("random sample", 100)
    assert unlabelled.f1_interval[0] < 0.7 < unlabelled.f1_interval[1]
    assert unlabelled.weighted_f1 == pytest.approx(unlabelled.f1)


def test_status_says_when_labels_stop_paying(tmp_path):
    project = Project.init(tmp_path / "project", ["red", "blue"], max_labels=1, encoder="none")
    project.import_data(labels=frame({f"{name} {number}": [name] for name in ("red", "blue") for number in range(80)}))
    project.train()
    assert "stopped paying" in project.status().trend


def test_it_never_says_stopped_on_the_example_or_while_a_category_has_no_example(demo, tmp_path):
    assert "stopped" not in demo.train().trend and "Another 100 labels should add" in demo.train().trend
    project = Project.init(tmp_path / "project", ["red", "blue", "green"], max_labels=1, encoder="none")
    project.import_data(labels=frame({f"{name} {number}": [name] for name in ("red", "blue") for number in range(80)}))
    assert "stopped" not in project.train().trend and "no example yet: 1" in project.train().trend
