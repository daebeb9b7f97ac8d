"""Turns texts into unit-length vectors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from pipeline.model.encoders.files import find_encoder, unavailable
from pipeline.model.encoders.names import MAX_TOKENS
from pipeline.numerics.cores import map_on_cores

TOKENS_PER_BATCH = 384  # small enough for a batch's activations to stay in the processor's cache
CHARACTERS_READ = 16 * MAX_TOKENS


class Encoder:
    def __init__(self, name: str) -> None:
        files = find_encoder(name)
        options = onnxruntime.SessionOptions()
        # A batch for each core beats sharing one batch: short texts make matrices too small to split well.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer)).compile()
            self._session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a common base class for its errors
            if isinstance(error, MemoryError) or "bad_alloc" in str(error):
                raise MemoryError from error
            raise unavailable(name, "its files are damaged") from error
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._pools_first_token = files.pools_first_token
        self._prefix = "query: " if "e5-" in name.rsplit("/", 1)[-1] else ""  # the E5 family was trained with it

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, width), in the half precision that is stored, so that fresh and cached vectors are equal."""
        prompts = [self._prefix + text[:CHARACTERS_READ] for text in texts]
        encodings = self._tokenizer.encode_batch(prompts, padding=None, truncation=Truncation(MAX_TOKENS))
        token_ids = [encoding.ids for encoding in encodings]
        batches = _equal_length_batches(token_ids)
        parts = map_on_cores(self._run, [np.array([token_ids[row] for row in rows]) for rows in batches])
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))]

    def _run(self, token_ids: np.ndarray) -> np.ndarray:
        known = {"input_ids": token_ids, "attention_mask": np.ones_like(token_ids), "token_type_ids": 0 * token_ids}
        tokens = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        pooled = tokens[:, 0] if self._pools_first_token else tokens.mean(axis=1)
        return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True)).astype(np.float16)


@cache
def load_encoder(name: str) -> Encoder:
    return Encoder(name)


def _equal_length_batches(token_ids: list[list[int]]) -> list[list[int]]:
    """Rows grouped by length, so that no work is spent on padding."""
    rows_by_length = defaultdict(list)
    for row, tokens in enumerate(token_ids):
        rows_by_length[len(tokens)].append(row)
    batches = []
    for length, rows in rows_by_length.items():
        size = TOKENS_PER_BATCH // length
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches
