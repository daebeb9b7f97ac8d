"""Builds an encoder's two parts from its description: the tokenizer, and one graph from token ids to text vectors."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper
from safetensors import safe_open
from tokenizers import Tokenizer

from pipeline.model.encoders.description import Dense, Description
from pipeline.model.encoders.exports import adapt_export
from pipeline.model.encoders.nodes import INPUT, OUTPUT, Nodes, integers
from pipeline.model.encoders.refusals import Refused
from pipeline.model.encoders.runtime import open_session
from pipeline.model.encoders.transformer import build_transformer


def build_tokenizer(description: Description) -> bytes:
    tokenizer = json.loads(description.tokenizer.read_bytes())
    normalizer = tokenizer.get("normalizer")
    if normalizer and normalizer["type"] == "BertNormalizer":
        normalizer |= description.bert_normalizer
    if description.lower_case:
        steps = [{"type": "Lowercase"}, *([normalizer] if normalizer else [])]
        tokenizer["normalizer"] = {"type": "Sequence", "normalizers": steps}
    truncation = {"direction": "Right", "max_length": description.max_tokens, "strategy": "LongestFirst", "stride": 0}
    tokenizer |= {"padding": None, "truncation": truncation}
    text = json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":"))
    Tokenizer.from_str(text).compile()  # so that damage is reported now, with the encoder's name
    return text.encode()


def build_graph(description: Description) -> bytes:
    if description.model.suffix == ".onnx":
        node, vectors, is_pooled = adapt_export(description)
    else:
        (node, vectors), is_pooled = build_transformer(description.shape, _tensors(description.model)), False
    if not is_pooled:
        vectors = _pool(node, vectors, description.pooling or ("mean",))
        for step in description.steps:
            vectors = _dense(node, vectors, step) if isinstance(step, Dense) else node("LpNormalization", vectors)
    if description.kept_width:
        vectors = node("Slice", vectors, integers(0), integers(description.kept_width), integers(1))
    node("LpNormalization", vectors, output=OUTPUT)
    outputs = node.model.graph.output
    outputs.append(helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, None))
    width = _tried_width(node.model.SerializeToString(), description)
    outputs[0].CopyFrom(helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", width]))
    return node.model.SerializeToString()


def _tensors(weights: Path) -> dict[str, np.ndarray]:
    with safe_open(weights, "np") as tensors:
        names = tensors.keys()
        return {name: tensors.get_tensor(name) for name in names}


def _pool(node: Nodes, tokens: str, modes: tuple[str, ...]) -> str:
    reductions = {"mean": "ReduceMean", "max": "ReduceMax"}
    parts = [
        node("Gather", tokens, np.int64(0), axis=1) if mode == "cls" else node.over_tokens(reductions[mode], tokens)
        for mode in modes
    ]
    return node("Concat", *parts, axis=1) if len(parts) > 1 else parts[0]


def _dense(node: Nodes, vectors: str, step: Dense) -> str:
    tensors = _tensors(step.weights)
    vectors = node("MatMul", vectors, tensors["linear.weight"].astype(np.float32).T)
    if "linear.bias" in tensors:
        vectors = node("Add", vectors, tensors["linear.bias"].astype(np.float32))
    return node(step.activation, vectors)


def _tried_width(graph: bytes, description: Description) -> int:
    """Runs the longest text with the highest token id, so that parts that do not fit fail now and not on some query."""
    vocabulary = json.loads(description.tokenizer.read_bytes())["model"]["vocab"]
    highest = max(vocabulary.values()) if isinstance(vocabulary, dict) else len(vocabulary) - 1
    (vectors,) = open_session(graph).run(None, {INPUT: np.full((1, description.max_tokens), highest, np.int64)})
    if not np.isfinite(vectors).all():
        raise Refused("its weights give vectors that are not numbers")
    return vectors.shape[1]
