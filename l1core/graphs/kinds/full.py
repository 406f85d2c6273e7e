"""Joining every pair of points."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.graphs.kinds.kind import WEIGHTING, Kind
from l1core.graphs.points import Points
from l1core.graphs.weights import from_dense, gaussian_weights
from l1core.neighbors.search import all_distances

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe


class Full(Kind):
    title, settings = "Full", WEIGHTING

    def join(self, recipe: "Recipe", points: Points, new: Any = None) -> sparse.csr_matrix:
        points.check_edges(len(points) ** 2 / 2)
        distance = all_distances(points.X, new)
        weight = gaussian_weights(recipe, points, distance, np.indices(distance.shape, sparse=True), new)
        return from_dense(weight, loops=new is not None)

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return dict.fromkeys(("isolated", "fragmented"), "σ is so narrow")

    def remarks(self, graph: Any, ids: np.ndarray) -> tuple[list[str], int]:
        if graph.n_edges and graph.affinity.data.min() > 0.5:
            return ["All pairs have nearly the same weight: the graph says little about the data."], 0
        return [], 0
