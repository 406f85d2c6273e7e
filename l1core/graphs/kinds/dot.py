"""Joining points by max(x.z, 0)."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from l1core.graphs.kinds.kind import Kind
from l1core.graphs.points import Points
from l1core.graphs.weights import from_dense

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe


class DotProduct(Kind):
    title, needs_origin = "Dot product", True

    def join(self, recipe: "Recipe", points: Points, new: np.ndarray | None = None) -> sparse.csr_matrix:
        points.check_edges(len(points.X) ** 2 / 2)
        return from_dense((points.X if new is None else new) @ points.X.T, loops=new is not None)

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return dict.fromkeys(("isolated", "fragmented"), "So few dot products are positive")
