import re
import shutil

import pytest
from safetensors.numpy import load_file, save_file

from pipeline import Project
from pipeline.features.term_counts import all_pool_words
from pipeline.model.encoders.files import load_encoder
from pipeline.model.encoders.hub import Snapshot
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names
from pipeline.model.encoders.runtime import OnnxEncoder
from pipeline.numerics.terms import count_words

(DEFAULT,) = model_names(DEFAULT_ENCODER)


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the real encoder."""
    seen, encode = [], OnnxEncoder.encode
    monkeypatch.setattr(OnnxEncoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts))
    return seen


def test_only_new_and_corrected_queries_are_encoded(demo, encoded):
    demo.import_data(queries=["ferry to corfu", "RISOTTO"])
    demo.correct({"motel 6": "motel six"})
    demo.features()
    assert sorted(encoded) == ["ferry to corfu", "motel six"]


def test_no_query_is_encoded_twice_in_a_pool_larger_than_the_sample(tmp_path, example_answers, encoded):
    project = Project.init(tmp_path / "project", ["Travel", "Food"], sample_size=100)
    project.import_data(queries=list(example_answers)[:400])
    project.select(5)
    assert len(encoded) < 200
    for _ in range(2):
        project.predict_to(tmp_path / "all.tsv")
    assert len(encoded) == len(set(encoded)) == 402


def test_stored_counts_follow_additions_corrections_and_undoing(tiny):
    tiny.features()
    tiny.import_data(queries=["ski hire"])
    tiny.features()
    tiny.undo_import()
    tiny.import_data(queries=["red wine"])
    tiny.correct({"cheap flights": "cheap cheap trains"})
    snapshot = tiny.workspace.snapshot()
    stored = all_pool_words(tiny.workspace, snapshot)
    fresh = count_words(tiny.workspace.queries().keys(snapshot.pool.queries))
    assert sorted(stored.terms.to_pylist()) == sorted(fresh.terms.to_pylist())
    assert (stored.aligned(fresh.terms) != fresh.matrix).nnz == 0


def test_a_label_makes_the_model_stale_but_not_the_features(demo):
    demo.run()
    assert demo.status().stale == []
    demo.label("risotto", ["Home\\Cooking & Recipes"])
    assert demo.status().stale == ["train", "report"]


def test_other_weights_in_the_same_folder_make_everything_stale(tmp_path, example_answers):
    load_encoder(DEFAULT)
    folder = shutil.copytree(Snapshot(DEFAULT, download=False).find("tokenizer.json").parent, tmp_path / "encoder")
    texts = list(example_answers)[:50]

    def answers_of(name):
        project = Project.init(tmp_path / name, ["Travel", "Food", "Money"], encoder=str(folder))
        project.import_data(queries=texts)
        return project, project.predict(texts)

    project, before = answers_of("first")
    weights = load_file(folder / "model.safetensors")
    weights["embeddings.word_embeddings.weight"] = weights["embeddings.word_embeddings.weight"][::-1].copy()
    (folder / "model.safetensors").unlink()
    save_file(weights, folder / "model.safetensors")
    assert {"features", "train"} <= set(project.status().stale)
    assert project.predict(texts) == answers_of("second")[1] != before


def test_a_repository_is_pinned_at_first_use(tiny):
    tiny.configure(encoder="Xenova/all-MiniLM-L6-v2")
    tiny.train()
    assert re.fullmatch("Xenova/all-MiniLM-L6-v2@[0-9a-f]{40}", tiny.settings.encoder)
    assert not {"features", "train"} & set(tiny.status().stale)
