"""Moving data in and out of Arrow without importing pandas.

`pa.array`, `pa.scalar` and `to_numpy` all import it, as does any kernel that is handed a numpy array or a Python
value. That import takes longer than most commands do.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa


def from_strings(strings: Iterable[str]) -> pa.Array:
    builder = pa.lib.StringBuilder()
    builder.append_values(strings)
    return builder.finish()


def from_integers(values: np.ndarray) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_integers(values: pa.Array) -> np.ndarray:
    """A read-only view of an integer array without nulls."""
    return np.from_dlpack(values)


def to_mask(values: pa.Array) -> np.ndarray:
    return to_integers(values.cast(pa.uint8())).astype(bool)


def take(values: pa.Array, indices: np.ndarray) -> pa.Array:
    return values.take(from_integers(indices))
