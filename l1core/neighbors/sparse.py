"""Exact neighbours among sparse rows: products through the columns rule most out, and the rest are measured."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core._numeric.work import parallel_map
from l1core.data.arrays import row_squares

QUERIES = 256
# A squared distance found from a product is wrong by far less than this share of the two squared lengths.
ROUNDING = 1e-10


class _Rows(NamedTuple):
    """A CSR matrix with sorted indices as compiled code sees it, and each row's squared length."""

    start: np.ndarray
    column: np.ndarray
    value: np.ndarray
    square: np.ndarray

    @classmethod
    def of(cls, X: sparse.csr_matrix) -> "_Rows":
        X = X if X.has_sorted_indices else X.sorted_indices()
        return cls(X.indptr.astype(np.int64), X.indices.astype(np.uint32), X.data, row_squares(X))


@kernel
def _squared_distance(a: _Rows, i: int, b: _Rows, j: int) -> float:
    p, q, total = a.start[i], b.start[j], 0.0
    while p < a.start[i + 1] or q < b.start[j + 1]:
        in_a = q == b.start[j + 1] or (p < a.start[i + 1] and a.column[p] <= b.column[q])
        in_b = p == a.start[i + 1] or (q < b.start[j + 1] and b.column[q] <= a.column[p])
        total += ((a.value[p] if in_a else 0.0) - (b.value[q] if in_b else 0.0)) ** 2
        p, q = p + in_a, q + in_b
    return total


@kernel
def _ceiling(square: float, squares: np.ndarray, products: np.ndarray, k: int) -> float:
    """A squared distance that a query's k nearest do not exceed, judged from its products alone."""
    heap = [-np.inf] * k
    for row in range(len(products)):
        most = (square + squares[row]) * (1 + ROUNDING) - 2 * products[row]
        if most < -heap[0]:
            heapq.heapreplace(heap, -most)
    return -heap[0]


@kernel
def _search(
    points: _Rows, columns: _Rows, targets: _Rows, start: int, k: int, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (squared distance, query, row) for a run of queries, as `sparse_search` describes."""
    products, found = np.empty(len(points.square)), [(0.0, 0, 0)][:0]
    for query in range(start, min(start + QUERIES, len(targets.square))):
        products[:] = 0
        for entry in range(targets.start[query], targets.start[query + 1]):
            column, value = targets.column[entry], targets.value[entry]
            for other in range(np.uint64(columns.start[column]), np.uint64(columns.start[column + 1])):
                products[columns.column[other]] += value * columns.value[other]
        # Entries are negated, which puts the farthest neighbour so far on top.
        heap, bar = [(-reach, 0)] * max(k, 1), reach
        ceiling = _ceiling(targets.square[query], points.square, products, k) if k else reach
        for row in range(len(products)):
            least = (targets.square[query] + points.square[row]) * (1 - ROUNDING) - 2 * products[row]
            if least > ceiling or least >= bar:
                continue
            square = _squared_distance(targets, query, points, row)
            if square < bar and k:
                heapq.heapreplace(heap, (-square, -row))
                bar = -heap[0][0]
            elif square < bar:
                found.append((square, query, row))
        if k:
            found.extend([(-square, query, -row) for square, row in sorted(heap)[::-1]])
    return np.array([f[0] for f in found]), np.array([f[1] for f in found]), np.array([f[2] for f in found])


def sparse_search(
    points: sparse.csr_matrix, targets: sparse.csr_matrix, k: int = 0, radius: float = np.inf
) -> tuple[np.ndarray, ...]:
    """Return (distance, query, row): each target's ``k`` nearest points in order, or else all within the radius.

    Of equally near points the first comes first. Memory grows with the entries and the answer.
    """
    known, columns, asked = _Rows.of(points), _Rows.of(points.T.tocsr()), _Rows.of(targets)
    parts = parallel_map(
        lambda start: _search(known, columns, asked, start, k, float(radius) ** 2),
        range(0, targets.shape[0], QUERIES),
    )
    square, query, row = (np.concatenate(part) for part in zip(*parts, strict=True))
    return np.sqrt(square), query, row
