"""Files of named arrays: NPY, NPZ and MAT. Nothing in them is ever unpickled."""

import io
from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import IO, Any

import numpy as np
import pyarrow as pa
import scipy.io
import scipy.sparse
from numpy.lib import format as npy

from l1core.data.dataset import DataError
from l1core.data.grid import from_columns
from l1core.data.limits import check_shape, open_archive
from l1core.data.roles import names_a_role
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import listing

Shape = tuple[int, ...]
_FEATURE_NAMES = ("x", "fea", "data", "features")


def read_npy(raw: bytes, settings: Settings) -> Table:
    """Read one array, plain or with named fields."""
    shape = _npy_shape(io.BytesIO(raw))
    if shape is None:
        raise DataError("The array holds Python objects, which are unsafe to load; save it as numbers.")
    array = np.load(io.BytesIO(raw))
    if fields := array.dtype.names:
        check_shape(array.size, len(fields))
        columns = {field: _column(array[field].ravel()) for field in fields}
        return from_columns(columns, np.arange(1, array.size + 1), Settings(decimal=settings.decimal))
    return _from_arrays({"X": shape}, lambda _: array, settings)


def read_npz(raw: bytes, settings: Settings) -> Table:
    """Read the arrays of ``numpy.savez``, or the matrix of ``scipy.sparse.save_npz``."""
    archive = open_archive(raw)
    shapes = {name.removesuffix(".npy"): _npy_shape(archive.open(name)) for name in archive.namelist()}
    arrays = np.load(io.BytesIO(raw))
    if {"format", "shape", "data"} <= shapes.keys():
        shape = tuple(arrays["shape"].tolist())
        return _from_arrays({"X": shape}, lambda _: scipy.sparse.load_npz(io.BytesIO(raw)), settings)
    return _from_arrays(shapes, arrays.__getitem__, settings)


def read_mat(raw: bytes, settings: Settings) -> Table:
    """Read a MATLAB file up to version 7."""
    if raw.startswith(b"MATLAB 7.3"):
        raise DataError("MAT files of version 7.3 cannot be read; save it again with save(..., '-v7').")
    shapes = {
        name: None if kind in ("struct", "object", "function") else shape
        for name, shape, kind in scipy.io.whosmat(io.BytesIO(raw))
    }

    def load(name: str) -> Any:
        return scipy.io.loadmat(io.BytesIO(raw), variable_names=[name], squeeze_me=True, spmatrix=False)[name]

    return _from_arrays(shapes, load, settings)


def _npy_shape(stream: IO[bytes]) -> Shape | None:
    """The shape in an NPY header, or None for pickled objects."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    return None if dtype.hasobject else shape


def _from_arrays(listed: dict[str, Shape | None], load: Callable[[str], Any], settings: Settings) -> Table:
    """Put the feature array beside every vector with an entry for each of its rows.

    ``listed`` has the shape of each array (None if it cannot be read), so that only those used are loaded.
    """
    shapes = {name: shape for name, shape in listed.items() if shape and prod(shape)}
    part = _choose(shapes, settings.part)
    shape = shapes[part]
    check_shape(max(shape), prod(shape) // max(shape))
    X = _dense(load(part)).reshape(shape[0], -1)
    if X.dtype.kind not in "biuf":
        raise DataError(f"The array {part!r} holds {X.dtype} values; the features must be real numbers.")

    notes = [f"The points are the rows of the array {part!r}."] if len(listed) > 1 else []
    lengths = {
        name: max(size)
        for name, size in shapes.items()
        if max(size) == prod(size) and name not in (part, "image_shape")
    }
    if (
        len(shape) == 2
        and shape[0] not in lengths.values()
        and any(
            length == shape[1] and (name.lower() == "y" or names_a_role(name))
            for name, length in lengths.items()
        )
    ):
        X, notes = (
            X.T,
            [f"The points are the columns of the array {part!r}, since each of those has a label."],
        )
    check_shape(*X.shape)
    vectors = [name for name, length in lengths.items() if length == len(X)]
    if unused := [name for name in listed if name not in (part, "image_shape", *vectors)]:
        notes.append(f"Not read, as they are not plain vectors with one value a point: {listing(unused)}.")

    names = distinct_names([*vectors, *(f"{part}{j + 1}" for j in range(X.shape[1]))])
    values = [*(_dense(load(name)).ravel() for name in vectors), *np.ascontiguousarray(X.T)]
    columns = dict(zip(names, map(_column, values), strict=True))
    table = from_columns(
        columns, np.arange(1, len(X) + 1), Settings(part=part, decimal=settings.decimal), notes
    )
    image = np.ravel(load("image_shape")) if shapes.get("image_shape") in ((2,), (1, 2)) else shape[1:]
    is_image = len(image) >= 2 and image[0] * image[1] == X.shape[1]
    return replace(
        table,
        parts=tuple(shapes),
        matrix=tuple(names[len(vectors) :]),
        image_shape=(int(image[0]), int(image[1])) if is_image else None,
    )


def _choose(shapes: dict[str, Shape], part: str | None) -> str:
    """Return the array asked for, or else one with a usual name for features, or else the largest."""
    if not shapes:
        raise DataError("The file holds no plain array of numbers; save the points as a matrix named X.")
    if part is not None and part not in shapes:
        raise DataError(f"There is no array called {part!r}; the file has {listing(list(shapes))}.")
    return part or max(shapes, key=lambda name: (name.lower() in _FEATURE_NAMES, prod(shapes[name])))


def _dense(array: Any) -> np.ndarray:
    if not scipy.sparse.issparse(array):
        return np.asarray(array)
    if array.format in ("csr", "csc", "bsr"):
        array.check_format()  # toarray trusts the indices, and these came from a file.
    return array.toarray()


def _column(values: np.ndarray) -> pa.Array:
    if values.dtype.kind in "iuf":
        return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False), from_pandas=True)
    if values.dtype.kind == "b":
        return pa.array(values.astype(np.uint8))
    # An empty cell of a MATLAB cell array arrives as an empty array.
    return pa.array(
        [np.asarray(v).astype(str).item().strip() if np.size(v) else None for v in values], pa.large_string()
    )
