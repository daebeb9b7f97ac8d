import numpy as np
import pandas as pd
import pytest

from pipeline import Project, UserError
from pipeline.data.state.sample_answers import sample_answers
from stores.records import SampleRecord


def sample_of(project):
    return sample_answers(project.workspace.snapshot())


def test_answers_from_a_spreadsheet_give_a_score_and_are_not_trained_on(make, log, answer):
    project = make(log)
    answer(project, project.select(40))
    with pytest.raises(UserError, match="30 more answers .* 300 more cards .* --count N --strategy sample"):
        project.evaluate()
    asked = project.select(60, "sample")
    assert project.select(60, "sample") == asked and not set(asked) & set(project.select(200))
    summary = answer(project, sorted(asked)[:45])
    score = project.evaluate()
    assert "(45) count for the score" in str(summary) and (score.queries, score.labels) == (45, 40)
    assert score.one_right == pytest.approx(score.f1)
    assert sum(each.recall * each.wanted for each in score.categories) == pytest.approx(45 * score.f1)
    assert project.select(15, "sample") == [each for each in asked if each in sorted(asked)[45:]]
    answer(project, sorted(asked)[45:], dict.fromkeys(asked, "(none)"))
    assert project.evaluate().one_right == pytest.approx(score.one_right, abs=0.03)
    project.undo_import()
    project.undo_import()
    assert not len(sample_of(project).queries)


@pytest.mark.parametrize(("pool", "count"), [(1500, 400), (100, 40), (20, 20)])
def test_the_sample_is_enlarged_on_demand(make, log, answer, pool, count):
    project = make(log[:pool])
    answer(project, project.select(count // 2, "sample"))
    answer(project, project.select(count // 2, "sample"))
    sample = sample_of(project)
    assert len(sample.queries) == count and sample.weights.sum() == pytest.approx(pool, rel=0.3)


def test_the_score_outlasts_imports_and_comes_to_cover_them(make, log, answer, tmp_path):
    project = make(log[::3])
    answer(project, project.select(50, "sample"))
    before = sample_of(project)
    project.import_data(queries=log)
    assert project.evaluate().queries == 50 and project.evaluate().caveats
    assert sample_of(project).weights.sum() == pytest.approx(before.weights.sum(), rel=0.2)
    answer(project, project.select(60, "sample"))
    project.backup(tmp_path / "copy")
    later = sample_of(Project(tmp_path / "copy"))
    assert (len(later.queries), later.behind) == (110, 0)
    gone, merged = project.workspace.queries().texts(before.queries[:2])
    project.forget([gone])
    project.correct({merged: project.workspace.queries().texts(before.queries[2:3])[0]})
    assert len(sample_of(project).queries) == 108


def test_answers_given_under_the_first_release_s_draw_still_score(make, log, truth):
    project = make(log)
    with project.workspace.work.write() as work:
        work.put_sample(SampleRecord())  # as a store in format 1 reads
    pool = project.workspace.snapshot().pool
    order = np.argsort((1 - np.random.default_rng([0, 2]).random(len(log))) / (1 + pool.counts / pool.counts.mean()))
    for query in order[:35].tolist():
        project.desk.save(query, [truth[log["query"][query]]], "me")
    assert project.evaluate().queries == 35
    project.import_data(queries=["one more"])
    assert project.evaluate().queries == 35


def test_weights_stay_fair_through_picks_and_imports(make, log, answer):
    """Over seeds, the members stand for as many old and new queries, and as much traffic, as there are."""
    old, found = log[::2], []
    for seed in range(12):
        project = make(old, seed=seed)
        answer(project, project.select(40, "sample"))
        project.import_data(queries=pd.concat([log[1::2], old.assign(count=old["count"].to_numpy()[::-1])]))
        answer(project, project.select(20))
        answer(project, project.select(80, "sample"))
        snapshot, sample = project.workspace.snapshot(), sample_of(project)
        rest = np.setdiff1d(snapshot.pool.queries, list(snapshot.training))
        measures = np.arange(len(log)) < len(old), np.arange(len(log)) >= len(old), snapshot.pool.counts
        found.append([sample.weights @ each[sample.queries] / each[rest].sum() for each in measures])
    assert np.mean(found, axis=0) == pytest.approx(1, abs=0.12)
