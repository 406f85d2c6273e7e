"""Distances and nearest neighbours, and the Gaussian width that they give each point."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from l1core._numeric.work import parallel_map, report
from l1core.neighbors.screened import central, screened_search

WIDTH_NEIGHBOUR = 10
# Above this many columns a tree visits most points anyway, and matrix products are quicker.
TREE_COLUMNS = 12
# Queries between two reports of progress.
TREE_QUERIES = 2048


def unit_of(X: np.ndarray) -> float:
    """A power of two near the spread of ``X``. Dividing by it is exact and keeps squares in range."""
    return float(np.ldexp(1.0, np.frexp(np.ptp(X, axis=0).max())[1]))


def _prepare(X: np.ndarray, queries: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
    unit = unit_of(X)
    points = X / unit
    return points, points if queries is None else queries / unit, unit


def nearest(X: np.ndarray, k: int, queries: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices) of each query's ``k`` nearest rows of ``X``, nearest first.

    Without queries, each row's nearest other rows. ``k`` is cut to the number that there are.
    """
    own = queries is None
    k = min(k + own, len(X))
    points, targets, unit = _prepare(X, queries)
    if X.shape[1] <= TREE_COLUMNS:
        tree, runs = KDTree(points), np.array_split(targets, 2 * -(-len(targets) // (2 * TREE_QUERIES)))
        found = parallel_map(lambda run: tree.query(run, range(1, k + 1)), runs)
        distance, index = (np.concatenate(part) for part in zip(*found, strict=True))
    else:
        distance, _, index = (part.reshape(-1, k) for part in screened_search(points, targets, k))
    if own:
        other = index != np.arange(len(X))[:, None]
        other[other.all(axis=1), -1] = False  # duplicates crowded the row itself out of the list
        distance, index = distance[other].reshape(len(X), -1), index[other].reshape(len(X), -1)
    return distance * unit, index


def local_widths(distinct: np.ndarray, queries: np.ndarray | None = None) -> np.ndarray:
    """Each point's (or query's) Gaussian width: its distance to its tenth neighbour among distinct rows."""
    return widths_from(nearest(distinct, WIDTH_NEIGHBOUR, queries)[0], distinct)


def widths_from(distances: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """`local_widths` from a search already made. Among under 30 points the tenth is too far, so a nearer is used."""
    if len(distinct) == 1:
        return np.ones(len(distances))
    rank = min(WIDTH_NEIGHBOUR, max(1, len(distinct) // 3))
    return np.maximum(distances[:, rank - 1], 1e-100 * unit_of(distinct))


def all_distances(X: np.ndarray, queries: np.ndarray | None = None) -> np.ndarray:
    """The dense matrix of distances from each query (or each row of ``X``) to each row of ``X``."""
    points, targets, unit = _prepare(X, queries)
    if X.shape[1] <= TREE_COLUMNS:
        return cdist(targets, points) * unit
    from sklearn.metrics import euclidean_distances

    centre = central(points)
    distances = euclidean_distances(targets - centre, None if queries is None else points - centre) * unit
    return np.minimum(distances, distances.T) if queries is None else distances


def within(X: np.ndarray, radius: float, queries: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
    """Return (distance, query, row) for the pairs closer than ``radius``; a row is not paired with itself."""
    points, targets, unit = _prepare(X, queries)
    reach = min(radius / unit * (1 + 1e-6), 1e150)
    report()
    if X.shape[1] <= TREE_COLUMNS:
        pairs = KDTree(targets).sparse_distance_matrix(KDTree(points), reach, output_type="ndarray")
        source, row, distance = pairs["i"], pairs["j"], pairs["v"]
    else:
        distance, source, row = screened_search(points, targets, radius=reach)
    kept = (distance * unit < radius) & ((source != row) | (queries is not None))
    return distance[kept] * unit, source[kept], row[kept]
