"""Parquet files."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from l1core.data.column import Column
from l1core.data.formats.typed_columns import from_typed_columns
from l1core.data.headings import is_blank
from l1core.data.limits import check_bytes, check_shape
from l1core.data.table import Settings, Table


def read(raw: bytes, settings: Settings) -> Table:
    """Read the columns, with a pandas index as the IDs."""
    file = pq.ParquetFile(pa.BufferReader(raw))
    about = file.metadata
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(about.num_rows, about.num_columns)
    values = sum(group.column(j).num_values for group in groups for j in range(about.num_columns))
    check_shape(about.num_rows, values // max(about.num_rows, 1))
    check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, the file")
    stored = file.read()
    table = from_typed_columns(stored, settings)
    index = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    is_named = len(index) == 1 and isinstance(index[0], str) and not is_blank(index[0])
    if is_named and index[0] in table.position and Column(table, index[0]).is_distinct:
        return replace(table, id=index[0])
    return table
