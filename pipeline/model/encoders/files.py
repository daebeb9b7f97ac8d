"""Loads an encoder by name: an absolute folder, or a Hugging Face repository with an optional `@revision`."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from pipeline.errors import UserError
from pipeline.model.encoders.cache import remembered
from pipeline.model.encoders.description import Description, describe
from pipeline.model.encoders.hub import Snapshot
from pipeline.model.encoders.names import DEFAULT_ENCODER, MULTILINGUAL_MODEL, PINNED_COMMITS, PRESETS, model_names
from pipeline.model.encoders.refusals import Incomplete, Refused, failing_as

if TYPE_CHECKING:
    from pipeline.model.encoders.runtime import OnnxEncoder

_loaded: dict[str, "OnnxEncoder"] = {}
_loading = Lock()


def load_encoder(name: str) -> "OnnxEncoder":
    """Downloads what is missing. The same object is returned for as long as the encoder's content stays the same."""
    from pipeline.model.encoders.runtime import OnnxEncoder

    with _loading, _explained(name), _reading():
        description = _describe(name, download=True)
        identity = description.identity()
        if name not in _loaded or _loaded[name].identity != identity:
            tokenizer, graph = (
                remembered(f"{identity}.{part}", partial(_build, part, name, description, identity))
                for part in ("tokenizer", "graph")
            )
            _loaded[name] = OnnxEncoder(graph, tokenizer, description.prompt, identity)
        return _loaded[name]


def encoder_identity(name: str) -> str | None:
    """A digest of the encoder's content, or None if its files are not all here. It is quick, and never downloads."""
    try:
        with _reading():
            return _describe(name, download=False).identity()
    except Incomplete:
        return None
    except Refused as refusal:  # commands that encode nothing go on working, and what was encoded before is stale
        return hashlib.sha256(ascii(refusal).encode()).hexdigest()


def pinned(setting: str) -> str:
    """A repository's setting with its commit, so that it stays the same model. Presets and folders are unchanged."""
    if setting.lower() in PRESETS or Path(setting).is_absolute():
        return setting
    (name,) = model_names(setting)
    if name in PINNED_COMMITS:
        return setting
    with _explained(name):
        return f"{setting.partition('@')[0]}@{Snapshot(name, download=True).commit}"


def _describe(name: str, download: bool) -> Description:
    if not Path(name).is_absolute():
        return describe(Snapshot(name, download=download).find)
    if not Path(name).is_dir():
        raise Incomplete("there is no such folder")
    return describe(partial(_find_in_folder, Path(name)))


def _find_in_folder(folder: Path, file: str) -> Path | None:
    path = folder / file
    if path.exists():
        return path
    if path.is_symlink():  # as when a snapshot is copied out of the hub's cache
        raise Incomplete(f"its {file} is a link to a file that is missing")
    return None


def _build(part: str, name: str, description: Description, identity: str) -> bytes:
    from pipeline.model.encoders.graph import build_graph, build_tokenizer

    built = build_graph(description) if part == "graph" else build_tokenizer(description)
    if encoder_identity(name) != identity:
        raise Refused("its files changed while they were read. Try again")
    return built


def _reading() -> AbstractContextManager[None]:
    def refusal(error: Exception) -> Refused:
        detail = " ".join(str(error).split())[:200]
        return Refused(f"its files are damaged or do not fit together ({type(error).__name__}: {detail})")

    return failing_as(refusal)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        purpose = f" It is needed for languages other than English, which {DEFAULT_ENCODER} reads poorly."
        raise UserError(
            f"Cannot load the encoder {name}: {refusal}.{purpose if name.endswith(MULTILINGUAL_MODEL) else ''} "
            "You can use another model, a downloaded copy (--encoder FOLDER) or tf-idf alone (--encoder none); "
            "in an existing project, set `encoder` in protolabel.toml."
        ) from refusal
