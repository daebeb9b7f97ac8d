"""Reads what a model's own files say about how its vectors are computed, and refuses what we cannot follow."""

import hashlib
import json
import mmap
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from pipeline.model.encoders.cache import file_digest, remembered
from pipeline.model.encoders.e5 import needs_e5_prompt
from pipeline.model.encoders.names import MAX_TOKENS
from pipeline.model.encoders.refusals import Incomplete, Refused

Find = Callable[[str], Path | None]  # a file by its name within the model; None if the model has no such file
Json = dict[str, Any]

GRAPH_VERSION = 3  # raise it when the graph or tokenizer that is built changes: it is part of every identity
WEIGHTS, EXPORTS = "model.safetensors", ("onnx/model.onnx", "model.onnx")
# A transformer is built from its weights if its config has these values, or leaves them out.
BUILDABLE = {
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "relative_attention_num_buckets": 32,
    "is_decoder": False,
    "auto_map": None,
}
SHAPE_KEYS = ("model_type", "hidden_size", "num_hidden_layers", "num_attention_heads", "layer_norm_eps")
COUNTS_AFTER_PADDING_ID = ("mpnet", "roberta", "xlm-roberta", "camembert")
# In the order in which sentence-transformers joins them.
POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
}
ACTIVATIONS = {"Identity": "Identity", "Tanh": "Tanh", "ReLU": "Relu", "Sigmoid": "Sigmoid"}  # PyTorch's to ONNX's
NORMALIZER_KEYS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


@dataclass(frozen=True)
class Dense:
    weights: Path
    activation: str


@dataclass(frozen=True)
class Normalize:
    pass


@dataclass(frozen=True)
class Description:
    """All that decides an encoder's vectors, and nothing else."""

    prompt: str
    tokenizer: Path
    max_tokens: int
    lower_case: bool
    bert_normalizer: Json  # overrides those of tokenizer.json, as in transformers
    model: Path  # weights, or an ONNX export
    external_data: dict[str, Path]
    shape: Json
    first_position: int
    pooling: tuple[str, ...]  # empty if the model does not say
    steps: tuple[Dense | Normalize, ...]  # after pooling
    kept_width: int | None

    def identity(self) -> str:
        content = json.dumps([GRAPH_VERSION, asdict(self)], default=file_digest, sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()


def describe(find: Find) -> Description:
    files = _Files(find)
    modules = files.modules()
    home = modules[0][1] if modules else ""
    config, overall = files.json(home, "config.json"), files.json("config_sentence_transformers.json")
    reading = files.json(home, "sentence_bert_config.json")
    if modules and not reading:  # early releases named the file after the architecture
        reading = files.json(home, f"sentence_{config.get('model_type')}_config.json")
    _refuse_other_kinds(config, overall, [kind for kind, _ in modules])
    if modules:
        pooling = files.json(modules[1][1], "config.json", required=True)
    else:
        pooling = files.json("1_Pooling/config.json")
        if files.optional("2_Dense/config.json") or ((overall or reading) and not pooling):
            raise Incomplete("its modules.json is missing")
    modes = _pooling_modes(pooling) if modules or pooling else ()
    steps = tuple(_dense(files, path) if kind == "Dense" else Normalize() for kind, path in modules[2:])
    tokenizer, tokenizing = files.required(home, "tokenizer.json"), files.json(home, "tokenizer_config.json")
    model, external_data = _model_files(files, home, config)
    prompt = _stated_prompt(overall)
    if prompt is None:
        prompt = "query: " if needs_e5_prompt(config, model, lambda: files.optional("README.md")) else ""
    if prompt and not pooling.get("include_prompt", True):
        raise Refused("it leaves its prompt out of pooling, which is not supported")
    first_position = config.get("pad_token_id", 1) + 1 if config.get("model_type") in COUNTS_AFTER_PADDING_ID else 0
    positions = config.get("max_position_embeddings", -1) - first_position
    limit = reading.get("max_seq_length") or tokenizing.get("model_max_length") or MAX_TOKENS
    return Description(
        prompt=prompt,
        tokenizer=tokenizer,
        max_tokens=int(min(MAX_TOKENS, limit, positions if positions > 0 else MAX_TOKENS)),
        lower_case=bool(reading.get("do_lower_case")),
        bert_normalizer=_bert_normalizer(tokenizing),
        model=model,
        external_data=external_data,
        shape={key: config[key] for key in SHAPE_KEYS if key in config},
        first_position=first_position,
        pooling=modes,
        steps=steps,
        kept_width=overall.get("truncate_dim"),
    )


class _Files:
    def __init__(self, find: Find) -> None:
        self._find = find

    def optional(self, *parts: str) -> Path | None:
        name = PurePosixPath(*parts)
        if name.is_absolute() or ".." in name.parts:
            raise Refused(f"it refers to {name}, which is outside its folder")
        return self._find(str(name))

    def required(self, *parts: str) -> Path:
        if path := self.optional(*parts):
            return path
        raise Incomplete(f"its {PurePosixPath(*parts)} is missing")

    def json(self, *parts: str, required: bool = False) -> Any:
        path = self.required(*parts) if required else self.optional(*parts)
        try:
            return json.loads(path.read_bytes()) if path else {}
        except ValueError as error:
            raise Refused(f"its {PurePosixPath(*parts)} is damaged") from error

    def modules(self) -> list[tuple[str, str]]:
        """The kind and folder of each step. Kinds from other packages keep their whole names."""
        return [
            (re.sub(r"^sentence_transformers\.(.*\.)?", "", each["type"]), each["path"])
            for each in self.json("modules.json")
        ]


def _refuse_other_kinds(config: Json, overall: Json, modules: list[str]) -> None:
    # A model that is given a pooling step is meant as an encoder, whatever it was first trained for.
    architecture = "" if "Pooling" in modules else "".join(config.get("architectures") or [])
    kind = overall.get("model_type", "SentenceTransformer")
    if kind == "CrossEncoder" or architecture.endswith("ForSequenceClassification"):
        raise Refused("it is a cross-encoder or classifier, which gives scores and no vectors")
    if kind != "SentenceTransformer" or re.search("For(?!MaskedLM|PreTraining)[A-Z]|LMHead", architecture):
        raise Refused(f"it is a {architecture or kind}, not a sentence encoder")
    if modules and (modules[:2] != ["Transformer", "Pooling"] or not {"Dense", "Normalize"}.issuperset(modules[2:])):
        raise Refused(
            f"its steps are {', '.join(modules)}; only Transformer, Pooling, then Dense or Normalize are supported"
        )


def _pooling_modes(pooling: Json) -> tuple[str, ...]:
    flags = [key for key in POOLING_FLAGS | pooling if key.startswith("pooling_mode_") and pooling.get(key)]
    stated = pooling.get("pooling_mode") or [POOLING_FLAGS.get(flag, flag) for flag in flags]
    modes = (stated,) if isinstance(stated, str) else tuple(stated)
    if not modes or not set(modes) <= set(POOLING_FLAGS.values()):
        raise Refused(f"its pooling is {', '.join(modes) or 'not stated'}, and only cls, mean and max are supported")
    return modes


def _dense(files: _Files, folder: str) -> Dense:
    config = files.json(folder, "config.json", required=True)
    activation = config.get("activation_function", "torch.nn.Tanh")
    operator = ACTIVATIONS.get(re.sub(r"^torch\.(.*\.)?", "", activation))
    if operator is None:
        raise Refused(f"its Dense step uses {activation}, and only {', '.join(ACTIVATIONS)} are supported")
    ends = {config.get("module_input_name"), config.get("module_output_name")}
    if config.get("use_residual") or not ends <= {None, "sentence_embedding"}:
        raise Refused("its Dense step is more than a layer on the pooled vector, which is not supported")
    return Dense(files.required(folder, WEIGHTS), operator)


def _bert_normalizer(tokenizing: Json) -> Json:
    if tokenizing.get("tokenizer_class") in ("PreTrainedTokenizerFast", "TokenizersBackend"):
        return {}  # these take tokenizer.json as it is
    return {new: tokenizing[old] for old, new in NORMALIZER_KEYS.items() if old in tokenizing}


def _stated_prompt(overall: Json) -> str | None:
    prompts = overall.get("prompts") or {}
    if default := overall.get("default_prompt_name"):
        return prompts[default] or ""
    return prompts.get("query") or None  # sentence-transformers saves an empty one for any model that names none


def _model_files(files: _Files, home: str, config: Json) -> tuple[Path, dict[str, Path]]:
    is_plain = all(config.get(key, value) == value for key, value in BUILDABLE.items())
    if config.get("model_type") in ("bert", "mpnet") and is_plain and (weights := files.optional(home, WEIGHTS)):
        return weights, {}
    for name in EXPORTS:
        if export := files.optional(home, name):
            beside = str(PurePosixPath(home, name).parent)
            return export, {location: files.required(beside, location) for location in _data_locations(export)}
    raise Incomplete(f"it needs either model.onnx or a plain BERT or MPNet {WEIGHTS} with its config.json")


def _data_locations(export: Path) -> list[str]:
    """The files in which an export keeps its weights. Found by their protobuf entries, as onnx is slow to import."""

    def search() -> bytes:
        with export.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            entries = re.findall(rb"\n\x08location\x12([\x01-\x7f])(?=(.{1,127}))", content, re.DOTALL)
        return b"\n".join(sorted({rest[: ord(length)] for length, rest in entries}))

    return remembered(f"{file_digest(export)}.locations", search).decode().splitlines()
