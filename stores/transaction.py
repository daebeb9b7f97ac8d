"""Typed values under text keys, within one LMDB transaction."""

from collections.abc import Iterator
from typing import Any, TypeVar

from stores.codec import BadValueError, pack, unpack, unseal

T = TypeVar("T")


def numbered(prefix: str, number: int) -> str:
    """A key that sorts by its number."""
    return f"{prefix}/{number:012d}"


class Transaction:
    def __init__(self, raw: Any) -> None:
        self.raw = raw

    def header(self, key: bytes) -> bytes:
        """What stands before the value of this key, under its checksum."""
        return b""

    def all_keys(self) -> list[bytes]:
        return [bytes(key) for key in self.raw.cursor().iternext(values=False)]

    def get(self, key: str, kind: type[T]) -> T | None:
        data = self.raw.get(key.encode())
        return None if data is None else unpack(data, kind, self.header(key.encode()))

    def require(self, key: str, kind: type[T]) -> T:
        """A value whose absence is damage."""
        value = self.get(key, kind)
        if value is None:
            raise BadValueError(key)
        return value

    def put(self, key: str, value: object) -> None:
        self.raw.put(key.encode(), pack(value, self.header(key.encode())))

    def delete(self, key: str) -> None:
        self.raw.delete(key.encode())

    def scan(self, prefix: str, kind: type[T]) -> Iterator[T]:
        """The values under `numbered(prefix, n)`. They have no gaps, so one is damage and not the end."""
        number = 0
        while (value := self.get(numbered(prefix, number), kind)) is not None:
            yield value
            number += 1
        if self.raw.get(numbered(prefix, number + 1).encode()) is not None:
            raise BadValueError(prefix)

    def checked_items(self) -> Iterator[tuple[memoryview, memoryview]]:
        """Every key and stored value, so that damage is never copied unnoticed."""
        missing = self.raw.stat()["entries"]
        for key, data in self.raw.cursor():
            unseal(data)
            missing -= 1
            yield key, data
        if missing:
            raise BadValueError
