"""What a set of settings stands for: the data, its graphs and its given labels."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np

from l1core.data import catalogue
from l1core.data.dataset import UNLABELLED, Dataset
from l1core.data.preparation import Preparation
from l1core.data.projection import project
from l1core.data.sketch import CLASSES
from l1core.data.table import Table
from l1core.data.wording import counted
from l1core.figures.points import Map, has_classes
from l1core.graphs.diagnostics import Diagnostics, diagnose
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.points import Points, prepare
from l1core.graphs.recipe import Recipe
from l1core.learn.labels import draw_labels
from l1core.neighbors.search import all_distances
from l1core.selection.sweep import LABELS_A_CLASS
from l1core.ui.settings import AUTO, Settings
from l1core.ui.store import Own
from l1core.ui.work import cached

Result = TypeVar("Result")
GRID = 56
# Lower than the library's limit, since many visitors share the memory.
MAX_EDGES = 5_000_000


def once(compute: Callable[[Any], Result]) -> Result:
    """A cached property. Python 3.11's own holds one lock for all instances, so each visitor would wait for all."""

    def get(self: Any) -> Result:
        if compute.__name__ not in vars(self):
            vars(self)[compute.__name__] = compute(self)
        return vars(self)[compute.__name__]

    return cast(Result, property(get, doc=compute.__doc__))


@dataclass(frozen=True, eq=False)
class Scene:
    """Cached results for one set of settings. ``own`` is the visitor's own data, if they select it."""

    settings: Settings
    own: Own | None = None
    shows_every_label: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def remember(self, label: str, key: Hashable, compute: Callable[[], Result], keep: bool = True) -> Result:
        """Cache a result that depends on the data, its preparation and ``key``."""
        return cached(
            (self.source, self["scale"], self["metric"], self["columns"], label, key), label, compute, keep
        )

    @property
    def generator(self) -> dict[str, Any]:
        """The arguments of `catalogue.load` that are set."""
        return {name: self[name] for name in ("size", "noise", "outliers", "seed") if self[name] != AUTO}

    @property
    def whole(self) -> Dataset:
        """The visitor's own data, before any sampling."""
        assert self.own and self.own.data
        return self.own.data

    @property
    def table(self) -> Table | None:
        """The visitor's file as it was read, if its rows are those of the whole data."""
        table = self.own.file.table if self.own and self.own.file else None
        return table if table is not None and len(table) == len(self.whole) else None

    @once
    def rows(self) -> np.ndarray:
        """Each point's row in the whole data. A sample of a visitor's own keeps the rows that were clicked."""
        if self.own is None:
            return self.data.ids.astype(int) - 1
        if len(self.whole) <= self["limit"] or not self.has_points:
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

    @property
    def has_points(self) -> bool:
        """False for a visitor's own graph."""
        return self.own is None or self.whole.affinity is None

    @property
    def preparing(self) -> dict[str, Any]:
        """The settings of a `Recipe` that say how the columns are prepared."""
        columns = tuple((place, how) for place, how in self["columns"] if place < len(self.data.features))
        return {"scale": self["scale"], "metric": self["metric"], "columns": columns}

    def prepared(self, scale: str | None = None) -> Points:
        """The points, by default under the chosen scaling. Their graphs share the searches for neighbours."""
        if not self.has_points:
            raise ValueError("This needs points, and your file is a graph.")
        options: dict[str, Any] = self.preparing | {"scale": scale or self["scale"]}
        return self.remember(
            "Preparing the points",
            options["scale"],
            lambda: prepare(self.data.X, **options, max_edges=MAX_EDGES, copy=False),
        )

    @property
    def preparation(self) -> Preparation:
        return self.prepared().preparation

    @property
    def points(self) -> Any:
        return self.prepared().X

    @property
    def dimensions(self) -> int:
        """How many numbers make a point; 0 for a graph."""
        return self.points.shape[1] if self.has_points else 0

    def projected(self, method: str) -> np.ndarray:
        return self.remember("Projecting the points", method, lambda: project(self.points, method))

    @once
    def plane(self) -> Map:
        """The points as they are or, with more than two columns, a projection that needs no graph."""
        columns = counted(len(self.data.features), "column")
        if self.dimensions <= 2:
            return Map(self.data, self.projected("pca"))
        if self.dimensions == 3:
            angle = np.radians(self["turn"])
            view = np.array([[1, 0], [0, np.cos(angle)], [0, np.sin(angle)]])
            return Map(self.data, self.points @ view, f"flat view of {columns}")
        method, name = ("tsne", "t-SNE") if self["projection"] == "tsne" else ("pca", "PCA")
        return Map(self.data, self.projected(method), f"{name} projection of {columns}")

    @once
    def grid(self) -> np.ndarray | None:
        """`Map.grid` in the data's own units, if the picture shows the data's own plane."""
        if self.dimensions != 2:
            return None
        preparation = self.preparation
        if not preparation.only_numbers or preparation.metric == "cosine" or preparation.sparse:
            return None
        return preparation.scaling.inverse(self.plane.grid(GRID))

    @property
    def point(self) -> int | None:
        """The chosen point's index, if one is chosen."""
        return self["point"] - 1 if self["point"] != AUTO and self["point"] <= len(self.data) else None

    @once
    def distances(self) -> dict[str, float]:
        """The default σ and ε, and the reach of the data, which set the sliders' ranges."""

        def measure() -> dict[str, float]:
            points = self.prepared().filled
            sigma = float(f"{np.median(points.widths):.3g}")
            epsilon = float(Recipe("epsilon").resolve(points).epsilon)
            # No two points are further apart than the two that are furthest from any one.
            extent = 2 * all_distances(points.X, points.X[:1]).max()
            extent = max(float(extent), 2 * epsilon)
            return {
                "sigma": sigma,
                "epsilon": epsilon,
                "extent": extent,
                "distinct": points.distinct.shape[0],
            }

        return self.remember("Measuring distances", None, measure)

    @property
    def kernel(self) -> str:
        if self["kernel"] != AUTO:
            return self["kernel"]
        return self.remember("Choosing a kernel", None, lambda: self.prepared().survey().kernel)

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
            **{name: self[name] for name in ("lam", "l2", "weights", "epsilon", "weighted")},
            **self.preparing,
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
        """The graph of this kind or, whatever the kind, the visitor's own."""
        if self.has_points:
            return self.build(self.recipe(kind))
        return self.remember("Reading the graph", None, lambda: Graph(self.data.affinity))

    def diagnostics(self, graph: Graph) -> Diagnostics:
        return self.remember("Measuring the graph", graph.recipe, lambda: diagnose(graph, self.data.y))

    @property
    def partly_labelled(self) -> bool:
        """Whether this is a user's file in which some rows, but not all, have a label."""
        return self.own is not None and 0 < (self.data.y != UNLABELLED).sum() < len(self.data.y)

    @property
    def per_class(self) -> int | None:
        """How many labels a class the learners see; None for all that there are."""
        if self.shows_every_label:
            return None
        if self["per_class"] == AUTO:
            return None if self.partly_labelled else LABELS_A_CLASS
        return self["per_class"]

    @property
    def added_classes(self) -> tuple[str, ...]:
        return tuple(filter(None, self["classes"].split("|")))

    @once
    def classes(self) -> tuple[str, ...]:
        """The data's classes and those added by name; data without any also gets stand-ins to give by clicking."""
        own = (self.whole if self.own else self.data).classes
        return tuple(dict.fromkeys((*own, *self.added_classes, *(() if own else CLASSES))))

    @property
    def named_classes(self) -> list[str]:
        """The classes for a legend, with "" for each stand-in that no point has been given."""
        real = {*self.data.classes, *self.added_classes}
        return [name if name in real or c in self.given else "" for c, name in enumerate(self.classes)]

    def class_name(self, number: int) -> str:
        return "" if number == UNLABELLED else self.classes[number]

    def class_number(self, name: str) -> int:
        return self.classes.index(name) if name in self.classes else UNLABELLED

    @once
    def places(self) -> dict[int, int]:
        """Each point's place in the data on show, by its row in the whole data."""
        return dict(zip(self.rows.tolist(), range(len(self.rows)), strict=True))

    @once
    def clicks(self) -> dict[int, int]:
        """The clicked classes, by the points' places."""
        return {
            self.places[row]: c for row, c in self["clicks"] if row in self.places and c < len(self.classes)
        }

    def _with_clicks(self, y: np.ndarray) -> np.ndarray:
        y = y.copy()
        y[list(self.clicks)] = list(self.clicks.values())
        return y

    @property
    def labelled(self) -> np.ndarray:
        """All of the data's labels, as changed by clicks."""
        return self._with_clicks(self.data.y)

    @once
    def given(self) -> np.ndarray:
        """The labels that the learners see: drawn from the data's, then changed by clicks."""
        if self.per_class is None:
            return self.labelled
        return self._with_clicks(draw_labels(self.data.y, self.per_class, self["draw"]))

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

    def hiding_nothing_of_own(self) -> "Scene":
        """The scene in which the learners get all of a visitor's own labels, and not a few to be tested on the rest."""
        return replace(self, shows_every_label=self.own is not None)

    def with_settings(self, **changes: Any) -> "Scene":
        return replace(self, settings=self.settings | changes)


def kind_of(graph: Graph) -> str:
    return graph.recipe.kind if graph.recipe else "own"


def describe(graph: Graph) -> str:
    """A graph's name with its main setting, such as "kNN · k = 10"."""
    return graph.recipe.caption if graph.recipe else "Your graph"
