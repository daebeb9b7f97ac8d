import pandas as pd
import pytest

from pipeline import Plan, UserError
from pipeline.evaluation.experiment.runs import Run, summarise
from pipeline.project.demo import EXAMPLE

SMALL = Plan("random", 10, "default", "inductive", seeds=1)


def test_a_simulation_crosses_its_settings_and_leaves_the_project_alone(demo):
    demo.configure(model="inductive-svm")
    score, before = demo.evaluate().f1, demo.status()
    result = demo.experiment(Plan(("adaptive", "random"), ("10%",), seeds=1, answers=EXAMPLE / "queries.tsv"))
    table = pd.read_csv(result.files[1])
    assert len(table) == len(table.drop_duplicates(["features", "training", "strategy", "labels"])) == 16
    assert set(table["labels"]) == {0, 91}
    assert result.runs[0].f1 == pytest.approx(score)
    assert all(point.gain_over_none > 0 for point in result.points if point.labels and point.training == "inductive")
    assert demo.status() == before


def test_without_gold_the_projects_own_labels_are_replayed_and_some_kept_back(demo):
    demo.undo_import(3)
    result = demo.experiment(Plan(("random",), (500,), ("default",), ("inductive",), seeds=2))
    assert "25 of the known labels" in result.method
    assert 50 < result.runs[-1].labels <= 75


def test_gains_and_savings_are_read_off_the_random_curve():
    curves = {"random": [0.2, 0.4, 0.6], "adaptive": [0.2, 0.5, 0.7]}
    runs = [
        Run("default", "inductive", name, 100 * place, 0, 0, 0, f1)
        for name in curves
        for place, f1 in enumerate(curves[name])
    ]
    at_100, at_200 = summarise(runs)[-2:]
    assert (at_100.gain_over_none, at_100.gain_over_random, at_100.labels_saved) == pytest.approx((0.3, 0.1, 50))
    assert at_200.saved_is_at_least


def test_a_blind_trial_compares_equal_arms_and_never_takes_over_the_simulation(demo, example_answers):
    before = demo.evaluate().f1
    queries = demo.select(40, "blind")
    waiting = demo.experiment(SMALL)
    assert waiting.runs and waiting.trial is None and "each arm" in waiting.method
    for query in queries:
        demo.label(query, example_answers[query])
    both = demo.experiment(SMALL)
    trial = both.trial
    assert both.runs and len(pd.read_csv(both.files[1])) == len(both.runs) + 3
    assert (trial.labels, trial.before) == (20, before)
    assert trial.difference_interval[0] < trial.picked - trial.random < trial.difference_interval[1]


@pytest.mark.parametrize("plan", [Plan(budgets=("lots",)), Plan(features=("words",))])
def test_a_wrong_plan_is_refused(demo, plan):
    with pytest.raises(UserError, match="lots|words"):
        demo.experiment(plan)
