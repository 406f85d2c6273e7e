"""Joining points by max(x.z, 0)."""

from typing import TYPE_CHECKING, Any

from scipy import sparse

from l1core.data.arrays import as_dense
from l1core.graphs.kinds.kind import Kind
from l1core.graphs.points import Points
from l1core.graphs.weights import from_dense

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe


class DotProduct(Kind):
    title, needs_origin = "Dot product", True

    def join(self, recipe: "Recipe", points: Points, new: Any = None) -> sparse.csr_matrix:
        points.check_edges(len(points) ** 2 / 2)
        return from_dense(as_dense((points.X if new is None else new) @ points.X.T), loops=new is not None)

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        return dict.fromkeys(("isolated", "fragmented"), "So few dot products are positive")
