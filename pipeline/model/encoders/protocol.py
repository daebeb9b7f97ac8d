"""What a model asks of a sentence encoder."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class Encoder(Protocol):
    identity: str  # a digest of all that decides the vectors, so that those of two encoders are never mixed

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, width) in float16, each row of unit length."""
