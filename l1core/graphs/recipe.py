"""One description for every kind of graph, so that learners, sweeps and pages need not tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_option, as_points
from l1core.data.scaling import Scaling, fit_scaling
from l1core.graphs.l1 import LassoGraph, lasso_graphs
from l1core.graphs.similarity import Neighbourhoods
from l1core.lasso.threads import Progress

TITLES = {
    "l1": "L1",
    "knn": "kNN",
    "mutual_knn": "Mutual kNN",
    "epsilon": "ε",
    "full": "Full",
    "dot": "Dot product",
}
_WIDTH = ("sigma", "sigma_factor")
# The settings that each kind of graph reads, besides the scaling.
SETTINGS = {
    "l1": ("lam", "kernel", *_WIDTH, "l2", "positive", "weights", "solver"),
    "knn": ("k", *_WIDTH, "weighted"),
    "mutual_knn": ("k", *_WIDTH, "weighted"),
    "epsilon": ("epsilon", *_WIDTH, "weighted"),
    "full": (*_WIDTH, "weighted"),
    "dot": (),
}


@dataclass(frozen=True, repr=False)
class Recipe:
    """How to build a graph: its kind, the column scaling, and the arguments of that kind's function.

    >>> Recipe("knn", k=1).build([[0], [2], [5], [11]]).affinity.nnz
    6
    """

    kind: str = "l1"
    lam: float | str = "auto"
    kernel: str = "auto"
    sigma: float | str = "auto"
    sigma_factor: float = 1.0
    l2: float | str = "auto"
    positive: bool | str = "auto"
    weights: str = "auto"
    solver: str = "pruned"
    k: int = 10
    epsilon: float | str = "auto"
    weighted: bool = True
    scale: str = "auto"

    def __post_init__(self) -> None:
        as_option("graph", self.kind, tuple(TITLES))

    def __repr__(self) -> str:
        changed = (f.name for f in fields(self)[1:] if getattr(self, f.name) != f.default)
        arguments = [repr(self.kind), *(f"{name}={getattr(self, name)!r}" for name in changed)]
        return f"Recipe({', '.join(arguments)})"

    def settings(self) -> dict[str, Any]:
        """The settings that this kind of graph reads."""
        return {name: getattr(self, name) for name in SETTINGS[self.kind]}

    def trimmed(self) -> "Recipe":
        """The same graph with every unread setting at its default, so that equal graphs compare equal."""
        return Recipe(self.kind, scale=self.scale, **self.settings())

    def build(
        self, X: Any, *, progress: Progress | None = None, client: Any = None, **sharing: Any
    ) -> "Graph":
        """Build the graph. ``sharing`` is the ``memo`` and ``max_edges`` of `Neighbourhoods`."""
        if self.kind == "l1":
            return self.build_along(X, [self.lam], progress=progress, client=client)[0]
        recipe, scaling, points = self._scale(X)
        hoods = Neighbourhoods(points, self.sigma, self.sigma_factor, self.weighted, **sharing)
        if self.kind == "epsilon" and self.epsilon == "auto":
            recipe = replace(recipe, epsilon=hoods.default_epsilon())
        return Graph(_join(recipe, hoods, None), recipe, points, scaling, hoods)

    def build_along(self, X: Any, lams: Sequence[float | str], **running: Any) -> list["Graph"]:
        """The L1 graph at each of ``lams``, sharing the work between them."""
        recipe, scaling, points = self._scale(X)
        options = {name: getattr(self, name) for name in SETTINGS["l1"] if name != "lam"}
        lassos = lasso_graphs(points, lams, scale="none", **options, **running)
        return [
            Graph(lasso.affinity, replace(recipe, lam=lam, kernel=lasso.kernel), points, scaling, lasso)
            for lam, lasso in zip(lams, lassos, strict=True)
        ]

    def _scale(self, X: Any) -> tuple["Recipe", Scaling, np.ndarray]:
        points = as_points(X)
        # Dot products depend on the origin, which scaling would move.
        scaling = fit_scaling(points, "none" if self.kind == "dot" and self.scale == "auto" else self.scale)
        return replace(self, scale=scaling.method), scaling, scaling(points)


def _join(recipe: Recipe, hoods: Neighbourhoods, new: np.ndarray | None) -> sparse.csr_matrix:
    if recipe.kind == "epsilon":
        return hoods.epsilon(recipe.epsilon, new)  # type: ignore[arg-type]
    if recipe.kind in ("knn", "mutual_knn"):
        return hoods.knn(recipe.k, recipe.kind == "mutual_knn", new)
    return hoods.full(new) if recipe.kind == "full" else hoods.dot(new)


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph of scaled ``points``. ``recipe`` names the scaling, kernel and epsilon that "auto" chose."""

    affinity: sparse.csr_matrix
    recipe: Recipe
    points: np.ndarray = field(repr=False)
    scaling: Scaling = field(repr=False)
    source: LassoGraph | Neighbourhoods = field(repr=False)

    @property
    def lasso(self) -> LassoGraph | None:
        return self.source if isinstance(self.source, LassoGraph) else None

    def link(self, X: Any) -> sparse.csr_matrix:
        """The affinities from new, unscaled points to the graph's points, by the graph's own rule."""
        new = self.scaling(as_points(X, 1, columns=self.points.shape[1]))
        return (
            self.source.link(new)
            if isinstance(self.source, LassoGraph)
            else _join(self.recipe, self.source, new)
        )
