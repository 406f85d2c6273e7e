"""What NPZ and MAT files share: finding the features among named arrays, and the vectors that go with them."""

from collections.abc import Callable, Collection
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import scipy.sparse

from l1core.data.assembly import array_column, from_matrix
from l1core.data.dataset import DataError
from l1core.data.headings import names_a_role
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

Shape = tuple[int, ...]
_FEATURE_NAMES = ("x", "fea", "data", "features")


def from_arrays(
    listed: dict[str, Shape | None],
    load: Callable[[str], Any],
    settings: Settings,
    sparse: Collection[str] = (),
) -> Table:
    """Put the feature array beside every vector with an entry for each of its rows.

    ``listed`` has the shape of each array (None if it cannot be read), so that only those used are loaded.
    """
    shapes = {name: shape for name, shape in listed.items() if shape and prod(shape)}
    part = _choose(shapes, settings.part)
    shape = shapes[part]
    check_shape(max(shape), prod(shape) // max(shape), 0 if part in sparse else None)
    X = load(part) if part in sparse else np.asarray(load(part)).reshape(shape[0], -1)

    lengths = {
        name: max(size)
        for name, size in shapes.items()
        if max(size) == prod(size) and name not in (part, "image_shape")
    }
    transpose = settings.transpose
    if transpose is None:
        labels = [length for name, length in lengths.items() if name.lower() == "y" or names_a_role(name)]
        transpose = len(shape) == 2 and shape[0] not in lengths.values() and shape[1] in labels
    X = X.T if transpose else X
    notes = []
    if transpose or len(listed) > 1:
        notes.append(f"The points are the {'columns' if transpose else 'rows'} of the array {part!r}.")

    beside = {name: _dense(load(name)).ravel() for name, length in lengths.items() if length == X.shape[0]}
    for name, size in shapes.items():
        is_label_matrix = (name.lower() == "y" or names_a_role(name)) and name not in (part, *beside)
        if is_label_matrix and len(size) == 2 and size[0] == X.shape[0]:
            check_shape(*size)
            if (classes := _from_indicators(_dense(load(name)))) is not None:
                beside[name] = classes
    if unused := [name for name in listed if name not in (part, "image_shape", *beside)]:
        notes.append(f"Not read, as they are not plain vectors with one value a point: {listing(unused)}.")

    is_features = len(listed) > 1 and part.lower() in _FEATURE_NAMES
    chosen = Settings(
        part=part, decimal=settings.decimal, transpose=transpose, as_graph=False if is_features else None
    )
    table = from_matrix(
        X, part, {name: array_column(values) for name, values in beside.items()}, chosen, notes
    )
    image = np.ravel(load("image_shape")) if shapes.get("image_shape") in ((2,), (1, 2)) else shape[1:]
    is_image = len(image) >= 2 and image[0] * image[1] == X.shape[1]
    return replace(
        table, parts=tuple(shapes), image_shape=(int(image[0]), int(image[1])) if is_image else None
    )


def _choose(shapes: dict[str, Shape], part: str | None) -> str:
    """Return the array asked for, or else one with a usual name for features, or else the largest."""
    if not shapes:
        raise DataError("The file holds no plain array of numbers; save the points as a matrix named X.")
    if part is not None and part not in shapes:
        raise DataError(f"There is no array called {part!r}; the file has {listing(list(shapes))}.")
    return part or max(shapes, key=lambda name: (name.lower() in _FEATURE_NAMES, prod(shapes[name])))


def _from_indicators(matrix: np.ndarray) -> np.ndarray | None:
    """The class numbers of a 0/1 matrix with a column for each class, NaN for a row of zeros."""
    if matrix.dtype.kind not in "biuf" or not np.isin(matrix, (0, 1)).all() or matrix.sum(axis=1).max() > 1:
        return None
    return np.where(matrix.any(axis=1), matrix.argmax(axis=1), np.nan)


def _dense(array: Any) -> np.ndarray:
    if not scipy.sparse.issparse(array):
        return np.asarray(array)
    array.check_format()  # toarray trusts the indices, and these came from a file.
    return array.toarray()
