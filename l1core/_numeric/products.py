"""Inner products between many points at low precision, with a bound on their error.

A point is cut into blocks of columns, and each block is scaled on its own. Coarse points are rounded to int16,
which x86 multiplies twice as fast as float32; a block is then short enough that int32 holds its products.
"""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.vectors import (
    SUMS,
    X86,
    Four,
    Vector,
    add_product,
    aligned,
    as_floats,
    broadcast,
    load,
    store,
    zeros,
)
from l1core._numeric.work import split_rows

# The relative error of rounding to each type.
FLOAT32, FLOAT64 = 2.0**-24, 2.0**-53
# A panel holds this many points side by side, and a block this many of its 32-bit lanes.
PANEL, DEPTH = 16, 128
INT16, LONGEST = 32760.0, 46000.0
# Other processors have no instruction that multiplies pairs of int16, and gain nothing from them.
PAIRS_PAY = X86


class Packed(NamedTuple):
    """Points laid out for `multiply`, and padded with zeros to whole panels.

    The product of two is off by at most each one's error times the other's length. A length
    is over the true one by at most the error.
    """

    panels: np.ndarray  # (panel, lane x point in the panel): float32, or int32 for pairs of int16
    scales: np.ndarray  # (block, point)
    lengths: np.ndarray
    errors: np.ndarray


class Staging(NamedTuple):
    """Scratch for one block of a point, seen as its entries and as 32-bit lanes."""

    entries: np.ndarray
    lanes: np.ndarray


def unit_error(columns: int, coarse: bool) -> float:
    """About the bound on a product of two points of length 1."""
    if coarse:
        return 2 * math.sqrt(min(columns, 2 * DEPTH) / 12) / LONGEST
    return (min(columns, DEPTH) + columns / DEPTH + 7) * FLOAT32


def allocate_packed(count: int, columns: int, coarse: bool) -> Packed:
    panels, depth = -(-count // PANEL), -(-columns // (1 + coarse))
    return Packed(
        aligned((panels, depth * PANEL), np.int32 if coarse else np.float32),
        np.empty((-(-depth // DEPTH), panels * PANEL), np.float32),
        *np.zeros((2, panels * PANEL)),
    )


def staging_for(packed: Packed) -> Staging:
    lanes = np.empty(DEPTH, packed.panels.dtype)
    return Staging(lanes.view(np.int16) if lanes.dtype == np.int32 else lanes, lanes)


@inlined
def _stage(staging: Staging, x: np.ndarray) -> tuple[np.float32, float, float]:
    """Scale and round one block; return its scale, its squared length, and the square of what rounding lost."""
    entries, coarse = staging.entries, len(staging.entries) > DEPTH
    square = fourth = lost = 0.0
    for k in range(len(x)):
        square += x[k] * x[k]
        fourth += (x[k] * x[k]) * (x[k] * x[k])
    # No entry is larger than the 4-norm, which vectorises where a maximum does not.
    scale = np.float32(max(math.sqrt(square) / LONGEST, math.sqrt(math.sqrt(fourth)) / INT16, 1e-18))
    stretch = 1 / np.float64(scale)
    for k in range(len(x)):
        value = np.rint(x[k] * stretch) if coarse else x[k] * stretch
        entries[k] = value
        lost += (value - x[k] * stretch) * (value - x[k] * stretch)
    if len(x) < len(entries):
        entries[len(x)] = 0
    return scale, square, lost * np.float64(scale) ** 2


@hot
def pack_rows(out: Packed, points: np.ndarray, start: int, staging: Staging) -> None:
    """Pack the points from place ``start`` on, and fill up the last panel."""
    end = start + len(points)
    width, depth = len(staging.entries), out.panels.shape[1] // PANEL
    steps = len(out.scales) + 6 + (min(depth, DEPTH) if width == DEPTH else 0)
    for i in range(start, (end + PANEL - 1) & -PANEL):
        squares = lost = 0.0
        for block in range(len(out.scales)):
            scale, square, miss = _stage(
                staging, points[min(i, end - 1) - start, block * width : (block + 1) * width]
            )
            column = out.panels[i // PANEL, block * DEPTH * PANEL + i % PANEL :]
            for k in range(min(DEPTH, depth - block * DEPTH)):
                column[np.uint64(k * PANEL)] = staging.lanes[k]
            out.scales[block, i], squares, lost = scale * (i < end), squares + square, lost + miss
        out.lengths[i] = math.sqrt(squares) + math.sqrt(lost)
        out.errors[i] = math.sqrt(lost) + steps * FLOAT32 / 2 * out.lengths[i] + 1e-18


def pack(points: np.ndarray, coarse: bool, centre: np.ndarray | None = None) -> Packed:
    """Pack points, less any centre, whose entries are then at most about 1e15."""
    out = allocate_packed(len(points), points.shape[1], coarse)

    def pack_run(start: int, end: int) -> None:
        # Centring a few rows at a time keeps them in the cache.
        size, staging = end - start if centre is None else 4 * PANEL, staging_for(out)
        for at in range(start, end, size):
            rows = points[at : min(at + size, end)]
            pack_rows(out, rows if centre is None else rows - centre, at, staging)

    split_rows(pack_run, points.shape, PANEL)
    return out


@inlined
def put_sums(row: np.ndarray, at: int, sums: Vector, scale: Vector, onto: bool) -> None:
    """Write scaled sums into a float32 row, or add them onto it."""
    store(row, at, add_product(load(row, at) if onto else zeros(row), as_floats(sums), scale))


@inlined
def _add_four(sums: Four, panel: np.ndarray, at: int, y: Vector) -> Four:
    return (
        add_product(sums[0], broadcast(panel, at), y),
        add_product(sums[1], broadcast(panel, at + 1), y),
        add_product(sums[2], broadcast(panel, at + 2), y),
        add_product(sums[3], broadcast(panel, at + 3), y),
    )


@inlined
def _put_four(
    out: np.ndarray, r: int, at: int, sums: Four, ours: np.ndarray, theirs: Vector, onto: bool
) -> None:
    put_sums(out[r], at, sums[0], theirs * broadcast(ours, r), onto)
    put_sums(out[r + 1], at, sums[1], theirs * broadcast(ours, r + 1), onto)
    put_sums(out[r + 2], at, sums[2], theirs * broadcast(ours, r + 2), onto)
    put_sums(out[r + 3], at, sums[3], theirs * broadcast(ours, r + 3), onto)


@hot
def multiply(out: np.ndarray, left: Packed, top: int, right: Packed, first: int, count: int) -> None:
    """Fill ``out`` with the products of left's points from ``top`` and ``count`` of right's from ``first``.

    Both start a panel, and ``out`` is the first rows of an array with room for one. Rows are written `SUMS`
    at a time, and columns a panel at a time.
    """
    a, size = left.panels[top // PANEL], left.panels.shape[1]
    for at in range(0, count, PANEL):
        b = right.panels[(first + at) // PANEL]
        for block in range(len(left.scales)):
            start, ours = block * DEPTH * PANEL, left.scales[block, top:]
            theirs = load(right.scales[block], first + at)
            for r in range(0, len(out), SUMS):
                upper = lower = zeros(b), zeros(b), zeros(b), zeros(b)
                for k in range(start, min(start + DEPTH * PANEL, size), PANEL):
                    upper = _add_four(upper, a, k + r, load(b, k))
                    if SUMS == 8:
                        lower = _add_four(lower, a, k + r + 4, load(b, k))
                _put_four(out, r, at, upper, ours, theirs, block > 0)
                if SUMS == 8:
                    _put_four(out, r + 4, at, lower, ours, theirs, block > 0)
