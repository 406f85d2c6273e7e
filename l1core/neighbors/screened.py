"""Exact neighbours in many columns: low-precision products rule most points out, and the rest are measured."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined, kernel
from l1core._numeric.loops import squared_distance
from l1core._numeric.products import PAIRS_PAY, PANEL, Packed, multiply, pack
from l1core._numeric.vectors import aligned, fill, greater_mask, load, lowest_bit
from l1core._numeric.work import parallel_map

QUERIES, TILE = 128, 256
# Queries are clipped to this. The rounding of one so far away leaves every point in doubt, so all are measured.
FAR = 1e14


class _Heaps(NamedTuple):
    """For each query of a run, the least squared distances so far and their rows, with the greatest on top."""

    square: np.ndarray
    row: np.ndarray


class _Pairs(NamedTuple):
    """Queries of a run and rows, with lower bounds on their squared distances until those are measured."""

    square: np.ndarray
    query: np.ndarray
    row: np.ndarray


class _Run(NamedTuple):
    """The search for the queries from ``start``. Without ``nearest`` the heaps just hold the squared radius."""

    start: int
    nearest: bool
    ceilings: _Heaps  # of upper bounds, which rule out most points before any is measured
    best: _Heaps
    pairs: _Pairs
    products: np.ndarray  # scratch
    floors: np.ndarray  # scratch


@inlined
def _is_farther(square: float, row: int, other_square: float, other_row: int) -> bool:
    return square > other_square or (square == other_square and row > other_row)


@kernel
def _keep_if_nearer(heaps: _Heaps, query: int, square: float, row: int) -> None:
    squares, rows, at = heaps.square[query], heaps.row[query], 0
    if square >= squares[0]:
        return
    while 2 * at + 1 < len(rows):
        child = 2 * at + 1
        if child + 1 < len(rows) and _is_farther(
            squares[child + 1], rows[child + 1], squares[child], rows[child]
        ):
            child += 1
        if not _is_farther(squares[child], rows[child], square, row):
            break
        squares[at], rows[at], at = squares[child], rows[child], child
    squares[at], rows[at] = square, row


@hot
def _floors(out: np.ndarray, products: np.ndarray, asked: Packed, i: int, known: Packed, first: int) -> None:
    """Lower bounds on the squared distances from one query, given its products with the points from ``first``."""
    length, error = asked.lengths[i], asked.errors[i]
    lengths, errors, own = known.lengths[first:], known.errors[first:], max(length - error, 0.0) ** 2
    for j in range(len(out)):
        most = products[j] + error * lengths[j] + length * errors[j]
        out[j] = own + max(lengths[j] - errors[j], 0.0) ** 2 - 2 * most


@inlined
def _ceiling(floor: float, asked: Packed, i: int, known: Packed, j: int) -> float:
    """A bound that a squared distance is under, given its floor."""
    return floor + 4 * (asked.lengths[i] + known.lengths[j]) * (asked.errors[i] + known.errors[j]) + 1e-300


@kernel
def _screen_tile(known: Packed, first: int, size: int, asked: Packed, run: _Run, count: int) -> int:
    """Add to ``count`` pairs those with the points from ``first`` that are not ruled out; return the new count."""
    queries, pairs, floors = len(run.best.row), run.pairs, run.floors[:size]
    for q in range(queries):
        i = run.start + q
        if q % PANEL == 0:
            multiply(run.products[: queries - q], asked, i, known, first, size)
        _floors(floors, run.products[q % PANEL], asked, i, known, first)
        for at in range(0, size, 8):
            bits = greater_mask(fill(run.ceilings.square[q, 0]), load(floors, at))
            bits &= (1 << min(size - at, 8)) - 1
            while bits:
                j = at + lowest_bit(bits)
                pairs.square[count], pairs.query[count], pairs.row[count] = floors[j], q, first + j
                count += 1
                if run.nearest:
                    _keep_if_nearer(run.ceilings, q, _ceiling(floors[j], asked, i, known, first + j), 0)
                bits &= bits - 1
    return count


@kernel
def _search_from(
    first: int, points: np.ndarray, known: Packed, targets: np.ndarray, asked: Packed, run: _Run
) -> tuple[int, int]:
    """Screen points while there is room for pairs, and measure those still in doubt.

    Return the next point, and how many pairs are left as within the radius.
    """
    pairs, count, kept = run.pairs, 0, 0
    while first < len(points) and count + QUERIES * TILE <= len(pairs.row):
        count = _screen_tile(known, first, min(TILE, len(points) - first), asked, run, count)
        first += TILE
    for at in range(count):
        q, row = pairs.query[at], pairs.row[at]
        if pairs.square[at] < min(run.ceilings.square[q, 0], run.best.square[q, 0]):
            square = squared_distance(targets[run.start + q], points[row])
            if run.nearest:
                _keep_if_nearer(run.best, q, square, row)
            elif square < run.best.square[q, 0]:
                pairs.square[kept], pairs.query[kept], pairs.row[kept] = square, run.start + q, row
                kept += 1
    return first, kept


def _search(
    points: np.ndarray, known: Packed, targets: np.ndarray, asked: Packed, start: int, k: int, reach: float
) -> list[_Pairs]:
    """For a run of queries, each one's k nearest in order, or with k = 0 all under ``reach`` when squared."""
    shape, room = (min(QUERIES, len(targets) - start), max(k, 1)), 2 * QUERIES * TILE
    ceilings, best = (_Heaps(np.full(shape, reach), np.zeros(shape, np.int64)) for _ in range(2))
    pairs = _Pairs(np.empty(room), np.empty(room, np.int64), np.empty(room, np.int64))
    scratch = aligned((PANEL, TILE + PANEL), np.float32), aligned((TILE,), float)
    run, first, found = _Run(start, k > 0, ceilings, best, pairs, *scratch), 0, []
    while first < len(points):
        first, kept = _search_from(first, points, known, targets, asked, run)
        found.append(_Pairs(*(part[:kept].copy() for part in pairs)))
    if not k:
        return found
    order = np.lexsort((best.row, best.square))
    square, row = (np.take_along_axis(part, order, axis=1).ravel() for part in best)
    return [_Pairs(square, np.repeat(start + np.arange(shape[0]), k), row)]


def screened_search(
    points: np.ndarray, targets: np.ndarray, k: int = 0, radius: float = np.inf
) -> tuple[np.ndarray, ...]:
    """Return (distance, query, row): each target's ``k`` nearest points, or else all within the radius.

    The points' spread must be within a factor of 1,000 of 1. Of equally near points the first comes first.
    """
    centre = central(points)
    known = pack(points, PAIRS_PAY, centre)
    asked = known if targets is points else pack(np.clip(targets - centre, -FAR, FAR), PAIRS_PAY)
    runs = parallel_map(
        lambda start: _search(points, known, targets, asked, start, k, float(radius) ** 2),
        range(0, len(targets), QUERIES),
    )
    square, query, row = map(np.concatenate, zip(*chain.from_iterable(runs), strict=True))
    return np.sqrt(square), query, row


def central(points: np.ndarray) -> np.ndarray:
    """A point amid the others. Distances from inner products lose digits far from the origin."""
    return np.median(points[:: max(1, len(points) // 200)], axis=0)
