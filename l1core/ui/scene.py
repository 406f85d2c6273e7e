"""What a set of settings stands for: the data, its layout, its graphs and its given labels."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from l1core.data import catalogue
from l1core.data.dataset import UNLABELLED, Dataset
from l1core.data.projection import project
from l1core.data.scaling import Scaling
from l1core.data.sketch import CLASSES
from l1core.figures.points import Map, has_classes
from l1core.graphs.diagnostics import Diagnostics, diagnose
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.lasso_defaults import default_kernel
from l1core.graphs.points import Points, prepare
from l1core.graphs.recipe import Recipe
from l1core.learn.labels import draw_labels
from l1core.selection.sweep import LABELS_A_CLASS
from l1core.ui.settings import AUTO, Settings
from l1core.ui.store import Own
from l1core.ui.work import cached

Result = TypeVar("Result")
GRID = 56
# Lower than the library's limit, since many visitors share the memory.
MAX_EDGES = 5_000_000
SCALED = {
    "none": "used as they are",
    "zscore": "scaled to mean 0 and variance 1",
    "range": "scaled to run from 0 to 1",
}


def once(compute: Callable[[Any], Result]) -> Result:
    """A cached property. Python 3.11's own holds one lock for all instances, so each visitor would wait for all."""

    def get(self: Any) -> Result:
        if compute.__name__ not in vars(self):
            vars(self)[compute.__name__] = compute(self)
        return vars(self)[compute.__name__]

    return cast(Result, property(get, doc=compute.__doc__))


def classes_of(data: Dataset) -> tuple[str, ...]:
    """The data's classes; data without any gets some to give by clicking."""
    return data.classes or CLASSES


@dataclass(frozen=True, eq=False)
class Scene:
    """Cached results for one set of settings. ``own`` is the visitor's own data, if they select it."""

    settings: Settings
    own: Own | None = None

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def remember(self, label: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Cache a result that depends on the data, its scaling and ``key``."""
        return cached((self.source, self["scale"], label, key), label, compute)

    @property
    def generator(self) -> dict[str, Any]:
        """The arguments of `catalogue.load` that are set."""
        return {name: self[name] for name in ("size", "noise", "outliers", "seed") if self[name] != AUTO}

    @property
    def whole(self) -> Dataset:
        """The visitor's own data, before any sampling."""
        assert self.own and self.own.data
        return self.own.data

    @once
    def rows(self) -> np.ndarray:
        """Each point's row in the whole data. A sample of a visitor's own keeps the rows that were clicked."""
        if self.own is None:
            return self.data.ids.astype(int) - 1
        if len(self.whole.y) <= self["limit"]:
            return np.arange(len(self.whole.y))
        sample = self["limit"], self["seed"], tuple(row for row, _ in self["clicks"])
        return cached((self.own.key, sample), "Sampling the rows", lambda: self.whole.sample_rows(*sample))

    @once
    def source(self) -> Hashable:
        """A key for the data."""
        if self.own is None:
            return self["data"], *self.generator.items()
        return self.own.key, hashlib.sha256(self.rows.data).digest(), self["seed"], self["noise"]

    @once
    def data(self) -> Dataset:
        def load() -> Dataset:
            if self.own is None:
                return catalogue.load(self["data"], **self.generator)
            data, noise = self.whole.take(self.rows, self["seed"]), self.generator.get("noise")
            return replace(data, X=catalogue.add_noise(data.X, noise, self["seed"])) if noise else data

        return cached(self.source, "Loading the data", load)

    def prepared(self, scale: str) -> Points:
        """The points under a rule for scaling. Their graphs share the searches for neighbours."""
        return self.remember(
            "Preparing the points",
            scale,
            lambda: prepare(self.data.X, scale, max_edges=MAX_EDGES, copy=False),
        )

    @property
    def scaling(self) -> Scaling:
        return self.prepared(self["scale"]).scaling

    @property
    def points(self) -> np.ndarray:
        return self.prepared(self["scale"]).X

    @once
    def map(self) -> Map:
        columns = self.data.X.shape[1]

        def lay_out() -> Map:
            if columns <= 2:
                return Map(self.data, project(self.points))
            if columns == 3:
                angle = np.radians(self["turn"])
                view = np.array([[1, 0], [0, np.cos(angle)], [0, np.sin(angle)]])
                return Map(self.data, self.points @ view, "flat view")
            name = {"pca": "PCA", "tsne": "t-SNE"}[self["projection"]]
            return Map(self.data, project(self.points, self["projection"]), f"{name} projection")

        return self.remember("Laying out the points", self["turn" if columns == 3 else "projection"], lay_out)

    @once
    def grid(self) -> np.ndarray | None:
        """`Map.grid` in the data's own units, if the picture shows the data's own plane."""
        if self.data.X.shape[1] != 2:
            return None
        return self.map.grid(GRID) * self.scaling.spread + self.scaling.centre

    @property
    def point(self) -> int | None:
        """The chosen point's index, if one is chosen."""
        return self["point"] - 1 if self["point"] != AUTO and self["point"] <= len(self.data.X) else None

    @once
    def distances(self) -> dict[str, float]:
        """The default σ and ε, and the reach of the data, which set the sliders' ranges."""

        def measure() -> dict[str, float]:
            points = self.prepared(self["scale"])
            sigma = float(f"{np.median(points.widths):.3g}")
            epsilon = float(Recipe("epsilon").resolve(points).epsilon)
            extent = 2 * np.hypot.reduce(points.X - points.X.mean(axis=0), axis=1).max()
            extent = max(float(extent), 2 * epsilon)
            return {"sigma": sigma, "epsilon": epsilon, "extent": extent, "distinct": len(points.distinct)}

        return self.remember("Measuring distances", None, measure)

    @property
    def kernel(self) -> str:
        if self["kernel"] != AUTO:
            return self["kernel"]
        return self.remember("Choosing a kernel", None, lambda: default_kernel(self.points))

    @property
    def sigma_name(self) -> str:
        """The setting that decides the Gaussian's width."""
        return "sigma_factor" if self["width"] == "local" else "sigma"

    @property
    def most_neighbours(self) -> int:
        return max(1, int(self.distances["distinct"]) - 1)

    @property
    def kinds(self) -> set[str]:
        """The kinds of graph that some page shows."""
        return {self[name] for name in ("left", "middle", "right", "graph", "versus")}

    @property
    def neighbour_kind(self) -> str:
        """The graph whose k the slider shows; matching edge counts gives the two kinds different ones."""
        return "mutual_knn" if "mutual_knn" in self.kinds and "knn" not in self.kinds else "knn"

    def recipe(self, kind: str) -> Recipe:
        """The recipe that the controls describe for this kind of graph."""
        if self["width"] == "local":
            width = {"sigma_factor": self["sigma_factor"]}
        else:
            width = {"sigma": self.distances["sigma"] if self["sigma"] == AUTO else self["sigma"]}
        recipe = Recipe(
            kind,
            kernel=self.kernel,
            positive=AUTO if self["signs"] == AUTO else self["signs"] == "positive",
            k=min(self["k"], self.most_neighbours),
            **{name: self[name] for name in ("lam", "l2", "weights", "epsilon", "weighted", "scale")},
            **width,
        ).trimmed()
        if not (self["match"] and KINDS[kind].matches_edges):
            return recipe
        edges, points = self.graph("l1").n_edges, self.prepared(recipe.scale_rule)
        return self.remember(
            "Matching edge counts", (recipe, edges), lambda: recipe.match_edges(points, edges)
        )

    def resolved(self, kind: str) -> Recipe:
        """The recipe with the library's values in place of "auto", which is what the controls show."""
        recipe = self.recipe(kind)
        points = self.prepared(recipe.scale_rule)
        return self.remember("Choosing the settings", recipe, lambda: recipe.resolve(points))

    def build(self, recipe: Recipe) -> Graph:
        points = self.prepared(recipe.scale_rule)
        return self.remember(
            f"Building the {KINDS[recipe.kind].title} graph", recipe, lambda: recipe.build(points)
        )

    def graph(self, kind: str) -> Graph:
        return self.build(self.recipe(kind))

    def diagnostics(self, graph: Graph) -> Diagnostics:
        return self.remember("Measuring the graph", graph.recipe, lambda: diagnose(graph, self.data.y))

    @property
    def scaling_note(self) -> str:
        return f"The columns are {SCALED[self.scaling.method]}."

    @property
    def partly_labelled(self) -> bool:
        """Whether this is a user's file in which some rows, but not all, have a label."""
        return self.own is not None and 0 < (self.data.y != UNLABELLED).sum() < len(self.data.y)

    @property
    def per_class(self) -> int | None:
        """How many labels a class the learners see; None for all that there are."""
        if self["per_class"] == AUTO:
            return None if self.partly_labelled else LABELS_A_CLASS
        return self["per_class"]

    @property
    def classes(self) -> tuple[str, ...]:
        return classes_of(self.data)

    @once
    def clicks(self) -> dict[int, int]:
        """The clicked classes, by the points' places in the data on show."""
        places = dict(zip(self.rows.tolist(), range(len(self.rows)), strict=True)) if self["clicks"] else {}
        return {places[row]: c for row, c in self["clicks"] if row in places and c < len(self.classes)}

    @once
    def given(self) -> np.ndarray:
        """The labels that the learners see: drawn from the data's, then changed by clicks."""
        y = (
            self.data.y.copy()
            if self.per_class is None
            else draw_labels(self.data.y, self.per_class, self["draw"])
        )
        y[list(self.clicks)] = list(self.clicks.values())
        return y

    @property
    def has_classes(self) -> bool:
        return has_classes(self.data)

    @property
    def has_labels(self) -> bool:
        return bool((self.given != UNLABELLED).any())

    @property
    def hides_labels(self) -> bool:
        """Whether the learners get a draw of the data's labels, and are scored on the rest."""
        return bool(self.data.classes) and self.per_class is not None

    @property
    def known(self) -> np.ndarray:
        """The labels that a sweep can score by: the hidden ones, or else the given ones, clicks included."""
        return self.data.y if self.hides_labels else self.given

    @property
    def can_be_scored(self) -> bool:
        """Whether `known` has two classes, and a label to spare for testing."""
        sizes = np.bincount(self.known + 1)[1:]
        return bool(np.count_nonzero(sizes) > 1 and sizes.max() > 1)

    def with_settings(self, **changes: Any) -> "Scene":
        return replace(self, settings=self.settings | changes)


def recipe_of(graph: Graph) -> Recipe:
    assert graph.recipe
    return graph.recipe


def points_of(graph: Graph) -> np.ndarray:
    assert graph.points is not None
    return graph.points


def describe(graph: Graph) -> str:
    """A graph's name with its main setting, such as "kNN · k = 10"."""
    return recipe_of(graph).caption
