"""The check that every array of points passes on its way into the library."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

# The most cells of a sparse X that are made dense, and the most edges in a graph.
MAX_DENSE_CELLS, MAX_EDGES = 1_000_000_000, 25_000_000


def as_points(X: Any, min_points: int = 2, *, columns: int | None = None) -> np.ndarray:
    """Return ``X`` as a finite, C-ordered float64 matrix, or raise ValueError with the cause.

    The result may be ``X`` itself, so it must not be written to.
    """
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MAX_DENSE_CELLS:
            raise ValueError(
                f"X has shape {X.shape}, over the limit of {MAX_DENSE_CELLS:,} cells; reduce it first."
            )
        X = X.toarray()
    try:
        if np.iscomplexobj(X):
            raise TypeError("they are complex")
        points = np.asarray(X, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be a table of real numbers: {error}.") from error
    if points.ndim != 2 or points.shape[1] == 0:
        raise ValueError(
            f"X must have one row a point and at least one column, but has shape {points.shape}."
        )
    if columns not in (None, points.shape[1]):
        raise ValueError(f"The new points have {points.shape[1]} columns, but the graph's have {columns}.")
    if len(points) < min_points:
        raise ValueError(f"At least {min_points} points are needed, but X has {len(points)}.")
    if not np.isfinite(points).all():
        row, column = np.argwhere(~np.isfinite(points))[0]
        raise ValueError(
            f"X[{row}, {column}] is {points[row, column]}; fill in or remove NaN and infinite values."
        )
    return points


def as_positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    """Return a parameter as a float, or raise ValueError unless it is a finite positive number."""
    if isinstance(value, Real) and (0 < float(value) < np.inf or (or_zero and value == 0)):
        return float(value)
    wanted = "zero or a positive number" if or_zero else "a positive number"
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def as_count(name: str, value: Any) -> int:
    """Return a parameter as an int, or raise ValueError unless it is a whole number from 1 up."""
    if isinstance(value, Integral) and int(value) >= 1:
        return int(value)
    raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")


def as_option(name: str, value: Any, options: Collection[str]) -> str:
    """Return a parameter unchanged, or raise ValueError unless it is one of the options."""
    if isinstance(value, str) and value in options:
        return value
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
