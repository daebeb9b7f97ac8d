"""Parquet files, in both directions."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import UserError
from pipeline.formats.records import Reading
from pipeline.formats.sources import check_unpacked_size, size_of
from pipeline.formats.table import BLOCK_ROWS, Block, Table
from pipeline.formats.tidy import check_column_count

_TRIAL_ROWS = 64
_BLOCK_BYTES = 1 << 24


def parquet_table(stream: IO[bytes], reading: Reading) -> Table:
    reading.unit = "row"
    packed_bytes = size_of(stream)
    with _explained(reading):
        file = pq.ParquetFile(stream)
        declared = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    check_unpacked_size(reading.name, max(declared, file.metadata.num_rows), packed_bytes)
    schema = file.schema_arrow
    check_column_count(len(schema), reading)
    types = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in schema.types]
    return Table(schema.names, _blocks(file, packed_bytes, reading), types)


def _blocks(file: Any, packed_bytes: int, reading: Reading) -> Iterator[Block]:
    first, unpacked_bytes = 1, 0
    with _explained(reading):
        # Repeats are stored once, so the declared size does not tell how large rows are.
        trial = next(file.iter_batches(_TRIAL_ROWS), None)
        size = min(BLOCK_ROWS, max(1, _BLOCK_BYTES * _TRIAL_ROWS // (1 + trial.nbytes))) if trial else BLOCK_ROWS
        for batch in file.iter_batches(size):
            unpacked_bytes += batch.nbytes
            check_unpacked_size(reading.name, unpacked_bytes, packed_bytes)
            rows: list[Any] = list(zip(*(column.to_pylist() for column in batch.columns), strict=True))
            yield Block(rows, range(first, first + len(rows)))
            first += len(rows)


@contextmanager
def _explained(reading: Reading) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{reading.name} is a damaged or unfinished Parquet file. Export it again.") from error


def write_parquet(path: Path, tables: Iterable[pa.Table]) -> None:
    """Needs at least one table, which may be empty."""
    remaining = iter(tables)
    first = next(remaining)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], remaining):
            writer.write_table(table)
