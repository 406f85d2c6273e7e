"""Graphs that join points by distance: kNN, mutual kNN, epsilon and full; and the dot-product graph."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_count, as_points, as_positive
from l1core.data.twins import Twins, find_twins
from l1core.graphs.affinity import spread_to_twins
from l1core.lasso.neighbours import all_distances, local_widths, nearest, within

MAX_EDGES = 25_000_000


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """Checked points, and how the distance between two of them becomes a weight.

    The weight is ``exp(-d^2 / (2 s_i s_j))``, with s = ``sigma_factor * sigma``, or 1 if not ``weighted``.
    With sigma "auto", s is each point's distance to its tenth neighbour. A weight that underflows is no edge.
    Each method returns the affinity among the points or, given ``new`` points, from those to them.
    Graphs of the same points can share a ``memo``, and with it their searches for neighbours.
    """

    points: np.ndarray
    sigma: float | str = "auto"
    sigma_factor: float = 1.0
    weighted: bool = True
    memo: dict[int, Any] = field(default_factory=dict, repr=False)
    max_edges: int = MAX_EDGES

    def __post_init__(self) -> None:
        as_positive("sigma_factor", self.sigma_factor)
        if self.sigma != "auto":
            as_positive("sigma", self.sigma)

    @cached_property
    def twins(self) -> Twins:
        return find_twins(self.points)

    @cached_property
    def distinct(self) -> np.ndarray:
        return self.points[self.twins.first] if self.twins.any else self.points

    @cached_property
    def reach(self) -> np.ndarray:
        """Each distinct point's distance to its tenth neighbour."""
        return local_widths(self.distinct, search=self.search)

    def search(self, distinct: np.ndarray, k: int, new: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """`nearest`, remembered. Each k is cut from a search of fixed length, so ties always fall alike."""
        if new is not None:
            return nearest(distinct, k, new)
        length = next((length for length in (12, 24, 50, 100) if length >= k), k)
        if length not in self.memo:
            self.memo[length] = nearest(distinct, length)
        distance, index = self.memo[length]
        return distance[:, :k], index[:, :k]

    def default_epsilon(self) -> float:
        """A radius that gives three points in four their ten neighbours."""
        return float(np.quantile(self.reach, 0.75)) * (1 + 1e-9)

    def _refuse_dense(self, kind: str, edges: float) -> None:
        if edges > self.max_edges:
            raise ValueError(
                f"This {kind} graph would have about {edges:,.0f} edges, over the limit of {self.max_edges:,}; "
                "use a sparser graph or fewer points."
            )

    def _weigh(
        self, distance: np.ndarray, source: np.ndarray, target: np.ndarray, new: np.ndarray | None
    ) -> np.ndarray:
        """Weights for distances from distinct (or new) points to distinct points, by their numbers."""
        if not self.weighted:
            return np.ones(distance.shape)
        if self.sigma == "auto":
            widths = self.reach if new is None else local_widths(self.distinct, new)
            near, far = widths[source], self.reach[target]
        else:
            near = far = np.asarray(self.sigma)
        with np.errstate(over="ignore"):
            weight = np.exp(-0.5 / self.sigma_factor**2 * ((distance / near) * (distance / far)))
        return np.where(weight > 1e-300, weight, 0.0)

    def _rows(self, rows: np.ndarray, new: np.ndarray | None) -> np.ndarray:
        return self.twins.group[rows] if new is None else rows

    def knn(self, k: int, mutual: bool = False, new: np.ndarray | None = None) -> sparse.csr_matrix:
        n, k = len(self.distinct), as_count("k", k)
        self._refuse_dense("kNN", n * min(k, n / 2))
        distance, index = self.search(self.distinct, k, new)
        source = np.repeat(np.arange(len(index)), index.shape[1])
        weight = self._weigh(distance.ravel(), source, index.ravel(), new)
        if new is not None:
            return _matrix(weight, source, self.twins.first[index.ravel()], (len(new), len(self.points)))
        chosen = _matrix(weight, source, index.ravel(), (n, n))
        return spread_to_twins(
            chosen.minimum(chosen.T) if mutual else chosen.maximum(chosen.T), self.twins, 1.0
        )

    def epsilon(self, radius: float, new: np.ndarray | None = None) -> sparse.csr_matrix:
        n, radius = len(self.points), as_positive("epsilon", radius)
        if n * n / 2 > self.max_edges:
            sample = self.points[np.random.default_rng(0).choice(n, 64)]
            self._refuse_dense("epsilon", np.mean(all_distances(self.points, sample) < radius) * n * n / 2)
        distance, source, target = within(self.points, radius, new)
        weight = self._weigh(distance, self._rows(source, new), self.twins.group[target], new)
        return _matrix(weight, source, target, (n if new is None else len(new), n))

    def full(self, new: np.ndarray | None = None) -> sparse.csr_matrix:
        self._refuse_dense("full", len(self.points) ** 2 / 2)
        distance = all_distances(self.points, new)
        source = self._rows(np.arange(len(distance)), new)[:, None]
        return _from_dense(self._weigh(distance, source, self.twins.group, new), new is None)

    def dot(self, new: np.ndarray | None = None) -> sparse.csr_matrix:
        """max(x.z, 0), on the points as they are."""
        self._refuse_dense("dot-product", len(self.points) ** 2 / 2)
        return _from_dense(np.maximum((self.points if new is None else new) @ self.points.T, 0), new is None)


def _matrix(
    weight: np.ndarray, source: np.ndarray, target: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_matrix:
    kept = weight > 0
    return sparse.csr_matrix((weight[kept], (source[kept], target[kept])), shape=shape)


def _from_dense(weight: np.ndarray, square: bool) -> sparse.csr_matrix:
    if square:
        np.fill_diagonal(weight, 0)
    kept = weight > 0
    columns = np.broadcast_to(np.arange(weight.shape[1], dtype=np.int32), weight.shape)[kept]
    return sparse.csr_matrix(
        (weight[kept], columns, np.r_[0, np.cumsum(kept.sum(axis=1))]), shape=weight.shape
    )


def knn_graph(X: Any, k: int = 10, *, mutual: bool = False, **weighting: Any) -> sparse.csr_matrix:
    """Join two points if either (or, if ``mutual``, each) is among the other's ``k`` nearest.

    Equal rows count as one neighbour and are joined at weight 1. A ``k`` of N or more joins all pairs.
    ``sigma``, ``sigma_factor`` and ``weighted`` set the weights: see `Neighbourhoods`.

    >>> knn_graph([[0], [2], [5], [11]], 1, weighted=False).toarray()
    array([[0., 1., 0., 0.],
           [1., 0., 1., 0.],
           [0., 1., 0., 1.],
           [0., 0., 1., 0.]])
    """
    return Neighbourhoods(as_points(X), **weighting).knn(k, mutual)


def epsilon_graph(
    X: Any, epsilon: float | str = "auto", *, similarity: float | None = None, **weighting: Any
) -> sparse.csr_matrix:
    """Join points that are closer than ``epsilon``, or else those whose Gaussian ``similarity`` is higher.

    "auto" is a radius that gives three points in four their ten neighbours. Weights are as in `knn_graph`.
    """
    hoods = Neighbourhoods(as_points(X), **weighting)
    if similarity is None:
        return hoods.epsilon(
            hoods.default_epsilon() if epsilon == "auto" else as_positive("epsilon", epsilon)
        )
    if epsilon != "auto" or as_positive("similarity", similarity) >= 1:
        raise ValueError("Give either epsilon, or a similarity between 0 and 1.")
    sigma = float(np.median(hoods.reach) if hoods.sigma == "auto" else hoods.sigma)
    radius = sigma * hoods.sigma_factor * np.sqrt(-2 * np.log(similarity))
    return Neighbourhoods(hoods.points, sigma, hoods.sigma_factor, hoods.weighted).epsilon(radius)


def full_graph(X: Any, sigma: float | str = "auto", **weighting: Any) -> sparse.csr_matrix:
    """Join every pair of points. Weights are as in `knn_graph`."""
    return Neighbourhoods(as_points(X), sigma, **weighting).full()
