"""Writes ONNX nodes as nested calls."""

from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, ValueInfoProto, helper, numpy_helper

INPUT, OUTPUT = "input_ids", "vectors"


class Nodes:
    """Calling it adds a node to the model, and gives the name of the node's output. Arrays become constants."""

    def __init__(self, model: ModelProto) -> None:
        self.model = model
        self.opset = next(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))

    def __call__(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        nodes = self.model.graph.node
        output = attributes.pop("output", f"encoder_value{len(nodes)}")
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        name = f"encoder_constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def as_float(self, value: str | np.ndarray) -> str:
        return self("Cast", value, to=TensorProto.FLOAT)

    def over_tokens(self, reduction: str, tokens: str) -> str:
        if self.opset < 18:
            return self(reduction, tokens, axes=[1], keepdims=0)
        return self(reduction, tokens, integers(1), keepdims=0)


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def token_input(batch: int | str = "batch") -> ValueInfoProto:
    return helper.make_tensor_value_info(INPUT, TensorProto.INT64, [batch, "tokens"])
