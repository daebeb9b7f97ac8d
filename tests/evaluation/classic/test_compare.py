import csv
import json
from pathlib import Path

import pytest

import pipeline
from pipeline import Project
from pipeline.errors import UserError
from pipeline.evaluation.classic import kernel_svms
from pipeline.evaluation.classic.models import MODELS
from pipeline.training.learners.choosing import LEARNERS

EXAMPLE = Path(pipeline.__file__).with_name("example")


def test_the_command_scores_every_model_and_writes_its_files(demo, cli):
    result = cli("compare", demo.folder)
    with (demo.folder / "reports" / "comparison.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    page = (demo.folder / "reports" / "comparison.html").read_text(encoding="utf-8")
    assert sorted(row["model"] for row in rows) == sorted(MODELS)
    for row, line in zip(rows, result.stdout.splitlines()[1:], strict=True):
        assert 0 < float(row["f1_low"]) < float(row["f1"]) < float(row["f1_high"])
        assert line.startswith(row["model"]) and f"{float(row['f1']):.3f}" in line and line.endswith(row["features"])
        assert row["model"] in page
    assert "data:image/svg+xml" in page and "(gold)" in result.stderr


@pytest.mark.parametrize("name", LEARNERS)
def test_a_linear_models_row_is_what_evaluate_gives_with_it(demo, name):
    (row,) = demo.compare([name]).models
    demo.configure(model=name)
    evaluation = demo.evaluate()
    assert (row.precision, row.recall, row.f1) == (evaluation.precision, evaluation.recall, evaluation.f1)
    assert (row.f1_low, row.f1_high) == evaluation.f1_interval


def test_the_model_in_use_drives_predict(demo, cli):
    texts = ["cheap flights to rome", "chocolate cake recipe"]
    before = demo.predict(texts)
    assert cli("compare", demo.folder, "--use", "naive-bayes").stdout == ""
    assert demo.settings.model == "naive-bayes"
    assert demo.predict(texts) != before
    assert (
        json.loads(cli("compare", demo.folder, "--use", "svm", "--model", "svm", "--json").stdout)["current"] == "svm"
    )
    assert demo.predict(texts) == before


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["--use", "rbf-svm"], "not linear"), (["--use", "naive-bayes", "--model", "forest"], "Choose from: svm,")],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(tiny, cli, arguments, reason):
    assert reason in cli("compare", tiny.folder, *arguments, fails=True).stderr
    assert tiny.settings.model == "svm"


def test_without_gold_it_holds_out_labels_and_says_so(tmp_path):
    project = Project.init(tmp_path / "project", EXAMPLE / "categories.txt", encoder="none")
    project.import_data(queries=EXAMPLE / "queries.tsv")
    with pytest.raises(UserError, match="a gold file or 20 labels"):
        project.compare()
    project.import_data(labels=EXAMPLE / "labels.tsv")
    first, second = (project.compare(["svm"]) for _ in range(2))
    assert (first.source, first.labels, first.queries) == ("part of the labels", 75, 25)
    assert first.note in Path(first.page).read_text(encoding="utf-8")
    assert first.models[0].features == "tf-idf"
    assert first.models[0].f1 == second.models[0].f1 < 0.9  # it would get its own training labels right


def test_a_model_that_cannot_cope_says_so_in_its_row(demo, monkeypatch):
    monkeypatch.setattr(kernel_svms, "MOST_ROWS", 50)
    scored, refused = demo.compare(["rbf-svm", "svm"]).models
    assert scored.f1 and refused.f1 is None
    assert refused.cells()[-1].startswith("Too large")
    assert "Too large" in Path(demo.compare(["rbf-svm"]).page).read_text(encoding="utf-8")
