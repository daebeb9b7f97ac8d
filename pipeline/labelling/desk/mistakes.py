"""Labels that a model disputes when it is trained without them."""

from dataclasses import dataclass

import numpy as np

from pipeline.training.fitting import held_out_margins
from pipeline.training.one_vs_rest import folds_of
from pipeline.training.stage import TrainedModel, training_problem
from stores.queries import QueryTable

LABELS_FOR_DOUBT = 20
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
    rows, margins = held_out_margins(problem, model.classifier.hyperparameters, folds)
    probabilities, indicators = model.classifier.decision.probabilities(margins), problem.indicators[rows]
    rivals = probabilities * ~indicators
    gaps = rivals.max(axis=1) - (probabilities * indicators).max(axis=1)
    found = []
    for place in np.argsort(-gaps)[: (gaps >= LEAST_DISPUTE).sum()]:
        query, rival = queries[rows[place]], int(rivals[place].argmax())
        given, suggested = snapshot.taxonomy.names(snapshot.training[query]), model.category_names[rival]
        found.append(Dispute(query, table.texts([query])[0], given, suggested, float(rivals[place, rival])))
    return found
