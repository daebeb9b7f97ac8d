"""From the encoders' vectors to a text's embedding and its context."""

import numpy as np
from onnx import TensorProto

from pipeline.model.encoders.nodes import integers
from pipeline.model.graphs.building import Graph
from pipeline.model.graphs.terms import tfidf
from pipeline.model.space import FeatureSpace, Landmarks

USUAL_NEARNESS = np.float32(0.55)


def features_graph(space: FeatureSpace) -> bytes:
    """The first part of a model on its own, which gives the rows that the rest is trained on."""
    graph = Graph()
    outputs = dict(zip(("terms", "weights"), tfidf(graph, space.terms), strict=True))
    if space.centres:
        outputs |= zip(("embedding", "context"), embedding_and_context(graph, space), strict=True)
    return graph.finished(outputs)


def embedding_and_context(graph: Graph, space: FeatureSpace) -> tuple[str, str]:
    """Centring gives each encoder an equal say, however narrow the cone that its vectors lie in."""
    edges = np.cumsum([0, *map(len, space.centres)]).tolist()
    vectors = graph.input("vectors", TensorProto.FLOAT, edges[-1])
    parts = [
        graph.unit_rows(graph("Sub", graph.columns(vectors, start, stop), centre))
        for start, stop, centre in zip(edges, edges[1:], space.centres, strict=False)
    ]
    embedding = parts[0] if len(parts) == 1 else graph.unit_rows(graph("Concat", *parts, axis=1))
    return embedding, _context(graph, embedding, space.landmarks) if space.landmarks else embedding


def blended(graph: Graph, embedding: str, context: str, context_weight: float) -> str:
    return graph.unit_rows(graph("Add", embedding, graph("Mul", context, np.float32(context_weight))))


def _context(graph: Graph, embedding: str, landmarks: Landmarks) -> str:
    projected = graph("MatMul", embedding, graph.halved(landmarks.projection))
    all_cosines = graph("MatMul", projected, graph.halved(landmarks.positions.T))
    with_next, groups = graph.largest(all_cosines, integers(landmarks.nearest + 1))
    cosines = graph.columns(with_next, 0, -1)
    # Weights fall to zero at the next nearest group, so rounding that swaps two groups cannot change an answer.
    weights = graph("Add", graph("Sub", cosines, graph.columns(with_next, -1)), np.float32(1e-6))
    weights = graph("Div", weights, graph.row_sum(weights))
    # Far groups count for less, so that a rare topic is not drawn into the nearest common one.
    nearness = graph("Div", graph.row_sum(graph("Mul", weights, cosines)), USUAL_NEARNESS)
    surroundings = graph.halved(landmarks.surroundings)
    return graph.weighted_rows(surroundings, graph.columns(groups, 0, -1), graph("Mul", weights, nearness))
