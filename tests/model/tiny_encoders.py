"""Encoders small enough to make for each test, with vectors that are simple to work out by hand."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file

WORDS = ["[UNK]", "red", "shoes", "cheap", "flights", "query", ":", "find"]
WIDTH = 8
TABLE, PLACES = np.random.default_rng(0).normal(size=(2, 140, WIDTH)).astype(np.float32)
TEXTS = ["red shoes", "cheap red flights", "flights", "shoes cheap"]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": None,
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": None,
    "decoder": None,
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: number for number, word in enumerate(WORDS)},
    },
}


def tokens(text):
    return TABLE[[WORDS.index(word) for word in text.split()]]


def unit(rows):
    return np.array(rows) / np.linalg.norm(rows, axis=-1, keepdims=True)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, onnx.ModelProto):
            onnx.save(content, folder / name)
        elif isinstance(content, bytes):
            (folder / name).write_bytes(content)
        elif content and name.endswith(".safetensors"):
            save_file(content, folder / name)
        elif content is not None:
            (folder / name).write_text(json.dumps(content))
    return str(folder)


def modules(*more):
    kinds = ["Transformer", "Pooling", *more]
    return [
        {"type": f"sentence_transformers.models.{kind}", "path": f"{place}_{kind}" if place else ""}
        for place, kind in enumerate(kinds)
    ]


def export(*steps, inputs=(), outputs=("last_hidden_state",), table=TABLE, opset=14, kind=TensorProto.INT64, size=None):
    """Looks each token up in a table, as `last_hidden_state`. The steps are further nodes."""
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"]), *steps],
        "tiny",
        [helper.make_tensor_value_info(name, kind, size or ["b", "t"]) for name in ("input_ids", *inputs)],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(table, "table"), numpy_helper.from_array(PLACES, "places")],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)


def tiny_files(changes=None):
    return {
        "tokenizer.json": TOKENIZER,
        "config.json": {"model_type": "tiny"},
        "modules.json": modules(),
        "1_Pooling/config.json": {"pooling_mode": "mean"},
        "model.onnx": export(),
    } | (changes or {})


def bert_files(seed=0, **config):
    """A BERT with no layers, whose token vectors are the normalised rows of a table."""
    weights = {
        "embeddings.word_embeddings.weight": np.random.default_rng(seed).normal(size=(len(WORDS), WIDTH)),
        "embeddings.position_embeddings.weight": np.zeros((16, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
        "embeddings.LayerNorm.gamma": np.ones(WIDTH),
        "embeddings.LayerNorm.beta": np.zeros(WIDTH),
    }
    shape = {"model_type": "bert", "num_hidden_layers": 0, "layer_norm_eps": 1e-12, "max_position_embeddings": 16}
    return tiny_files({"model.onnx": None, "model.safetensors": weights, "config.json": shape | config})
