"""What a partition of a graph costs, and the partition that costs least."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core.graphs.graph import as_graph
from l1core.linalg.laplacian import reciprocal
from l1core.linalg.sparse_kernels import Csr, arrays

MINIMUM_CUT_LIMIT = 1000


@dataclass(frozen=True)
class Cuts:
    """The three costs of a partition into clusters S.

    Attributes
    ----------
    cut : the total weight of the edges between clusters.
    ratio : the sum of cut(S) / |S|; for two clusters, cut (1/|S| + 1/|T|).
    normalised : the sum of cut(S) / vol(S), where vol is the sum of degrees.
    """

    cut: float
    ratio: float
    normalised: float


def cut_values(A: sparse.csr_matrix, labels: np.ndarray) -> Cuts:
    """Return the costs of the partition of a CSR affinity matrix by cluster numbers 0, 1, ..."""
    sizes = np.bincount(labels)
    leaving, volumes = _tally(arrays(A), labels.astype(np.int64), len(sizes))
    return Cuts(
        float(leaving.sum() / 2), float(leaving @ reciprocal(sizes)), float(leaving @ reciprocal(volumes))
    )


def modularity(A: sparse.csr_matrix, labels: np.ndarray) -> float:
    """Return the share of the edges' weight that is inside clusters, less the share that chance would put there."""
    leaving, volumes = _tally(arrays(A), labels.astype(np.int64), labels.max() + 1)
    total = volumes.sum()
    return float(1 - leaving.sum() / total - np.sum((volumes / total) ** 2)) if total else 0.0


def largest_leak(A: sparse.csr_matrix, labels: np.ndarray) -> float:
    """Return the largest cut(S) / vol(S) of a cluster S."""
    leaving, volumes = _tally(arrays(A), labels.astype(np.int64), labels.max() + 1)
    return float(np.max(leaving * reciprocal(volumes)))


@kernel
def _tally(A: Csr, labels: np.ndarray, count: int) -> np.ndarray:
    """The weight that leaves each cluster, and its volume."""
    indptr, indices, data = A
    totals = np.zeros((2, count))
    for i, label in enumerate(labels):
        leaving = volume = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            leaving += data[e] * (labels[indices[e]] != label)
            volume += data[e]
        totals[0, label] += leaving
        totals[1, label] += volume
    return totals


def minimum_cut(graph: Any) -> tuple[np.ndarray, Cuts]:
    """Return the exact lightest split in two, as labels with 1 on the smaller side, and its costs.

    The method is Stoer and Wagner's, in O(N^3) time.

    >>> minimum_cut([[0, 5, 0], [5, 0, 1], [0, 1, 0]])[0]
    array([0, 0, 1])
    """
    A = as_graph(graph).affinity
    if not 2 <= A.shape[0] <= MINIMUM_CUT_LIMIT:
        raise ValueError(
            f"The exact minimum cut needs 2 to {MINIMUM_CUT_LIMIT:,} points, but there are {A.shape[0]:,}."
        )
    side = _stoer_wagner(A.toarray())
    labels = (side if 2 * side.sum() <= len(side) else ~side).astype(np.int64)
    return labels, cut_values(A, labels)


@kernel
def _stoer_wagner(W: np.ndarray) -> np.ndarray:
    group = np.arange(len(W))  # the merged node that each point is now part of
    side, lightest = group == 0, np.inf
    for n in range(len(W), 1, -1):
        # Grow a set by its most tightly joined node. The last one's cut is the lightest that parts it from
        # the one before, so the two can be merged.
        attachment = np.zeros(n)
        previous, node, weight = 0, 0, 0.0
        for _ in range(n - 1):
            attachment[node] = -np.inf
            previous, weight = node, -1.0
            for j in range(n):
                attachment[j] += W[previous, j]
                if attachment[j] > weight:
                    node, weight = j, attachment[j]
        if weight < lightest:
            side, lightest = group == node, weight
        for j in range(n):
            W[previous, j] = W[j, previous] = W[previous, j] + W[node, j]
        # The highest-numbered node takes the freed number, so the live nodes stay 0 .. n - 2.
        for j in range(n):
            W[node, j] = W[j, node] = W[n - 1, j]
        group[group == node] = previous
        group[group == n - 1] = node
    return side
