"""What the graph builders share."""

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto, helper, numpy_helper, shape_inference

from pipeline.model.encoders.nodes import Nodes, integers
from pipeline.model.space import TERM_BUCKETS

OPSET, IR_VERSION = 18, 9
TINY = np.float32(1e-12)


class Graph(Nodes):
    """Values are (batch, columns) unless a comment says otherwise."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", OPSET)]
        super().__init__(helper.make_model(helper.make_graph([], "head", [], []), opset_imports=opsets))
        self.model.ir_version = IR_VERSION

    def input(self, name: str, kind: int, columns: int | str) -> str:
        self.model.graph.input.append(helper.make_tensor_value_info(name, kind, ["batch", columns]))
        return name

    def columns(self, value: str, start: int, stop: int = 2**31) -> str:
        return self("Slice", value, integers(start), integers(stop), integers(1))

    def row_sum(self, value: str) -> str:
        return self("ReduceSum", value, integers(1))

    def row_max(self, value: str) -> str:
        return self("ReduceMax", value, integers(1))

    def largest(self, value: str, count: str | np.ndarray, largest: int = 1) -> tuple[str, str]:
        """Each row's largest values in order, and their columns."""
        values = self("TopK", value, count, largest=largest)
        self.model.graph.node[-1].output.append(f"{values}_columns")
        return values, f"{values}_columns"

    def unit_rows(self, value: str) -> str:
        return self("Div", value, self("Max", self("ReduceL2", value, integers(1)), TINY))

    def weighted_rows(self, table: str, rows: str, weights: str) -> str:
        """For each text, the weighted sum of some rows of a table."""
        product = self("MatMul", self("Unsqueeze", weights, integers(1)), self("Gather", table, rows))
        return self("Squeeze", product, integers(1))

    def as_integer(self, value: str) -> str:
        return self("Cast", value, to=TensorProto.INT64)

    def halved(self, table: np.ndarray) -> str:
        """Stored in half precision, and widened once when the graph is opened."""
        return self.as_float(table.astype(np.float16))

    def filled(self, shape: str | np.ndarray, value: np.generic) -> str:
        return self("ConstantOfShape", shape, value=numpy_helper.from_array(np.array([value])))

    def by_term(self, terms: np.ndarray, values: np.ndarray, default: np.generic) -> str:
        """A table over all hashes, of which only these are stored. Its extra last entry, for padding, is zero."""
        table = self.filled(integers(TERM_BUCKETS + 1), default)
        places, entries = np.append(terms, TERM_BUCKETS).astype(np.int32), np.append(values, 0).astype(default.dtype)
        return self("ScatterElements", table, places, entries)

    def finished(self, outputs: Mapping[str, str]) -> bytes:
        for name, value in outputs.items():
            self("Identity", value, output=name)
            self.model.graph.output.add().name = name
        return shape_inference.infer_shapes(self.model).SerializeToString()
