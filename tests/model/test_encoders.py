"""The real encoders."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from tokenizers import Tokenizer

from pipeline import Project, UserError
from pipeline.model.encoders.files import encoder_identity, load_encoder
from pipeline.model.encoders.hub import Snapshot
from pipeline.model.encoders.names import DEFAULT_ENCODER, MAX_TOKENS, PINNED_COMMITS, PRESETS, model_names
from pipeline.model.encoders.runtime import OnnxEncoder, open_session

(DEFAULT,) = model_names(DEFAULT_ENCODER)
REFERENCES = json.loads(Path(__file__).with_name("encoder_references.json").read_bytes())


def copy_of(name, folder, *left_out):
    load_encoder(name)
    snapshot = Snapshot(name, download=False).find("tokenizer.json").parent
    return str(shutil.copytree(snapshot, folder, ignore=shutil.ignore_patterns(*left_out)))


@pytest.mark.parametrize("name", model_names("best"))
def test_vectors_match_those_of_sentence_transformers(name):
    expected = np.array(REFERENCES["vectors"][name]) / 1000
    vectors = load_encoder(name).encode(REFERENCES["texts"])[:, : expected.shape[1]]
    errors = np.linalg.norm(vectors - expected, axis=1) / np.linalg.norm(expected, axis=1)
    assert errors.max() < 0.12  # a cosine of 0.993


def test_every_preset_is_pinned():
    assert {name for preset in PRESETS for name in model_names(preset)} == set(PINNED_COMMITS)


def test_the_built_graph_matches_the_published_export(example_answers):
    texts = [*list(example_answers)[:200], "word " * 500]
    built, published = (load_encoder(name).encode(texts).astype(float) for name in (DEFAULT, "Xenova/all-MiniLM-L6-v2"))
    cosines = (built * published).sum(axis=1)
    assert cosines.mean() > 0.998
    assert cosines.min() > 0.98


def test_a_vector_does_not_depend_on_its_batch(example_answers):
    texts, encoder = list(example_answers)[:100], load_encoder(DEFAULT)
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert encoder.encode(texts) == pytest.approx(alone, abs=1e-3)


def test_the_default_graph_is_small_and_standard():
    graph = load_encoder(DEFAULT).graph
    onnx.checker.check_model(graph, full_check=True)
    assert {node.domain for node in onnx.load_from_string(graph).graph.node} == {""}
    assert len(graph) <= 27_000_000


def test_the_runtime_fuses_the_8_bit_layers(tmp_path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(tmp_path / "optimized.onnx"), 3
    onnxruntime.InferenceSession(load_encoder(DEFAULT).graph, options)
    operators = {node.op_type for node in onnx.load(tmp_path / "optimized.onnx").graph.node}
    assert operators & {"MatMulInteger", "MatMulIntegerToFloat"} == {"MatMulIntegerToFloat"}


def test_the_tokenizer_and_the_graph_are_the_whole_encoder():
    encoder = load_encoder("intfloat/e5-small-v2")
    tokenizer, session = Tokenizer.from_str(encoder.tokenizer.decode()).compile(), open_session(encoder.graph)
    for text, length in [("pasta", 5), ("word " * 300, MAX_TOKENS)]:
        token_ids = tokenizer.encode(encoder.prompt + text).ids
        (vectors,) = session.run(None, {"input_ids": [token_ids]})
        assert (len(token_ids), vectors.dtype) == (length, np.float32)
        assert vectors == pytest.approx(encoder.encode([text]), abs=1e-3)


def test_a_pickled_encoder_serves_several_threads(example_answers):
    texts, encoder = list(example_answers)[:40], load_encoder(DEFAULT)
    expected = encoder.encode(texts)
    copy = pickle.loads(pickle.dumps(encoder))
    with ThreadPoolExecutor(8) as threads:
        parts = list(threads.map(copy.encode, [texts[start : start + 2] for start in range(0, 40, 2)]))
    assert np.concatenate(parts) == pytest.approx(expected, abs=1e-3)
    assert copy.identity == encoder.identity


def test_any_text_has_a_unit_vector():
    encoder = load_encoder(DEFAULT)
    vectors = encoder.encode(["", " ", "\0", "half \ud83d", "x" * 100_000, "[SEP]"])
    assert np.linalg.norm(vectors.astype(float), axis=1) == pytest.approx(1, abs=1e-3)
    assert (vectors.dtype, encoder.encode([]).dtype, encoder.encode([]).shape) == (np.float16, np.float16, (0, 384))


def test_damaged_bytes_get_a_clear_error():
    with pytest.raises(UserError, match="damaged"):
        OnnxEncoder(b"no graph", load_encoder(DEFAULT).tokenizer, "", "").encode(["pasta"])


@pytest.mark.parametrize(
    ("program", "barred"),
    [
        (
            f"from pipeline.model.encoders.files import encoder_identity; assert encoder_identity({DEFAULT!r})",
            {"onnx", "onnxruntime", "tokenizers", "huggingface_hub.file_download", "huggingface_hub.hf_api"},
        ),
        ("import pipeline.model.encoders.runtime", {"onnx", "huggingface_hub", "safetensors", "scipy"}),
    ],
)
def test_little_is_imported(program, barred):
    load_encoder(DEFAULT)
    output = subprocess.check_output([sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True)
    assert barred.isdisjoint(output.split())


def test_an_encoder_loads_from_a_folder(tmp_path):
    folder = copy_of(DEFAULT, tmp_path / "e5-by-name-only")
    assert encoder_identity(folder) == encoder_identity(DEFAULT)
    project = Project.init(tmp_path / "project", ["Travel", "Food"], encoder=folder)
    project.import_data(queries=["cheap flights", "pasta recipes"])
    assert project.predict(["pizza dough"])[0].categories == ("Food",)


def test_e5_is_recognised_without_its_name_and_its_card(tmp_path):
    assert load_encoder(copy_of("intfloat/e5-small-v2", tmp_path / "model", "README.md")).prompt == "query: "


def test_the_best_preset_predicts(tmp_path):
    project = Project.init(tmp_path / "project", ["Travel", "Food"], encoder="best")
    project.import_data(queries=["cheap flights", "pasta recipes", "hotels in rome", "how to bake bread"])
    assert [each.categories for each in project.predict(["pizza dough", "train to paris"])] == [("Food",), ("Travel",)]


def test_a_real_cross_encoder_is_refused():
    with pytest.raises(UserError, match="is a cross-encoder"):
        load_encoder("cross-encoder/ms-marco-MiniLM-L6-v2")


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(UserError, match="tokenizer.json"):
        load_encoder(str(tmp_path))


def test_a_model_that_cannot_be_had_names_the_ways_out(tiny, cli, tmp_path):
    tiny.configure(encoder=DEFAULT_ENCODER)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    message = cli("features", tiny.folder, fails=True, env=offline).stderr.splitlines()[-1]
    assert "--encoder FOLDER" in message
    assert "--encoder none" in message
    assert "features" in tiny.status().stale
