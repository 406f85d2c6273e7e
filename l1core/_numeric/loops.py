"""Compiled loops over dense vectors and rows."""

import math
from typing import Any

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import (
    SUMS,
    Four,
    Vector,
    add_product,
    exp2,
    fill,
    lanes,
    load,
    store,
    sum_lanes,
    zeros,
)

# Rows read side by side: as many as a prefetcher follows.
STREAMS = 12
LOG2_E = 1 / math.log(2)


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
def _add_terms(sums: Four, vector: np.ndarray, rows: tuple[np.ndarray, ...], at: int, apart: bool) -> Four:
    x = load(vector, at)
    return (
        _add_term(sums[0], x, load(rows[0], at), apart),
        _add_term(sums[1], x, load(rows[1], at), apart),
        _add_term(sums[2], x, load(rows[2], at), apart),
        _add_term(sums[3], x, load(rows[3], at), apart),
    )


@inlined
def compare_rows(
    out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray, apart: bool
) -> None:
    """Products or, if ``apart``, squared distances: four rows at a time, to share the loads of the vector."""
    step, last = SUMS // 4 * lanes(vector), len(index) - 1
    whole = len(vector) & -step
    for i in range(0, len(index), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        four = a, b, c, d = rows[index[i]], rows[index[j]], rows[index[k]], rows[index[m]]
        sa = sb = sc = sd = 0.0
        if whole:
            even = odd = zeros(vector), zeros(vector), zeros(vector), zeros(vector)
            for at in range(0, whole, step):
                even = _add_terms(even, vector, four, at, apart)
                if SUMS == 8:
                    odd = _add_terms(odd, vector, four, at + lanes(vector), apart)
            sa, sb = sum_lanes(even[0] + odd[0]), sum_lanes(even[1] + odd[1])
            sc, sd = sum_lanes(even[2] + odd[2]), sum_lanes(even[3] + odd[3])
        for at in range(whole, len(vector)):
            y = vector[at]
            sa, sb = sa + _term(y, a[at], apart), sb + _term(y, b[at], apart)
            sc, sd = sc + _term(y, c[at], apart), sd + _term(y, d[at], apart)
        out[m], out[k], out[j], out[i] = sd, sc, sb, sa


@hot
def squared_distances(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
    """``out[i] = |rows[index[i]] - vector|^2``"""
    compare_rows(out, vector, rows, index, True)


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
def decay(values: np.ndarray, rate: float) -> None:
    """``values[:] = exp(-rate * values)`` in float64, where no product is negative."""
    rates, end = fill(-rate * LOG2_E), len(values) - 8
    if end < 0:
        for i in range(len(values)):
            values[i] = math.exp(-rate * values[i])
        return
    last = exp2(rates * load(values, end))
    for at in range(0, end, 8):
        store(values, at, exp2(rates * load(values, at)))
    store(values, end, last)


@hot
def copy(out: np.ndarray, source: np.ndarray) -> None:
    """``out[:len(source)] = source``; numba's slice assignment allocates."""
    for i in range(len(source)):
        out[i] = source[i]
