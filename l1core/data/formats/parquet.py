"""Parquet files."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from l1core.data.dataset import DataError
from l1core.data.grid import from_columns
from l1core.data.limits import check_bytes, check_shape
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import listing


def read_parquet(raw: bytes, settings: Settings) -> Table:
    """Read every column of single values; numbers stay as stored and all else becomes text."""
    file = pq.ParquetFile(pa.BufferReader(raw))
    about = file.metadata
    groups = [about.row_group(i) for i in range(about.num_row_groups)]
    check_shape(about.num_rows, about.num_columns)
    check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, the file")
    schema = file.schema_arrow
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    stored = file.read([name for name in schema.names if name not in nested])
    columns = dict(zip(distinct_names(stored.column_names), map(_plain, stored.columns), strict=True))
    notes = [f"Columns of lists or records cannot be read: {listing(nested)}."] if nested else []
    if nested and not columns:
        raise DataError(f"{notes[0]} Save one column for each feature.")
    return from_columns(columns, np.arange(1, about.num_rows + 1), Settings(decimal=settings.decimal), notes)


def _plain(column: pa.ChunkedArray) -> pa.Array:
    numeric = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return (column if numeric else column.cast(pa.large_string())).combine_chunks()
