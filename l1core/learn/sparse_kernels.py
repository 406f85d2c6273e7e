"""Compiled loops over a CSR matrix and a block of columns, which read the matrix once for all columns."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from l1core.lasso.jit import hot, kernel

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]  # indptr, indices, data
# Loops over columns take this many rows as one, which makes them long enough to vectorise.
STACK = 16


def _compile_gather(
    _: Any, indices: Any, weights: Any, X: Any, out: Any, row: Any, column: Any, lanes: Any
) -> Any:
    """Set out[row, c] = weights @ X[indices, c] for ``lanes`` columns c from ``column`` on.

    The sums stay in vector registers, which numba does not manage for so short a loop. X and out are
    C-ordered float64, and ``lanes`` is a constant.
    """
    vector = ir.VectorType(ir.DoubleType(), lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        index, weight, source, target = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:4], arguments[:4], strict=True)
        )

        def panel(array: Any, row: Any) -> Any:
            offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), arguments[5])
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        zero, first_lane = vector(None), ir.VectorType(ir.IntType(32), vector.count)(None)
        total = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, index.nitems) as loop:
            j = builder.sext(builder.load(builder.gep(index.data, [loop.index])), ir.IntType(64))
            w = builder.load(builder.gep(weight.data, [loop.index]))
            spread = builder.shuffle_vector(
                builder.insert_element(zero, w, cgutils.int32_t(0)), zero, first_lane
            )
            term = builder.fmul(spread, builder.load(panel(source, j), align=8))
            builder.store(builder.fadd(builder.load(total), term), total)
        builder.store(builder.load(total), panel(target, arguments[4]), align=8)

    return types.void(indices, weights, X, out, types.int64, types.int64, lanes), generate


_gather: Any = intrinsic(prefer_literal=True)(_compile_gather)


@hot
def multiply(matrix: Csr, X: np.ndarray, out: np.ndarray) -> None:
    """Set the first rows of out to matrix @ X, a panel of columns at a time; the last may overlap."""
    indptr, indices, data = matrix
    width = X.shape[1]
    for i in range(len(indptr) - 1):
        row, weights = indices[indptr[i] : indptr[i + 1]], data[indptr[i] : indptr[i + 1]]
        if width >= 24:
            for c in range(0, width, 24):
                _gather(row, weights, X, out, i, min(c, width - 24), 24)
        elif width >= 12:
            for c in range(0, width, 12):
                _gather(row, weights, X, out, i, min(c, width - 12), 12)
        elif width >= 4:
            for c in range(0, width, 4):
                _gather(row, weights, X, out, i, min(c, width - 4), 4)
        else:
            for c in range(width):
                _gather(row, weights, X, out, i, c, 1)


@kernel
def iterate(T: Csr, B: np.ndarray, Y: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Apply Y <- T Y + B ``steps`` times; return the last Y and the one before."""
    Y, before = Y.copy(), Y.copy()
    for _ in range(steps):
        Y, before = before, Y
        multiply(T, before, Y)
        for i in range(len(Y)):
            for c in range(Y.shape[1]):
                Y[i, c] += B[i, c]
    return Y, before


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


def conjugate_gradients(L: Csr, B: np.ndarray, tolerance: float, steps: int) -> tuple[np.ndarray, bool]:
    """Solve L X = B for positive definite L; also say if all residuals fell to ``tolerance`` of its start."""
    n, given = B.shape
    width = given + -given % 4
    R = np.zeros((n + -n % STACK, width))
    R[:n, :given] = B
    X, P, Q = np.zeros_like(R), R.copy(), np.zeros_like(R)
    norms = _column_dots(R, R)
    goal, ones = tolerance**2 * norms, np.ones(width)
    for _ in range(steps):
        if (norms <= goal).all():
            break
        multiply(L, P, Q)
        curvature = _column_dots(P, Q)
        active = (norms > goal) & (curvature > 0)
        alpha = np.divide(norms, curvature, out=np.zeros(width), where=active)
        _combine(ones, X, alpha, P)
        _combine(ones, R, -alpha, Q)
        before, norms = norms, _column_dots(R, R)
        _combine(np.divide(norms, before, out=np.zeros(width), where=active), P, ones, R)
    return X[:n, :given], bool((norms <= goal).all())


@kernel
def _column_dots(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    width = X.shape[1]
    sums, dots = np.zeros(STACK * width), np.zeros(width)
    X, Y = X.reshape(-1, len(sums)), Y.reshape(-1, len(sums))
    for i in range(len(X)):
        for c in range(len(sums)):
            sums[c] += X[i, c] * Y[i, c]
    for c in range(len(sums)):
        dots[c % width] += sums[c]
    return dots


@kernel
def _combine(a: np.ndarray, X: np.ndarray, b: np.ndarray, Y: np.ndarray) -> None:
    """Set X = a X + b Y, with a factor for each column."""
    keep, add = np.zeros(STACK * len(a)), np.zeros(STACK * len(a))
    for c in range(len(keep)):
        keep[c], add[c] = a[c % len(a)], b[c % len(a)]
    X, Y = X.reshape(-1, len(keep)), Y.reshape(-1, len(keep))
    for i in range(len(X)):
        for c in range(len(keep)):
            X[i, c] = keep[c] * X[i, c] + add[c] * Y[i, c]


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
