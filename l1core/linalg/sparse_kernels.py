"""Compiled loops over a CSR matrix and a panel: as many columns as fill one 64-byte vector a row.

Panels are independent, so each goes to one thread, and no answer depends on how many there are.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot, inlined, kernel
from l1core._numeric.vectors import (
    BYTES,
    Vector,
    add_product,
    aligned,
    broadcast,
    fill,
    lanes,
    load,
    store,
    zeros,
)
from l1core._numeric.work import quick_map

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices, data


def arrays(matrix: sparse.csr_matrix) -> Csr:
    """Return a CSR matrix in the one form that the kernels are compiled for."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data


def by_panels(
    work: Callable[..., np.ndarray], blocks: tuple[np.ndarray, ...], cost: int, dtype: Any = float
) -> np.ndarray:
    """Return ``work`` on the same panel of each block, for all panels. One takes about ``cost`` vector steps."""
    width, out = BYTES // np.dtype(dtype).itemsize, np.empty((len(blocks[0]), blocks[0].shape[1]))

    def panel(part: np.ndarray) -> np.ndarray:
        whole = aligned((len(part), width), dtype)
        whole[:, : part.shape[1]], whole[:, part.shape[1] :] = part, 0
        return whole

    def fill_in(at: int) -> None:
        part = out[:, at : at + width]
        part[:] = work(*(panel(block[:, at : at + width]) for block in blocks))[:, : part.shape[1]]

    quick_map(fill_in, range(0, out.shape[1], width), cost)
    return out


def _like(panel: np.ndarray) -> np.ndarray:
    blank = aligned(panel.shape, panel.dtype)
    blank.fill(0)
    return blank


@inlined
def _row_times(matrix: Csr, i: int, X: np.ndarray) -> Vector:
    """Row i of ``matrix @ X``, as two sums so that neither waits for the other."""
    indptr, indices, data = matrix
    first, end, width = indptr[np.uint64(i)], indptr[np.uint64(i + 1)], lanes(X)
    even = odd = zeros(X)
    for e in range(first, end - 1, 2):
        even = add_product(even, broadcast(data, e), load(X, width * indices[np.uint64(e)]))
        odd = add_product(odd, broadcast(data, e + 1), load(X, width * indices[np.uint64(e + 1)]))
    if (end - first) & 1:
        even = add_product(even, broadcast(data, end - 1), load(X, width * indices[np.uint64(end - 1)]))
    return even + odd


def renumbered(matrix: sparse.csr_matrix, order: np.ndarray) -> sparse.csr_matrix:
    """Return ``matrix[order][:, order]`` for a permutation, whose columns need only new numbers."""
    rows, place = matrix[order], np.empty(len(order), matrix.indices.dtype)
    place[order] = np.arange(len(order))
    return sparse.csr_matrix((rows.data, place[rows.indices], rows.indptr), shape=matrix.shape)


@hot
def _step(T: Csr, X: np.ndarray, out: np.ndarray, other: np.ndarray, factors: np.ndarray) -> None:
    """Set ``out`` to T X, X and ``other``, each times its factor. ``other`` may be ``out``."""
    width, a, b, c = lanes(X), broadcast(factors, 0), broadcast(factors, 1), broadcast(factors, 2)
    for i in range(len(X)):
        rest = add_product(b * load(X, width * i), c, load(other, width * i))
        store(out, width * i, add_product(rest, a, _row_times(T, i, X)))


@kernel
def _iterate(T: Csr, B: np.ndarray, Y: np.ndarray, spare: np.ndarray, steps: int) -> np.ndarray:
    factors = np.array([1.0, 0.0, 1.0])
    for _ in range(steps):
        _step(T, Y, spare, B, factors)
        Y, spare = spare, Y
    return Y


def iterate(T: Csr, B: np.ndarray, Y: np.ndarray, steps: int) -> np.ndarray:
    """Apply Y <- T Y + B ``steps`` times."""
    return by_panels(lambda y, b: _iterate(T, b, y, _like(y), steps), (Y, B), steps * len(T[2]))


@kernel
def _chebyshev(L: Csr, X: np.ndarray, before: np.ndarray, low: float, high: float, degree: int) -> np.ndarray:
    factors = np.empty(3, X.dtype)
    for step in range(degree):
        factor = (4.0 if step else 2.0) / (high - low)
        factors[0], factors[1], factors[2] = -factor, factor * (high + low) / 2, -1
        _step(L, X, before, before, factors)
        X, before = before, X
    return X


def chebyshev(L: Csr, X: np.ndarray, low: float, high: float, degree: int) -> np.ndarray:
    """Return p(L) X, for the Chebyshev polynomial p that is within 1 on [low, high] and steepest below.

    The work is done in the type of L's entries.
    """
    return by_panels(
        lambda x: _chebyshev(L, x, _like(x), low, high, degree), (X,), degree * len(L[2]), L[2].dtype
    )


@kernel
def _triangle(A: Csr, upper: bool) -> Csr:
    """The entries above the diagonal, or those below it."""
    indptr, indices, data = A
    starts, columns, values = np.zeros_like(indptr), np.empty_like(indices), np.empty_like(data)
    count = 0
    for i in range(len(indptr) - 1):
        for e in range(indptr[i], indptr[i + 1]):
            columns[count], values[count] = indices[e], data[e]
            count += indices[e] > i if upper else indices[e] < i
        starts[i + 1] = count
    return starts, columns[:count], values[:count]


@hot
def _sweep(triangle: Csr, B: np.ndarray, out: np.ndarray, upper: bool) -> None:
    """Set ``out``, which may be B, to (I - triangle)^-1 B."""
    for step in range(len(B)):
        i = len(B) - 1 - step if upper else step
        store(out, 8 * i, load(B, 8 * i) + _row_times(triangle, i, out))


@hot
def _descend(
    lower: Csr,
    upper: Csr,
    X: np.ndarray,
    R: np.ndarray,
    P: np.ndarray,
    Q: np.ndarray,
    U: np.ndarray,
    sums: np.ndarray,
    tolerance: float,
    steps: int,
) -> bool:
    """Conjugate gradients on each column of a panel, from X = P = Q = 0 and the right side in R.

    The matrix is (I - lower)^-1 (I - lower - upper) (I - upper)^-1. With T = (I - upper)^-1 P, its product with P
    is T + (I - lower)^-1 (P - T), which reads each entry once (Eisenstat).
    """
    norms, goal, latest, alpha, beta = sums[0], sums[1], sums[2], sums[3], sums[4]
    for step in range(steps + 1):
        total, a = zeros(X), load(alpha, 0)
        for at in range(0, X.size, 8):
            r = add_product(load(R, at), a, load(Q, at))
            store(R, at, r)
            total = add_product(total, r, r)
        store(latest, 0, total)
        done = True
        for c in range(8):
            goal[c] = goal[c] if step else tolerance**2 * latest[c]
            beta[c], norms[c] = latest[c] / norms[c] if alpha[c] else 0.0, latest[c]
            done &= norms[c] <= goal[c]
        b, a = load(beta, 0), a * fill(-1.0)
        for at in range(0, X.size, 8):
            store(X, at, add_product(load(X, at), a, load(P, at)))
            store(P, at, add_product(load(R, at), b, load(P, at)))
        if done:
            return True
        _sweep(upper, P, Q, True)
        total = zeros(X)
        for i in range(len(X)):
            p, t = load(P, 8 * i), load(Q, 8 * i)
            q = p + _row_times(lower, i, U)
            store(U, 8 * i, q - t)
            store(Q, 8 * i, q)
            total = add_product(total, q, p)
        store(latest, 0, total)
        for c in range(8):
            alpha[c] = -norms[c] / latest[c] if norms[c] > goal[c] and latest[c] > 0 else 0.0
    return False


def conjugate_gradients(S: Csr, B: np.ndarray, tolerance: float, steps: int) -> tuple[np.ndarray, bool]:
    """Solve (I - S) X = B, and say whether all residuals fell to ``tolerance`` of their start.

    S has no diagonal, and I - S is positive definite. Symmetric Gauss-Seidel sweeps precondition it.
    """
    lower, upper, converged = _triangle(S, False), _triangle(S, True), []

    def solve(R: np.ndarray) -> np.ndarray:
        X, P, Q, U = (_like(R) for _ in range(4))
        _sweep(lower, R, R, False)
        converged.append(_descend(lower, upper, X, R, P, Q, U, np.zeros((5, 8)), tolerance, steps))
        _sweep(upper, X, X, True)
        return X

    return by_panels(solve, (B,), steps * len(S[2])), all(converged)
