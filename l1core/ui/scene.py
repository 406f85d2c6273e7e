"""What a set of settings stands for: the data, its layout, its graphs and its given labels."""

import hashlib
import pickle
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from l1core.data import catalogue
from l1core.data.dataset import UNLABELLED, Dataset
from l1core.data.projection import project
from l1core.data.scaling import Scaling, fit_scaling
from l1core.figures.points import Map
from l1core.graphs import defaults
from l1core.graphs.diagnostics import Diagnostics, diagnose
from l1core.graphs.matching import match_edges
from l1core.graphs.recipe import TITLES, Graph, Recipe
from l1core.graphs.similarity import Neighbourhoods
from l1core.lasso.problem import pose
from l1core.lasso.threads import Progress
from l1core.learn.labels import draw_labels
from l1core.ui.settings import AUTO, OWN_DATA, Settings
from l1core.ui.work import cached

Result = TypeVar("Result")
LABELS_A_CLASS = 3
RIDGES = {"linear": 1e-3, "gaussian": 1e-5}
GRID = 56
# Lower than the library's limit, since many visitors share the memory.
MAX_EDGES = 5_000_000
SCALED = {
    "none": "used as they are",
    "zscore": "scaled to mean 0 and variance 1",
    "range": "scaled to run from 0 to 1",
}


def fingerprint(data: Dataset) -> str:
    """A digest of everything in a data set, computed once and kept on it."""
    if "digest" not in vars(data):
        vars(data)["digest"] = hashlib.sha256(pickle.dumps(data)).hexdigest()
    return vars(data)["digest"]


@dataclass(frozen=True, eq=False)
class Scene:
    """Cached results for one set of settings. ``own`` holds the visitor's uploaded and drawn data."""

    settings: Settings
    own: Mapping[str, Dataset]

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def remember(self, label: str, key: Hashable, compute: Callable[[Progress], Result]) -> Result:
        """Cache a result that depends on the data, its scaling and ``key``."""
        return cached((self.source, self["scale"], label, key), label, compute)

    @property
    def is_own(self) -> bool:
        return self["data"] in OWN_DATA

    @property
    def generator(self) -> dict[str, Any]:
        """The arguments of `catalogue.load` that are set."""
        return {name: self[name] for name in ("size", "noise", "outliers", "seed") if self[name] != AUTO}

    @cached_property
    def source(self) -> Hashable:
        if self.is_own:
            return fingerprint(self.own[self["data"]]), self["limit"], self["seed"], self["noise"]
        return self["data"], *self.generator.items()

    @cached_property
    def data(self) -> Dataset:
        def load(_: Progress) -> Dataset:
            if self.is_own:
                data = self.own[self["data"]].sample(self["limit"], self["seed"])
                noise = self.generator.get("noise")
                return replace(data, X=catalogue.add_noise(data.X, noise, self["seed"])) if noise else data
            return catalogue.load(self["data"], **self.generator)

        return cached(self.source, "Loading the data", load)

    @cached_property
    def scaling(self) -> Scaling:
        return self.remember("Scaling the columns", None, lambda _: fit_scaling(self.data.X, self["scale"]))

    @cached_property
    def points(self) -> np.ndarray:
        return self.scaling(self.data.X)

    @cached_property
    def map(self) -> Map:
        columns = self.data.X.shape[1]

        def lay_out(_: Progress) -> Map:
            if columns <= 2:
                return Map(self.data, project(self.points))
            if columns == 3:
                angle = np.radians(self["turn"])
                view = np.array([[1, 0], [0, np.cos(angle)], [0, np.sin(angle)]])
                return Map(self.data, self.points @ view, "flat view")
            name = {"pca": "PCA", "tsne": "t-SNE"}[self["projection"]]
            return Map(self.data, project(self.points, self["projection"]), f"{name} projection")

        return self.remember("Laying out the points", self["turn" if columns == 3 else "projection"], lay_out)

    @cached_property
    def grid(self) -> np.ndarray | None:
        """`Map.grid` in the data's own units, if the picture shows the data's own plane."""
        if self.data.X.shape[1] != 2:
            return None
        return self.map.grid(GRID) * self.scaling.spread + self.scaling.centre

    @property
    def point(self) -> int | None:
        """The chosen point's index, if one is chosen."""
        return self["point"] - 1 if self["point"] != AUTO and self["point"] <= len(self.data.X) else None

    @property
    def searches(self) -> dict[int, Any]:
        """The searches for neighbours that this data's graphs share."""
        return self.remember("Finding neighbours", None, lambda _: {})

    @cached_property
    def distances(self) -> dict[str, float]:
        """The default σ and ε, and the reach of the data, which set the sliders' ranges."""

        def measure(_: Progress) -> dict[str, float]:
            hoods = Neighbourhoods(self.points, memo=self.searches)
            extent = 2 * np.hypot.reduce(self.points - self.points.mean(axis=0), axis=1).max()
            sigma, epsilon = float(f"{np.median(hoods.reach):.3g}"), hoods.default_epsilon()
            return {"sigma": sigma, "epsilon": epsilon, "extent": max(float(extent), 2 * epsilon)}

        return self.remember("Measuring distances", None, measure)

    @cached_property
    def kernel(self) -> str:
        if self["kernel"] != AUTO:
            return self["kernel"]
        return self.remember("Choosing a kernel", None, lambda _: defaults.default_kernel(self.points))

    def value(self, name: str) -> float:
        """σ, ε, λ or either ridge as a number, also where the setting is "auto"."""
        if self[name] != AUTO:
            return self[name]
        if name == "lam":
            recipe = self.recipe("l1")
            positive = (
                defaults.default_positive(self.kernel) if self["signs"] == AUTO else bool(recipe.positive)
            )
            options: dict[str, Any] = {
                "sigma": recipe.sigma,
                "sigma_factor": recipe.sigma_factor,
                "positive": positive,
            }
            return self.remember(
                "Choosing λ",
                recipe,
                lambda _: defaults.default_lam(pose(self.points, self.kernel, **options)),
            )
        if name == "ridge":
            return RIDGES[self["boundary"]]
        return defaults.default_l2(self.kernel) if name == "l2" else self.distances[name]

    def recipe(self, kind: str) -> Recipe:
        """The recipe that the controls describe for this kind of graph."""
        width = (
            {"sigma_factor": self["sigma_factor"]}
            if self["width"] == "local"
            else {"sigma": self.value("sigma")}
        )
        recipe = Recipe(
            kind,
            kernel=self.kernel,
            positive=AUTO if self["signs"] == AUTO else self["signs"] == "positive",
            **{name: self[name] for name in ("lam", "l2", "weights", "k", "epsilon", "weighted", "scale")},
            **({} if kind == "l1" and self.kernel == "linear" else width),
        ).trimmed()
        if not (self["match"] and kind in ("knn", "mutual_knn", "epsilon")):
            return recipe
        edges = self.graph("l1").affinity.nnz // 2
        return self.remember(
            "Matching edge counts", (recipe, edges), lambda _: match_edges(recipe, self.points, edges)
        )

    def build(self, recipe: Recipe) -> Graph:
        label = f"Building the {TITLES[recipe.kind]} graph"
        return self.remember(
            label,
            recipe,
            lambda progress: recipe.build(
                self.data.X, progress=progress, memo=self.searches, max_edges=MAX_EDGES
            ),
        )

    def graph(self, kind: str) -> Graph:
        return self.build(self.recipe(kind))

    def diagnostics(self, graph: Graph) -> Diagnostics:
        return self.remember(
            "Measuring the graph", graph.recipe, lambda _: diagnose(graph.affinity, self.data.y)
        )

    @property
    def scaling_note(self) -> str:
        return f"The columns are {SCALED[self.scaling.method]}."

    @property
    def partly_labelled(self) -> bool:
        """Whether this is a user's file in which some rows, but not all, have a label."""
        return self.is_own and 0 < (self.data.y != UNLABELLED).sum() < len(self.data.y)

    @property
    def per_class(self) -> int | None:
        """How many labels a class the learners see; None for all that there are."""
        if self["per_class"] == AUTO:
            return None if self.partly_labelled else LABELS_A_CLASS
        return self["per_class"]

    @property
    def classes(self) -> tuple[str, ...]:
        """The data's classes; data without any gets some to give by clicking."""
        return self.data.classes or tuple("ABCDE")

    @property
    def clicks(self) -> dict[int, int]:
        return {row: c for row, c in self["clicks"] if row < len(self.data.y) and c < len(self.classes)}

    @cached_property
    def given(self) -> np.ndarray:
        """The labels that the learners see: drawn from the data's, then changed by clicks."""
        y = (
            self.data.y.copy()
            if self.per_class is None
            else draw_labels(self.data.y, self.per_class, self["draw"])
        )
        y[list(self.clicks)] = list(self.clicks.values())
        return y

    def with_settings(self, **changes: Any) -> "Scene":
        return replace(self, settings=self.settings | changes)


def describe(graph: Graph) -> str:
    """A graph's name with its main setting, such as "kNN · k = 10"."""
    recipe, lasso = graph.recipe, graph.lasso
    if lasso is not None:
        return f"L1 · λ = {lasso.common_lam:.3g}"
    if recipe.kind == "epsilon":
        return f"ε graph · ε = {recipe.epsilon:.3g}"
    return (
        f"{TITLES[recipe.kind]} · k = {recipe.k}" if "knn" in recipe.kind else f"{TITLES[recipe.kind]} graph"
    )
