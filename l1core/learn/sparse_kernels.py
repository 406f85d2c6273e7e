"""Compiled loops over a CSR matrix and a block of columns, which read the matrix once for all columns."""

import numpy as np

from l1core.lasso.jit import kernel

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices, data


@kernel
def multiply(matrix: Csr, X: np.ndarray, out: np.ndarray) -> None:
    """Set out = matrix @ X."""
    indptr, indices, data = matrix
    width = X.shape[1]
    for i in range(len(out)):
        edge, stop = indptr[i], indptr[i + 1]
        for c in range(width):
            out[i, c] = 0.0
        # Four edges at a time, since adding into the same row is what limits the speed.
        while edge + 4 <= stop:
            p, q = np.uint64(indices[edge]), np.uint64(indices[edge + 1])
            r, s = np.uint64(indices[edge + 2]), np.uint64(indices[edge + 3])
            wp, wq, wr, ws = data[edge], data[edge + 1], data[edge + 2], data[edge + 3]
            for c in range(width):
                out[i, c] += (wp * X[p, c] + wq * X[q, c]) + (wr * X[r, c] + ws * X[s, c])
            edge += 4
        for rest in range(edge, stop):
            p, wp = np.uint64(indices[rest]), data[rest]
            for c in range(width):
                out[i, c] += wp * X[p, c]


@kernel
def iterate(T: Csr, B: np.ndarray, Y: np.ndarray, steps: int) -> tuple[np.ndarray, float]:
    """Apply Y <- T Y + B ``steps`` times; return Y and the Euclidean size of its last change."""
    Y, before = Y.copy(), Y.copy()
    for _ in range(steps):
        Y, before = before, Y
        multiply(T, before, Y)
        for i in range(len(Y)):
            for c in range(Y.shape[1]):
                Y[i, c] += B[i, c]
    return Y, np.sqrt(((Y - before) ** 2).sum())


@kernel
def chebyshev(L: Csr, X: np.ndarray, low: float, high: float, degree: int) -> np.ndarray:
    """Return p(L) X, for the Chebyshev polynomial p that is within 1 on [low, high] and steepest below."""
    centre, radius = (high + low) / 2, (high - low) / 2
    X, before, product = X.copy(), np.zeros_like(X), np.empty_like(X)
    for step in range(degree):
        multiply(L, X, product)
        factor = (2.0 if step else 1.0) / radius
        older, newer, moved = before.ravel(), X.ravel(), product.ravel()
        for i in range(len(older)):
            older[i] = factor * (centre * newer[i] - moved[i]) - older[i]
        X, before = before, X
    return X


@kernel
def conjugate_gradients(L: Csr, B: np.ndarray, tolerance: float, steps: int) -> tuple[np.ndarray, bool]:
    """Solve L X = B for positive definite L; also say if all residuals fell to ``tolerance`` of its start."""
    n, width = B.shape
    X, R, P, Q = np.zeros_like(B), B.copy(), B.copy(), np.empty_like(B)
    norms = (R * R).sum(axis=0)
    goal = tolerance**2 * norms
    for _ in range(steps):
        active = norms > goal
        if not active.any():
            break
        multiply(L, P, Q)
        curvature, new_norms = np.zeros(width), np.zeros(width)
        for i in range(n):
            for c in range(width):
                curvature[c] += P[i, c] * Q[i, c]
        active &= curvature > 0
        alpha = np.where(active, norms, 0.0) / np.where(active, curvature, 1.0)
        for i in range(n):
            for c in range(width):
                X[i, c] += alpha[c] * P[i, c]
                R[i, c] -= alpha[c] * Q[i, c]
                new_norms[c] += R[i, c] * R[i, c]
        beta = np.where(active, new_norms, 0.0) / np.where(active, norms, 1.0)
        for i in range(n):
            for c in range(width):
                P[i, c] = R[i, c] + beta[c] * P[i, c]
        norms = new_norms
    return X, bool((norms <= goal).all())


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
        weights = upper[start[k] : start[k + 1]].copy()
        pivot = max(weights.sum() + leak[k], 5e-324)
        shares = upper[start[k] : start[k + 1]]
        shares /= pivot
        X[k] /= pivot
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
