"""The fast model's vector for a single word."""

import numpy as np

from pipeline.model.graphs.building import Graph
from pipeline.model.graphs.features import blended, embedding_and_context
from pipeline.model.space import FeatureSpace

CONTEXT_WEIGHT = 2.0
LEAST_IMPORTANCE = np.float32(0.05)


def word_graph(space: FeatureSpace, importance: np.ndarray, projection: np.ndarray) -> bytes:
    """A word's embedding beside its blend with its context, projected, at the length of its weight in a query.

    `importance` gives that weight from the embedding, and has a constant last.
    """
    graph = Graph()
    embedding, context = embedding_and_context(graph, space)
    both = graph("Concat", embedding, blended(graph, embedding, context, CONTEXT_WEIGHT), axis=1)
    weight = graph("Add", graph("MatMul", embedding, importance[:-1, None]), importance[-1])
    vectors = graph("Mul", graph("MatMul", both, graph.halved(projection)), graph("Max", weight, LEAST_IMPORTANCE))
    return graph.finished({"word_vectors": vectors})
