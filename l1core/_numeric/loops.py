"""Compiled loops over dense vectors and rows."""

from typing import Any

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import Vector, add_product, fill, lanes, load, store, sum_lanes, zeros

# Rows read side by side: as many as a prefetcher follows.
STREAMS = 12


@hot
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) * (a[i] - b[i])
    return total


@inlined
def _term(x: float, y: float, apart: bool) -> float:
    return (x - y) ** 2 if apart else x * y


@inlined
def _add_term(total: Vector, x: Any, y: Any, apart: bool) -> Vector:
    gap = x - y
    return add_product(total, gap, gap) if apart else add_product(total, x, y)


@inlined
def compare_rows(
    out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray, apart: bool
) -> None:
    """Products or, if ``apart``, squared distances: four rows at a time, to share the loads of the vector."""
    step, last = lanes(vector), len(index) - 1
    whole = len(vector) & -step
    for i in range(0, len(index), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a, b, c, d = rows[index[i]], rows[index[j]], rows[index[k]], rows[index[m]]
        va = vb = vc = vd = zeros(vector)
        for at in range(0, whole, step):
            x = load(vector, at)
            va, vb = _add_term(va, x, load(a, at), apart), _add_term(vb, x, load(b, at), apart)
            vc, vd = _add_term(vc, x, load(c, at), apart), _add_term(vd, x, load(d, at), apart)
        sa, sb, sc, sd = sum_lanes(va), sum_lanes(vb), sum_lanes(vc), sum_lanes(vd)
        for at in range(whole, len(vector)):
            y = vector[at]
            sa, sb = sa + _term(y, a[at], apart), sb + _term(y, b[at], apart)
            sc, sd = sc + _term(y, c[at], apart), sd + _term(y, d[at], apart)
        out[m], out[k], out[j], out[i] = sd, sc, sb, sa


@hot
def dots(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
    """``out[i] = rows[index[i]] . vector``"""
    compare_rows(out, vector, rows, index, False)


@inlined
def subtract_rows(out: np.ndarray, rows: np.ndarray, index: np.ndarray, weights: np.ndarray) -> None:
    """``out -= weights @ rows[index, :len(out)]``, for ``out``, ``rows`` and ``weights`` of one type.

    Four vectors of the sum stay in registers while several rows go by.
    """
    step = lanes(out)
    wide, narrow = len(out) & -(4 * step), len(out) & -step
    for first in range(0, len(index), STREAMS):
        last = min(first + STREAMS, len(index))
        for k in range(0, wide, 4 * step):
            a, b, c, d = load(out, k), load(out, k + step), load(out, k + 2 * step), load(out, k + 3 * step)
            for i in range(first, last):
                row, w = rows[np.uint32(index[np.uint32(i)])], fill(-weights[np.uint32(i)])
                a, b = add_product(a, w, load(row, k)), add_product(b, w, load(row, k + step))
                c, d = add_product(c, w, load(row, k + 2 * step)), add_product(d, w, load(row, k + 3 * step))
            store(out, k, a)
            store(out, k + step, b)
            store(out, k + 2 * step, c)
            store(out, k + 3 * step, d)
        for k in range(wide, narrow, step):
            a = load(out, k)
            for i in range(first, last):
                row, w = rows[np.uint32(index[np.uint32(i)])], fill(-weights[np.uint32(i)])
                a = add_product(a, w, load(row, k))
            store(out, k, a)
        for k in range(narrow, len(out)):
            for i in range(first, last):
                out[k] -= weights[i] * rows[index[i], k]


@hot
def copy(out: np.ndarray, source: np.ndarray) -> None:
    """``out[:len(source)] = source``; numba's slice assignment allocates."""
    for i in range(len(source)):
        out[i] = source[i]
