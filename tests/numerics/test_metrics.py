import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from pipeline.data.state.random_sample import draw_random_sample
from pipeline.evaluation.experiment.curves import labels_to_reach
from pipeline.numerics import metrics
from pipeline.numerics.metrics import Judged


@pytest.mark.parametrize("seed", range(3))
def test_a_judges_score_is_the_micro_average_over_their_queries(seed):
    given, truth = np.random.default_rng(seed).random((2, 90, 7)) < 0.3
    judges = [Judged(np.arange(30, 90), truth[30:])]
    (score,) = metrics.judge_scores(given, judges)
    expected = precision_recall_fscore_support(truth[30:], given[30:], average="micro")[:3]
    assert (score.precision, score.recall, score.f1) == pytest.approx(expected)
    low, high = metrics.f1_interval(given, judges, seed)
    assert low < score.f1 < high


def test_agreement_counts_shared_queries_only():
    indicators = np.eye(3, dtype=bool)
    assert (
        metrics.agreement([Judged(np.array([0, 1, 2]), indicators), Judged(np.array([1, 2, 3]), indicators[[1, 0, 0]])])
        == 0.5
    )
    assert metrics.agreement([Judged(np.array([0, 1, 2]), indicators)]) is None


@pytest.mark.parametrize("tags", [1, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_random_samples_interval_covers_the_true_score(weighted, tags):
    rng = np.random.default_rng(0)
    counts = np.ceil(rng.pareto(1.1, 5000))
    truth = np.argsort(rng.random((5000, 10))) < tags
    # Frequent queries are easier, so that a sample weighted wrongly would miss.
    is_right = rng.random(5000) < np.where(counts > 3, 0.9, 0.5)
    given = np.where(is_right[:, None], truth, np.roll(truth, 1, axis=1))
    importance = counts if weighted else np.ones(5000)
    true_f1 = metrics.score_of(*(metrics.tallies(given, truth) * importance).sum(axis=1)).f1
    covered = []
    for _ in range(400):
        sample = draw_random_sample(np.arange(5000), counts, 1 - rng.random(5000))
        positions, weights = sample.usable(np.arange(len(sample.queries)) < 60)
        asked = sample.queries[positions]
        low, high = metrics.sampled_score(given[asked], truth[asked], weights * importance[asked])[1]
        covered.append(low <= true_f1 <= high)
        assert high - low < 0.6
    assert np.mean(covered) >= 0.91


def test_labels_to_reach_reads_between_points():
    assert labels_to_reach(0.6, [0, 100, 200], [0.1, 0.5, 0.7]) == pytest.approx(150)
    assert labels_to_reach(0.05, [0, 100], [0.1, 0.5]) == 0
    assert labels_to_reach(0.8, [0, 100], [0.1, 0.5]) is None
