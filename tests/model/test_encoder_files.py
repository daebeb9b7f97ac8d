"""An encoder does what its files say, or is refused; and its identity follows its content."""

import os
import shutil
import time
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import pytest
from huggingface_hub import constants
from onnx import TensorProto
from onnx.helper import make_node

from pipeline import UserError
from pipeline.model.encoders import cache, files, hub
from pipeline.model.encoders.files import encoder_identity, load_encoder, pinned
from tests.model.tiny_encoders import (
    PLACES,
    TABLE,
    TEXTS,
    TOKENIZER,
    WIDTH,
    bert_files,
    export,
    modules,
    tiny_files,
    tokens,
    unit,
    write,
)

POOLING, OVERALL, READING = "1_Pooling/config.json", "config_sentence_transformers.json", "sentence_bert_config.json"
BARE = {"modules.json": None, POOLING: None}
MATRIX, BIAS = TABLE[20:25], TABLE[30, :5]
DENSE = {
    "modules.json": modules("Dense", "Normalize"),
    "2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
    "2_Dense/model.safetensors": {"linear.weight": MATRIX, "linear.bias": BIAS},
}
WITH_POSITIONS = export(
    make_node("Gather", ["places", "position_ids"], ["placed"]),
    make_node("Add", ["last_hidden_state", "placed"], ["sum"]),
    inputs=["attention_mask", "token_type_ids", "position_ids"],
    outputs=["sum"],
)


def pooled_as(name, *others):
    step = make_node("ReduceMax", ["last_hidden_state"], [name], axes=[1], keepdims=0)
    return export(step, outputs=[name, *others])


def mean(text):
    return tokens(text).mean(0)


def maximum(text):
    return tokens(text).max(0)


def first(text):
    return tokens(text)[0]


@pytest.fixture(autouse=True)
def caches(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub, "_listings", {})
    monkeypatch.setattr(files, "_loaded", {})


FOLLOWED = {
    "mean": ({}, mean),
    "no word on pooling": (BARE, mean),
    "cls": ({POOLING: {"pooling_mode": "cls"}}, first),
    "cls as a flag": ({POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}, first),
    "cls without modules": (BARE | {POOLING: {"pooling_mode": "cls"}}, first),
    "max": ({POOLING: {"pooling_mode": "max"}}, maximum),
    "two flags": (
        {POOLING: {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}},
        lambda text: [*maximum(text), *mean(text)],
    ),
    "dense": (DENSE, lambda text: np.tanh(MATRIX @ mean(text) + BIAS)),
    "normalize before dense": (
        {name.replace("2_", "3_"): each for name, each in DENSE.items()}
        | {"modules.json": modules("Normalize", "Dense")},
        lambda text: np.tanh(MATRIX @ unit(mean(text)) + BIAS),
    ),
    "fewer dimensions": ({OVERALL: {"truncate_dim": 3}}, lambda text: mean(text)[:3]),
    "few tokens": ({READING: {"max_seq_length": 1}}, first),
    "few tokens by the tokenizer": ({"tokenizer_config.json": {"model_max_length": 1}}, first),
    "query prompt": ({OVERALL: {"prompts": {"query": "find "}}}, lambda text: mean(f"find {text}")),
    "default prompt": (
        {OVERALL: {"prompts": {"query": "red ", "any": "find "}, "default_prompt_name": "any"}},
        lambda text: mean(f"find {text}"),
    ),
    "E5's card": ({"README.md": b'Each text should start with "query: " or'}, lambda text: mean(f"query : {text}")),
    "E5's export": ({"config.json": {"_name_or_path": "intfloat/e5-base-v2"}}, lambda text: mean(f"query : {text}")),
    "positions": ({"model.onnx": WITH_POSITIONS}, lambda text: (tokens(text) + PLACES[: len(text.split())]).mean(0)),
    "RoBERTa's positions": (
        {"model.onnx": WITH_POSITIONS, "config.json": {"model_type": "xlm-roberta", "pad_token_id": 1}},
        lambda text: (tokens(text) + PLACES[2:][: len(text.split())]).mean(0),
    ),
    "32-bit ids": ({"model.onnx": export(inputs=["attention_mask"], kind=TensorProto.INT32)}, mean),
    "16-bit output": ({"model.onnx": export(table=TABLE.astype(np.float16))}, mean),
    "new opset": ({"model.onnx": export(opset=19)}, mean),
    "one text at a time": ({"model.onnx": export(size=[1, "t"])}, mean),
    "pooled output": (BARE | {"model.onnx": pooled_as("embedding")}, maximum),
    "pooled output first": (BARE | {"model.onnx": pooled_as("sentence_embedding", "last_hidden_state")}, maximum),
    "pooled output after dense": (DENSE | {"model.onnx": pooled_as("sentence_embedding")}, maximum),
    "BERT's pooler first": (BARE | {"model.onnx": pooled_as("pooler_output", "last_hidden_state")}, mean),
}


@pytest.mark.parametrize("case", FOLLOWED)
def test_an_encoder_does_what_its_files_say(case, tmp_path):
    changes, vector = FOLLOWED[case]
    encoder = load_encoder(write(tmp_path / "e5-by-name-only", tiny_files(changes)))
    assert encoder.encode(TEXTS) == pytest.approx(unit([vector(text) for text in TEXTS]), abs=2e-3)
    onnx.checker.check_model(encoder.graph, full_check=True)
    graph = onnx.load_from_string(encoder.graph).graph
    assert ([each.name for each in graph.input], len(graph.output)) == (["input_ids"], 1)


REFUSED = {
    "tokenizer.json is missing": {"tokenizer.json": None},
    "needs either model.onnx": {"model.onnx": None},
    "1_Pooling/config.json is missing": {POOLING: None},
    "modules.json is missing": DENSE | {"modules.json": None},
    "its modules.json is missing": BARE | {READING: {"max_seq_length": 9}},
    "2_Dense/model.safetensors is missing": DENSE | {"2_Dense/model.safetensors": None},
    "1_Pooling/config.json is damaged": {POOLING: b"{"},
    "pooling is lasttoken": {POOLING: {"pooling_mode": "lasttoken"}},
    "pooling is pooling_mode_weightedmean": {POOLING: {"pooling_mode_weightedmean_tokens": True}},
    "pooling is not stated": {POOLING: {}},
    "steps are Transformer, Pooling, LSTM": {"modules.json": modules("LSTM")},
    "uses torch.nn.Mish": DENSE | {"2_Dense/config.json": {"activation_function": "torch.nn.Mish"}},
    "more than a layer": DENSE | {"2_Dense/config.json": {"use_residual": True}},
    "prompt out of pooling": {
        POOLING: {"pooling_mode": "mean", "include_prompt": False},
        OVERALL: {"prompts": {"query": "find "}},
    },
    "outside its folder": {"modules.json": [modules()[0], modules()[1] | {"path": "../other"}]},
    "is a cross-encoder": BARE | {"config.json": {"architectures": ["BertForSequenceClassification"]}},
    "a cross-encoder or classifier": {OVERALL: {"model_type": "CrossEncoder"}},
    "gives logits": BARE | {"model.onnx": pooled_as("logits")},
    "gives embedding": DENSE | {"model.onnx": pooled_as("embedding")},
    "not a sentence encoder": BARE | {"config.json": {"architectures": ["Qwen3ForCausalLM"]}},
    "not supported, task_id": {"model.onnx": export(inputs=["task_id"])},
    "where they start": {"model.onnx": WITH_POSITIONS, "config.json": None},
    "one fixed size": {"model.onnx": export(size=[1, 128])},
    "not numbers": {"model.onnx": export(table=TABLE * np.nan)},
    "do not fit together": {"model.onnx": export(table=TABLE[:4])},
    "files are damaged": {"model.onnx": b"version https://git-lfs"},
    "its files are damaged": {"tokenizer.json": b'{"model": 1}'},
    "are damaged": bert_files() | {"model.safetensors": b"half a file"},
    "plain BERT": bert_files(position_embedding_type="relative_key"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_followed_is_refused(cause, tmp_path):
    folder = write(tmp_path / "model", tiny_files(REFUSED[cause]))
    with pytest.raises(UserError, match=f"Cannot load the encoder .*{cause}"):
        load_encoder(folder)
    assert encoder_identity(folder) != encoder_identity(write(tmp_path / "sound", tiny_files()))


def test_a_broken_link_is_not_an_absent_file(tmp_path):
    folder = write(tmp_path / "model", tiny_files())
    Path(folder, OVERALL).symlink_to("gone")
    with pytest.raises(UserError, match="link"):
        load_encoder(folder)


def test_texts_are_put_in_lower_case_only_if_the_model_says_so(tmp_path):
    bert = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "lowercase": False}
    bert["strip_accents"] = None
    for changes, seen in [
        ({}, "[UNK]"),
        ({READING: {"do_lower_case": True}}, "red"),
        ({"tokenizer.json": TOKENIZER | {"normalizer": bert}, "tokenizer_config.json": {"do_lower_case": True}}, "red"),
    ]:
        encoder = load_encoder(write(tmp_path / str(len(changes)), tiny_files(changes)))
        assert encoder.encode(["RED"])[0] == pytest.approx(unit(mean(seen)), abs=1e-3)


def test_a_quantized_export_does_not_mix_the_texts_of_a_batch(tmp_path):
    quantized = export(
        make_node("DynamicQuantizeLinear", ["last_hidden_state"], ["whole", "scale", "zero"]),
        make_node("DequantizeLinear", ["whole", "scale", "zero"], ["rounded"]),
        outputs=["rounded"],
    )
    encoder = load_encoder(write(tmp_path / "model", tiny_files({"model.onnx": quantized})))
    assert np.array_equal(encoder.encode(TEXTS), np.concatenate([encoder.encode([text]) for text in TEXTS]))


def test_empty_and_long_texts_fit_a_model_with_no_special_tokens_and_few_positions(tmp_path):
    encoder = load_encoder(write(tmp_path / "model", bert_files()))
    assert encoder.encode([]).shape == (0, WIDTH)
    for texts in ([""], ["", "red " * 500]):
        assert np.linalg.norm(encoder.encode(texts), axis=1) == pytest.approx(1, abs=2e-3)


def test_other_weights_in_the_same_folder_are_another_encoder(tmp_path):
    folder = write(tmp_path / "model", bert_files())
    weights = Path(folder, "model.safetensors")
    time.sleep(2 * cache.FINE_TICK_NS / 1e9)  # so that its digest is remembered
    before, status = load_encoder(folder), weights.stat()
    assert load_encoder(folder) is before
    weights.write_bytes(Path(write(tmp_path / "other", bert_files(seed=1)), weights.name).read_bytes())
    os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(2 * cache.FINE_TICK_NS / 1e9)
    after = load_encoder(folder)
    assert before.identity != after.identity == encoder_identity(folder) == encoder_identity(str(tmp_path / "other"))
    assert not np.allclose(before.encode(TEXTS), after.encode(TEXTS), atol=0.1)


def test_whatever_changes_the_vectors_changes_the_identity(tmp_path):
    same_vectors = {"cls as a flag", "cls without modules", "few tokens by the tokenizer", "default prompt"}
    changes = [changes for case, (changes, _) in FOLLOWED.items() if case not in same_vectors] + [
        DENSE | {"2_Dense/model.safetensors": {"linear.weight": MATRIX}},
        {"tokenizer.json": TOKENIZER | {"normalizer": {"type": "Lowercase"}}},
    ]
    identities = {encoder_identity(write(tmp_path / str(n), tiny_files(each))) for n, each in enumerate(changes)}
    assert len(identities - {None}) == len(changes)


def test_a_damaged_or_unwritable_cache_costs_only_time(tmp_path, monkeypatch):
    folder = write(tmp_path / "model", bert_files())
    sound = load_encoder(folder)
    for path in Path(constants.HF_ASSETS_CACHE, "protolabel").iterdir():
        path.write_bytes(path.read_bytes()[:-1] + b"?")
    for assets in (constants.HF_ASSETS_CACHE, f"{folder}/config.json/below a file"):
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", assets)
        files._loaded.clear()
        assert load_encoder(folder).__reduce__() == sound.__reduce__()


class FakeHub:
    """Stands in for the two calls of the hub's client, and lays files out in the cache as it does."""

    def __init__(self, folder):
        self.folder, self.main, self.failing = folder, None, set()

    def publish(self, commit, content):
        self.main = commit
        return write(self.folder / commit, content)

    def model_info(self, repository, revision, timeout):
        if "listing" in self.failing:
            raise ConnectionError
        home = self.folder / revision
        siblings = [{"rfilename": path.relative_to(home).as_posix()} for path in home.rglob("*.*")]
        return huggingface_hub.ModelInfo(id=repository, siblings=siblings)

    def hf_hub_download(self, repository, file, revision, cache_dir):
        if file in self.failing:
            raise huggingface_hub.errors.LocalEntryNotFoundError("unreachable")
        home = cache_dir / f"models--{repository.replace('/', '--')}"
        if revision == "main":
            revision = self.main
            write(home, {"refs/main": revision.encode()})
        path = home / "snapshots" / revision / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(self.folder / revision / file)
        return path


@pytest.fixture
def fake_hub(tmp_path, monkeypatch):
    fake = FakeHub(tmp_path / "published")
    for call in ("model_info", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, call, getattr(fake, call))
    return fake


@pytest.mark.parametrize("failing", ["listing", "modules.json", POOLING, OVERALL, "model.onnx"])
def test_a_failed_download_is_refused_and_later_completed(fake_hub, failing):
    content = tiny_files({POOLING: {"pooling_mode": "cls"}, OVERALL: {"truncate_dim": 4}})
    folder = fake_hub.publish("a" * 40, content)
    fake_hub.failing = {failing}
    with pytest.raises(UserError, match="could not be downloaded"):
        load_encoder("owner/model")
    assert encoder_identity("owner/model") is None
    fake_hub.failing = set()
    assert load_encoder("owner/model").encode(TEXTS) == pytest.approx(unit([first(t)[:4] for t in TEXTS]), abs=1e-3)

    hub._listings.clear()
    fake_hub.failing = {"listing", *content}
    assert load_encoder("owner/model").identity == encoder_identity("owner/model") == encoder_identity(folder)


def test_a_pinned_setting_stays_the_same_model_when_the_repository_moves_on(fake_hub):
    old = fake_hub.publish("a" * 40, bert_files())
    setting = pinned("owner/model")
    assert setting == pinned(setting) == pinned("owner/model@main") == f"owner/model@{'a' * 40}"
    new = fake_hub.publish("b" * 40, bert_files(seed=1))
    shutil.rmtree(constants.HF_HUB_CACHE)
    assert load_encoder("owner/model").identity == encoder_identity(new)
    assert load_encoder(setting).identity == encoder_identity(old) != encoder_identity(new)


def test_presets_and_folders_need_no_pinning(fake_hub, tmp_path):
    settings = ["none", "Best", "all-MiniLM-L6-v2", "intfloat/e5-small-v2", str(tmp_path / "a@b")]
    assert list(map(pinned, settings)) == settings


def test_an_export_may_keep_its_weights_in_another_file(fake_hub):
    def publish(commit, table):
        folder = fake_hub.publish(commit, tiny_files({"model.onnx": None, "onnx/notes.txt": b""}))
        onnx.save(export(table=table), f"{folder}/onnx/model.onnx", save_as_external_data=True, location="weights.bin")
        return load_encoder(f"owner/model@{commit}")

    encoder, other = publish("a" * 40, TABLE), publish("b" * 40, -TABLE)
    assert encoder.encode(TEXTS) == pytest.approx(unit([mean(text) for text in TEXTS]), abs=1e-3)
    assert np.array_equal(other.encode(TEXTS), -encoder.encode(TEXTS))
