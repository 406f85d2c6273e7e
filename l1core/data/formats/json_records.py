"""JSON: a list of records, or one record a line."""

import json
from typing import Any

import pyarrow as pa

from l1core.data.assembly import text_column
from l1core.data.dataset import DataError
from l1core.data.formats.text import decoded
from l1core.data.formats.typed_columns import from_typed_columns
from l1core.data.limits import MAX_MARKUP_BYTES, check_bytes, check_shape
from l1core.data.table import Settings, Table


def read(raw: bytes, settings: Settings) -> Table:
    """Read each key of the records as a column."""
    check_bytes(len(raw), limit=MAX_MARKUP_BYTES)
    text = decoded(raw, settings.encoding).open().read().strip()
    lines = text.split("\n")
    is_one_a_line = len(lines) > 1 and lines[0].startswith("{") and lines[0].rstrip().endswith("}")
    records = [json.loads(line) for line in lines if line.strip()] if is_one_a_line else json.loads(text)
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise DataError(
            'The JSON must be a list of records, such as [{"a": 1, "b": 2}, ...], or one record a line.'
        )
    names = dict.fromkeys(name for record in records for name in record)
    check_shape(len(records), len(names))
    return from_typed_columns(
        pa.table({name: _column([each.get(name) for each in records]) for name in names}), settings
    )


def _column(values: list[Any]) -> pa.Array:
    if any(isinstance(value, list | dict) for value in values):
        return pa.array(values)
    return text_column(values)
