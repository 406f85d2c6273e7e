"""One description for every kind of graph, and the one place where its "auto" settings are resolved."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from l1core._numeric.work import running
from l1core.data.arrays import as_option, as_positive
from l1core.data.preparation import METRICS
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.points import Points, prepare


@dataclass(frozen=True, repr=False)
class Recipe:
    """How to build a graph: its kind, how the table is prepared, and the settings that the kind reads.

    `fit_preparation` describes ``scale``, ``metric`` and ``columns``, and `lasso_graph` and `knn_graph` the rest.
    ``X`` is a table, or `Points` already prepared.

    >>> Recipe("epsilon", weighted=False).resolve([[0], [2], [4]])
    Recipe('epsilon', epsilon=2.000000002, weighted=False, scale='none', metric='euclidean')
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
    scale: str | None = None
    connect: bool | str = "auto"
    metric: str = "auto"
    columns: Any = ()

    def __post_init__(self) -> None:
        as_option("graph", self.kind, KINDS)
        as_option("metric", self.metric, METRICS)
        # Pairs, unlike a dict, can be hashed.
        object.__setattr__(self, "columns", tuple(sorted(dict(self.columns or ()).items(), key=repr)))
        as_positive("sigma_factor", self.sigma_factor)
        if self.sigma != "auto":
            as_positive("sigma", self.sigma)

    def __repr__(self) -> str:
        changed = (f.name for f in fields(self)[1:] if getattr(self, f.name) != f.default)
        arguments = [repr(self.kind), *(f"{name}={getattr(self, name)!r}" for name in changed)]
        return f"Recipe({', '.join(arguments)})"

    def settings(self) -> dict[str, Any]:
        """The settings that this graph reads, besides those of the preparation."""
        return {name: getattr(self, name) for name in KINDS[self.kind].reads(self)}

    def trimmed(self) -> "Recipe":
        """The same graph with every unread setting at its default, so that equal graphs compare equal."""
        return Recipe(
            self.kind, scale=self.scale, metric=self.metric, columns=self.columns, **self.settings()
        )

    @property
    def caption(self) -> str:
        """The graph's title with its main setting, such as "kNN · k = 10"."""
        return KINDS[self.kind].caption(self)

    @property
    def scale_rule(self) -> str:
        """``scale`` or, by default, "auto" unless a kernel or a distance is named: those mean the columns as given."""
        kind = KINDS[self.kind]
        if self.scale not in (None, "auto"):
            return self.scale
        named = any(
            getattr(self, name) != "auto" for name in ("kernel", "sigma", "epsilon") if name in kind.settings
        )
        return "none" if kind.needs_origin or (named and self.scale is None) else "auto"

    def prepare(self, X: Any, **options: Any) -> Points:
        """Prepare ``X`` as this recipe does. `Points` are returned as they are."""
        return (
            X if isinstance(X, Points) else prepare(X, self.scale_rule, self.metric, self.columns, **options)
        )

    def resolve(self, X: Any) -> "Recipe":
        """Return the recipe that `build` follows on ``X``, without building the graph.

        No setting that is read stays "auto", except sigma, for which that means each point's own width.
        """
        points = self.prepare(X, copy=False)
        return KINDS[self.kind].resolve(self.prepared_as(points), points.filled)

    def match_edges(self, X: Any, edges: int) -> "Recipe":
        """Return the recipe with its main setting changed to give about so many edges, if its kind can do that."""
        points = self.prepare(X, copy=False)
        return KINDS[self.kind].match_edges(self.prepared_as(points), points.filled, edges)

    def build(self, X: Any, **how: Any) -> Graph:
        """Build the graph. The keywords are those of `running`."""
        main = KINDS[self.kind].main
        return self.build_along(X, [main and getattr(self, main)], **how)[0]

    def build_along(self, X: Any, values: Sequence[Any], **how: Any) -> list[Graph]:
        """Build the graph at each of these values of its main setting (λ, k or ε), sharing the work between them."""
        with running(**how):
            points = self.prepare(X)
            return KINDS[self.kind].build(self.prepared_as(points), points, values)

    def prepared_as(self, points: Points) -> "Recipe":
        """The trimmed recipe, with the settings that these points were prepared with."""
        fitted = points.preparation
        return replace(self.trimmed(), scale=fitted.scale, metric=fitted.metric, columns=fitted.asked)
