"""Finds an encoder's files, in a folder or on Hugging Face."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.model.encoders.cache import file_digest, remembered
from pipeline.model.encoders.names import MAX_TOKENS

if TYPE_CHECKING:
    from pipeline.model.encoders.runtime import OnnxEncoder

TOKENIZER, CONFIG, WEIGHTS, POOLING = "tokenizer.json", "config.json", "model.safetensors", "1_Pooling/config.json"
READY_GRAPHS = ("onnx/model.onnx", "model.onnx")
BUILDABLE_TYPES = ("bert", "mpnet")
GRAPH_VERSION = 2  # raise it when graph.py changes, so that cached graphs are built again


_loaded: dict[str, "OnnxEncoder"] = {}


def encoder_identity(name: str) -> str | None:
    """A digest of the encoder's content, or None if its files are not here yet. It never downloads."""
    folder = Path(name) if Path(name).is_absolute() else _cached_snapshot(name)
    model = folder and _model_file(folder)
    if not folder or not model:
        return None
    digests = [file_digest(each) for each in (model, folder / TOKENIZER, folder / POOLING) if each.exists()]
    return hashlib.sha256(f"{GRAPH_VERSION} {digests} {_prompt(name)}".encode()).hexdigest()


def load_encoder(name: str) -> "OnnxEncoder":
    from pipeline.model.encoders.runtime import OnnxEncoder

    folder = Path(name) if Path(name).is_absolute() else _cached_snapshot(name) or _download(name)
    model, identity = _model_file(folder), encoder_identity(name)
    if model is None or identity is None:
        raise unavailable(name, f"it needs {TOKENIZER}, and either model.onnx or a BERT or MPNet {WEIGHTS}")
    if identity not in _loaded:
        tokenizer = json.loads((folder / TOKENIZER).read_bytes())
        tokenizer |= {
            "padding": None,
            "truncation": {"max_length": MAX_TOKENS, "strategy": "LongestFirst", "stride": 0},
        }
        graph = remembered(f"{identity}.onnx", lambda: _graph(folder, model))
        _loaded[identity] = OnnxEncoder(graph, json.dumps(tokenizer).encode(), _prompt(name), identity)
    return _loaded[identity]


def pinned(setting: str) -> str:
    """The setting with its repository's commit."""
    return setting


def _prompt(name: str) -> str:
    return "query: " if "e5-" in name.rsplit("/", 1)[-1] else ""


def unavailable(name: str, cause: str) -> UserError:
    return UserError(
        f"Cannot load the encoder {name}: {cause}. Check the name and the connection to huggingface.co, or use a "
        "downloaded copy (--encoder FOLDER) or tf-idf alone (--encoder none); in an existing project, set `encoder` "
        "in protolabel.toml."
    )


def _is_buildable(folder: Path) -> bool:
    config = json.loads((folder / CONFIG).read_bytes()) if (folder / CONFIG).exists() else {}
    return config.get("model_type") in BUILDABLE_TYPES and config.get("hidden_act") == "gelu"


def _model_file(folder: Path) -> Path | None:
    if not (folder / TOKENIZER).exists():
        return None
    candidates = (WEIGHTS, *READY_GRAPHS) if _is_buildable(folder) else READY_GRAPHS
    return next((folder / each for each in candidates if (folder / each).exists()), None)


def _cached_snapshot(repository: str) -> Path | None:
    """Reads the hub cache's documented layout, since importing its client takes longer than loading the model."""
    home = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    if not (home / "refs" / "main").exists():
        return None
    folder = home / "snapshots" / (home / "refs" / "main").read_text().strip()
    return folder if _model_file(folder) else None


def _download(repository: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = Path(hf_hub_download(repository, TOKENIZER)).parent
        for optional in (CONFIG, POOLING):
            with suppress(EntryNotFoundError):
                hf_hub_download(repository, optional)
        for model in (WEIGHTS, *READY_GRAPHS) if _is_buildable(folder) else READY_GRAPHS:
            with suppress(EntryNotFoundError):
                hf_hub_download(repository, model)
                break
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        raise unavailable(repository, f"it could not be downloaded ({type(error).__name__})") from error
    return folder


def _graph(folder: Path, model: Path) -> bytes:
    import onnx
    from safetensors.numpy import load_file

    from pipeline.model.encoders.graph import build_graph, pooled

    pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
    if model.name == WEIGHTS:
        tokens = onnx.load_from_string(build_graph(json.loads((folder / CONFIG).read_bytes()), load_file(model)))
    else:
        tokens = onnx.load(model)
    return pooled(tokens, bool(pooling.get("pooling_mode_cls_token")))
