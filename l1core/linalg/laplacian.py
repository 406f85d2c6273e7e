"""The three Laplacians of an affinity matrix."""

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_option

LAPLACIANS = ("symmetric", "random_walk", "unnormalised")


def degrees(A: sparse.csr_matrix) -> np.ndarray:
    """Return d = A 1, the total weight at each node."""
    return A @ np.ones(A.shape[1])


def reciprocal(values: np.ndarray) -> np.ndarray:
    """Return 1 / values, with 0 where a value is 0 or so small that its reciprocal would overflow."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values >= np.finfo(float).tiny)


def rescaled(A: sparse.csr_matrix, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_matrix:
    """Return diag(rows) A diag(columns), with the sparsity pattern of A."""
    weights = A.data * np.repeat(rows, np.diff(A.indptr)) * columns[A.indices]
    return sparse.csr_matrix((weights, A.indices.copy(), A.indptr.copy()), shape=A.shape)


def diagonal(values: np.ndarray) -> sparse.csr_matrix:
    """Return diag(values); SciPy's own goes through another format, which is most of a small graph's time."""
    steps = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_matrix((values, steps[:-1], steps), shape=(len(values),) * 2)


def laplacian(A: sparse.csr_matrix | np.ndarray, kind: str = "symmetric") -> sparse.csr_matrix:
    """Return L = D - A ("unnormalised"), I - D^-1 A ("random_walk") or I - D^-1/2 A D^-1/2 ("symmetric").

    An isolated node gets a row of zeros, so each Laplacian has one zero eigenvalue for each component.

    >>> laplacian(np.array([[0, 2, 0], [2, 0, 0], [0, 0, 0]]), "random_walk").toarray()
    array([[ 1., -1.,  0.],
           [-1.,  1.,  0.],
           [ 0.,  0.,  0.]])
    """
    as_option("laplacian", kind, LAPLACIANS)
    A = sparse.csr_matrix(A, dtype=float)
    d = degrees(A)
    if kind == "unnormalised":
        return diagonal(d) - A
    inverse = reciprocal(d)
    sides = (inverse, np.ones(len(d))) if kind == "random_walk" else (np.sqrt(inverse), np.sqrt(inverse))
    return diagonal((inverse > 0).astype(float)) - rescaled(A, *sides)
