"""The pulls between nodes: each node's strongest edges, as shares of its weight."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core._numeric.work import report
from l1core.graphs.graph import Graph, as_links

# A node pulls along at most this many of its edges, so that a dense graph costs no more than a sparse one.
STRONGEST = 30


def as_springs(affinity: Any) -> sparse.csr_matrix:
    """Check a graph or a matrix, and return symmetric float32 strengths that sum to about 1 at each node."""
    A = affinity.affinity if isinstance(affinity, Graph) else _undirected(getattr(affinity, "affinity", affinity))
    report()
    indptr = A.indptr.astype(np.int64)
    kept = np.concatenate([[0], np.minimum(np.diff(indptr), STRONGEST).cumsum()])
    ends, shares = np.empty(kept[-1], np.int32), np.zeros(kept[-1])
    _keep_strongest(indptr, A.indices.astype(np.int32, copy=False), A.data, kept, ends, shares)
    steps = sparse.csr_matrix((shares.astype(np.float32), ends, kept), shape=A.shape)
    return (steps + steps.T) / np.float32(2)


def _undirected(affinity: Any) -> sparse.csr_matrix:
    """The mean of a checked matrix and its transpose, without the diagonal."""
    A = as_links(affinity)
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
    shares: np.ndarray,
) -> None:
    """Fill the rows of (kept, ends, shares) with each node's strongest edges, scaled to a sum of 1."""
    for i in range(len(indptr) - 1):
        first, last = kept[i], kept[i + 1] - 1
        for e in range(indptr[i], indptr[i + 1]):
            # A hash of the two ends breaks ties, the same way whatever other edges there are.
            mixed = (i * 40503 + indices[e] + 1) * 2654435761 & 0xFFFFFFFF
            mixed = (mixed ^ mixed >> 15) * 73244475 & 0xFFFFFFFF
            weight = weights[e] * (1 - 1e-16 * mixed)
            if weight > shares[last]:
                at = last
                while at > first and shares[at - 1] < weight:
                    shares[at], ends[at] = shares[at - 1], ends[at - 1]
                    at -= 1
                shares[at], ends[at] = weight, indices[e]
        total = 0.0
        for at in range(last, first - 1, -1):
            shares[at] /= shares[first]  # the plain sum could overflow
            total += shares[at]
        for at in range(first, last + 1):
            shares[at] /= total
