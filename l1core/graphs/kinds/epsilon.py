"""Joining the points that are closer than a radius."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_positive
from l1core.graphs.kinds.kind import WEIGHTING, Kind
from l1core.graphs.points import Points
from l1core.graphs.weights import gaussian_weights
from l1core.neighbors.search import all_distances, within

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe

# Distances looked at to match an edge count: all of them up to 2,000 points, and those of sampled rows beyond.
DISTANCES = 4_000_000


class Epsilon(Kind):
    title, main, matches_edges = "ε", "epsilon", True
    settings = ("epsilon", *WEIGHTING)

    def resolve(self, recipe: "Recipe", points: Points) -> "Recipe":
        """By default, the radius gives three points in four their ten neighbours."""
        if recipe.epsilon != "auto":
            return recipe
        return replace(recipe, epsilon=float(np.quantile(points.widths, 0.75)) * (1 + 1e-9))

    def join(self, recipe: "Recipe", points: Points, new: Any = None) -> sparse.csr_matrix:
        return next(self.join_each([recipe], points, new))

    def join_each(
        self, recipes: Sequence["Recipe"], points: Points, new: Any = None
    ) -> Iterator[sparse.csr_matrix]:
        X, n, radii = points.X, len(points), [as_positive("epsilon", recipe.epsilon) for recipe in recipes]
        if n * n / 2 > points.max_edges:
            sample = X[np.random.default_rng(0).choice(n, 64)]
            points.check_edges(np.mean(all_distances(X, sample) < max(radii)) * n * n / 2)
        distance, source, target = within(X, max(radii), new)
        weight = gaussian_weights(recipes[0], points, distance, (source, target), new)
        shape = n if new is None else new.shape[0], n
        for radius in radii:
            kept = np.flatnonzero((distance < radius) & (weight > 0))
            yield sparse.csr_matrix((weight[kept], (source[kept], target[kept])), shape)

    def match_edges(self, recipe: "Recipe", points: Points, edges: int) -> "Recipe":
        n = len(points)
        rows = np.random.default_rng(0).permutation(n)[: max(1, DISTANCES // n)]
        distances = all_distances(points.X, points.X[rows]).ravel()
        # Each sampled row is at distance 0 from itself, and each edge is seen from both ends.
        rank = int(np.clip(len(rows) * (1 + 2 * edges / n), 1, len(distances) - 1))
        low = np.partition(distances, rank)
        radius = (low[:rank].max() + low[rank]) / 2
        if edges >= n * (n - 1) / 2:
            radius = 2 * distances.max()
        return replace(recipe, epsilon=float(radius or distances[distances > 0].min(initial=1.0)))

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return {"isolated": "ε is so small", "fragmented": "ε is so small", "dense": "ε is so large"}
