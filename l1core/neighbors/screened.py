"""Exact neighbours in many columns: low-precision products rule most points out, and the rest are measured."""

import heapq

import numpy as np

from l1core._numeric.jit import hot, kernel
from l1core._numeric.loops import squared_distance
from l1core._numeric.products import PAIRS_PAY, PANEL, Packed, multiply, pack
from l1core._numeric.work import parallel_map

QUERIES, TILE = 128, 512


@hot
def _floors(out: np.ndarray, products: np.ndarray, asked: Packed, i: int, known: Packed, first: int) -> None:
    """Lower bounds on the squared distances from one query, given its products with the points from ``first``."""
    length, error = asked.lengths[i], asked.errors[i]
    lengths, errors, own = known.lengths[first:], known.errors[first:], max(length - error, 0.0) ** 2
    for j in range(len(out)):
        most = products[j] + error * lengths[j] + length * errors[j]
        out[j] = own + max(lengths[j] - errors[j], 0.0) ** 2 - 2 * most


@kernel
def _search(
    points: np.ndarray, known: Packed, targets: np.ndarray, asked: Packed, start: int, k: int, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (squared distance, query, row) for a run of queries.

    These are each query's k nearest, in order, or with k = 0 all that are under ``reach`` when squared.
    """
    count = min(QUERIES, len(targets) - start)
    # Entries are negated, which puts a query's farthest neighbour so far on top.
    heaps, found = [[(-reach, 0)] * max(k, 1) for _ in range(count)], [(0.0, 0, 0)][:0]
    products, floors = np.empty((PANEL, TILE + PANEL), np.float32), np.empty(TILE)
    for first in range(0, len(points), TILE):
        size = min(TILE, len(points) - first)
        for q, heap in enumerate(heaps):
            if q % PANEL == 0:
                multiply(products[: count - q], asked, start + q, known, first, size)
            _floors(floors[:size], products[q % PANEL], asked, start + q, known, first)
            bar = -heap[0][0]
            for j in range(size):
                if floors[j] >= bar:
                    continue
                square = squared_distance(targets[start + q], points[first + j])
                if square < bar and k:
                    heapq.heapreplace(heap, (-square, -first - j))
                    bar = -heap[0][0]
                elif square < bar:
                    found.append((square, start + q, first + j))
    for q in range(count if k else 0):
        found.extend([(-square, start + q, -row) for square, row in sorted(heaps[q])[::-1]])
    return np.array([f[0] for f in found]), np.array([f[1] for f in found]), np.array([f[2] for f in found])


def screened_search(
    points: np.ndarray, targets: np.ndarray, k: int = 0, radius: float = np.inf
) -> tuple[np.ndarray, ...]:
    """Return (distance, query, row): each target's ``k`` nearest points, or else all within the radius.

    The points' spread must be about 1. Of equally near points the first comes first.
    """
    centre = central(points)
    known = pack(points, PAIRS_PAY, centre)
    # Clipping a far query brings it nearer, so its bounds stay valid.
    asked = known if targets is points else pack(np.clip(targets - centre, -1e9, 1e9), PAIRS_PAY)
    parts = parallel_map(
        lambda start: _search(points, known, targets, asked, start, k, float(radius) ** 2),
        range(0, len(targets), QUERIES),
    )
    square, query, row = (np.concatenate(part) for part in zip(*parts, strict=True))
    return np.sqrt(square), query, row


def central(points: np.ndarray) -> np.ndarray:
    """A point amid the others. Distances from inner products lose digits far from the origin."""
    return np.median(points[:: max(1, len(points) // 200)], axis=0)
