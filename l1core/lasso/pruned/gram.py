"""Filling the N x N matrix that the stored screen reads: one triangle is computed, and the other copied."""

from typing import Any

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import squared_distances
from l1core._numeric.products import FLOAT64, PANEL, Packed, multiply, pack, unit_error
from l1core._numeric.vectors import aligned, mirror_square
from l1core._numeric.work import parallel_map, split_rows
from l1core.lasso.pruned.workset import NOTHING_STORED, Stored

BAND, TILE = 128, 128
PAGE = 4096
# An int16 matrix counts the largest possible entry as this many units.
LEVELS = 32700


def _allocate(n: int, dtype: Any) -> np.ndarray:
    """Whole panels of rows, each an odd number of cache lines, so that a column does not share one cache set."""
    matrix = aligned((-(-n // PANEL) * PANEL, -(-n // 64) * 64 + 64 // np.dtype(dtype).itemsize), dtype)
    # Mirroring sends all threads to the same fresh pages at once, and each would clear its own copy.
    pages = matrix.reshape(-1)[:: PAGE // matrix.itemsize]
    split_rows(lambda start, end: pages[start:end].fill(0), (len(pages), PAGE // 32))
    matrix[:, n:] = matrix[n:] = 0
    return matrix


@hot
def _mirror(matrix: np.ndarray, top: int, bottom: int, left: int, right: int) -> None:
    """Copy what a rectangle holds above the diagonal to below it, in squares of 8."""
    stride = matrix.shape[1]
    for j in range(left, right, 8):
        for i in range(top, min(bottom, j), 8):
            mirror_square(matrix, i * stride + j, j * stride + i, stride)


@hot
def _fill_band(
    matrix: np.ndarray, packed: Packed, start: int, tile: np.ndarray, scale: np.float32, offsets: np.ndarray
) -> None:
    """Write ``scale * product + offsets[i] + offsets[j]`` for a band of rows.

    A negative scale makes squared distances, which rounding must not take below 0.
    """
    n, coarse = len(matrix), matrix.itemsize == 2
    end, least = min(start + BAND, n), np.float32(0 if scale < 0 else -2 * LEVELS)
    for left in range(start, n, TILE):
        right = min(left + TILE, n)
        for top in range(start, min(end, right), PANEL):
            first = max(left, top)
            multiply(tile, packed, top, packed, first, right - first)
            for r in range(PANEL):
                row, products, own, theirs = (
                    matrix[top + r, first:right],
                    tile[r],
                    offsets[top + r],
                    offsets[first:],
                )
                for j in range(len(row)):
                    entry = scale * products[j] + (own + theirs[j])
                    row[j] = np.rint(max(entry, least)) if coarse else entry
        _mirror(matrix, start, end, left, right)


def _products(packed: Packed, dtype: Any, scale: float, offsets: np.ndarray) -> tuple[np.ndarray, float]:
    """The matrix that `_fill_band` describes, and a bound on the error of a product."""
    matrix = _allocate(len(offsets), dtype)
    offsets = np.r_[offsets, np.zeros(PANEL)].astype(np.float32)

    def fill(start: int) -> None:
        _fill_band(matrix, packed, start, aligned((PANEL, TILE), np.float32), np.float32(scale), offsets)

    parallel_map(fill, range(0, len(matrix), BAND))
    return matrix, float(2 * packed.errors.max() * packed.lengths.max())


def correlations(points: np.ndarray, coarse: bool) -> Stored:
    """The products of points no longer than 1."""
    packed, offsets = pack(points, coarse), np.zeros(len(points))
    if coarse:
        matrix, error = _products(packed, np.int16, LEVELS, offsets)
        return NOTHING_STORED._replace(coarse=matrix, unit=1 / LEVELS, error=error + 0.51 / LEVELS)
    matrix, error = _products(packed, np.float32, 1, offsets)
    return NOTHING_STORED._replace(fine=matrix, error=error)


def about_centre(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of some of the points, and each point's squared distance from it."""
    centre, squares = points[:: max(1, len(points) // 200)].mean(axis=0), np.empty(len(points))
    squared_distances(squares, centre, points, np.arange(len(points), dtype=np.int32))
    return centre, squares


def distance_error(columns: int, coarse: bool) -> float:
    """About the ``error`` of `distances`, for points within 1 of their centre."""
    return 2 * unit_error(columns, True) + 2 / LEVELS if coarse else 4 * (columns + 3) * FLOAT64


def distances(points: np.ndarray, coarse: bool) -> Stored:
    """The squared distances between points whose spread is about 1."""
    centre, squares = about_centre(points)
    if coarse:
        unit = max(4 * float(squares.max()), 1e-20) / LEVELS
        matrix, error = _products(pack(points, True, centre), np.int16, -2 / unit, squares / unit)
        return NOTHING_STORED._replace(coarse=matrix, unit=unit, error=2 * error + 0.51 * unit)
    centred, n = points - centre, len(points)
    matrix = _allocate(n, np.float32)

    def fill(start: int) -> None:
        end = min(start + 2 * BAND, n)
        exact = -2 * centred[start:end] @ centred[start:].T
        exact += squares[start:]
        exact += squares[start:end, None]
        np.maximum(exact, 0, out=matrix[start:end, start:n], casting="same_kind")
        _mirror(matrix, start, end, start, len(matrix))

    parallel_map(fill, range(0, n, 2 * BAND))
    return NOTHING_STORED._replace(
        fine=matrix, error=distance_error(points.shape[1], False) * float(squares.max())
    )
