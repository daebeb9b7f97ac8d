"""Values to bytes and back: MessagePack behind a checksum. Reading never runs stored code."""

import zlib
from typing import Any, TypeVar

import msgspec
import numpy as np
import pyarrow as pa

T = TypeVar("T")
CHECKSUM_SIZE = 4


class BadValueError(ValueError):
    """A value is missing, or is not the one that was written."""


def seal(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(CHECKSUM_SIZE) + payload


def unseal(data: bytes | memoryview) -> memoryview:
    payload = memoryview(data)[CHECKSUM_SIZE:]
    if zlib.crc32(payload) != int.from_bytes(data[:CHECKSUM_SIZE]):
        raise BadValueError
    return payload


def pack(value: object, header: bytes = b"") -> bytes:
    """Takes dataclasses, containers and scalars, numpy arrays, CSR matrices and Arrow arrays."""
    return seal(header + msgspec.msgpack.encode(value, enc_hook=_to_plain))


def unpack(data: bytes | memoryview, kind: type[T], header: bytes = b"") -> T:
    """The result owns its memory, so it outlives the transaction that `data` came from."""
    payload = unseal(data)
    if payload[: len(header)] != header:
        raise BadValueError
    try:
        return msgspec.msgpack.decode(payload[len(header) :], type=kind, dec_hook=_from_plain)
    except msgspec.DecodeError as error:
        raise BadValueError from error


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, pa.Array):
        batch = pa.record_batch([value], ["values"])
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        return memoryview(sink.getvalue())
    if getattr(value, "format", None) == "csr":
        return value.shape, value.data, value.indices, value.indptr
    raise NotImplementedError(f"cannot store a {type(value).__name__}")


def _from_plain(kind: Any, plain: Any) -> Any:
    if kind is np.ndarray:
        dtype, shape, data = plain
        return np.frombuffer(data, dtype).reshape(shape)
    if kind is pa.Array:
        return pa.ipc.open_stream(plain).read_next_batch().column(0)
    # The remaining kind is scipy's CSR class. Copies, because scipy sorts a matrix in place.
    shape, *arrays = plain
    return kind(tuple(_from_plain(np.ndarray, array).copy() for array in arrays), shape=tuple(shape))
