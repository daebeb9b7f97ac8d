"""The waiting-time classifier's synthetic comparison with an RBF SVM."""

from typing import Any

import numpy as np
from scipy.special import logsumexp
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from pipeline.evaluation.classic.waiting_time import log_polynomials

# The author's class parameters were not available. The first pair is from his examples of the polynomial.
CLASS_PAIRS = [((0.33, 0.33, 0.34), (0.4, 0.3, 0.3)), ((0.33, 0.33, 0.34), (0.6, 0.2, 0.2))]
LENGTHS = (25, 35)
TRAINING_TEXTS, TEST_TEXTS = 100, 8000
RBF_GRID = {"C": [0.1, 1, 10], "gamma": [0.001, 0.01, 0.1]}


def waiting_time_against_rbf(seeds: int = 10) -> list[dict[str, Any]]:
    """Mean accuracy on random three-word texts, for each pair of classes and each length.

    `normalised` divides a class's polynomials by their sum. `best_possible` knows the true parameters.
    """
    rows = []
    for pair in CLASS_PAIRS:
        for length in LENGTHS:
            runs = [_accuracies(np.array(pair), length, seed) for seed in range(seeds)]
            means = {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
            rows.append({"classes": pair, "length": length, **means})
    return rows


def _accuracies(chances: np.ndarray, length: int, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    classes, truth = np.arange(TRAINING_TEXTS) % 2, np.arange(TEST_TEXTS) % 2
    training, test = rng.multinomial(length, chances[classes]), rng.multinomial(length, chances[truth])
    estimates = np.array([training[classes == each].mean(axis=0) / length for each in (0, 1)])
    every = np.array([(a, b, length - a - b) for a in range(length + 1) for b in range(length + 1 - a)])
    logs = log_polynomials(test, estimates)
    answers = {
        "waiting_time": logs.argmax(axis=1),
        "normalised": (logs - logsumexp(log_polynomials(every, estimates), axis=0)).argmax(axis=1),
        "rbf_svm": GridSearchCV(SVC(), RBF_GRID).fit(training, classes).predict(test),
        "best_possible": (test @ np.log(chances).T).argmax(axis=1),
    }
    return {name: float((given == truth).mean()) for name, given in answers.items()}
