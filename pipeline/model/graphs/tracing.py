"""Lets plain numpy code write itself into a graph, so that a formula is stated once."""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from pipeline.model.graphs.building import Graph

OPERATORS = {
    np.add: "Add",
    np.subtract: "Sub",
    np.multiply: "Mul",
    np.divide: "Div",
    np.negative: "Neg",
    np.matmul: "MatMul",
    np.exp: "Exp",
    np.log: "Log",
    np.sqrt: "Sqrt",
    np.maximum: "Max",
    np.minimum: "Min",
    np.greater_equal: "GreaterOrEqual",
    np.less_equal: "LessOrEqual",
}


class Traced(NDArrayOperatorsMixin):
    """Stands in for a float32 array of (texts, columns). Rows are reduced with `axis=1, keepdims=True` only."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Any, **options: Any) -> "Traced":
        if method != "__call__" or options:
            return NotImplemented
        return Traced(self.graph, self.graph(OPERATORS[function], *map(self._operand, inputs)))

    def max(self, *, axis: int, keepdims: bool) -> "Traced":
        assert axis == 1 and keepdims
        return Traced(self.graph, self.graph.row_max(self.name))

    def sum(self, *, axis: int, keepdims: bool) -> "Traced":
        assert axis == 1 and keepdims
        return Traced(self.graph, self.graph.row_sum(self.name))

    def astype(self, kind: type) -> "Traced":
        assert kind is np.float32
        return Traced(self.graph, self.graph.as_float(self.name))

    def _operand(self, value: Any) -> str | np.ndarray:
        if isinstance(value, Traced):
            return value.name
        is_half = getattr(value, "dtype", None) == np.float16
        return self.graph.halved(value) if is_half else np.asarray(value, np.float32)


def traced(graph: Graph, name: str) -> Any:
    """Typed as anything, since it goes where arrays do."""
    return Traced(graph, name)


def name_of(value: Any) -> str:
    return value.name
