import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from pipeline import Project, UserError
from pipeline.model.encoders.files import load_encoder
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names

(DEFAULT,) = model_names(DEFAULT_ENCODER)


def test_the_built_graph_matches_the_published_export(example_answers):
    texts = [*list(example_answers)[:200], "word " * 500]
    built, published = (load_encoder(name).encode(texts).astype(float) for name in (DEFAULT, "Xenova/all-MiniLM-L6-v2"))
    cosines = (built * published).sum(axis=1)
    assert cosines.mean() > 0.995
    assert cosines.min() > 0.98


def test_a_vector_does_not_depend_on_its_batch(example_answers):
    texts, encoder = list(example_answers)[:100], load_encoder(DEFAULT)
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    assert encoder.encode(texts) == pytest.approx(alone, abs=1e-3)


def test_an_encoder_loads_from_a_folder(tmp_path):
    load_encoder(DEFAULT)
    folder = shutil.copytree(Path(hf_hub_download(DEFAULT, "tokenizer.json")).parent, tmp_path / "model")
    project = Project.init(tmp_path / "project", ["Travel", "Food"], encoder=str(folder))
    project.import_data(queries=["cheap flights", "pasta recipes"])
    assert project.predict(["pizza dough"])[0].categories == ("Food",)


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
