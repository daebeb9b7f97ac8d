"""Builds an ONNX graph from the published weights of a BERT or MPNet sentence encoder.

Building the graph here means that any such model runs without PyTorch, and that it can be cut to our case:
batches of equal length need no attention mask, and most dense layers run in 8 bits. The operators are all standard.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import helper

from pipeline.model.encoders.names import MAX_TOKENS
from pipeline.model.encoders.nodes import INPUT, Nodes, integers, token_input

# The names of the attention block's query, key, value, output and normalisation weights.
ATTENTION_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
OPSET = 20
# Processors without VNNI add pairs of products in 16 bits, which overflows with weights of more than 7.
WEIGHT_RANGE = 63
GELU_FLOOR = np.float32(-0.17)  # just below GELU's least value


def build_transformer(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> tuple[Nodes, str]:
    """A graph from `input_ids`, and the name of its token vectors (batch, tokens, width)."""
    transformer = _Transformer(config, weights)
    hidden, position_bias = transformer.embed()
    for layer in range(config["num_hidden_layers"]):
        hidden = transformer.transform(hidden, f"encoder.layer.{layer}", position_bias)
    return transformer.node, hidden


class _Transformer:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config = config
        prefix = f"{config['model_type']}."
        self.weights = {  # early checkpoints call a normalisation's weight and bias gamma and beta
            name.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): array
            for name, array in weights.items()
        }
        graph = helper.make_graph([], "encoder", [token_input()], [])
        self.node = Nodes(helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=9))
        # ONNX Runtime fuses an 8-bit product with its scaling only if the scale is a product that it cannot fold.
        self.one = self.node.as_float(self.node("Sign", self.node("Size", INPUT)))

    def weight(self, name: str) -> np.ndarray:
        return self.weights[name].astype(np.float32, copy=False)

    def first_tokens(self, table: np.ndarray, axes: list[int]) -> str:
        """Cuts a table made for MAX_TOKENS down to the batch's length."""
        length = self.node("Shape", INPUT, start=1, end=2)
        ends = self.node("Concat", *[length] * len(axes), axis=0)
        return self.node("Slice", table, np.zeros(len(axes), np.int64), ends, integers(*axes))

    def embed(self) -> tuple[str, str | None]:
        positions = self.weight("embeddings.position_embeddings.weight")
        position_bias = None
        if self.config["model_type"] == "mpnet":
            positions = positions[2:]  # MPNet counts positions from after its padding id
            bias = self.weight("encoder.relative_attention_bias.weight")[_relative_buckets()]
            position_bias = self.first_tokens(bias.transpose(2, 0, 1)[None], [2, 3])
        else:
            positions = positions + self.weight("embeddings.token_type_embeddings.weight")[0]
        table, scales = _rounded_rows(self.weight("embeddings.word_embeddings.weight"), 127)
        whole_words = self.node.as_float(self.node("Gather", table, INPUT))
        words = self.node("Mul", whole_words, self.node("Gather", scales, INPUT))
        positions_used = self.first_tokens(positions[:MAX_TOKENS], [0])
        return self.add_and_normalise(words, positions_used, "embeddings.LayerNorm"), position_bias

    def transform(self, hidden: str, layer: str, position_bias: str | None) -> str:
        *projections, output, norm = (
            f"{layer}.attention.{part}" for part in ATTENTION_PARTS[self.config["model_type"]]
        )
        attended = self.attend(self.precise_dense(hidden, projections), position_bias)
        hidden = self.add_and_normalise(self.dense(attended, output), hidden, norm)
        widened = self.node("Gelu", self.dense(hidden, f"{layer}.intermediate.dense"))
        narrowed = self.dense(widened, f"{layer}.output.dense", after_gelu=True)
        return self.add_and_normalise(narrowed, hidden, f"{layer}.output.LayerNorm")

    def attend(self, projected: str, position_bias: str | None) -> str:
        heads = self.config["num_attention_heads"]
        head_width = self.config["hidden_size"] // heads
        split = self.node("Reshape", projected, integers(0, 0, 3, heads, head_width))
        split = self.node("Transpose", split, perm=[2, 0, 3, 1, 4])
        query, key, value = (self.node("Gather", split, np.int64(part), axis=0) for part in range(3))
        products = self.node("MatMul", query, self.node("Transpose", key, perm=[0, 1, 3, 2]))
        scores = self.node("Mul", products, np.float32(head_width**-0.5))
        if position_bias:
            scores = self.node("Add", scores, position_bias)
        mixed = self.node("MatMul", self.node("Softmax", scores, axis=-1), value)
        return self.node("Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), integers(0, 0, -1))

    def precise_dense(self, rows: str, layers: list[str]) -> str:
        """Linear layers side by side, stored in 16 bits: in 8, attention's projections would double the error."""
        weight = np.concatenate([self.weight(f"{layer}.weight") for layer in layers]).T
        bias = np.concatenate([self.weight(f"{layer}.bias") for layer in layers])
        return self.node("Add", self.node("MatMul", rows, self.node.as_float(weight.astype(np.float16))), bias)

    def dense(self, rows: str, layer: str, after_gelu: bool = False) -> str:
        """A linear layer in 8 bits.

        Each token has its own scale. ONNX Runtime's dynamic quantization has one for the whole batch, which is
        coarser and makes a query's vector depend on the queries beside it.
        """
        whole_weight, column_scale = _rounded_rows(self.weight(f"{layer}.weight"), WEIGHT_RANGE)
        bias = self.weight(f"{layer}.bias")
        if after_gelu:  # raised to be positive, these rows need no sign and gain a bit of precision
            rows = sizes = self.node("Add", rows, -GELU_FLOOR)
            bias = bias + GELU_FLOOR * (whole_weight * column_scale).sum(axis=1)
            step, zero = np.float32(1 / 255), np.uint8(0)
        else:
            sizes, step, zero = self.node("Abs", rows), np.float32(1 / 127), np.uint8(128)
        row_scale = self.node("ReduceMax", sizes, integers(-1))
        whole_rows = self.node("QuantizeLinear", self.node("Div", rows, row_scale), step, zero)
        product = self.node.as_float(self.node("MatMulInteger", whole_rows, whole_weight.T, zero))
        product = self.node("Mul", product, self.node("Mul", self.one, step * column_scale.ravel()))
        return self.node("Add", self.node("Mul", product, row_scale), bias)

    def add_and_normalise(self, rows: str, skip: str, layer: str) -> str:
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        epsilon = self.config["layer_norm_eps"]
        return self.node("LayerNormalization", self.node("Add", rows, skip), scale, shift, epsilon=epsilon)


def _rounded_rows(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `largest`, and each row's scale (rows, 1)."""
    scale = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / largest
    return np.rint(matrix / scale).astype(np.int8), scale


def _relative_buckets() -> np.ndarray:
    """MPNet's bucket for each pair of positions: 16 for each direction, exact up to 8 apart and logarithmic after."""
    offset = np.arange(MAX_TOKENS)[None, :] - np.arange(MAX_TOKENS)[:, None]
    distance = np.abs(offset)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int)
    return 16 * (offset > 0) + np.where(distance < 8, distance, np.minimum(far, 15))
