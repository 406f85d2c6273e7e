"""The checks that every learner makes, once, on its affinity matrix and its labels."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_points
from l1core.data.dataset import UNLABELLED


def as_links(weights: Any, n_points: int | None = None) -> sparse.csr_array:
    """Return a copy of finite, non-negative similarities to ``n_points`` points as float64 CSR."""
    if np.ndim(weights) != 2:
        raise ValueError(f"An affinity matrix has two dimensions, but this one has {np.ndim(weights)}.")
    links = sparse.csr_array(weights, dtype=float, copy=True)
    if n_points is not None and links.shape[1] != n_points:
        raise ValueError(
            f"The affinities have {links.shape[1]:,} columns; give one for each of the {n_points:,} points."
        )
    links.sum_duplicates()
    if not np.isfinite(links.data).all():
        raise ValueError("The affinity matrix holds NaN or infinite values; use 0 where there is no edge.")
    if (links.data < 0).any():
        raise ValueError(
            f"Negative values (down to {links.data.min():.3g}) cannot be affinities; "
            "clip them at 0 or take absolute values."
        )
    # A subnormal weight has lost its digits, and its reciprocal overflows.
    links.data[links.data < np.finfo(float).tiny] = 0
    links.eliminate_zeros()
    return links


def as_affinity(affinity: Any) -> sparse.csr_array:
    """Return a copy of a square, symmetric, non-negative matrix as float64 CSR, less its diagonal."""
    A = as_links(affinity)
    rows, columns = A.shape
    if rows != columns or rows == 0:
        raise ValueError(
            f"An affinity matrix must be square, with a row for each point, but this is {rows} x {columns}."
        )
    if A.diagonal().any():
        A = A - sparse.diags_array(A.diagonal(), format="csr")
    mirror = A.T.tocsr()
    alike = np.array_equal(A.indptr, mirror.indptr) and np.array_equal(A.indices, mirror.indices)
    skew = np.abs(A.data - mirror.data if alike else (A - mirror).data).max(initial=0)
    # The tolerance lets through the rounding of a matrix that was computed in float32.
    if skew > 1e-5 * A.data.max(initial=0):
        raise ValueError(
            "The affinity matrix is not symmetric; average it with its transpose: (A + A.T) / 2."
        )
    return (A + mirror) / 2 if skew else A


def as_coordinates(X: Any, n_nodes: int) -> np.ndarray:
    """Return the points of a graph, checked to be one for each node."""
    X = as_points(X, min_points=1)
    if len(X) != n_nodes:
        raise ValueError(f"The graph has {n_nodes:,} nodes, but there are {len(X):,} points.")
    return X


def encode_labels(y: Any, n_points: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes among integer labels (-1 is unlabelled) and an (N, classes) 0/1 matrix of them."""
    y = np.asarray(y)
    if y.shape != (n_points,):
        raise ValueError(f"There are {n_points:,} points but labels of shape {y.shape}; give one label each.")
    if y.dtype.kind not in "iu":
        raise ValueError(f"Labels must be integers, with -1 for unlabelled, but these are {y.dtype}.")
    classes = np.unique(y[y != UNLABELLED]).astype(np.int64)
    if not len(classes):
        raise ValueError("No point has a label; label at least one point of each class.")
    return classes, (y[:, None] == classes).astype(float)
