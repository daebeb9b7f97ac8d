"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.errors import UserError
from pipeline.files.records import Reading
from pipeline.files.sources import check_unpacked_size, size_of
from pipeline.files.table import BLOCK_ROWS, Block, Table, check_column_count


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
    # Repeats are stored once. Reading them so lets their size be checked before they are spelt out.
    texts = [name for name, kind in zip(schema.names, types, strict=True) if kind in (pa.string(), pa.large_string())]
    file = pq.ParquetFile(stream, metadata=file.metadata, read_dictionary=texts)
    return Table(schema.names, _blocks(file, packed_bytes, reading), types)


def _blocks(file: Any, packed_bytes: int, reading: Reading) -> Iterator[Block]:
    first, unpacked_bytes = 1, 0
    with _explained(reading):
        for batch in file.iter_batches(BLOCK_ROWS):
            unpacked_bytes += sum(map(_unpacked_bytes, batch.columns))
            check_unpacked_size(reading.name, unpacked_bytes, packed_bytes)
            rows: list[Any] = list(zip(*map(_values, batch.columns), strict=True))
            yield Block(rows, range(first, first + len(rows)))
            first += len(rows)


def _unpacked_bytes(column: Any) -> int:
    if pa.types.is_dictionary(column.type) and column.type.value_type in (pa.string(), pa.large_string()):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def _values(column: Any) -> list[Any]:
    return (column.dictionary_decode() if pa.types.is_dictionary(column.type) else column).to_pylist()


@contextmanager
def _explained(reading: Reading) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{reading.name} is a damaged or unfinished Parquet file. Export it again.") from error
