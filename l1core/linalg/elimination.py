"""Solving a Laplacian system directly: by elimination that never cancels, or by sparse factors."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from l1core._numeric.jit import hot, kernel
from l1core._numeric.vectors import add_product, fill, load, store
from l1core.linalg.laplacian import diagonal
from l1core.linalg.sparse_kernels import Csr, arrays, by_panels


@kernel
def eliminate(A: Csr, first: np.ndarray, leak: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Solve (diag(A 1 + leak) - A) X = B by elimination inside the envelope of A.

    ``first[i]`` is the lowest column in row i, or i if that is lower. Each pivot is summed from the weights
    that remain instead of being found by subtraction (Grassmann, Taksar and Heyman), so for B >= 0 nothing
    cancels and X is accurate whatever the range of the weights.
    """
    indptr, indices, data = A
    n, width = B.shape
    last = np.arange(n)
    for i in range(n):
        last[first[i]] = max(last[first[i]], i)
    start = np.zeros(n + 1, np.int64)
    for i in range(n):
        last[i] = max(last[i], last[max(i - 1, 0)])
        start[i + 1] = start[i] + last[i] - i
    upper = np.zeros(start[n])  # row i holds the weights to nodes i + 1 .. last[i]
    for i in range(n):
        for edge in range(indptr[i], indptr[i + 1]):
            if indices[edge] > i:
                upper[start[i] + indices[edge] - i - 1] = data[edge]
    X, leak = B.copy(), leak.copy()
    for k in range(n):
        shares = upper[start[k] : start[k + 1]]
        weights = shares.copy()
        pivot = max(weights.sum() + leak[k], 5e-324)
        for a in range(len(shares)):
            shares[a] /= pivot
        for c in range(width):
            X[k, c] /= pivot
        for a, weight in enumerate(weights):
            if weight > 0:
                i = k + 1 + a
                row, onward = upper[start[i] :], shares[a + 1 :]
                for b in range(len(onward)):
                    row[b] += weight * onward[b]
                leak[i] += weight * (leak[k] / pivot)
                for c in range(width):
                    X[i, c] += weight * X[k, c]
    for k in range(n - 1, -1, -1):
        for a, share in enumerate(upper[start[k] : start[k + 1]]):
            if share > 0:
                for c in range(width):
                    X[k, c] += share * X[k + 1 + a, c]
    return X


@hot
def _substitute(triangle: Csr, pivots: np.ndarray, X: np.ndarray, upper: bool) -> None:
    """Solve in place on a panel, for a triangular matrix that is stored by columns."""
    indptr, indices, data = triangle
    for step in range(len(X)):
        j = len(X) - 1 - step if upper else step
        x = load(X, 8 * j) * fill(1 / pivots[j])
        for entry in range(indptr[j], indptr[j + 1]):
            at = 8 * indices[np.uint64(entry)]
            store(X, at, add_product(load(X, at), fill(-data[np.uint64(entry)]), x))
        store(X, 8 * j, x)


def factorise(L: sparse.csr_matrix, shift: float) -> Callable[..., np.ndarray]:
    """Return B -> M B with M = (L + shift I)^-1, for a positive semidefinite L.

    Given ``roots`` too, that function multiplies by M - r I for each root r.
    """
    shifted = (L + diagonal(np.full(L.shape[0], shift))).tocsc()
    # The factors of a thin graph are too sparse to gain from SuperLU's dense blocks.
    lu = splu(
        shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=2, options={"SymmetricMode": True}
    )
    lower, upper, pivots, rows = arrays(lu.L), arrays(lu.U), lu.U.diagonal(), np.argsort(lu.perm_r)

    def solve(roots: Sequence[float], X: np.ndarray) -> np.ndarray:
        for root in roots:
            taken = root * X
            _substitute(lower, np.ones(len(X)), X, False)
            _substitute(upper, pivots, X, True)
            X -= taken
        return X

    return lambda B, roots=(0,): by_panels(partial(solve, roots), (B[rows],), lu.nnz * len(roots))[lu.perm_c]
