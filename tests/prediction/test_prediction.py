import os

import pandas as pd
import pytest

from pipeline import UserError


def test_an_answer_does_not_depend_on_its_batch(demo, example_answers):
    texts = [f"{text} 2" for text in list(example_answers)[:40]]
    for together, text in zip(demo.predict(texts), texts, strict=True):
        (alone,) = demo.predict([text.upper()])
        assert alone.categories == together.categories
        assert alone.probabilities == pytest.approx(together.probabilities, abs=2e-3)


def test_predictions_for_gold_queries_give_the_evaluated_score(demo):
    from pipeline.project.demo import EXAMPLE

    rows = [line.split("\t") for line in (EXAMPLE / "gold.tsv").read_text(encoding="utf-8").splitlines()]
    pairs = [
        (set(row[1:]), set(each.categories))
        for row, each in zip(rows, demo.predict(row[0] for row in rows), strict=True)
    ]
    f1 = (
        2
        * sum(len(wanted & given) for wanted, given in pairs)
        / sum(len(wanted) + len(given) for wanted, given in pairs)
    )
    assert demo.evaluate().f1 == pytest.approx(f1)


@pytest.mark.parametrize("fast", [False, True])
def test_every_row_gets_a_row_and_people_keep_their_answers(demo, tmp_path, fast):
    demo.label("risotto", ["Money\\Taxes"])
    table = pd.DataFrame(
        {"query": ["Risotto", "", "hotels in lisbon", "hotels in lisbon", "?"], "region": list("abcde")}
    )
    demo.predict_to(tmp_path / "out.csv", table, fast=fast, keep_columns=True)
    result = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert list(result["region"]) == list("abcde")
    assert list(result["category_1"][:4]) == ["Money\\Taxes", "", "Travel\\Hotels", "Travel\\Hotels"]
    assert result["answered_by"][0] != result["answered_by"][2]


def test_the_fast_model_mostly_agrees_and_says_how_far(demo, tmp_path, example_answers):
    exact, fast = (demo.predict(example_answers, fast) for fast in (False, True))
    assert sum(one.categories[0] == other.categories[0] for one, other in zip(exact, fast, strict=True)) > 0.8 * len(
        exact
    )
    assert "agrees" in demo.predict_to(tmp_path / "out.tsv", fast=True)[0]


def test_an_output_never_replaces_an_input(tiny, tmp_path):
    log, other = tmp_path / "log.txt", tmp_path / "other.txt"
    for path in (log, other):
        path.write_text("red wine\n")
    tiny.import_data(queries=log)
    os.link(log, tmp_path / "link.txt")
    for output, source in ((other, other), (log, None), (tmp_path / "link.txt", None)):
        with pytest.raises(UserError, match="would replace"):
            tiny.predict_to(output, source)
    assert log.read_text() == other.read_text() == "red wine\n"
