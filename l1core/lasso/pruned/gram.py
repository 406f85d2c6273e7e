"""Filling the N x N matrix that the stored screen reads: one triangle is computed, and the other copied."""

from typing import Any

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.products import FLOAT32, FLOAT64, PANEL, Packed, multiply, pack
from l1core._numeric.vectors import aligned, mirror_square
from l1core._numeric.work import parallel_map, split_rows
from l1core.lasso.design import Design
from l1core.lasso.pruned.workset import NOTHING_STORED, QUANTUM, Stored

BAND, TILE = 128, 128
PAGE = 4096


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
def _correlate(matrix: np.ndarray, packed: Packed, start: int, tile: np.ndarray) -> None:
    n, coarse = len(matrix), matrix.itemsize == 2
    end = min(start + BAND, n)
    for left in range(start, n, TILE):
        right = min(left + TILE, n)
        for top in range(start, min(end, right), PANEL):
            first = max(left, top)
            multiply(tile, packed, top, packed, first, right - first)
            for r in range(PANEL):
                row, products = matrix[top + r, first:right], tile[r]
                for j in range(len(row)):
                    row[j] = np.rint(products[j] * np.float32(1 / QUANTUM)) if coarse else products[j]
        _mirror(matrix, start, end, left, right)


def correlations(points: np.ndarray, coarse: bool) -> Stored:
    """The products of points no longer than 1."""
    packed, matrix = pack(points, coarse), _allocate(len(points), np.int16 if coarse else np.float32)
    bands = range(0, len(matrix), BAND)
    parallel_map(lambda start: _correlate(matrix, packed, start, aligned((PANEL, TILE), np.float32)), bands)
    error = float(2 * packed.errors.max() * packed.lengths.max())
    if coarse:
        return NOTHING_STORED._replace(coarse=matrix, error=error + QUANTUM / 2 + 2 * FLOAT32)
    return NOTHING_STORED._replace(fine=matrix, error=error)


def distance_error(design: Design) -> float:
    """A bound on the error of a Gaussian similarity that comes from a stored squared distance."""
    reach = np.square(np.ptp(design.points, axis=0)).sum()
    if not 1e-30 < design.gamma.min() <= design.gamma.max() < 1e30:
        return 1.0
    return float(2 * FLOAT32 + 4 * (design.points.shape[1] + 3) * FLOAT64 * reach * design.gamma.max())


def squared_distances(design: Design) -> Stored:
    """The squared distances between a Gaussian design's points."""
    points, n = design.points - design.points.mean(axis=0), len(design.points)
    squares, matrix = np.einsum("ij,ij->i", points, points), _allocate(n, np.float32)

    def fill(start: int) -> None:
        end = min(start + 2 * BAND, n)
        exact = -2 * points[start:end] @ points[start:].T
        exact += squares[start:]
        exact += squares[start:end, None]
        np.maximum(exact, 0, out=matrix[start:end, start:n], casting="same_kind")
        _mirror(matrix, start, end, start, len(matrix))

    parallel_map(fill, range(0, n, 2 * BAND))
    return NOTHING_STORED._replace(fine=matrix, error=distance_error(design))
