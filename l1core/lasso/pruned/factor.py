"""The inverse Cholesky factor F of a k x k block, which gains and loses a member at a time.

F is lower triangular, and F'F is the block's inverse. A row's diagonal is followed by at least 8 zeros, so loops run
over whole vectors.
"""

import math

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import add_product, fill, load, store, sum_lanes


@hot
def solve(out: np.ndarray, factor: np.ndarray, k: int, right: np.ndarray) -> float:
    """Set ``out`` to the block's inverse times ``right``, and then 9 zeros; return the dot product of the two.

    Four rows are used on both sides while they are in the cache.
    """
    total, last = 0.0, k - 1
    for at in range(0, k + 9, 8):
        store(out, at, fill(0.0))
    for i in range(0, k, 4):
        a, b = factor[np.uint32(i)], factor[np.uint32(min(i + 1, last))]
        c, d = factor[np.uint32(min(i + 2, last))], factor[np.uint32(min(i + 3, last))]
        va = vb = vc = vd = fill(0.0)
        for at in range(0, i + 1, 8):
            x = load(right, at)
            va, vb = add_product(va, x, load(a, at)), add_product(vb, x, load(b, at))
            vc, vd = add_product(vc, x, load(c, at)), add_product(vd, x, load(d, at))
        sa, sb = sum_lanes(va), sum_lanes(vb) if i + 1 < k else 0.0
        sc, sd = sum_lanes(vc) if i + 2 < k else 0.0, sum_lanes(vd) if i + 3 < k else 0.0
        total += sa * sa + sb * sb + sc * sc + sd * sd
        for at in range(0, i + 1, 8):
            x = add_product(add_product(load(out, at), fill(sa), load(a, at)), fill(sb), load(b, at))
            store(out, at, add_product(add_product(x, fill(sc), load(c, at)), fill(sd), load(d, at)))
    return total


@inlined
def append(factor: np.ndarray, k: int, column: np.ndarray, floor: float) -> None:
    """Add a member with this column of the block, whose pivot is taken to be at least ``floor``."""
    row = factor[k]
    scale = 1 / math.sqrt(max(column[k] - solve(row, factor, k, column), floor))
    for at in range(0, k, 8):
        store(row, at, fill(-scale) * load(row, at))
    row[k] = scale


@inlined
def _rotate(new: np.ndarray, old: np.ndarray, carry: np.ndarray, count: int, cos: float, sin: float) -> None:
    for at in range(0, count, 8):
        x, y = load(old, at), load(carry, at)
        store(new, at, fill(cos) * x - fill(sin) * y)
        store(carry, at, fill(cos) * y + fill(sin) * x)


@inlined
def remove(factor: np.ndarray, k: int, gone: int, before: np.ndarray, after: np.ndarray) -> None:
    """Take a member out: Givens rotations gather its column into a row to discard.

    ``before`` and ``after`` are room for that row on either side of the column.
    """
    pivot = factor[gone, gone]
    for at in range(0, gone, 8):
        store(before, at, load(factor[gone], at))
    for at in range(0, k - gone, 8):
        store(after, at, fill(0.0))
    for a in range(gone + 1, k):
        old, new = factor[a], factor[a - 1]
        length = math.sqrt(pivot * pivot + old[gone] * old[gone])
        cos, sin = pivot / length, old[gone] / length
        _rotate(new, old, before, gone, cos, sin)
        _rotate(new[gone:], old[gone + 1 :], after, a - gone, cos, sin)
        pivot = length
