"""The directions in which points vary most. scikit-learn has the same, but takes longer to import than they to find."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, svds

from l1core._numeric.work import report, serial_blas
from l1core.data.arrays import as_dense, product, row_peaks

# Left vectors in columns, falling singular values, and right vectors in rows.
SVD = tuple[np.ndarray, np.ndarray, np.ndarray]
# A randomised SVD follows so many more vectors than it is asked for.
SPARE = 10


def principal_components(X: Any, count: int, seed: int = 0) -> np.ndarray:
    """Return the scores of points, dense or sparse, on at most ``count`` leading axes.

    Each axis is signed so that its largest loading is positive.
    """
    count = min(count, *X.shape)
    if all_alike(X):
        return np.zeros((X.shape[0], count))
    if sparse.issparse(X) and min(X.shape) > count + 1:
        scores, axes = _of_sparse(X, count, seed)
    else:
        X = as_dense(X)
        scores, axes = _of_centred(X - X.mean(axis=0), count, seed)
    return scores * np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])


def all_alike(X: Any) -> bool:
    """Whether all rows are equal. The first two nearly always settle it."""
    return not any(row_peaks(rows[1:] - rows[:-1]).any() for rows in (X[:2], X))


@serial_blas()  # ARPACK takes thousands of small steps, at each of which threads would have to meet.
def _of_sparse(X: sparse.csr_matrix, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores and the axes. The mean is taken off each product, since X less its mean is dense."""
    means = aslinearoperator(np.ones((X.shape[0], 1))) @ aslinearoperator(np.asarray(X.mean(axis=0)))
    start = np.random.RandomState(seed).uniform(-1, 1, min(X.shape))
    centred = aslinearoperator(X) - means

    def times(vectors: np.ndarray) -> np.ndarray:
        report()
        return centred @ vectors

    stoppable = LinearOperator(X.shape, times, centred.rmatvec, times, X.dtype, centred.rmatmat)
    left, values, axes = svds(stoppable, count, v0=start)
    return (left * values)[:, ::-1], axes[::-1]


def _of_centred(X: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the scores and the axes, which are exact unless X is large, not tall, and few are wanted."""
    rows, columns = X.shape
    if columns <= 1000 and rows >= 10 * columns:
        axes = np.linalg.eigh(X.T @ X).eigenvectors.T[::-1][:count].copy()
        return X @ axes.T, axes
    rounds = 7 if count < 0.1 * min(X.shape) else 4
    if max(X.shape) <= 500 or count >= 0.8 * min(X.shape):
        left, values, axes = linalg.svd(X, full_matrices=False)
    elif rows >= columns:
        left, values, axes = randomised_svd(X, count, rounds, seed)
    else:
        axes, values, left = (part.T for part in randomised_svd(X.T, count, rounds, seed))
    return left[:, :count] * values[:count], axes[:count]


@serial_blas()  # NumPy and SciPy each have a BLAS, and their threads would spin against each other.
def randomised_svd(X: Any, count: int, rounds: int, seed: int = 0) -> SVD:
    """Approximate the leading singular triples of an array or a sparse matrix (Halko, Martinsson and Tropp)."""

    def independent(vectors: np.ndarray) -> np.ndarray:
        return linalg.lu(vectors, permute_l=True, check_finite=False)[0]

    vectors = np.random.RandomState(seed).normal(size=(X.shape[1], count + SPARE))
    for _ in range(rounds):
        report()
        vectors = independent(product(X.T, independent(product(X, vectors))))
    basis = linalg.qr(product(X, vectors), mode="economic", check_finite=False)[0]
    right, values, rotation = linalg.svd(product(X.T, basis), full_matrices=False)
    return basis @ rotation[:count].T, values[:count], right[:, :count].T
