"""Joining each point to its k nearest. Equal rows count as one neighbour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_count
from l1core.graphs.kinds.kind import WEIGHTING, Kind
from l1core.graphs.points import Points
from l1core.graphs.weights import gaussian_weights, spread_to_duplicates
from l1core.neighbors.search import WIDTH_NEIGHBOUR, nearest, widths_from

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe


class KNN(Kind):
    title, main, matches_edges = "kNN", "k", True
    settings = ("k", *WEIGHTING)
    # The most that k can exceed a graph's edges a point.
    rank_per_edge = 2

    def symmetrise(self, chosen: sparse.csr_matrix) -> sparse.csr_matrix:
        return chosen.maximum(chosen.T)

    def join(self, recipe: "Recipe", points: Points, new: Any = None) -> sparse.csr_matrix:
        k, first = _checked_k(recipe, points), points.duplicates.first
        n = len(first)
        if new is None:
            (distance, index), sources, widths = points.nearest(k), first, None
        else:
            distance, index = nearest(points.distinct, max(k, WIDTH_NEIGHBOUR), new)
            sources, widths = np.arange(new.shape[0]), widths_from(distance, points.distinct)
            distance, index = distance[:, :k], index[:, :k]
        weight = gaussian_weights(recipe, points, distance, (sources[:, None], first[index]), new, widths)
        if recipe.metric == "cosine":
            # Texts that share no word are all at this distance, and which of them are the nearest is arbitrary.
            weight[np.abs(distance - np.sqrt(2)) < 1e-12] = 0
        if new is not None:
            return _by_rows(weight, first[index], len(points))
        return spread_to_duplicates(self.symmetrise(_by_rows(weight, index, n)), points.duplicates, 1.0)

    def join_each(self, recipes: Sequence["Recipe"], points: Points) -> Iterator[sparse.csr_matrix]:
        # The points remember the longest search, which may then serve for all.
        points.nearest(max(_checked_k(recipe, points) for recipe in recipes))
        return super().join_each(recipes, points)

    def match_edges(self, recipe: "Recipe", points: Points, edges: int) -> "Recipe":
        n = len(points)
        if len(points.duplicates.first) == 1:
            return recipe
        index = nearest(points.distinct, int(self.rank_per_edge * edges / n) + 2)[1]
        m, most = index.shape
        # With weights that fall by rank, symmetrising tells the k at which each pair becomes an edge.
        joined = self.symmetrise(_by_rows(np.tile(np.arange(most, 0, -1), (m, 1)), index, m))
        counts = np.cumsum(np.bincount(most - joined.data, minlength=most)) / 2
        return replace(recipe, k=int(np.abs(counts * n / m - edges).argmin()) + 1)

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return {"isolated": "σ is so narrow", "fragmented": "k is so small", "dense": "k is so large"}


class MutualKNN(KNN):
    """Keeps an edge only if both of its ends chose it."""

    title, rank_per_edge = "Mutual kNN", 6

    def symmetrise(self, chosen: sparse.csr_matrix) -> sparse.csr_matrix:
        return chosen.minimum(chosen.T)

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return super().causes(recipe) | {"isolated": "k is so small"}


def _checked_k(recipe: "Recipe", points: Points) -> int:
    k, n = as_count("k", recipe.k), len(points.duplicates.first)
    points.check_edges(n * min(k, n - 1), f"k is {k:,}, so lower it or use fewer points")
    return k


def _by_rows(weight: np.ndarray, index: np.ndarray, columns: int) -> sparse.csr_matrix:
    kept = weight > 0
    return sparse.csr_matrix((weight[kept], (kept.nonzero()[0], index[kept])), shape=(len(index), columns))
