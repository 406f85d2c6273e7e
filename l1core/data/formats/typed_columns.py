"""What Parquet and JSON share: columns with types, among them lists of numbers."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1core.data.assembly import from_columns, from_matrix, trimmed
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import listing


def from_typed_columns(stored: pa.Table, settings: Settings) -> Table:
    """Numbers stay as stored and other single values become text.

    A column of equally long lists of numbers, such as embeddings, holds the features: the one that
    ``settings.part`` names, or else the longest.
    """
    stored = stored.flatten()
    columns = dict(zip(distinct_names(stored.column_names), stored.columns, strict=True))
    plain = {name: _plain(column) for name, column in columns.items() if _is_plain(column.type)}
    widths = {name: width for name, column in columns.items() if (width := _width(name, column))}
    if settings.part is not None and settings.part not in widths:
        found = listing(list(widths)) or "none"
        raise DataError(f"There is no column of vectors called {settings.part!r}; the file has {found}.")
    part = settings.part or max(widths, key=widths.__getitem__, default=None)
    unread = [name for name in columns if name not in plain and name != part]
    notes = [f"Not read, as they hold lists or bytes: {listing(unread)}."] if unread else []
    chosen = Settings(decimal=settings.decimal, part=part)
    if part is not None:
        notes.append(f"The features are the lists in {part!r}.")
        table = from_matrix(_block(columns[part], widths[part]), part, plain, chosen, notes)
    elif plain:
        table = from_columns(plain, np.arange(1, len(stored) + 1), chosen, notes)
    else:
        raise DataError(" ".join(["The file holds no data.", *notes]))
    nominal = frozenset(name for name in plain if pa.types.is_dictionary(columns[name].type))
    return replace(table, parts=tuple(widths), nominal=nominal)


def _is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def _is_plain(kind: pa.DataType) -> bool:
    is_bytes = (
        pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)
    )
    return not (pa.types.is_nested(kind) or is_bytes or isinstance(kind, pa.BaseExtensionType))


def _plain(column: pa.ChunkedArray) -> pa.Array:
    if _is_number(column.type):
        return column.combine_chunks()
    return trimmed(column.cast(pa.large_string()).combine_chunks())


def _width(name: str, column: pa.ChunkedArray) -> int:
    """The length of a column's lists of numbers, or 0 if it holds anything else."""
    kind = column.type
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    if not is_list or not _is_number(kind.value_type):
        return 0
    lengths = pc.unique(pc.list_value_length(column).drop_null()).to_pylist()
    if len(lengths) > 1 and pa.types.is_floating(kind.value_type):  # Whole numbers may be tokens or tags.
        row = pc.index(pc.list_value_length(column), lengths[1]).as_py() + 1
        raise DataError(
            f"In {name!r}, row {row} has {lengths[1]} numbers where those before have {lengths[0]}."
        )
    return lengths[0] if len(lengths) == 1 else 0


def _block(column: pa.ChunkedArray, width: int) -> np.ndarray:
    check_shape(len(column), width)
    X = np.full((len(column), width), np.nan)
    X[column.is_valid().to_numpy()] = pc.list_flatten(column).to_numpy().reshape(-1, width)
    return X
