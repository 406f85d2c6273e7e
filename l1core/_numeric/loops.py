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
    load_part,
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
def _add_term(total: Vector, x: Any, y: Any, apart: bool) -> Vector:
    gap = x - y
    return add_product(total, gap, gap) if apart else add_product(total, x, y)


@inlined
def _add_terms(
    sums: Four, vector: np.ndarray, rows: tuple[np.ndarray, ...], at: int, count: int, apart: bool
) -> Four:
    x = load_part(vector, at, count)
    return (
        _add_term(sums[0], x, load_part(rows[0], at, count), apart),
        _add_term(sums[1], x, load_part(rows[1], at, count), apart),
        _add_term(sums[2], x, load_part(rows[2], at, count), apart),
        _add_term(sums[3], x, load_part(rows[3], at, count), apart),
    )


@inlined
def _four_rows(rows: np.ndarray, index: np.ndarray, i: int) -> tuple[np.ndarray, ...]:
    """The rows at four places in ``index`` from i; the last stands in for any beyond it."""
    last = len(index) - 1
    a, b = index[np.uint32(i)], index[np.uint32(min(i + 1, last))]
    c, d = index[np.uint32(min(i + 2, last))], index[np.uint32(min(i + 3, last))]
    return rows[np.uint32(a)], rows[np.uint32(b)], rows[np.uint32(c)], rows[np.uint32(d)]


@inlined
def _put_sums(out: np.ndarray, i: int, last: int, sums: Four) -> None:
    out[np.uint32(min(i + 3, last))] = sum_lanes(sums[3])
    out[np.uint32(min(i + 2, last))] = sum_lanes(sums[2])
    out[np.uint32(min(i + 1, last))] = sum_lanes(sums[1])
    out[np.uint32(i)] = sum_lanes(sums[0])


@inlined
def _compare_rows(
    out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray, apart: bool
) -> None:
    """Products or, if ``apart``, squared distances: four rows at a time, to share the loads of the vector."""
    step, size = lanes(vector), len(vector)
    whole = size & -step
    for i in range(0, len(index), 4):
        four, sums = _four_rows(rows, index, i), (zeros(vector), zeros(vector), zeros(vector), zeros(vector))
        for at in range(0, whole, step):
            sums = _add_terms(sums, vector, four, at, step, apart)
        _put_sums(out, i, len(index) - 1, _add_terms(sums, vector, four, whole, size - whole, apart))


@hot
def squared_distances(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
    """``out[i] = |rows[index[i]] - vector|^2``"""
    _compare_rows(out, vector, rows, index, True)


@hot
def distance_table(out: np.ndarray, rows: np.ndarray, down: np.ndarray, across: np.ndarray) -> None:
    """``out[i, j] = |rows[down[i]] - rows[across[j]]|^2``, for up to four ``down``, which stay in the cache."""
    step, size, last = lanes(rows), rows.shape[1], len(down) - 1
    whole, four = size & -step, _four_rows(rows, down, 0)
    for j in range(0, len(across), SUMS // 4):
        beside = min(j + 1, len(across) - 1)
        x, y = rows[across[j]], rows[across[beside]]
        first = second = zeros(x), zeros(x), zeros(x), zeros(x)
        for at in range(0, whole, step):
            first = _add_terms(first, x, four, at, step, True)
            if SUMS == 8:
                second = _add_terms(second, y, four, at, step, True)
        _put_sums(out[:, j], 0, last, _add_terms(first, x, four, whole, size - whole, True))
        if SUMS == 8:
            _put_sums(out[:, beside], 0, last, _add_terms(second, y, four, whole, size - whole, True))


@hot
def dots(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
    """``out[i] = rows[index[i]] . vector``"""
    _compare_rows(out, vector, rows, index, False)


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
