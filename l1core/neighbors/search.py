"""Distances and nearest neighbours, and the Gaussian width that they give each point."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from l1core._numeric.vectors import aligned
from l1core._numeric.work import parallel_map, report, split_rows
from l1core.data.arrays import row_squares
from l1core.neighbors.screened import central, screened_search
from l1core.neighbors.sparse import sparse_search

WIDTH_NEIGHBOUR = 10
# Above this many columns a tree visits most points anyway, and matrix products are quicker.
TREE_COLUMNS = 12
# Queries between two reports of progress.
TREE_QUERIES = 2048
# A squared distance under this share of a squared length has lost too many digits in a product.
CANCELLATION = 1e-6


def unit_of(X: Any) -> float:
    """A power of two near the spread of ``X``. Dividing by it is exact and keeps squares in range."""
    spread = np.abs(X.data).max(initial=0) if sparse.issparse(X) else column_ranges(X).max()
    return float(np.ldexp(1.0, np.frexp(spread)[1]))


def column_ranges(X: np.ndarray) -> np.ndarray:
    """Each column's highest value less its lowest."""
    if _suits_a_tree(X):
        return np.array(list(map(np.ptp, X.T)))  # NumPy is slow to reduce down rows that are so short
    ends = split_rows(lambda start, end: (X[start:end].min(axis=0), X[start:end].max(axis=0)), X.shape)
    return np.ptp(ends, axis=(0, 1))


def in_unit(X: np.ndarray, unit: float) -> np.ndarray:
    """``X / unit``, aligned for compiled code."""
    out = aligned(X.shape, float)
    split_rows(lambda start, end: np.divide(X[start:end], unit, out=out[start:end]), X.shape)
    return out


def near_unit(X: Any) -> tuple[Any, float]:
    """``X`` divided by a power of two that brings its spread within a factor of 1,000 of 1, and that power."""
    unit = unit_of(X)
    if sparse.issparse(X):
        return X / unit, unit
    if 1e-3 < unit < 1e3:  # which saves a copy
        return np.require(X, float, ["C", "W"]), 1.0
    return in_unit(X, unit), unit


def _prepare(X: Any, queries: Any) -> tuple[Any, Any, float]:
    points, unit = near_unit(X)
    return points, points if queries is None else queries / unit, unit


def _suits_a_tree(X: Any) -> bool:
    return X.shape[1] <= TREE_COLUMNS and not sparse.issparse(X)


def _search(points: Any, targets: Any, k: int = 0, radius: float = np.inf) -> tuple[np.ndarray, ...]:
    return (sparse_search if sparse.issparse(points) else screened_search)(points, targets, k, radius)


def _ask_tree(tree: KDTree, targets: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """A tree's own points are asked about in its order, in which one after another visits the same leaves."""
    order = tree.indices if targets is tree.data else np.arange(len(targets))
    distance, index = np.empty((len(targets), k)), np.empty((len(targets), k), np.intp)

    def ask(run: np.ndarray) -> None:
        distance[run], index[run] = tree.query(targets[run], range(1, k + 1))

    parallel_map(ask, np.array_split(order, 2 * -(-len(targets) // (2 * TREE_QUERIES))))
    return distance, index


def nearest(X: Any, k: int, queries: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices) of each query's ``k`` nearest rows of ``X``, nearest first.

    Without queries, each row's nearest other rows. ``k`` is cut to the number that there are.
    """
    own = queries is None
    n = X.shape[0]
    k = min(k + own, n)
    points, targets, unit = _prepare(X, queries)
    if _suits_a_tree(X):
        distance, index = _ask_tree(KDTree(points), targets, k)
    else:
        distance, _, index = (part.reshape(-1, k) for part in _search(points, targets, k))
    if own:
        other = index != np.arange(n)[:, None]
        other[other.all(axis=1), -1] = False  # duplicates crowded the row itself out of the list
        distance, index = distance[other].reshape(n, -1), index[other].reshape(n, -1)
    return distance * unit, index


def local_widths(distinct: Any, queries: Any = None) -> np.ndarray:
    """Each point's (or query's) Gaussian width: its distance to its tenth neighbour among distinct rows."""
    return widths_from(nearest(distinct, WIDTH_NEIGHBOUR, queries)[0], distinct)


def widths_from(distances: np.ndarray, distinct: Any) -> np.ndarray:
    """`local_widths` from a search already made. Among under 30 points the tenth is too far, so a nearer is used."""
    if distinct.shape[0] == 1:
        return np.ones(len(distances))
    rank = min(WIDTH_NEIGHBOUR, max(1, distinct.shape[0] // 3))
    return np.maximum(distances[:, rank - 1], 1e-100 * unit_of(distinct))


def all_distances(X: Any, queries: Any = None) -> np.ndarray:
    """The dense matrix of distances from each query (or each row of ``X``) to each row of ``X``."""
    points, targets, unit = _prepare(X, queries)
    if _suits_a_tree(X):
        return cdist(targets, points) * unit
    distances, lengths = _squared_distances(points, targets)
    # Near pairs are measured again, directly.
    for query, squares in enumerate(distances):
        near = np.flatnonzero(squares <= CANCELLATION * lengths[query])
        if queries is None:
            squares[query], near = 0, near[near != query]
        if len(near):
            squares[near] = row_squares(points[near] - targets[np.full(len(near), query)])
    np.sqrt(distances, out=distances)
    distances *= unit
    return np.minimum(distances, distances.T) if queries is None else distances


def _squared_distances(points: Any, targets: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the squared distances as products give them, and the targets' squared lengths in those products."""
    if sparse.issparse(points):
        products = (targets @ points.T).toarray()
    else:
        centre = central(points)
        points, targets = points - centre, targets - centre
        products = targets @ points.T
    lengths = row_squares(targets)
    products *= -2
    products += lengths[:, None]
    products += row_squares(points)
    return products, lengths


def within(X: Any, radius: float, queries: Any = None) -> tuple[np.ndarray, ...]:
    """Return (distance, query, row) for the pairs closer than ``radius``; a row is not paired with itself."""
    points, targets, unit = _prepare(X, queries)
    reach = min(radius / unit * (1 + 1e-6), 1e150)
    report()
    if _suits_a_tree(X) and queries is None:
        one, other = KDTree(points).query_pairs(reach, output_type="ndarray").T
        distance = np.tile(np.sqrt(row_squares(points.take(one, axis=0) - points.take(other, axis=0))), 2)
        source, row = np.r_[one, other], np.r_[other, one]
    elif _suits_a_tree(X):
        pairs = KDTree(targets).sparse_distance_matrix(KDTree(points), reach, output_type="ndarray")
        source, row, distance = pairs["i"], pairs["j"], pairs["v"]
    else:
        distance, source, row = _search(points, targets, radius=reach)
    kept = (distance * unit < radius) & ((source != row) | (queries is not None))
    return distance[kept] * unit, source[kept], row[kept]
