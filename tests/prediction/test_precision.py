import csv
import json

import numpy as np
import pytest

from pipeline import Model, UserError
from pipeline.data.edits.answers import save_answers
from pipeline.model.decision import Answers
from pipeline.model.precision import Precision
from pipeline.project.demo import EXAMPLE
from pipeline.training.deciding.precision import CheckedAnswers, estimate_cutoffs

GOLD = {
    query: set(names)
    for query, *names in (line.split("\t") for line in (EXAMPLE / "gold.tsv").read_text("utf-8").splitlines())
}


@pytest.mark.parametrize("fast", [False, True])
def test_a_higher_rate_answers_less_and_is_right_more_often(demo, tmp_path, fast):
    demo.pack(tmp_path / "model", fast)
    model, found = Model.load(tmp_path / "model"), []
    for rate in (None, 0.85):
        predictions = model.predict(GOLD, rate)
        assert [each.unsure for each in predictions] == [each.unsure for each in demo.predict(GOLD, fast, rate)]
        assert all(each.unsure != bool(each.categories) for each in predictions)
        right = [name in GOLD[each.text] for each in predictions for name in each.categories]
        found.append((np.mean(right), np.mean([not each.unsure for each in predictions])))
    (plain, everything), (careful, some) = found
    assert careful > max(plain, 0.85 - 0.03) and 0.2 < some < everything == 1  # 250 queries measure it to about 0.03


def test_columns_mark_unsure_rows_and_importing_them_stores_nothing(demo, cli, tmp_path):
    demo.label("risotto", ["Money\\Taxes"])
    before = demo.status().labeled
    note = cli("predict", demo.folder, "--precision", 0.9, "--output", tmp_path / "out.csv").stderr
    assert "To be right 90% of the time" in note
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {(row["answered_by"], bool(row["category_1"])) for row in rows} == {
        ("people", True),
        ("model", True),
        ("unsure", False),
    }
    demo.import_data(labels=tmp_path / "out.csv")
    assert demo.status().labeled == before


def test_a_rate_that_cannot_be_reached_answers_nothing_and_says_so(packed_demo, cli, tmp_path):
    done = cli("predict", packed_demo, "--precision", 1, input="hotels in lisbon\n")
    assert done.stdout == "hotels in lisbon\n" and "answers nothing" in done.stderr
    cli("predict", packed_demo, "--precision", 1, "--output", tmp_path / "out.jsonl", input="hotels in lisbon\n")
    assert json.loads((tmp_path / "out.jsonl").read_text())["answered_by"] == "unsure"
    with pytest.raises(UserError, match="such as 0.95"):
        Model.load(packed_demo).predict(["hotels"], 95)


def test_the_random_sample_moves_the_cutoffs_and_nothing_else(demo):
    before, coverage = demo.predict(GOLD), demo.model().precision.cutoff(0.8).coverage
    snapshot = demo.workspace.snapshot()
    unanswered = sorted(snapshot.reserved - snapshot.pool.gold)
    save_answers(demo.workspace, unanswered[:60], [], "me", "audit")
    assert demo.predict(GOLD) == before
    assert coverage > 0.3 and demo.model().precision.cutoff(0.8) is None


@pytest.mark.parametrize("disputed", [0, 0.15])
def test_checked_answers_keep_the_promise_when_probabilities_are_too_high(disputed):
    rng = np.random.default_rng(0)
    pool = rng.beta(3, 1, 3000)
    chances = (1 - disputed) * pool**1.5
    answers = Answers(np.zeros((3000, 1), int), pool[:, None], np.ones(3000, int), np.zeros(3000))
    random = CheckedAnswers(pool[:1000], rng.random(1000) < chances[:1000])
    cutoffs = estimate_cutoffs(answers, CheckedAnswers(np.empty(0), np.empty(0)), random)
    assert chances[pool >= Precision(cutoffs).cutoff(0.75).confidence].mean() == pytest.approx(0.76, abs=0.03)
    assert (Precision(cutoffs).cutoff(0.92) is None) == bool(disputed)
