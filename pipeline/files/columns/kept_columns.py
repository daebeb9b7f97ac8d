"""An input's own columns, to be written out again beside the predictions."""

from array import array
from itertools import accumulate

import pyarrow as pa

from pipeline.files.names import QUERY
from pipeline.files.table import Block, Table, valid_unicode


def kept_columns(table: Table, block: Block, text: int) -> pa.Table | None:
    """The output has the texts under `query` anyway, so they are kept only under a heading of the user's own."""
    header = table.header or [QUERY if column == text else "" for column in range(len(table.names))]
    kept = [column for column, name in enumerate(header) if column != text or name.lower() != QUERY]
    names = [valid_unicode(header[column]) or f"column_{column + 1}" for column in kept]
    return pa.Table.from_arrays([_array(table, block, column) for column in kept], names) if kept else None


def _array(table: Table, block: Block, column: int) -> pa.Array:
    kind = table.types[column] if table.types else "string"
    if isinstance(kind, pa.DataType) or kind != "string":
        return pa.array(block.values(column), kind)
    # Built from buffers because `pa.array` imports pandas, which is slow to load.
    cells = [valid_unicode(text).encode() for text in block.texts(column)]
    ends = array("i", accumulate(map(len, cells), initial=0))
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(ends), pa.py_buffer(b"".join(cells)))
