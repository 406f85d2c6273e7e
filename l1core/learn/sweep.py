"""Trying a learner on several graphs over a grid of settings, to find which graph suits the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from l1core.data.arrays import as_count, as_option, as_points
from l1core.data.catalogue import add_noise
from l1core.data.dataset import UNLABELLED
from l1core.graphs.recipe import Graph, Recipe
from l1core.lasso.threads import Progress
from l1core.learn.labels import draw_labels, places_in_class
from l1core.learn.propagation import propagate
from l1core.learn.rls import laplacian_rls
from l1core.learn.scores import accuracy, cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.learn.sweep_results import PARAMETERS, SweepResult, Trial

LEARNERS = ("propagation", "clustering", "rls")
GRAPHS = (Recipe("l1"), Recipe("knn"), Recipe("epsilon"))
FOLDS = 5
# Clustering has no labels to redraw, so its spread comes from samples of this share of the points.
SAMPLED = 0.85


class Job(NamedTuple):
    """The trials that share graphs: all values of λ, μ and labels, at one value of everything else."""

    recipe: Recipe
    fixed: tuple[tuple[str, float], ...]
    seeds: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Sweep:
    """A checked plan, made by `plan_sweep`. `run` its `jobs` in any order, and `collect` what is done."""

    X: np.ndarray
    y: np.ndarray
    grid: Mapping[str, Sequence[float]]
    graphs: Sequence[Recipe]
    learner: str
    score: str
    seeds: int
    labels: int | None
    n_clusters: int
    options: dict[str, Any] = field(default_factory=dict)
    noisy: Callable[[float, int], tuple[np.ndarray, np.ndarray]] | None = None
    given: Mapping[int, int] = field(default_factory=dict)
    memos: dict[Any, dict[int, Any]] = field(default_factory=dict, repr=False)

    def axes(self, recipe: Recipe) -> dict[str, Sequence[float]]:
        """The part of the grid that this graph and the learner read."""
        read = {
            "noise",
            *recipe.settings(),
            *{"propagation": ["labels"], "rls": ["labels", "mu"]}.get(self.learner, []),
        }
        if recipe.kind == "l1" and recipe.kernel == "linear":
            read -= {"sigma", "sigma_factor"}
        return {name: values for name, values in self.grid.items() if name in read}

    @property
    def jobs(self) -> list[Job]:
        everyone, jobs = tuple(range(self.seeds)), []
        new_points = self.learner == "clustering" or "noise" in self.grid
        for seeds, recipe in product([(s,) for s in everyone] if new_points else [everyone], self.graphs):
            outer = {name: v for name, v in self.axes(recipe).items() if name not in ("lam", "mu", "labels")}
            jobs += [
                Job(recipe, tuple(zip(outer, values, strict=True)), seeds)
                for values in product(*outer.values())
            ]
        return jobs

    def run(self, job: Job, progress: Progress | None = None) -> list[Trial]:
        fixed, axes = dict(job.fixed), self.axes(job.recipe)
        X, y = self.X, self.y
        if "noise" in fixed:
            level, seed = fixed["noise"], job.seeds[0]
            X, y = self.noisy(level, seed) if self.noisy else (add_noise(X, level, seed), y)
        settings = {name: value for name, value in fixed.items() if name != "noise"}
        recipe = replace(job.recipe, **settings)  # type: ignore[arg-type]
        lams = axes.get("lam", [recipe.lam])

        def graphs(rows: Any) -> list[Graph]:
            if recipe.kind == "l1":
                return recipe.build_along(X[rows], lams, progress=progress)
            same_points = (
                fixed.get("noise"),
                job.seeds,
                recipe.scale,
                repr(rows) if isinstance(rows, slice) else rows.tobytes(),
            )
            return [recipe.build(X[rows], memo=self.memos.setdefault(same_points, {}))]

        if self.learner == "clustering":
            scored = self._cluster(graphs, y, job.seeds[0])
        else:
            scored = self._classify(graphs(slice(None)), y, job.seeds, axes, progress)
        trials = []
        for i, graph, inner, seed, score in scored:
            settings = fixed | inner | ({"lam": axes["lam"][i]} if "lam" in axes else {})
            trials.append(
                Trial(
                    recipe.kind, {name: settings[name] for name in axes}, seed, score, graph.affinity.nnz // 2
                )
            )
        return trials

    def _cluster(
        self, graphs: Callable[[Any], list[Graph]], y: np.ndarray, seed: int
    ) -> Iterator[tuple[Any, ...]]:
        from sklearn.metrics import adjusted_rand_score

        def clusters(graph: Graph) -> np.ndarray:
            k = min(self.n_clusters, len(graph.points))
            return spectral_clustering(graph.affinity, k, points=graph.points, **self.options).labels

        order, size = np.random.default_rng(seed).permutation(len(y)), max(2, round(SAMPLED * len(y)))
        first, second = np.sort(order[:size]), np.sort(order[-size:])
        if self.score == "label_free":
            _, here, there = np.intersect1d(first, second, return_indices=True)
            for i, (one, other) in enumerate(zip(graphs(first), graphs(second), strict=True)):
                yield i, one, {}, seed, adjusted_rand_score(clusters(one)[here], clusters(other)[there])
            return
        rows = first if seed and (y[first] != UNLABELLED).any() else slice(None)
        for i, graph in enumerate(graphs(rows)):
            yield i, graph, {}, seed, cluster_scores(y[rows], clusters(graph)).accuracy

    def _classify(
        self,
        graphs: list[Graph],
        y: np.ndarray,
        seeds: tuple[int, ...],
        axes: Mapping[str, Sequence[float]],
        progress: Progress | None,
    ) -> Iterator[tuple[Any, ...]]:
        names = [name for name in ("labels", "mu") if name in axes]
        for (i, graph), values, seed in product(
            enumerate(graphs), product(*(axes[name] for name in names)), seeds
        ):
            inner = dict(zip(names, values, strict=True))
            count = inner.get("labels", self.labels)
            given = y.copy() if count is None else draw_labels(y, int(count), seed)
            given[list(self.given)] = list(self.given.values())
            options = self.options | ({"mu": inner["mu"]} if "mu" in inner else {})
            if self.score == "accuracy":
                hidden = given == UNLABELLED
                score = accuracy(y[hidden], self._predict(graph, given, options)[hidden])
            else:
                # Dealing each class round the folds leaves every class in every training set, if it can be.
                fold = np.where(given == UNLABELLED, -1, places_in_class(given, seed) % FOLDS)
                guesses = given.copy()
                for held in (fold == f for f in range(fold.max() + 1)):
                    guesses[held] = self._predict(graph, np.where(held, UNLABELLED, given), options)[held]
                score = accuracy(given, guesses)
            if progress:
                progress(1.0)
            yield i, graph, inner, seed, score

    def _predict(self, graph: Graph, given: np.ndarray, options: dict[str, Any]) -> np.ndarray:
        if self.learner == "rls":
            return laplacian_rls(graph.points, graph.affinity, given, **options).labels
        return propagate(graph.affinity, given, points=graph.points, **options).labels

    def collect(self, trials: Sequence[Trial]) -> SweepResult:
        return SweepResult(
            tuple(trials), {recipe.kind: self.axes(recipe) for recipe in self.graphs}, self.score
        )


def plan_sweep(
    X: Any,
    y: Any,
    grid: Mapping[str, Sequence[float]],
    *,
    graphs: Sequence[Recipe | str] = GRAPHS,
    learner: str = "auto",
    score: str = "auto",
    seeds: int = 3,
    labels: int | str | None = "auto",
    given: Mapping[int, int] | None = None,
    n_clusters: int | None = None,
    noisy: Callable[[float, int], tuple[np.ndarray, np.ndarray]] | None = None,
    **options: Any,
) -> Sweep:
    """Check the arguments of `sweep`, and settle those left to "auto"."""
    X = as_points(X)
    y = np.full(len(X), UNLABELLED) if y is None else np.asarray(y)
    if y.shape != (len(X),) or y.dtype.kind not in "iu" or y.min() < UNLABELLED:
        raise ValueError("y must hold one class number from 0 up for each point, and -1 where there is none.")
    sizes = np.bincount(y[y != UNLABELLED].astype(int))
    recipes = [Recipe(graph) if isinstance(graph, str) else graph for graph in graphs]
    if len({recipe.kind for recipe in recipes}) != len(recipes) or not recipes:
        raise ValueError("graphs must name each kind of graph at most once, and at least one.")
    for name, values in grid.items():
        as_option("A swept parameter", name, tuple(PARAMETERS))
        if not len(values):
            raise ValueError(f"The grid has no value for {name}.")
    if as_option("score", score, ("auto", "accuracy", "cv", "label_free")) == "label_free" or not sizes.any():
        learner = "clustering" if learner == "auto" else learner
    learner = as_option("learner", "propagation" if learner == "auto" else learner, LEARNERS)
    count = (
        (3 if sizes.sum() == len(y) else None) if labels == "auto" else labels and as_count("labels", labels)
    )
    counts = grid.get("labels", [len(y) if count is None else count])
    hides = max(counts) < sizes.max(initial=0)
    if score == "auto":
        score = "label_free" if not sizes.any() else "accuracy" if hides or learner == "clustering" else "cv"
    plan = Sweep(
        X, y, {name: np.asarray(v).tolist() for name, v in grid.items()}, recipes, learner, score,
        as_count("seeds", seeds), count, n_clusters or max(2, int(np.count_nonzero(sizes))), options, noisy, given or {},
    )  # fmt: skip
    faults = {
        "The data has no labels, so only clustering with the label-free score can be swept.": not sizes.any()
        and (learner, score) != ("clustering", "label_free"),
        "The label-free score is for clustering.": score == "label_free" and learner != "clustering",
        "Clustering uses no labels, so there is nothing to cross-validate.": (learner, score)
        == ("clustering", "cv"),
        "No true label is hidden from the learner, so accuracy cannot be measured; give it fewer labels, or "
        "use the cross-validated score.": score == "accuracy" and learner != "clustering" and not hides,
        "Cross-validation needs two labels in some class; give more, or use the label-free score.": score
        == "cv"
        and min(*counts, sizes.max(initial=0)) < 2
        and not given,
    }
    for message, applies in faults.items():
        if applies:
            raise ValueError(message)
    if unread := [name for name in grid if not any(name in plan.axes(recipe) for recipe in recipes)]:
        raise ValueError(f"{PARAMETERS[unread[0]]} changes nothing for these graphs and this learner.")
    return plan


def sweep(
    X: Any, y: Any, grid: Mapping[str, Sequence[float]], *, progress: Progress | None = None, **arguments: Any
) -> SweepResult:
    """Score a learner on each graph at every combination of the values in ``grid`` that the graph reads.

    Parameters
    ----------
    y : class numbers, -1 where unknown; or None.
    grid : values by name: lam, sigma, sigma_factor, k, epsilon, mu, noise (a share of each column's
        spread) and labels (a class).
    graphs : kinds or recipes; by default L1, kNN and epsilon.
    learner : "propagation", "clustering" or "rls"; by default propagation if there are labels.
    score : "accuracy" against true labels that the learner has not seen; "cv", cross-validated on those that
        it is given; or "label_free", the agreement between the clusters of two samples of the points.
    seeds : repeats, which draw other labels, other noise or, for clustering, another sample.
    labels : how many a class the learner is given; None for all. By default 3 if every point has one.
    given : classes by row, which every draw of labels then has; -1 takes a row's label away.
    progress : called with the share done; an exception from it stops the sweep.

    Other keywords go to the learner.

    >>> from l1core.data.catalogue import load
    >>> data = load("clouds", size=100)
    >>> sweep(data.X, data.y, {"k": [10, 15]}, graphs=["knn"]).means("knn").tolist()
    [1.0, 1.0]
    """
    plan, trials = plan_sweep(X, y, grid, **arguments), []
    jobs = plan.jobs
    for done, job in enumerate(jobs, 1):
        trials += plan.run(job)
        if progress:
            progress(done / len(jobs))
    return plan.collect(trials)
