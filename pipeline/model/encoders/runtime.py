"""Turns texts into unit-length vectors, from a graph and a tokenizer held in memory."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from threading import Lock

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer, Tokenizer

from pipeline.errors import UserError
from pipeline.model.encoders.names import MAX_TOKENS
from pipeline.model.encoders.refusals import failing_as
from pipeline.numerics.cores import map_on_threads

TOKENS_PER_BATCH = 384  # small enough for a batch's activations to stay in the processor's cache
CHARACTERS_READ = 16 * MAX_TOKENS
NO_TOKENS = [0]  # stands for an empty text where a tokenizer adds no tokens of its own


class OnnxEncoder:
    """Safe to call from several threads.

    `graph` is an ONNX model from `input_ids` (batch, tokens) to unit-length vectors (batch, width). `tokenizer` is a
    tokenizer.json that truncates and does not pad. `prompt` goes before each text.
    """

    def __init__(self, graph: bytes, tokenizer: bytes, prompt: str, identity: str) -> None:
        self.graph, self.tokenizer, self.prompt, self.identity = graph, tokenizer, prompt, identity
        self._opened: tuple[CompiledTokenizer, onnxruntime.InferenceSession] | None = None
        self._opening = Lock()

    def __reduce__(self) -> tuple[type, tuple[bytes, bytes, str, str]]:
        return type(self), (self.graph, self.tokenizer, self.prompt, self.identity)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, width), in the half precision that is stored, so that fresh and cached vectors are equal."""
        tokenizer, session = self._opened or self._open()
        # Half of a surrogate pair, which JSON can carry, is no text to the tokenizer.
        prompted = [self.prompt + text[:CHARACTERS_READ].encode(errors="ignore").decode() for text in texts]
        if len(prompted) == 1:
            return _run(session, [tokenizer.encode(prompted[0]).ids or NO_TOKENS])
        if not prompted:
            return self.encode([""])[:0]
        token_ids = [encoding.ids or NO_TOKENS for encoding in tokenizer.encode_batch(prompted)]
        batches = _equal_length_batches(token_ids, singly=session.get_inputs()[0].shape[0] == 1)
        parts = map_on_threads(partial(_run, session), [[token_ids[row] for row in rows] for rows in batches])
        return np.concatenate(parts)[np.argsort(np.concatenate(batches))]

    def _open(self) -> tuple[CompiledTokenizer, onnxruntime.InferenceSession]:
        with self._opening:
            if self._opened is None:
                with failing_as(lambda _: UserError("The encoder is damaged. Get a new copy of its file.")):
                    self._opened = Tokenizer.from_str(self.tokenizer.decode()).compile(), open_session(self.graph)
            return self._opened


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # A batch for each core beats sharing one batch: short texts make matrices too small to split well.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _run(session: onnxruntime.InferenceSession, token_ids: list[list[int]]) -> np.ndarray:
    return session.run(None, {"input_ids": np.array(token_ids, np.int64)})[0].astype(np.float16)


def _equal_length_batches(token_ids: list[list[int]], singly: bool) -> list[list[int]]:
    """Rows grouped by length, so that no work is spent on padding."""
    rows_by_length = defaultdict(list)
    for row, tokens in enumerate(token_ids):
        rows_by_length[len(tokens)].append(row)
    batches = []
    for length, rows in rows_by_length.items():
        size = 1 if singly else max(1, TOKENS_PER_BATCH // length)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches
