"""The table of distinct queries, in blocks of columns."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from stores.records import QueryBlock
from stores.transaction import Transaction, numbered

PREFIX = "queries"
FORMER_KEYS = "former-keys"
BLOCK_SIZE = 16_384


@dataclass(frozen=True)
class QueryTable:
    blocks: list[QueryBlock]
    former_keys: dict[str, int] = field(default_factory=dict)  # of corrected spellings, with the query that each is now

    def __len__(self) -> int:
        return sum(len(block.checksums) for block in self.blocks)

    @property
    def all_keys(self) -> pa.ChunkedArray:
        return pa.chunked_array([block.keys for block in self.blocks], pa.large_string())

    @property
    def checksums(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.uint32), *(block.checksums for block in self.blocks)])

    def texts(self, queries: Sequence[int] | np.ndarray) -> list[str]:
        return _take([block.texts for block in self.blocks], queries)

    def keys(self, queries: Sequence[int] | np.ndarray) -> list[str]:
        return _take([block.keys for block in self.blocks], queries)

    def find(self, keys: pa.Array) -> np.ndarray:
        """The id of each of the distinct `keys`, or -1. An earlier spelling finds its query too."""
        found = np.full(len(keys), -1, np.int64)
        if self.blocks:
            queries, positions = _matches(self.all_keys, keys)
            found[positions] = queries
        if self.former_keys:
            former = pa.chunked_array([list(self.former_keys)], pa.large_string())
            places, positions = _matches(former, keys)
            found[positions] = np.array(list(self.former_keys.values()))[places]
        return found


def read_queries(transaction: Transaction) -> QueryTable:
    return QueryTable(list(transaction.scan(PREFIX, QueryBlock)), transaction.get(FORMER_KEYS, dict[str, int]) or {})


def put_former_keys(transaction: Transaction, queries: dict[str, int]) -> None:
    transaction.put(FORMER_KEYS, queries)


def append_queries(transaction: Transaction, table: QueryTable, texts: pa.Array, keys: pa.Array) -> None:
    number, used = divmod(len(table), BLOCK_SIZE)
    if used:
        texts = pa.concat_arrays([table.blocks[number].texts, texts])
        keys = pa.concat_arrays([table.blocks[number].keys, keys])
    for offset, start in enumerate(range(0, len(texts), BLOCK_SIZE)):
        _put_block(transaction, number + offset, texts.slice(start, BLOCK_SIZE), keys.slice(start, BLOCK_SIZE))


def replace_queries(transaction: Transaction, table: QueryTable, spellings: Mapping[int, tuple[str, str]]) -> None:
    """Gives queries a new text and key."""
    for number in {query // BLOCK_SIZE for query in spellings}:
        texts, keys = table.blocks[number].texts.to_pylist(), table.blocks[number].keys.to_pylist()
        for query, spelling in spellings.items():
            if query // BLOCK_SIZE == number:
                texts[query % BLOCK_SIZE], keys[query % BLOCK_SIZE] = spelling
        _put_block(transaction, number, pa.array(texts, pa.large_string()), pa.array(keys, pa.large_string()))


def _matches(column: pa.ChunkedArray, keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The rows of `column` that hold one of the distinct `keys`, and which one."""
    import pyarrow.compute as pc  # slow to import, and `status` has no use for it

    # Hashing `keys` and scanning the column is quick when a few are looked up among millions.
    positions = pc.index_in(column, value_set=keys).combine_chunks()
    rows = np.from_dlpack(pc.indices_nonzero(positions.is_valid()))
    return rows.astype(np.int64), np.from_dlpack(positions.drop_null()).astype(np.int64)


def _put_block(transaction: Transaction, number: int, texts: pa.Array, keys: pa.Array) -> None:
    checksums = np.fromiter(map(zlib.crc32, keys.view(pa.large_binary()).to_pylist()), np.uint32)
    # Concatenating copies a slice, so that none of its neighbours' bytes are written with it.
    block = QueryBlock(pa.concat_arrays([texts]), pa.concat_arrays([keys]), checksums)
    transaction.put(numbered(PREFIX, number), block)


def _take(columns: list[pa.Array], queries: Sequence[int] | np.ndarray) -> list[str]:
    numbers, rows = np.divmod(np.asarray(queries, np.int64), BLOCK_SIZE)
    taken = np.empty(len(rows), object)
    for number in np.unique(numbers):
        here = numbers == number
        if here.sum() > BLOCK_SIZE // 8:
            taken[here] = np.array(columns[number].to_pylist(), object)[rows[here]]
        else:
            taken[here] = [columns[number][row].as_py() for row in rows[here].tolist()]
    return taken.tolist()
