"""From distances to edge weights, and from edges between distinct points to edges between all rows."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.data.duplicates import Duplicates
from l1core.graphs.points import Points
from l1core.neighbors.search import local_widths

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe

# A row is joined to at most this many copies of a neighbour, so a repetitive table's graph stays sparse.
DUPLICATE_LINKS = 10


def gaussian_weights(
    recipe: "Recipe",
    points: Points,
    distance: np.ndarray,
    rows: tuple[np.ndarray, ...],
    new: Any,
    new_widths: np.ndarray | None = None,
) -> np.ndarray:
    """Return ``exp(-d^2 / (2 s_i s_j))`` with s = ``sigma_factor * sigma``, or 1 if the recipe is not weighted.

    ``rows`` is (i, j): j numbers the points, and i numbers them too or else the ``new`` ones. With sigma "auto",
    each point has its own width; ``new_widths`` saves a search for those of the new ones. A weight that underflows is 0.
    """
    if not recipe.weighted:
        return np.ones(distance.shape)
    near = far = np.asarray(recipe.sigma)
    if recipe.sigma == "auto":
        widths = points.widths[points.duplicates.group]
        if new_widths is None:
            new_widths = widths if new is None else local_widths(points.distinct, new)
        near, far = new_widths[rows[0]], widths[rows[1]]
    with np.errstate(over="ignore"):
        weight = np.exp(-0.5 / recipe.sigma_factor**2 * ((distance / near) * (distance / far)))
    return np.where(weight > 1e-300, weight, 0.0)


def from_dense(weight: np.ndarray, *, loops: bool) -> sparse.csr_matrix:
    """The positive entries of an array, in a fraction of the time and memory of SciPy's own conversion."""
    kept = weight > 0
    if not loops:
        np.fill_diagonal(kept, False)
    columns = np.broadcast_to(np.arange(weight.shape[1], dtype=np.int32), weight.shape)[kept]
    return sparse.csr_matrix((weight[kept], columns, np.r_[0, np.cumsum(kept.sum(axis=1))]), weight.shape)


def spread_to_duplicates(
    affinity: sparse.csr_matrix, duplicates: Duplicates, full: np.ndarray | float
) -> sparse.csr_matrix:
    """Give every row the edges of its distinct point, and join duplicates to each other with weight ``full``."""
    group, copies = duplicates.group, duplicates.copies
    if not duplicates.any:
        return affinity[group][:, group].sorted_indices()
    edges = (affinity + sparse.diags(full * (copies > 1.0))).tocsr()[group].tocoo()
    own = group[edges.row] == edges.col
    count = np.minimum(copies[edges.col] - own, DUPLICATE_LINKS)
    entry, column = duplicates.fan_out(edges.col, duplicates.rank[edges.row] + own, count)
    directed = sparse.csr_matrix((edges.data[entry], (edges.row[entry], column)), shape=(len(group),) * 2)
    return directed.maximum(directed.T)
