"""The connected components of a graph, and means over groups of nodes."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from l1core.linalg.laplacian import reciprocal


def components_by_size(A: sparse.csr_matrix) -> np.ndarray:
    """Number each node's component from 0, the largest first and ties by their first node."""
    # On a symmetric matrix the strong components are the components, and need no transpose.
    count, component = csgraph.connected_components(A, connection="strong")
    if count == 1:
        return component.astype(np.int64)
    _, first, sizes = np.unique(component, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[component]


def group_means(values: np.ndarray, weights: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Return for each node the weighted mean of ``values`` over its group, or 0 if that has no weight."""
    weights = weights * reciprocal(np.bincount(group, weights))[group]
    return (sparse.csr_matrix((weights, (group, np.arange(len(values))))) @ values)[group]


def means_by_group(values: Any, group: np.ndarray) -> Any:
    """Return a row for each group 0, 1, ...: the mean of its rows of an array or a sparse matrix."""
    weights = reciprocal(np.bincount(group))[group]
    return sparse.csr_matrix((weights, (group, np.arange(len(group))))) @ values
