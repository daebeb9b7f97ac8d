import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import onnx
import pytest

from pipeline import Model, Project, UserError
from pipeline.training.stage import load_model

TEXTS = ["Hotels in Lisbon", "puppy food", "", "?", "ＴＡＸ refund 😀", "word " * 3000]
SECRETS = ["zqxjkv wumbleton", "plumbix7731 repair", "snorfelblatt"]


def assert_same(ours, theirs):
    assert [each.categories for each in ours] == [each.categories for each in theirs]
    for one, other in zip(ours, theirs, strict=True):
        assert one.probabilities == pytest.approx(other.probabilities, abs=2e-3)


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as copy:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                copy.writestr(name, content)
    return target


def with_manifest(**changes):
    return lambda name, content: json.dumps(json.loads(content) | changes) if name == "manifest.json" else content


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"encoder": "none", "stemming": True, "stop_words": True}, {"encoder": "best"}]
)
def test_what_predict_runs_is_what_ships(tmp_path, example_answers, settings, fast):
    project = Project.init(tmp_path / "project", ["Travel", "Pets", "Taxes"], **settings)
    project.import_data(queries=list(example_answers)[:160])
    project.pack(tmp_path / "model", fast)
    assert_same(Model.load(tmp_path / "model").predict(TEXTS), project.predict(TEXTS, fast))


def test_it_answers_with_no_project_no_hub_and_no_heavy_library(demo, cli, tmp_path):
    expected = cli("predict", demo.folder, "--input", "-", input="hotels in lisbon\npuppy food\n").stdout
    cli("pack", demo.folder, "--output", tmp_path / "model")
    shutil.rmtree(demo.folder)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    assert cli("predict", tmp_path / "model", input="hotels in lisbon\npuppy food\n", env=offline).stdout == expected
    program = "import sys; from pipeline import Model; Model.load(sys.argv[1]).predict(['x']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program, tmp_path / "model"], env=offline, text=True)
    assert not {"stores", "lmdb", "scipy", "pandas", "pyarrow", "onnx", "huggingface_hub"} & set(modules.split())


@pytest.mark.parametrize("fast", [False, True])
def test_it_holds_no_query_no_word_and_no_vector_of_one(demo, tmp_path, fast):
    demo.import_data(queries=SECRETS)
    demo.label(SECRETS[0], ["Money\\Taxes"])
    demo.categories.set_keywords("Money\\Taxes", ["grumbleflex"])
    demo.pack(tmp_path / "model", fast)
    content = (tmp_path / "model").read_bytes()
    for word in ["grumbleflex", *" ".join(SECRETS).split()[:3], SECRETS[2]]:
        assert not any(word.encode(encoding) in content for encoding in ("utf-8", "utf-16-le", "utf-32-le"))

    sample = load_model(demo.workspace, demo.workspace.snapshot()).sample
    embeddings = sample.views.embedding.astype(np.float32)
    raw = demo.model().encoders[0].encode(demo.workspace.queries().keys(sample.queries)).astype(np.float32)
    known, compared = [raw, embeddings, embeddings @ sample.space.landmarks.projection], 0
    with zipfile.ZipFile(tmp_path / "model") as archive:
        graphs = [onnx.load_from_string(archive.read(name)) for name in archive.namelist() if name.endswith(".onnx")]
    for graph in graphs:
        onnx.checker.check_model(graph, full_check=True)
        assert {node.domain for node in graph.graph.node} == {""}
    for tensor in (each for graph in graphs[1:] for each in graph.graph.initializer):
        array = np.atleast_2d(onnx.numpy_helper.to_array(tensor)).astype(np.float32)
        for rows, vectors in ((rows, vectors) for rows in (array, array.T) for vectors in known):
            if rows.shape[1] == vectors.shape[1]:
                lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(vectors, axis=1))
                assert (rows @ vectors.T / (lengths + 1e-9)).max() < 0.985
                compared += len(rows)
    assert compared > 500


def test_the_default_model_is_small_and_always_the_same_bytes(demo, packed_demo, tmp_path):
    shutil.rmtree(demo.folder / "derived.lmdb")
    Project(demo.folder).pack(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == packed_demo.read_bytes()
    assert packed_demo.stat().st_size < 30e6


def test_damage_anywhere_is_refused_or_harmless(tiny, tmp_path):
    tiny.pack(tmp_path / "model")
    content, expected, refused = (tmp_path / "model").read_bytes(), tiny.predict(TEXTS[:2]), 0
    rng = np.random.default_rng(0)
    for place in [*rng.integers(len(content), size=40), *range(len(content) - 130, len(content), 3)]:
        with pytest.raises(UserError, match="damaged"):
            Model.load(io.BytesIO(content[:place]))
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        try:
            assert_same(Model.load(io.BytesIO(flipped)).predict(TEXTS[:2]), expected)
        except UserError:
            refused += 1
    assert refused > 40


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (with_manifest(protolabel_model=99, categories=None), "newer protolabel"),
        (with_manifest(categories=["one"]), "damaged"),
        (with_manifest(max_labels=1), "damaged"),
        (lambda name, content: None if name == "head.onnx" else content, "damaged"),
        (lambda name, content: b"text" if name == "head.onnx" else content, "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_in_one_line(tiny, cli, tmp_path, change, cause):
    tiny.pack(tmp_path / "model")
    refusal = cli("predict", rewritten(tmp_path / "model", tmp_path / "other", change), input="x", fails=True)
    assert cause in refusal.stderr and len(refusal.stderr.splitlines()) == 1 and not refusal.stdout


def test_no_output_replaces_the_model_or_the_input(tiny, cli, tmp_path):
    model, log = tmp_path / "model.txt", tmp_path / "log.txt"
    log.write_text("red wine\n")
    tiny.pack(model)
    for output in (model, log):
        assert "would replace" in cli("predict", model, "--input", log, "--output", output, fails=True).stderr
    tiny.import_data(queries=log)
    with pytest.raises(UserError, match="would replace"):
        tiny.pack(log)


def test_a_bare_string_is_one_text_and_other_values_are_refused(tiny):
    for predictor in (tiny, tiny.model()):
        assert [each.text for each in predictor.predict("pasta")] == ["pasta"]
        assert predictor.predict([]) == []
        assert len(predictor.predict(["half \ud83d"])) == 1
        with pytest.raises(UserError, match="NoneType"):
            predictor.predict(["pasta", None])


def test_the_fast_model_answers_alike_once_its_cache_of_words_is_full(demo, tmp_path, example_answers, monkeypatch):
    demo.pack(tmp_path / "model", fast=True)
    texts = list(example_answers)[:90]
    expected = Model.load(tmp_path / "model").predict(texts)
    monkeypatch.setattr("pipeline.model.word_average.MOST_WORDS_KEPT", 100)
    model = Model.load(tmp_path / "model")
    assert_same([each for start in range(0, 90, 10) for each in model.predict(texts[start : start + 10])], expected)
