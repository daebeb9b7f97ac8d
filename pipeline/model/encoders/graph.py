"""Builds an ONNX graph from the published weights of a BERT or MPNet sentence encoder.

Building the graph here means that any such model runs without PyTorch, and that it can be cut to our case:
batches of equal length need no attention mask, and most dense layers run in 8 bits.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from pipeline.model.encoders.names import MAX_TOKENS

# The names of the attention block's query, key, value, output and normalisation weights.
ATTENTION_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
CONTRIB = "com.microsoft"
# Processors without VNNI add pairs of products in 16 bits, which overflows with weights of more than 7.
WEIGHT_RANGE = 63


def build_graph(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> bytes:
    """A model from `input_ids` (batch, tokens) to token vectors (batch, tokens, width)."""
    graph = _Graph(config, weights)
    hidden, position_bias = graph.embed()
    for layer in range(config["num_hidden_layers"]):
        hidden = graph.transform(hidden, f"encoder.layer.{layer}", position_bias)
    return graph.serialize(hidden)


def pooled(model: ModelProto, first_token: bool) -> bytes:
    """A model of token vectors, made to take `input_ids` alone and to give unit-length text vectors."""
    graph, make = model.graph, helper.make_node
    for each in [each for each in graph.input if each.name != "input_ids"]:
        value = numpy_helper.from_array(np.array([each.name == "attention_mask"], np.int64))
        graph.node.insert(0, make("ConstantOfShape", [f"{each.name}_shape"], [each.name], value=value))
        graph.node.insert(0, make("Shape", ["input_ids"], [f"{each.name}_shape"]))
        graph.input.remove(each)
    graph.initializer.append(numpy_helper.from_array(np.array(0, np.int64), "first"))
    tokens = graph.output[0].name
    mean = make("Einsum", [tokens], ["pooled"], equation="btw->bw")
    graph.node.append(make("Gather", [tokens, "first"], ["pooled"], axis=1) if first_token else mean)
    if not first_token and model.opset_import[0].version < 12:
        graph.node[-1].CopyFrom(make("ReduceSum", [tokens], ["pooled"], axes=[1], keepdims=0))
    graph.node.append(make("LpNormalization", ["pooled"], ["vectors"]))
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["batch", "width"]))
    return model.SerializeToString()


class _Graph:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config = config
        prefix = f"{config['model_type']}."
        self.weights = {name.removeprefix(prefix): array for name, array in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        names = [each if isinstance(each, str) else self.constant(np.asarray(each)) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def weight(self, name: str) -> np.ndarray:
        return self.weights[name].astype(np.float32, copy=False)

    def first_tokens(self, table: np.ndarray, axes: list[int]) -> str:
        """Cuts a table made for MAX_TOKENS down to the batch's length."""
        length = self.node("Shape", "input_ids", start=1, end=2)
        ends = self.node("Concat", *[length] * len(axes), axis=0)
        return self.node("Slice", table, np.zeros(len(axes), np.int64), ends, np.array(axes, np.int64))

    def embed(self) -> tuple[str, str | None]:
        positions = self.weight("embeddings.position_embeddings.weight")
        position_bias = None
        if self.config["model_type"] == "mpnet":
            positions = positions[2:]  # MPNet counts positions from after its padding id
            bias = self.weight("encoder.relative_attention_bias.weight")[_relative_buckets()]
            position_bias = self.first_tokens(bias.transpose(2, 0, 1)[None], [2, 3])
        else:
            positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        words = self.node("Gather", self.weight("embeddings.word_embeddings.weight"), "input_ids")
        positions_used = self.first_tokens(positions[:MAX_TOKENS], [0])
        return self.add_and_normalise(words, positions_used, "embeddings.LayerNorm"), position_bias

    def transform(self, hidden: str, layer: str, position_bias: str | None) -> str:
        *projections, output, norm = (
            f"{layer}.attention.{part}" for part in ATTENTION_PARTS[self.config["model_type"]]
        )
        attended = self.attend(self.exact_dense(hidden, projections), position_bias)
        hidden = self.add_and_normalise(self.dense(attended, output), hidden, norm)
        widened = self.node("Gelu", self.dense(hidden, f"{layer}.intermediate.dense"), domain=CONTRIB)
        return self.add_and_normalise(self.dense(widened, f"{layer}.output.dense"), hidden, f"{layer}.output.LayerNorm")

    def attend(self, projected: str, position_bias: str | None) -> str:
        heads = self.config["num_attention_heads"]
        head_width = self.config["hidden_size"] // heads
        split = self.node("Reshape", projected, np.array([0, 0, 3, heads, head_width], np.int64))
        split = self.node("Transpose", split, perm=[2, 0, 3, 1, 4])
        query, key, value = (self.node("Gather", split, np.int64(part), axis=0) for part in range(3))
        scores = self.node("FusedMatMul", query, key, transB=1, alpha=head_width**-0.5, domain=CONTRIB)
        if position_bias:
            scores = self.node("Add", scores, position_bias)
        mixed = self.node("MatMul", self.node("Softmax", scores, axis=-1), value)
        return self.node("Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([0, 0, -1], np.int64))

    def exact_dense(self, rows: str, layers: list[str]) -> str:
        """Linear layers side by side, unrounded: attention's projections would cause half of all rounding error."""
        weight = np.concatenate([self.weight(f"{layer}.weight") for layer in layers]).T
        bias = np.concatenate([self.weight(f"{layer}.bias") for layer in layers])
        return self.node("Add", self.node("MatMul", rows, weight), bias)

    def dense(self, rows: str, layer: str) -> str:
        """A linear layer in 8 bits.

        Each token has its own scale. ONNX Runtime's dynamic quantization has one for the whole batch, which is
        coarser and makes a query's vector depend on the queries beside it.
        """
        weight, bias = self.weight(f"{layer}.weight").T, self.weight(f"{layer}.bias")
        column_scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / WEIGHT_RANGE
        whole_weight = np.rint(weight / column_scale).astype(np.int8)
        row_scale = self.node("ReduceMax", self.node("Abs", rows), np.array([-1], np.int64))
        step, zero = np.float32(1 / 127), np.uint8(128)
        whole_rows = self.node("QuantizeLinear", self.node("Div", rows, row_scale), step, zero)
        product = self.node("MatMulIntegerToFloat", whole_rows, whole_weight, step, column_scale, zero, domain=CONTRIB)
        return self.node("Add", self.node("Mul", product, row_scale), bias)

    def add_and_normalise(self, rows: str, skip: str, layer: str) -> str:
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", self.node("Add", rows, skip), scale, shift, epsilon=epsilon)

    def serialize(self, output: str) -> bytes:
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self.constants,
        )
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()


def _relative_buckets() -> np.ndarray:
    """MPNet's bucket for each pair of positions: 16 for each direction, exact up to 8 apart and logarithmic after."""
    offset = np.arange(MAX_TOKENS)[None, :] - np.arange(MAX_TOKENS)[:, None]
    distance = np.abs(offset)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int)
    return 16 * (offset > 0) + np.where(distance < 8, distance, np.minimum(far, 15))
