"""Finds an encoder's files, in a folder or on Hugging Face."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.files.atomic import whole_file

TOKENIZER, CONFIG, WEIGHTS, POOLING = "tokenizer.json", "config.json", "model.safetensors", "1_Pooling/config.json"
READY_GRAPHS = ("onnx/model.onnx", "model.onnx")
BUILDABLE_TYPES = ("bert", "mpnet")
GRAPH_VERSION = 1  # raise it when graph.py changes, so that cached graphs are built again


@dataclass(frozen=True)
class EncoderFiles:
    tokenizer: Path
    graph: Path | bytes
    pools_first_token: bool


def find_encoder(name: str) -> EncoderFiles:
    folder = Path(name) if Path(name).is_absolute() else _cached_snapshot(name) or _download(name)
    model = _model_file(folder)
    if model is None:
        raise unavailable(name, f"it needs {TOKENIZER}, and either model.onnx or a BERT or MPNet {WEIGHTS}")
    pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
    graph = _built_graph(model) if model.name == WEIGHTS else model
    return EncoderFiles(folder / TOKENIZER, graph, bool(pooling.get("pooling_mode_cls_token")))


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


def _built_graph(weights: Path) -> Path | bytes:
    status = weights.stat()
    identity = f"{GRAPH_VERSION} {weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    cached = Path(constants.HF_ASSETS_CACHE, "protolabel", hashlib.sha256(identity.encode()).hexdigest() + ".onnx")
    if cached.exists():
        return cached

    from safetensors.numpy import load_file

    from pipeline.model.encoders.graph import build_graph

    graph = build_graph(json.loads(weights.with_name(CONFIG).read_bytes()), load_file(weights))
    with suppress(OSError, UserError):  # without a writable cache the graph is built at each start
        cached.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(cached) as temporary:
            temporary.write_bytes(graph)
    return graph
