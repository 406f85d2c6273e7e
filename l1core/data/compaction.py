"""Dense stand-ins for sparse points, for the solvers that need an array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from l1core.data.arrays import as_dense, row_squares
from l1core.data.duplicates import find_duplicates

# Up to this many cells, sparse points are simply made dense.
FEW_CELLS = 1 << 24
# The most cells of the stand-ins: those of 8,000 rows, however wide.
MAX_CELLS = 8000**2
# A row that is this near the span of the others, as a share of the longest squared length, adds no column.
TOLERANCE = 1e-13


@dataclass(frozen=True, eq=False)
class Compaction:
    """A rotation of N wide rows into at most N + 2 columns, which keeps their products, distances and correlations.

    It keeps those between a new row and the fitted ones too. With no ``basis``, rows are only made dense.

    Attributes
    ----------
    basis : the fitted rows that span the others, once every row's mean is taken off.
    factor : the lower Cholesky factor of the products between those.
    """

    basis: sparse.csr_matrix | None = None
    factor: np.ndarray | None = None

    def __call__(self, X: Any) -> np.ndarray:
        if self.basis is None:
            return as_dense(X)
        X = sparse.csr_matrix(X)
        inside = linalg.solve_triangular(self.factor, _centred_products(self.basis, X), lower=True).T
        outside = np.sqrt(np.maximum(row_squares(X) - _levels(X) ** 2 - row_squares(inside), 0))
        return _assemble(_levels(X), inside, outside)


def compact(X: Any) -> tuple[Compaction, np.ndarray]:
    """Return the `Compaction` of some points, and their stand-ins. An array stands for itself."""
    n, columns = X.shape
    if not sparse.issparse(X) or n * columns <= FEW_CELLS:
        return Compaction(), as_dense(X)
    if n * min(n, columns) > MAX_CELLS:
        raise ValueError(
            f"The L1 graph and Laplacian RLS take at most {MAX_CELLS // min(columns, 8000):,} sparse rows of "
            f"{columns:,} columns, but there are {n:,}; use a kNN graph with propagation or clustering, or fewer rows."
        )
    if columns <= n + 2:
        return Compaction(), as_dense(X)
    duplicates = find_duplicates(X)
    X = X[duplicates.first]
    products = _centred_products(X, X)
    least = TOLERANCE * products.diagonal().max()
    factor, pivots, rank, _ = linalg.lapack.dpstrf(products.T, tol=least, lower=True, overwrite_a=True)
    factor = np.tril(factor[:, :rank])
    points = _assemble(_levels(X), factor[np.argsort(pivots)], np.zeros(len(factor)))
    return Compaction(X[pivots[:rank] - 1], factor[:rank]), points[duplicates.group]


def _levels(X: sparse.csr_matrix) -> np.ndarray:
    """Each row's coordinate along the direction (1, 1, ..., 1)."""
    return np.asarray(X.sum(axis=1)).ravel() / np.sqrt(X.shape[1])


def _centred_products(A: sparse.csr_matrix, B: sparse.csr_matrix) -> np.ndarray:
    """The products between the rows of A and of B, each less its mean. A run at a time bounds the memory."""
    products, columns, levels = np.empty((A.shape[0], B.shape[0])), B.T.tocsr(), _levels(B)
    for start in range(0, A.shape[0], 256):
        run = A[start : start + 256]
        products[start : start + 256] = (run @ columns).toarray() - np.outer(_levels(run), levels)
    return products


def _assemble(level: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Join the coordinates, and reflect the first axis onto (1, 1, ..., 1), where a correlation looks for it."""
    points = np.ascontiguousarray(np.column_stack([level, inside, outside]))
    normal = np.full(points.shape[1], points.shape[1] ** -0.5)
    normal[0] -= 1
    return linalg.blas.dger(-2 / (normal @ normal), normal, points @ normal, a=points.T, overwrite_a=True).T
