"""From a user's X to the points that a graph is built on, with the searches that their graphs share."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import MAX_EDGES, row_peaks
from l1core.data.duplicates import Duplicates, find_duplicates
from l1core.data.preparation import Preparation, fit_preparation
from l1core.graphs.survey import CANDIDATES, Survey
from l1core.neighbors.search import TREE_COLUMNS, WIDTH_NEIGHBOUR, nearest, widths_from


@dataclass(frozen=True, eq=False)
class Points:
    """The prepared rows ``X``, an array or CSR. Give one to several recipes, and they search for neighbours once."""

    X: Any = field(repr=False)
    preparation: Preparation
    max_edges: int = MAX_EDGES
    searches: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return self.X.shape[0]

    def take(self, rows: np.ndarray) -> "Points":
        """Return some of the points, under the same preparation."""
        return replace(self, X=self.X[rows], searches={})

    @cached_property
    def empty(self) -> np.ndarray:
        return find_empty(self.X, self.preparation)

    @property
    def filled(self) -> "Points":
        """The points that are not `empty`, which are those that a graph joins."""
        return self._filled if self.empty.any() else self

    @cached_property
    def _filled(self) -> "Points":
        return self.take(np.flatnonzero(~self.empty))

    @cached_property
    def duplicates(self) -> Duplicates:
        """Numbered by their values, so that ties between neighbours fall alike in any order of the rows."""
        return find_duplicates(self.X).reordered()

    @cached_property
    def distinct(self) -> Any:
        return self.X[self.duplicates.first]

    @cached_property
    def widths(self) -> np.ndarray:
        """Each distinct point's distance to its tenth neighbour."""
        # Ties do not change a distance, so any search already made will do.
        distance, _ = next(iter(self.searches.values()), None) or self.nearest(WIDTH_NEIGHBOUR)
        return widths_from(distance, self.distinct)

    def survey(self) -> Survey:
        return Survey(self.filled.X[self.filled.duplicates.first[:CANDIDATES]], self.preparation.mixed)

    def nearest(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """`nearest` among the distinct points, with ties that fall alike whatever was searched for before.

        A tree's ties depend on the length of its search, so there each k is cut from a search of fixed length.
        """
        length = next((length for length in (12, 16, 24, 50, 100) if length >= k), k)
        if self.X.shape[1] > TREE_COLUMNS:
            length = max([length, *self.searches])
        if length not in self.searches:
            self.searches[length] = nearest(self.distinct, length)
        distance, index = self.searches[length]
        return distance[:, :k], index[:, :k]

    def check_edges(self, edges: float, remedy: str = "use a sparser graph or fewer points") -> None:
        """Refuse a graph of about so many edges, if that is over the limit."""
        if edges > self.max_edges:
            raise ValueError(
                f"This graph would have about {edges:,.0f} edges, over the limit of {self.max_edges:,}; {remedy}."
            )


def prepare(
    X: Any,
    scale: str = "auto",
    metric: str = "auto",
    columns: Any = None,
    *,
    max_edges: int = MAX_EDGES,
    copy: bool = True,
    fill: bool = True,
) -> Points:
    """Prepare ``X`` as `fit_preparation` does. Without ``copy`` the points may share its memory, so are not to be kept."""
    preparation, points = fit_preparation(X, scale, metric, columns, fill=fill)
    untouched = preparation.scaling.is_identity and preparation.metric == "euclidean"
    return Points(points.copy() if copy and untouched else points, preparation, max_edges)


def find_empty(X: Any, preparation: Preparation) -> np.ndarray:
    """Mark the prepared rows that have no direction for the cosine to compare."""
    return row_peaks(X) == 0 if preparation.metric == "cosine" else np.zeros(X.shape[0], bool)


def put_back(
    edges: sparse.csr_matrix, empty_rows: np.ndarray, empty_columns: np.ndarray
) -> sparse.csr_matrix:
    """Return the edges with a row or a column of zeros at each marked place."""
    if not (empty_rows.any() or empty_columns.any()):
        return edges
    entries = edges.tocoo()
    at = np.flatnonzero(~empty_rows)[entries.row], np.flatnonzero(~empty_columns)[entries.col]
    return sparse.csr_matrix((entries.data, at), shape=(len(empty_rows), len(empty_columns)))
