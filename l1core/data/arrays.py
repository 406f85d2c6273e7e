"""The checks that tables and parameters pass on their way in, and what dense and sparse rows have in common."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import quick_map, split_rows

# The most cells of a sparse X that are made dense, and the most edges in a graph.
MAX_DENSE_CELLS, MAX_EDGES = 250_000_000, 25_000_000
# Points with under this share of their cells filled are worth storing sparse.
SPARSE_SHARE = 0.1
# The most rows that `product` multiplies at a time.
PRODUCT_ROWS = 200


def is_frame(X: Any) -> bool:
    """Whether this is a pandas DataFrame, without waiting for pandas to be imported."""
    return hasattr(X, "iloc") and X.ndim == 2


def as_table(X: Any, min_rows: int = 2) -> Any:
    """Return a DataFrame as it is, and anything else as `as_points` does, except that an array may hold NaN."""
    if not is_frame(X):
        return as_points(X, min_rows, gaps=True)
    _check_shape(X.shape, min_rows)
    return X


def as_points(X: Any, min_points: int = 2, *, gaps: bool = False) -> Any:
    """Return ``X`` as a finite float64 matrix, C-ordered or CSR, or raise ValueError with the cause.

    The result may share the memory of ``X``, so it must not be written to.
    """
    try:
        if np.iscomplexobj(X):
            raise TypeError("they are complex")
        points = X if sparse.issparse(X) else np.asarray(X, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be a table of real numbers: {error}.") from error
    _check_shape(points.shape, min_points)
    if sparse.issparse(points):
        return _as_sparse_points(points)
    # A product would be quicker, but it wakes BLAS's threads, which then spin on the cores that the solver needs.
    if all(split_rows(lambda start, end: np.isfinite(points[start:end]).all(), points.shape)):
        return points
    if (bad := np.isinf(points) if gaps else ~np.isfinite(points)).any():
        row, column = np.argwhere(bad)[0]
        wrong = "infinite" if gaps else "NaN and infinite"
        raise ValueError(f"X[{row}, {column}] is {points[row, column]}; fill in or remove {wrong} values.")
    return points


def _as_sparse_points(X: Any) -> sparse.csr_matrix:
    points = sparse.csr_matrix(X, dtype=np.float64)
    if not (points.has_canonical_format and points.data.all()):
        points = points.copy()
        points.sum_duplicates()
        points.eliminate_zeros()
    if not np.isfinite(points.data).all():
        raise ValueError("The sparse X holds NaN or infinite values; fill in or remove them.")
    return points


def _check_shape(shape: tuple[int, ...], min_rows: int) -> None:
    if len(shape) != 2 or shape[1] == 0:
        raise ValueError(f"X must have one row a point and at least one column, but has shape {shape}.")
    if shape[0] < min_rows:
        raise ValueError(f"At least {min_rows} points are needed, but X has {shape[0]}.")


def as_dense(X: Any) -> np.ndarray:
    """Return a matrix as a C-ordered array, unless it is sparse and too large."""
    if not sparse.issparse(X):
        return np.ascontiguousarray(X)
    if X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
        raise ValueError(
            f"These settings would fill in the zeros of a sparse matrix of shape {X.shape}, over the limit of "
            f"{MAX_DENSE_CELLS:,} cells; use the default scaling."
        )
    return X.toarray(order="C")


def has_gaps(X: Any) -> bool:
    """Whether a checked matrix holds NaN."""
    if sparse.issparse(X):
        return False
    return any(split_rows(lambda start, end: np.isnan(X[start:end].min(initial=0)), X.shape))


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Return some rows of a matrix or a DataFrame, by position."""
    return X.iloc[rows] if is_frame(X) else X[rows]


def filled_share(X: Any) -> float:
    """The share of a matrix's cells that are not 0."""
    return (X.nnz if sparse.issparse(X) else np.count_nonzero(X)) / max(X.shape[0] * X.shape[1], 1)


def product(X: Any, vectors: np.ndarray) -> np.ndarray:
    """``X @ vectors`` on the package's own threads, for use under `serial_blas`. It rounds alike on any number."""
    if sparse.issparse(X):
        return X @ vectors
    runs = np.array_split(X, -(-len(X) // PRODUCT_ROWS))
    return np.vstack(quick_map(lambda rows: rows @ vectors, runs, runs[0].size))


def row_squares(X: Any) -> np.ndarray:
    """Each row's squared length."""
    return (
        np.asarray(X.multiply(X).sum(axis=1)).ravel() if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)
    )


def row_peaks(X: Any) -> np.ndarray:
    """Each row's largest absolute value."""
    if not X.shape[1]:
        return np.zeros(X.shape[0])
    return abs(X).max(axis=1).toarray().ravel() if sparse.issparse(X) else np.maximum(X.max(1), -X.min(1))


def unit_rows(X: Any) -> Any:
    """Return the rows with length 1; a row of zeros stays so."""
    X = _divide_rows(X, row_peaks(X))  # squares of the raw values could overflow
    return _divide_rows(X, np.sqrt(row_squares(X)))


def _divide_rows(X: Any, divisors: np.ndarray) -> Any:
    divisors = np.where(divisors > 0, divisors, 1.0)
    if not sparse.issparse(X):
        return X / divisors[:, None]
    values = X.data / np.repeat(divisors, np.diff(X.indptr))
    return sparse.csr_matrix((values, X.indices, X.indptr), shape=X.shape, copy=True)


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
