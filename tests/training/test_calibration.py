import numpy as np
import pytest
from scipy.special import expit, softmax

from pipeline.training.calibration import fit_decision


def margins_for(seed, rows=4000, categories=8):
    return np.random.default_rng(seed).normal(-0.7, 0.5, (rows, categories)).astype(np.float32)


def test_independent_categories_get_their_true_probabilities():
    margins = margins_for(0)
    truth = expit(4 * margins + 1)
    decision = fit_decision(margins, np.random.default_rng(1).random(truth.shape) < truth, max_labels=8)
    assert np.abs(decision.probabilities(margins) - truth).mean() < 0.01


def test_exclusive_categories_get_their_true_probabilities():
    margins = margins_for(2)
    truth = softmax(4.0 * margins.astype(float), axis=1)
    indicators = np.random.default_rng(3).multinomial(1, truth).astype(bool)
    probabilities = fit_decision(margins, indicators, max_labels=1).probabilities(margins)
    assert np.abs(probabilities - truth).mean() < 0.01
    assert probabilities.sum(axis=1).max() <= 1.0001


@pytest.mark.parametrize("seed", range(5))
def test_answers_are_ranked_and_hold_between_one_and_max_labels(seed):
    margins = margins_for(seed, rows=60)
    indicators = np.random.default_rng(seed).random(margins.shape) < 0.4
    indicators[:, 0] = True
    answers = fit_decision(margins, indicators, max_labels=3).answers(3 * margins_for(seed + 9))
    assert 1 <= answers.lengths.min() <= answers.lengths.max() <= 3
    assert (np.diff(answers.probabilities, axis=1) <= 1e-6).all()


def test_none_applies_labels_teach_abstaining():
    margins = margins_for(4, rows=300)
    indicators = (margins == margins.max(axis=1, keepdims=True)) & (margins > -0.2)
    answers = fit_decision(margins, indicators, max_labels=1).answers(margins)
    is_clear = abs(margins.max(axis=1) + 0.2) > 0.05  # a probability passes one half near the edge, not at it
    assert (answers.lengths == indicators.sum(axis=1))[is_clear].all() and is_clear.mean() > 0.8
