"""Checking an answer against every candidate in float64, whichever solver gave it."""

import numpy as np
from scipy import sparse

from l1core._numeric.jit import kernel
from l1core.lasso.design import Design, exact_scores, is_candidate, ridge_of, similarity


@kernel
def node_scores(design: Design, p: int, support: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Every candidate's score, the negative gradient of the smooth part; 0 for p where it is barred."""
    n = len(design.ridge)
    scores = np.empty(n)
    exact_scores(scores, design, p, support, weights, np.arange(n), np.empty(design.points.shape[1]))
    for a in range(len(support)):
        scores[support[a]] -= ridge_of(design, p, support[a]) * weights[a]
    if p < n and not is_candidate(design, p, p):
        scores[p] = 0.0
    return scores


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
    if design.gaussian:
        scores = (node_scores(design, p, np.empty(0, np.int32), np.empty(0)) for p in nodes)
        return np.array([row.max() for row in scores])
    n = len(design.ridge)
    tops = np.empty(len(nodes))
    for start in range(0, len(nodes), 128):
        block = nodes[start : start + 128]
        similar = design.points[block] @ design.points[:n].T
        similar[block < n, block[block < n]] = 0
        tops[start : start + 128] = (similar if design.positive else np.abs(similar, out=similar)).max(axis=1)
    return tops
