"""A linear model's margins."""

import numpy as np

from pipeline.model.graphs.building import Graph
from pipeline.numerics.linear import LinearModel


def margins_of(
    graph: Graph, linear: LinearModel, dense: str | None, lexical: tuple[str, str], lexical_weight: float
) -> str:
    """`dense` is the blended embedding, if there is one, and `lexical` holds the terms and their weights."""
    terms, weights = lexical
    # Row zero serves every term that training did not see.
    rows = graph.by_term(linear.terms, np.arange(1, len(linear.terms) + 1), np.int32(0))
    table = graph.halved(np.vstack([np.zeros_like(linear.bias), lexical_weight * linear.lexical]))
    margins = graph.weighted_rows(table, graph("Gather", rows, terms), weights)
    if dense:
        margins = graph("Add", margins, graph("MatMul", dense, linear.dense.astype(np.float32)))
    return graph("Add", margins, linear.bias.astype(np.float32))
