"""NPY and NPZ files. Nothing in them is ever unpickled."""

import io
from dataclasses import replace
from typing import IO, Any

import numpy as np
import scipy.sparse
from numpy.lib import format as npy

from l1core.data.assembly import array_column, from_columns
from l1core.data.dataset import DataError
from l1core.data.formats.named_arrays import Shape, from_arrays
from l1core.data.limits import check_shape, open_archive
from l1core.data.table import Settings, Table

_PARTS_OF_SPARSE = {
    "format",
    "shape",
    "data",
    "indices",
    "indptr",
    "row",
    "col",
    "coords",
    "offsets",
    "_is_array",
}


def read(raw: bytes, settings: Settings) -> Table:
    """Read one array, or the arrays of ``numpy.savez``, or the matrix of ``scipy.sparse.save_npz``."""
    return _read_npz(raw, settings) if raw.startswith(b"PK") else _read_npy(raw, settings)


def _read_npy(raw: bytes, settings: Settings) -> Table:
    shape = _npy_shape(io.BytesIO(raw))
    if shape is None:
        raise DataError("The array holds Python objects, which are unsafe to load; save it as numbers.")
    array = np.load(io.BytesIO(raw))
    if fields := array.dtype.names:
        columns = {field: array_column(array[field].ravel()) for field in fields}
    elif array.ndim == 1 and array.dtype.kind in "SU":
        columns = {"X1": array_column(array)}
    else:
        return from_arrays({"X": shape}, lambda _: array, settings)
    check_shape(array.size, len(columns))
    return from_columns(columns, np.arange(1, array.size + 1), Settings(decimal=settings.decimal))


def _read_npz(raw: bytes, settings: Settings) -> Table:
    archive = open_archive(raw)
    shapes = {name.removesuffix(".npy"): _npy_shape(archive.open(name)) for name in archive.namelist()}
    arrays = np.load(io.BytesIO(raw))
    if not {"format", "shape", "data"} <= shapes.keys():
        return from_arrays(shapes, arrays.__getitem__, settings)

    def load(name: str) -> Any:
        return scipy.sparse.load_npz(io.BytesIO(raw)) if name == "X" else arrays[name]

    others = {name: shape for name, shape in shapes.items() if name not in _PARTS_OF_SPARSE}
    table = from_arrays({**others, "X": tuple(arrays["shape"].tolist())}, load, settings, sparse=["X"])
    # The name X is ours, and does not say that a square matrix holds features.
    return replace(
        table, settings=replace(table.settings, as_graph=None), id="ids" if "ids" in table.position else None
    )


def _npy_shape(stream: IO[bytes]) -> Shape | None:
    """The shape in an NPY header, or None for pickled objects."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    return None if dtype.hasobject else shape
