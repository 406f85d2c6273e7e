"""Settings that give a kNN or epsilon graph a wanted number of edges, for a fair comparison."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from l1core.graphs.recipe import Recipe
from l1core.graphs.similarity import Neighbourhoods
from l1core.lasso.neighbours import all_distances, nearest

# Distances looked at for epsilon: all of them up to 2,000 points, and those of sampled rows beyond.
DISTANCES = 4_000_000


def match_edges(recipe: Recipe, points: np.ndarray, edges: int) -> Recipe:
    """Return the recipe with the k or epsilon that comes closest to ``edges`` on the scaled ``points``."""
    n = len(points)
    if recipe.kind == "epsilon":
        rows = np.random.default_rng(0).permutation(n)[: max(1, DISTANCES // n)]
        distances = all_distances(points, points[rows]).ravel()
        # Each sampled row is at distance 0 from itself, and each edge is seen from both ends.
        rank = int(np.clip(len(rows) * (1 + 2 * edges / n), 1, len(distances) - 1))
        low = np.partition(distances, rank)
        radius = (low[:rank].max() + low[rank]) / 2
        return replace(recipe, epsilon=float(radius or distances[distances > 0].min(initial=1.0)))
    distinct = Neighbourhoods(points).distinct
    if recipe.kind not in ("knn", "mutual_knn") or len(distinct) == 1:
        return recipe
    mutual = recipe.kind == "mutual_knn"
    index = nearest(distinct, int((6 if mutual else 2) * edges / n) + 2)[1]
    m, most = index.shape
    # A pair becomes an edge at the lesser of its two ranks, or for a mutual graph at the greater.
    spare = sparse.csr_matrix(
        (np.tile(np.arange(most, 0, -1), m), index.ravel(), np.arange(m + 1) * most), (m, m)
    )
    joined = spare.minimum(spare.T) if mutual else spare.maximum(spare.T)
    counts = np.cumsum(np.bincount(most - joined.data, minlength=most)) / 2
    return replace(recipe, k=int(np.abs(counts * n / m - edges).argmin()) + 1)
