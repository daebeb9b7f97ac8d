"""Labels that a model disputes when it is trained without them."""

from dataclasses import dataclass

import numpy as np

from pipeline.training.one_vs_rest import fit_svm, folds_of
from pipeline.training.stage import TrainedModel, training_problem
from stores.queries import QueryTable

LABELS_FOR_DOUBT = 20
ROWS_AT_ONCE = 2000
LEAST_DISPUTE = 0.4  # by how much the model must prefer a category that was not given


@dataclass(frozen=True)
class Dispute:
    query: int
    text: str
    given: tuple[str, ...]
    suggested: str
    probability: float


def disputes(model: TrainedModel, table: QueryTable) -> list[Dispute]:
    """The strongest first. Only training labels are judged, so the random sample is never bent towards the model."""
    snapshot = model.snapshot
    if len(snapshot.training) < LABELS_FOR_DOUBT:
        return []
    problem, queries = training_problem(model.workspace, snapshot), list(snapshot.training)
    folds = folds_of(problem, snapshot.settings.seed, every_row=True)
    hyperparameters, found = model.classifier.hyperparameters, []
    for fold in folds:
        linear = fit_svm(problem.without(fold), hyperparameters)
        for rows in np.array_split(fold, -(-len(fold) // ROWS_AT_ONCE)):
            probabilities = model.classifier.decision.probabilities(problem.margins_of(rows, linear, hyperparameters))
            indicators = problem.indicators_of(rows)
            rivals = probabilities * ~indicators
            gaps = rivals.max(axis=1) - (probabilities * indicators).max(axis=1)
            for place in np.flatnonzero(gaps >= LEAST_DISPUTE):
                query, rival = queries[rows[place]], int(rivals[place].argmax())
                given, suggested = snapshot.taxonomy.names(snapshot.training[query]), model.category_names[rival]
                dispute = Dispute(query, table.texts([query])[0], given, suggested, float(rivals[place, rival]))
                found.append((gaps[place], dispute))
    return [dispute for _, dispute in sorted(found, key=lambda each: -each[0])]
