"""The whole head: features, a linear model over them, and the decision."""

import numpy as np

from pipeline.model.decision import Decision, Signals
from pipeline.model.encoders.nodes import integers
from pipeline.model.graphs.building import Graph
from pipeline.model.graphs.features import blended, embedding_and_context
from pipeline.model.graphs.linear import margins_of
from pipeline.model.graphs.terms import tfidf
from pipeline.model.graphs.tracing import name_of, traced
from pipeline.model.signals import SignalReader
from pipeline.model.space import FeatureSpace
from pipeline.numerics.linear import LinearModel


def head_graph(
    space: FeatureSpace,
    linear: LinearModel,
    reader: SignalReader,
    decision: Decision,
    context_weight: float,
    lexical_weight: float,
) -> bytes:
    graph = Graph()
    if space.centres:
        embedding, context = embedding_and_context(graph, space)
        dense = blended(graph, embedding, context, context_weight)
        margins = margins_of(graph, linear, dense, tfidf(graph, space.terms), lexical_weight)
        signals = reader.signals(traced(graph, embedding), traced(graph, context))
    else:
        margins = margins_of(graph, linear, None, tfidf(graph, space.terms), 1)
        nothing = 0 * traced(graph, graph.columns(margins, 0, 1))
        signals = Signals(nothing, nothing)
    return _decided(graph, margins, signals, decision, len(linear.bias))


def fast_head_graph(space: FeatureSpace, linear: LinearModel, decision: Decision) -> bytes:
    """The linear model's last columns imitate the signals."""
    graph, categories = Graph(), len(linear.bias) - len(Signals._fields)
    scores = margins_of(graph, linear, embedding_and_context(graph, space)[0], tfidf(graph, space.terms), 1)
    columns = range(categories, len(linear.bias))
    signals = Signals(*(traced(graph, graph.columns(scores, column, column + 1)) for column in columns))
    return _decided(graph, graph.columns(scores, 0, categories), signals, decision, categories)


def _decided(graph: Graph, margins: str, signals: Signals, decision: Decision, categories: int) -> bytes:
    every, none, lengths = map(name_of, decision.outcome(traced(graph, margins), signals))
    places = min(decision.max_labels, categories)
    ranked = graph.largest(margins, integers(places))[1]
    outputs = {
        "ranked": ranked,
        "probabilities": graph("GatherElements", every, ranked, axis=1),
        "lengths": graph("Squeeze", graph("Min", graph.as_integer(lengths), np.int64(places)), integers(1)),
        "none": graph("Squeeze", none, integers(1)),
    }
    return graph.finished(outputs | {"all_probabilities": every, "margins": margins})
