"""The pulls between nodes: each node's strongest edges, as shares of its weight."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot, kernel
from l1core._numeric.work import report, split_rows
from l1core.graphs.graph import Graph, as_links
from l1core.graphs.layout.repulsion import ONE, ZERO

# A node pulls along at most this many of its edges, so that a dense graph costs no more than a sparse one.
STRONGEST = 30
# A weight w, as a share of its node's largest, counts as w / (w + EVENING). Otherwise groups would break into clumps
# around their few heavy edges.
EVENING = 0.35
# Beside a node's strongest edge, none counts for less than this, which keeps the pulls well within float32.
FAINTEST = 1e-12


def as_springs(affinity: Any) -> sparse.csr_matrix:
    """Check a graph or a matrix, and return symmetric float32 strengths that sum to about 1 at each node."""
    A = _undirected(affinity)
    report()
    counts = np.minimum(np.diff(A.indptr), STRONGEST)
    kept, node = np.concatenate([[0], counts.cumsum()]), np.repeat(np.arange(len(counts)), counts)
    ends, weights = np.empty(len(node), np.int32), np.zeros(len(node))
    _keep_strongest(
        A.indptr.astype(np.int64), A.indices.astype(np.int32, copy=False), A.data, kept, ends, weights
    )
    weights = np.maximum(weights / weights[kept[node]], FAINTEST)
    weights /= weights + EVENING
    halves = weights / (2 * np.bincount(node, weights)[node])
    one_way = sparse.csr_matrix((halves.astype(np.float32), ends, kept), shape=A.shape)
    return one_way + one_way.T


def _undirected(affinity: Any) -> sparse.csr_matrix:
    """The mean of a checked matrix and its transpose, without the diagonal."""
    if isinstance(affinity, Graph):
        return affinity.affinity
    A = as_links(getattr(affinity, "affinity", affinity))  # a `LassoGraph` has one too
    if A.shape[0] != A.shape[1]:
        raise ValueError(f"An affinity matrix must be square, but this is {A.shape[0]} x {A.shape[1]}.")
    A.data /= 2
    A.data[A.indices == np.repeat(np.arange(A.shape[0]), np.diff(A.indptr))] = 0
    return A + A.T


@kernel
def _keep_strongest(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    kept: np.ndarray,
    ends: np.ndarray,
    heaviest: np.ndarray,
) -> None:
    """Fill the rows of the CSR matrix (kept, ends, heaviest) with each node's strongest edges, in falling order."""
    for i in range(len(indptr) - 1):
        first, last = kept[i], kept[i + 1] - 1
        for e in range(indptr[i], indptr[i + 1]):
            # A hash of the two ends breaks ties, the same way whatever other edges there are.
            mixed = (i * 40503 + indices[e] + 1) * 2654435761 & 0xFFFFFFFF
            mixed = (mixed ^ mixed >> 15) * 73244475 & 0xFFFFFFFF
            weight = weights[e] * (1 - 1e-16 * mixed)
            if weight > heaviest[last]:
                at = last
                while at > first and heaviest[at - 1] < weight:
                    heaviest[at], ends[at] = heaviest[at - 1], ends[at - 1]
                    at -= 1
                heaviest[at], ends[at] = weight, indices[e]


class Attraction:
    """The pulls along the springs."""

    def __init__(self, springs: sparse.csr_matrix) -> None:
        self.springs = springs.indptr.astype(np.uint64), springs.indices.astype(np.uint32), springs.data

    def __call__(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each node's sums of s q v and s q over its springs, of strength s and along the vector v."""
        sums = np.empty((3, xy.shape[1]), np.float32)
        split_rows(lambda first, end: _pull(*self.springs, xy, first, end, sums), (xy.shape[1], STRONGEST))
        return sums[:2], sums[2]


@hot
def _pull(
    indptr: np.ndarray,
    ends: np.ndarray,
    strengths: np.ndarray,
    xy: np.ndarray,
    first: int,
    end: int,
    sums: np.ndarray,
) -> None:
    for i in range(first, end):
        x = y = total = ZERO
        for e in range(indptr[i], indptr[i + 1]):
            dx, dy = xy[0, ends[e]] - xy[0, i], xy[1, ends[e]] - xy[1, i]
            pull = strengths[e] / (ONE + dx * dx + dy * dy)
            x += pull * dx
            y += pull * dy
            total += pull
        sums[0, i], sums[1, i], sums[2, i] = x, y, total
