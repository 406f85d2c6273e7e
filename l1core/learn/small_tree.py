"""How well a small decision tree on one column tells clusters apart."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse


class _Leaf(NamedTuple):
    """Some ``rows``, the ``side`` of each in their best split, and by how much that lowers the Gini impurity."""

    rows: np.ndarray
    side: np.ndarray
    gain: float


def tree_skill(values: Any, clusters: np.ndarray, leaves: int) -> float:
    """Grow a tree by its best split first, and return its balanced accuracy, scaled so that 0 is chance and 1 perfect.

    ``values`` is one column of numbers, in which NaN is the highest, or a sparse matrix of 0 and 1. The clusters
    are numbered from 0, and each weighs the same.

    >>> tree_skill(np.array([1, 2, 3, 4, 5, 6]), np.array([0, 0, 1, 1, 2, 2]), leaves=2)
    0.5
    """
    sizes = np.bincount(clusters)

    def leaf(rows: np.ndarray) -> _Leaf:
        return _Leaf(rows, *_best_split(values[rows], clusters[rows], 1 / sizes[clusters[rows]]))

    tree = [leaf(np.arange(len(clusters)))]
    while len(tree) < leaves and tree[-1].gain >= 0:
        rows, side, _ = tree.pop()
        tree = sorted([*tree, leaf(rows[side]), leaf(rows[~side])], key=lambda found: found.gain)
    recalls = sum(np.max(np.bincount(clusters[rows], minlength=len(sizes)) / sizes) for rows, _, _ in tree)
    return float(recalls - 1) / (len(sizes) - 1)


def _best_split(values: Any, clusters: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Return each row's side and the gain, which is -1 if the rows cannot or need not be split."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    whole, n = np.bincount(clusters, weights), len(clusters)
    if sparse.issparse(values):
        having = values.getnnz(axis=0)
        values = values[:, (having > 0) & (having < n)]
        sides = (values.T @ sparse.csr_matrix((weights, (np.arange(n), clusters)))).toarray()
    else:
        ranks = np.unique(values, return_inverse=True)[1].ravel()
        sides = sparse.coo_matrix((weights, (ranks, clusters))).toarray().cumsum(axis=0)[:-1]
    if len(whole) == 1 or not len(sides):
        return np.zeros(n, bool), -1.0
    gains = _purity(sides) + _purity(whole - sides) - _purity(whole[None])
    best = int(gains.argmax())
    side = values[:, best].toarray().ravel() > 0 if sparse.issparse(values) else ranks <= best
    return side, max(float(gains[best]), 0.0)


def _purity(weights: np.ndarray) -> np.ndarray:
    """For each row of the clusters' weights, their total less its Gini impurity."""
    return np.einsum("ij,ij->i", weights, weights) / weights.sum(axis=1)
