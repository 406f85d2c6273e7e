"""From a user's X to the points that a graph is built on, with the searches that their graphs share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from l1core.data.arrays import MAX_EDGES, as_points
from l1core.data.duplicates import Duplicates, find_duplicates
from l1core.data.scaling import Scaling, fit_scaling
from l1core.neighbors.search import WIDTH_NEIGHBOUR, nearest, widths_from


@dataclass(frozen=True, eq=False)
class Points:
    """The scaled rows ``X``. Give one to several recipes, and they search for neighbours only once."""

    X: np.ndarray = field(repr=False)
    scaling: Scaling
    max_edges: int = MAX_EDGES
    searches: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, repr=False)

    @cached_property
    def duplicates(self) -> Duplicates:
        return find_duplicates(self.X)

    @cached_property
    def distinct(self) -> np.ndarray:
        return self.X[self.duplicates.first] if self.duplicates.any else self.X

    @cached_property
    def widths(self) -> np.ndarray:
        """Each distinct point's distance to its tenth neighbour."""
        return widths_from(self.nearest(WIDTH_NEIGHBOUR)[0], self.distinct)

    def nearest(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """`nearest` among the distinct points. Each k is cut from a search of fixed length, so ties fall alike."""
        length = next((length for length in (12, 24, 50, 100) if length >= k), k)
        if length not in self.searches:
            self.searches[length] = nearest(self.distinct, length)
        distance, index = self.searches[length]
        return distance[:, :k], index[:, :k]

    def check_edges(self, edges: float) -> None:
        """Refuse a graph of about so many edges, if that is over the limit."""
        if edges > self.max_edges:
            raise ValueError(
                f"This graph would have about {edges:,.0f} edges, over the limit of {self.max_edges:,}; "
                "use a sparser graph or fewer points."
            )


def prepare(X: Any, scale: str = "auto", *, max_edges: int = MAX_EDGES, copy: bool = True) -> Points:
    """Check and scale ``X``. Without ``copy`` the points may share its memory, and so must not be kept."""
    X = as_points(X)
    scaling = fit_scaling(X, scale)
    scaled = scaling(X)
    return Points(X.copy() if copy and scaled is X else scaled, scaling, max_edges)


def prepare_new(X: Any, scaling: Scaling, like: np.ndarray) -> np.ndarray:
    """Check new points against prepared ones, and scale them in the same way."""
    return scaling(as_points(X, 1, columns=like.shape[1]))
