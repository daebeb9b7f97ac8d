"""The whole head: features, a linear model over them, and the decision."""

import numpy as np

from pipeline.model.decision import LEAST_RIVALRY, ODDS_LIMIT, SHARPNESS, Decision
from pipeline.model.encoders.nodes import integers
from pipeline.model.graphs.building import Graph
from pipeline.model.graphs.features import blended, embedding_and_context
from pipeline.model.graphs.linear import margins_of
from pipeline.model.graphs.terms import tfidf
from pipeline.model.space import FeatureSpace
from pipeline.numerics.linear import LinearModel


def head_graph(
    space: FeatureSpace, linear: LinearModel, decision: Decision, context_weight: float, lexical_weight: float
) -> bytes:
    graph = Graph()
    dense = blended(graph, *embedding_and_context(graph, space), context_weight) if space.centres else None
    margins = margins_of(graph, linear, dense, tfidf(graph, space.terms), lexical_weight)
    return graph.finished({"margins": margins} | _answers(graph, margins, decision, len(linear.bias)))


def _answers(graph: Graph, margins: str, decision: Decision, categories: int) -> dict[str, str]:
    """`Decision.answers`, which training needs in numpy. A test holds the two together."""
    best, one = graph.row_max(margins), np.float32(1)
    shares = graph("Exp", graph("Mul", graph("Sub", margins, best), np.float32(SHARPNESS)))
    others = graph("Max", graph("Sub", graph.row_sum(shares), shares), np.float32(LEAST_RIVALRY))
    rivals = graph("Add", best, graph("Div", graph("Log", others), np.float32(SHARPNESS)))
    of_margin, of_rivals, constant = decision.weights.astype(np.float32)
    odds = graph("Add", graph("Add", graph("Mul", margins, of_margin), graph("Mul", rivals, of_rivals)), constant)
    chances = graph("Sigmoid", graph("Clip", odds, np.float32(-ODDS_LIMIT), np.float32(ODDS_LIMIT)))
    excess = graph("Max", graph("Div", graph.row_sum(chances), np.float32(decision.max_labels)), one)
    every = graph("Div", chances, excess)

    ranked = graph.largest(margins, integers(min(decision.max_labels, categories)))[1]
    probabilities = graph("GatherElements", every, ranked, axis=1)
    passing = graph.row_sum(graph.as_integer(graph("GreaterOrEqual", probabilities, np.float32(decision.threshold))))
    abstains = graph("Less", best, np.float32(decision.abstain_below))
    lengths = graph("Squeeze", graph("Where", abstains, np.int64(0), graph("Max", passing, np.int64(1))), integers(1))
    return {"all_probabilities": every, "ranked": ranked, "probabilities": probabilities, "lengths": lengths}
