import os

import numpy as np
import pytest

from pipeline import Project
from pipeline.labelling.desk.finding import containing
from pipeline.model.encoders.names import DEFAULT_ENCODER, model_names

CATEGORIES = ["Weather", "Travel", "Food"]
ENGLISH = ["will it rain tomorrow", "cheap flights to new york", "how to make fried rice"]
CHINESE = [
    *("明天会下雨吗", "今天的天气怎么样", "北京的天气", "周末的天气预报", "上海明天的天气"),
    *("去上海的机票", "便宜的机票", "预订北京的酒店", "去东京的机票多少钱", "机票退款"),
]


def project_of(folder, queries, **settings):
    project = Project.init(folder / "project", CATEGORIES, max_labels=1, **settings)
    return project, str(project.import_data(queries=queries)[0])


def test_a_chinese_log_is_understood_by_default(tmp_path):
    project, said = project_of(tmp_path, CHINESE)
    assert "multilingual" in said
    assert "Chinese" in project.status().encoder
    assert 'chosen_encoder = "multilingual"' in (project.folder / "protolabel.toml").read_text()
    for fast in (False, True):
        answers = project.model(fast=fast).predict(["下雨的天气", "去巴黎的机票"])
        assert [answer.categories for answer in answers] == [("Weather",), ("Travel",)]


def test_the_choice_follows_imports_and_their_undoing(tmp_path):
    project, said = project_of(tmp_path, ENGLISH)
    assert "Encoder" not in said
    assert "mixed" in str(project.import_data(queries=CHINESE[:3])[0])
    assert project.workspace.snapshot().encoders == model_names("mixed")
    project.undo_import()
    assert project.status().encoder.startswith(DEFAULT_ENCODER)
    project.train()
    assert project.workspace.snapshot().encoders == model_names(DEFAULT_ENCODER)


@pytest.mark.parametrize(("encoder", "is_warned"), [(DEFAULT_ENCODER, True), ("none", False)])
def test_a_named_encoder_stands(tmp_path, encoder, is_warned):
    project, said = project_of(tmp_path, CHINESE, encoder=encoder)
    project.train()
    assert project.workspace.snapshot().encoders == model_names(encoder)
    assert ["reads only English" in text for text in (said, project.status().encoder)] == [is_warned] * 2


def test_without_the_multilingual_model_nothing_falls_back_or_is_lost(tmp_path, cli):
    project, _ = project_of(tmp_path, CHINESE)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    assert "languages other than English" in cli("features", project.folder, fails=True, env=offline).stderr
    assert "Encoder     multilingual" in cli("status", project.folder, env=offline).stdout


def test_clusters_of_chinese_queries_are_named_by_words(tmp_path):
    project, _ = project_of(tmp_path, CHINESE, encoder="none", clusters=2)
    assert {project.clusters.describe(node).name.split(",")[0] for node in (0, 1)} == {"天气", "机票"}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("北京酒店", ["预订北京的酒店"]),
        ("ราคาตั๋ว", ["ตั๋วราคาถูก"]),
        ("❤️🍕", ["🍕 i❤"]),
        ("👍🏽", ["ok👍"]),
        ("c++", ["c++"]),
    ],
)
def test_search_finds_words_without_spaces(tmp_path, typed, found):
    project, _ = project_of(tmp_path, [*CHINESE, "ตั๋วราคาถูก", "🍕 i❤", "🍕", "ok👍", "c++", "c"], encoder="none")
    table = project.workspace.queries()
    assert table.texts(np.flatnonzero(containing(table, typed))) == found
