"""A linear model's margins."""

import numpy as np
from scipy import sparse

from pipeline.model.encoders.nodes import integers
from pipeline.model.graphs.building import Graph
from pipeline.numerics.linear import LinearModel


def margins_of(
    graph: Graph, linear: LinearModel, dense: str | None, lexical: tuple[str, str], lexical_weight: float
) -> str:
    """`dense` is the blended embedding, if there is one, and `lexical` holds the terms and their weights."""
    terms, weights = lexical
    # Row zero serves every term that training did not see.
    rows = graph.by_term(linear.terms, np.arange(1, len(linear.terms) + 1), np.int32(0))
    rows, table = graph("Gather", rows, terms), lexical_weight * linear.lexical
    if sparse.issparse(table):
        margins = _weighted_sparse_rows(graph, table, rows, weights)
    else:
        margins = graph.weighted_rows(graph.halved(np.vstack([np.zeros_like(linear.bias), table])), rows, weights)
    if dense:
        margins = graph("Add", margins, graph("MatMul", dense, linear.dense.astype(np.float32)))
    return graph("Add", margins, linear.bias.astype(np.float32))


def _weighted_sparse_rows(graph: Graph, table: sparse.csr_array, rows: str, weights: str) -> str:
    """`Graph.weighted_rows` for a sparse table, whose rows count from one. It lists the entries that a batch meets."""
    flat, categories, axis = integers(-1), np.array(table.shape[1], np.int64), np.array(0, np.int64)
    texts, slots = graph("Shape", rows, end=1), graph("Shape", rows, start=1)
    rows = graph("Reshape", rows, flat)
    sizes = graph.as_integer(graph("Gather", np.diff(table.indptr, prepend=0).astype(np.int32), rows))
    ends = graph("CumSum", sizes, axis)
    total = graph("Gather", ends, flat)
    # An entry belongs to the slot whose number is that of the slots which end at or before it.
    endings = graph.filled(graph("Add", total, integers(1)), np.int64(0))
    endings = graph("ScatterElements", endings, ends, graph.filled(graph("Shape", ends), np.int64(1)), reduction="add")
    slot = graph("Slice", graph("CumSum", endings, axis), integers(0), total)
    shifts = graph("Sub", graph.as_integer(graph("Gather", table.indptr.astype(np.int32), rows)), ends)
    counting = graph("Range", axis, graph("Squeeze", total), np.array(1, np.int64))

    def pick(values: str | np.ndarray, places: str) -> str:
        return graph("GatherElements", values, places)

    entries = graph("Add", counting, pick(shifts, slot))
    amounts = graph("Mul", pick(graph.halved(table.data), entries), pick(graph("Reshape", weights, flat), slot))
    columns = graph.as_integer(pick(table.indices.astype(np.min_scalar_type(table.shape[1])), entries))
    cells = graph("Add", graph("Mul", graph("Div", slot, slots), categories), columns)
    zeros = graph.filled(graph("Mul", texts, categories), np.float32(0))
    return graph(
        "Reshape", graph("ScatterElements", zeros, cells, amounts, reduction="add"), integers(-1, table.shape[1])
    )
