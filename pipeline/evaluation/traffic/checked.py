"""How much of the traffic people have checked, and how much of it `predict` gets right."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pipeline.data.state.snapshot import Snapshot
from pipeline.evaluation.traffic.correction import fit_correction
from pipeline.evaluation.traffic.evidence import Evidence
from pipeline.evaluation.traffic.groups import whole_traffic
from pipeline.evaluation.traffic.totals import estimate_totals
from pipeline.training.stage import TrainedModel

SCORED = 1000
LEAST_SPREAD, SPREAD_WITHOUT_LABELS, LABELS_TO_HALVE = 0.35, 0.4, 50


@dataclass(frozen=True)
class TrafficRight:
    """Fractions of the traffic. An answer is right if people gave it, or would give its first category."""

    checked: float
    right: float
    low: float  # of the 95% interval
    high: float


def traffic_right(model: TrainedModel, snapshot: Snapshot) -> TrafficRight:
    evidence, counts = Evidence(model, snapshot), whole_traffic(snapshot.pool).counts
    shares, sample = sparse.csr_array(counts / counts.sum()), evidence.sample
    checked, scored = float(shares[evidence.answered].sum()), evidence.scored(shares, SCORED, with_encoded=False)
    guesses = evidence.probabilities(sample.queries)
    is_right = evidence.truth(sample.answers).toarray()[np.arange(len(guesses)), guesses.argmax(axis=1)]
    spread = LEAST_SPREAD + SPREAD_WITHOUT_LABELS / (1 + model.summary.labels / LABELS_TO_HALVE)
    weights = evidence.sample_weights(counts.sum(axis=1))
    correction = fit_correction(guesses.max(axis=1, keepdims=True), is_right[:, None], weights, np.array([spread]))
    chunks = (chunk.max(axis=1, keepdims=True) for chunk in evidence.chunks(scored.queries))
    rest = estimate_totals(scored.weights, scored.chances, chunks, correction)
    right = checked + rest.estimate.item()
    figures = np.clip([checked, right, max(right - rest.below.item(), checked), right + rest.above.item()], 0, 1)
    return TrafficRight(*figures.tolist())
