"""Recognises the E5 family, which was trained with "query: " before each text but has no setting that says so."""

import hashlib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pipeline.model.encoders.cache import file_digest, remembered

CARD_SENTENCE = b'should start with "query: "'
# One tensor's digest, in half precision, so that it is the same in copies that were saved anew without the card.
TENSOR, E5_SMALL_V2 = "embeddings.LayerNorm.bias", b"f17b83feaabde06cd0d1c639c519025cbdebd06f34a886ea7cb077c30e07ead9"


def needs_e5_prompt(config: Mapping[str, Any], model: Path, find_card: Callable[[], Path | None]) -> bool:
    if re.match("intfloat/(multilingual-)?e5-(small|base|large)(?!-instruct)", config.get("_name_or_path") or ""):
        return True
    is_weights = model.suffix == ".safetensors"
    if is_weights and remembered(f"{file_digest(model)}.tensor", lambda: _tensor_digest(model)) == E5_SMALL_V2:
        return True
    card = find_card()
    return card is not None and CARD_SENTENCE in card.read_bytes()


def _tensor_digest(weights: Path) -> bytes:
    from safetensors import safe_open

    with safe_open(weights, "np") as tensors:
        names = tensors.keys()
        if TENSOR not in names or tensors.get_slice(TENSOR).get_dtype() not in ("F32", "F16"):
            return b""
        return hashlib.sha256(tensors.get_tensor(TENSOR).astype("<f2").tobytes()).hexdigest().encode()
