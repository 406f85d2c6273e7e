"""Positions in the plane for the nodes of a graph that has no points."""

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core._numeric.work import report
from l1core.data.projection import project
from l1core.graphs.graph import Graph
from l1core.linalg.eigen import lowest_eigenpairs
from l1core.linalg.laplacian import degrees, reciprocal

PASSES, NEGATIVES, EIGENVECTORS = 200, 5, 12
# No single push or pull moves a node further than this, and every node is drawn to the centre by this share.
LONGEST_STEP, GRAVITY = 2.0, 0.002


@kernel
def _descend(
    xy: np.ndarray, heads: np.ndarray, tails: np.ndarray, strangers: np.ndarray, rate: float
) -> None:
    """Pull the ends of each edge together, and push its head away from a row of ``strangers``."""
    for e in range(len(heads)):
        i = heads[e]
        for s in range(-1, strangers.shape[1]):
            j = tails[e] if s < 0 else strangers[e, s]
            dx, dy = xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1]
            square = dx * dx + dy * dy
            pull = 2 / (1 + square) if s < 0 else -2 / ((0.01 + square) * (1 + square))
            pull = rate * max(pull, -LONGEST_STEP / np.sqrt(square + 1e-12))
            xy[i, 0] += pull * dx
            xy[i, 1] += pull * dy
            if s < 0:
                xy[j, 0] -= pull * dx
                xy[j, 1] -= pull * dy


def lay_out(graph: Graph) -> np.ndarray:
    """Return (N, 2) positions in which joined nodes are near, the same on every call.

    This is the negative-sampling descent of LargeVis, with the kernel 1 / (1 + d²), from the low eigenvectors.
    """
    A, n, rng = graph.affinity, graph.n_nodes, np.random.default_rng(0)
    if not A.nnz:
        return rng.normal(size=(n, 2))
    vectors = lowest_eigenpairs(A, EIGENVECTORS, component=graph.components).vectors
    xy = project(vectors * reciprocal(np.linalg.norm(vectors, axis=1))[:, None])
    xy = 3 * xy / (xy.std() or 1) + rng.normal(scale=0.1, size=(n, 2))
    steps = sparse.diags(reciprocal(degrees(A))) @ A
    edges = (steps + steps.T).tocoo()
    for done in range(PASSES):
        report(done / PASSES)
        rate = 1 - done / PASSES
        drawn = rng.permutation(
            np.repeat(np.arange(edges.nnz), rng.multinomial(4 * n, edges.data / edges.data.sum()))
        )
        _descend(xy, edges.row[drawn], edges.col[drawn], rng.integers(n, size=(len(drawn), NEGATIVES)), rate)
        xy *= 1 - GRAVITY * rate
    return xy
