"""The reference job, for real, where the public data is present."""

import json
import subprocess
import sys

import pytest

from benchmarks.kdd import judge_files, kdd_project

FLOOR = 0.43  # seeds and processors move the published 0.44 by less than this


def test_f1_reaches_the_floor_and_an_independent_scorer_agrees(shared_data, tmp_path, cli):
    evaluation = kdd_project(tmp_path / "kdd", shared_data).evaluate()
    assert (evaluation.labels, evaluation.queries) == (111, 800)
    assert evaluation.f1 >= FLOOR

    judges, predictions = judge_files(shared_data), tmp_path / "predictions.tsv"
    cli("predict", tmp_path / "kdd", "--input", judges[0], "--output", predictions)
    scorer = shared_data.parent / "tools" / "score.py"
    scores = json.loads(subprocess.check_output([sys.executable, scorer, predictions, *judges]))
    assert scores == {name: pytest.approx(getattr(evaluation, name), abs=1e-4) for name in scores}
