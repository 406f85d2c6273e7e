"""Figures in float64 that need no solver: an answer's objective, and the lambda of a node's first edge."""

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core.data.arrays import product
from l1core.lasso.design import NO_SELF, Design, ridge_of, similarity
from l1core.neighbors.search import nearest

BLOCK = 128


@kernel
def node_objective(design: Design, p: int, lam: float, support: np.ndarray, weights: np.ndarray) -> float:
    """Half the squared residual in the kernel's feature space, plus both penalties."""
    total = similarity(design, p, p, p) / 2
    for a in range(len(support)):
        u, w = support[a], weights[a]
        total += lam * abs(w) + ridge_of(design, p, u) * w * w / 2 - w * similarity(design, p, p, u)
        for b in range(len(support)):
            total += w * weights[b] * similarity(design, p, u, support[b]) / 2
    return total


def objectives(design: Design, nodes: np.ndarray, lam: np.ndarray, weights: sparse.csr_matrix) -> np.ndarray:
    """The objective of each node, where row i of ``weights`` codes ``nodes[i]`` at ``lam[i]``."""
    supports, values = (np.split(part, weights.indptr[1:-1]) for part in (weights.indices, weights.data))
    return np.array(
        [node_objective(design, *node) for node in zip(nodes, lam, supports, values, strict=True)]
    )


def entry_lambdas(design: Design, nodes: np.ndarray) -> np.ndarray:
    """Each node's largest similarity to a candidate: it has an edge exactly when lambda is below this."""
    n, tops = len(design.ridge), np.empty(len(nodes))
    barred = (nodes < n) & (design.own_ridge[nodes] == NO_SELF)
    if design.gaussian and len(nodes):
        distance, index = nearest(design.points[:n], 2, design.points[nodes])
        distance[barred[:, None] & (index == nodes[:, None])] = np.inf
        with np.errstate(over="ignore"):
            return np.exp(-design.gamma[nodes] * distance.min(axis=1) ** 2)
    for start in range(0, len(nodes), BLOCK):
        block, own = nodes[start : start + BLOCK], barred[start : start + BLOCK]
        similar = product(design.points[:n], design.points[block].T).T
        similar[own, block[own]] = 0
        magnitudes = similar if design.positive else np.abs(similar, out=similar)
        tops[start : start + BLOCK] = magnitudes.max(axis=1)
    return tops
