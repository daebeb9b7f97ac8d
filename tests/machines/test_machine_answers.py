import random

import numpy as np
import pandas as pd
import pytest

from pipeline import Project, UserError
from pipeline.training.machines.weights import weigh

TRAVEL, TENNIS = "Living\\Travel", "Sports\\Tennis"


def give(project, answers, source="mock"):
    rows = pd.DataFrame({"query": list(answers), "categories": [each or ["(none)"] for each in answers.values()]})
    return project.import_data(labels=rows, machine=source)[0]


def answer_the_sample(project, answers, count):
    snapshot = project.workspace.snapshot()
    queries = [query for query in snapshot.random_sample.queries.tolist() if query in snapshot.reserved][:count]
    for query, text in zip(queries, project.workspace.queries().texts(queries), strict=True):
        project.desk.save(query, answers.get(text, ["Home\\Pets"]), "Ann")


def test_an_import_keeps_source_and_confidence_and_an_invented_category_costs_its_row(cli, tiny, tmp_path, answers_of):
    file = tmp_path / "answers.csv"
    file.write_text(
        f"Query;Prediction;Confidence\ncheap flights;{TRAVEL};０，９\npasta recipes;Cuisine;0,7\n"
        f"coupon codes;(none);55%\ntennis shoes;{TENNIS};high\nused laptops;;\n"
    )
    notes = cli("import", tiny.folder, "--labels", file, "--machine", "mock").stderr
    assert '("Cuisine"): line 3' in notes and "no percentage: line 5" in notes
    assert answers_of(tiny) == {"cheap flights": [TRAVEL], "coupon codes": [], "tennis shoes": [TENNIS]}
    assert [each.confidence for each in tiny.workspace.snapshot().machines.of("MOCK").values()] == [0.9, 0.55, None]
    assert tiny.import_data(labels=file, machine="Mock")[0].repeated
    assert not tiny.import_data(labels=file, machine="other")[0].repeated


def test_unusable_imports_are_refused(tiny):
    rows = pd.DataFrame({"query": ["new one"], "category": [TRAVEL]})
    for wrong in (
        {"gold": rows, "machine": "m"},
        {"labels": rows, "machine": "m", "labeler": "Ann"},
        {"labels": rows, "machine": " "},
    ):
        with pytest.raises(UserError, match="machine"):
            tiny.import_data(**wrong)
    with pytest.raises(UserError, match="no usable answer.*Invented"):
        give(tiny, {"new one": ["Invented"]})
    assert tiny.status().queries == 6


def test_machine_answers_never_pass_for_peoples(tiny, tmp_path, labels_of):
    tiny.label("cheap flights", [TRAVEL], "Ann")
    give(tiny, {"cheap flights": [TENNIS], "tennis shoes": [TENNIS]}, "Ann")
    assert labels_of(tiny) == {"cheap flights": [TRAVEL]} and tiny.status().labeled == tiny.train().labels == 1
    assert [each.by_people for each in tiny.predict(["cheap flights", "tennis shoes"])] == [True, False]
    assert tiny.desk.team().shared == 0 and "tennis shoes" in tiny.select(10)
    tiny.export(tmp_path / "labels.csv")
    assert "Tennis" not in (tmp_path / "labels.csv").read_text()


@pytest.mark.parametrize("extension", [".csv", ".jsonl", ".tsv"])
def test_an_export_of_them_comes_back_only_as_a_machines(cli, tiny, tmp_path, labels_of, answers_of, extension):
    rows = pd.DataFrame({"query": ["cheap flights", "tennis shoes"], "label": [TRAVEL, TENNIS], "score": [0.25, None]})
    tiny.import_data(labels=rows, machine="mock")
    file = tmp_path / f"answers{extension}"
    cli("export", tiny.folder, "--output", file, "--machine", "mock")
    with pytest.raises(UserError, match="model"):
        tiny.import_data(labels=file)
    tiny.import_data(labels=file, machine="copy")
    assert not labels_of(tiny) and answers_of(tiny, "copy") == answers_of(tiny)
    assert extension == ".tsv" or tiny.workspace.snapshot().machines.of("copy")[0].confidence == 0.25


def test_withdrawing_a_source_gives_the_earlier_model_back(cli, example, endpoint, example_answers, answers_of):
    texts = list(example_answers)[:300]
    before = example.model().predict(texts)
    give(example, {text: example_answers[text] for text in texts})
    example.suggest(20, endpoint.url, "mock")
    assert example.model().predict(texts) != before
    cli("machines", "withdraw", example.folder, "Mock")
    assert not answers_of(example) and example.model().predict(texts) == before
    assert "Withdrawn: mock" in cli("machines", "list", example.folder).stderr
    example.machines.restore("mock")
    assert len(answers_of(example)) == 320
    example.undo_import()
    assert len(answers_of(example)) == 20
    with pytest.raises(UserError, match='no machine "other". Choose from "mock"'):
        example.machines.withdraw("other")


def test_they_follow_merges_backups_and_forget(tiny, tmp_path, answers_of):
    give(tiny, {"cheep flights": [TENNIS], "my secret": [TRAVEL], "coupon codes": ["Shopping\\Bargains"]})
    give(tiny, {"my secret": [TRAVEL]}, "withdrawn")
    tiny.machines.withdraw("withdrawn")
    tiny.correct({"cheep flights": "cheap flights"})
    tiny.categories.merge(TENNIS, TRAVEL)
    tiny.categories.retire("Shopping\\Bargains")
    tiny.backup(tmp_path / "copy")
    assert answers_of(Project(tmp_path / "copy")) == {"cheap flights": [TRAVEL], "my secret": [TRAVEL]}
    tiny.train()
    assert tiny.forget(["my secret"]) == 1
    tiny.machines.restore("withdrawn")
    assert tiny.status().machine_answers == {"mock": 1}
    assert not any(b"my secret" in path.read_bytes() for path in tiny.folder.rglob("*") if path.is_file())


def test_a_good_source_helps_and_useless_ones_change_nothing(demo, example_answers):
    alone, rng = demo.evaluate().f1, random.Random(0)
    names = [each.name for each in demo.categories.all()]
    shifted = dict(zip(names, names[7:] + names[:7], strict=True))
    give(demo, {text: [rng.choice(names)] for text in example_answers}, "random")
    give(demo, dict.fromkeys(example_answers, names[:1]), "constant")
    unchecked = demo.workspace.queries().texts(demo.workspace.snapshot().only_open(range(len(example_answers))))
    give(demo, {text: [shifted[name] for name in example_answers[text]] for text in unchecked}, "consistently wrong")
    assert [each.weight for each in demo.train().machines.values()] == [0, 0, 0]
    assert demo.evaluate().f1 == alone
    give(demo, example_answers, "good")
    assert demo.evaluate().f1 > alone + 0.02


def test_agreement_is_not_biased_by_checking_the_disputed_answers_first():
    rng, size, categories = np.random.default_rng(0), 3000, 20
    truth = rng.integers(categories, size=size)
    said = np.where(rng.random(size) < 0.8, truth, (truth + rng.integers(1, categories, size)) % categories)
    margins = rng.normal(size=(size, categories + 1)) + 3.5 * np.eye(categories + 1)[truth]
    checked = np.flatnonzero(margins.argmax(axis=1) != said)[:200]
    by_people = [(truth[row],) if row in checked else None for row in range(size)]
    source, _ = weigh(said[:, None].tolist(), margins, by_people, None)
    assert np.mean(said[checked] == truth[checked]) < 0.3
    assert source.agreement == pytest.approx(0.8, abs=0.05)


def test_held_out_answers_score_a_source_and_never_weigh_it(cli, example, example_answers):
    snapshot, table = example.workspace.snapshot(), example.workspace.queries()
    give(example, example_answers)
    weight, predictions = example.train().machines["mock"], example.model().predict(example_answers)
    answer_the_sample(example, example_answers, 40)
    wrong = dict.fromkeys(table.texts(sorted(snapshot.reserved - snapshot.pool.gold)), [])
    give(example, wrong)
    assert example.train().machines["mock"] == weight and example.model().predict(example_answers) == predictions
    give(example, {text: example_answers.get(text, ["Home\\Pets"]) for text in wrong}, "right")
    mock, right = (each.score for each in example.machines.sources())
    assert (mock.f1, right.f1, right.on, right.queries) == (0, 1, "random sample", 40)
    assert 0 < right.model_f1 == mock.model_f1 < 1
    assert "40, random sample" in cli("machines", "list", example.folder).stdout
    assert "40, random sample" in example.report().read_text()


def test_disputed_answers_are_dealt_first_by_traffic_and_the_sample_stays_blind(demo, example_answers):
    snapshot = demo.workspace.snapshot()
    pets = [
        text
        for text in demo.workspace.queries().texts(snapshot.only_open(range(800)))
        if example_answers[text] == ["Home\\Pets"]
    ]
    demo.import_data(queries=pd.DataFrame({"query": pets[:3], "count": [10**5, 10**6, 10**7]}))
    demo.select(20)
    give(demo, example_answers | dict.fromkeys(pets[:2], ["Money\\Taxes"]))
    demo.desk.learner.catch_up()
    first, second, *_ = demo.desk.deal("seat", "Ann").cards
    assert (first.text, second.text) == (pets[1], pets[0])
    assert [(each.source, each.categories) for each in first.machines] == [("mock", ("Money\\Taxes",))]
    assert "Money\\Taxes" in [each.category for each in first.suggestions]
    demo.configure(audit_share=1.0)
    assert {(card.blind, card.machines) for card in demo.desk.deal("other seat", "Bob").cards} == {(True, ())}


def test_likely_mistakes_have_a_command(cli, demo, labels_of):
    planted = [text for text, answer in labels_of(demo).items() if "Money\\Taxes" not in answer][::20]
    for text in planted:
        demo.label(text, ["Money\\Taxes"], demo.desk.history(text)[0].labeler)
    found = {each.text: each for each in demo.likely_mistakes()}
    assert len(found.keys() & set(planted)) > len(planted) / 2 and len(found) < 3 * len(planted)
    printed = cli("mistakes", demo.folder).stdout
    rows = [line.split("\t") for line in printed.splitlines()]
    assert [row[:3] for row in rows] == [[text, "; ".join(each.given), each.suggested] for text, each in found.items()]
    assert [float(row[3]) for row in rows] == pytest.approx([each.probability for each in found.values()], abs=0.006)


def test_a_digit_reaches_a_machines_category_however_low_the_model_ranks_it(tmp_path):
    project = Project.init(tmp_path / "long", [*(f"dog {number}" for number in range(150)), "tax"], 1, "none")
    project.import_data(queries=["dog food"])
    project.import_data(labels=pd.DataFrame({"query": ["dog food"], "category": ["tax"]}), machine="other")
    project.desk.learner.catch_up()
    (card,) = project.desk.deal("seat", "me").cards
    assert "tax" in [each.category for each in card.suggestions]
