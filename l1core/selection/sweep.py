"""Trying a learner on several graphs over a grid of settings, to find which graph suits the data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.work import Cancelled, Progress, parallel_map, report, running, stage, stop_flag
from l1core.data.arrays import as_count, as_option, as_table, take_rows
from l1core.data.catalogue import add_noise
from l1core.data.dataset import UNLABELLED
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.points import Points
from l1core.graphs.recipe import Recipe
from l1core.learn.baseline import logistic_baseline
from l1core.learn.classifiers import CLASSIFIERS
from l1core.learn.kmeans_baseline import kmeans_baseline
from l1core.learn.labels import draw_labels
from l1core.learn.scores import accuracy, adjusted_rand_index, cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.selection.cross_validation import cross_val_predict, deal_folds
from l1core.selection.sweep_results import BASELINE, CONDITIONS, PARAMETERS, SCORES, SweepResult, Trial

LABELS_A_CLASS = 3
# Clustering has no labels to redraw, so its spread comes from samples of this share of the points.
SAMPLED = 0.85
# One job tries every value of these, which need no new graph, and of its graph's main setting, whose graphs share work.
OF_LEARNER = ("labels", "mu")


class Job(NamedTuple):
    """The trials that share work: those of one kind of graph at the ``fixed`` values of its lesser settings.

    A ``baseline`` job prepares the points as its recipe does, and then learns from them without a graph.
    """

    recipe: Recipe
    fixed: dict[str, Any]
    seeds: tuple[int, ...]
    baseline: bool = False


class Sweep:
    """A checked plan, with the arguments of `sweep`. `run` its `jobs` in any order, and `collect` what is done."""

    def __init__(
        self,
        X: Any,
        y: Any,
        grid: Mapping[str, Sequence[float]],
        *,
        graphs: Sequence[Recipe | str] = ("l1", "knn", "epsilon"),
        learner: str = "auto",
        score: str = "auto",
        seeds: int = 3,
        labels: Any = "auto",
        given: Mapping[int, int] | None = None,
        n_clusters: int | None = None,
        noisy: Callable[[float, int], tuple[Any, np.ndarray]] | None = None,
        **options: Any,
    ) -> None:
        self.X = X if isinstance(X, Points) else as_table(X)
        n = len(self.X) if isinstance(self.X, Points) else self.X.shape[0]
        self.y = y = np.full(n, UNLABELLED) if y is None else np.asarray(y)
        if y.shape != (n,) or y.dtype.kind not in "iu" or y.min() < UNLABELLED:
            raise ValueError(
                "y must hold one class number from 0 up for each point, and -1 where there is none."
            )
        self.graphs = [Recipe(graph) if isinstance(graph, str) else graph for graph in graphs]
        if len({recipe.kind for recipe in self.graphs}) != len(graphs) or not graphs:
            raise ValueError("graphs must name each kind of graph at most once, and at least one.")
        self.grid = {
            as_option("A swept parameter", name, PARAMETERS): np.asarray(v).tolist()
            for name, v in grid.items()
        }
        self.seeds, self.given, self.noisy, self.options = (
            as_count("seeds", seeds),
            given or {},
            noisy,
            options,
        )
        # The searches for neighbours in each version of the points.
        self.memos: dict[Any, dict[int, Any]] = {}
        sizes = np.bincount(y[y != UNLABELLED].astype(int))
        self.n_clusters = n_clusters or max(2, int(np.count_nonzero(sizes)))
        if labels == "auto":
            labels = LABELS_A_CLASS if sizes.sum() == len(y) else None
        self.labels = labels and as_count("labels", labels)
        if learner == "auto":
            learner = "propagation" if sizes.any() and score != "label_free" else "clustering"
        self.learner = as_option("learner", learner, ("clustering", *CLASSIFIERS))
        for name, values in self.grid.items():
            if not values:
                raise ValueError(f"The grid has no value for {name}.")
        self.score = self._checked_score(as_option("score", score, ("auto", *SCORES)), sizes.max(initial=0))
        if unread := [name for name in grid if not any(name in self.axes(recipe) for recipe in self.graphs)]:
            raise ValueError(f"{PARAMETERS[unread[0]]} changes nothing for these graphs and this learner.")

    def _checked_score(self, score: str, largest_class: int) -> str:
        counts = self.grid.get("labels", [largest_class if self.labels is None else self.labels])
        clustering, hides = self.learner == "clustering", max(counts) < largest_class
        if score == "auto":
            score = "label_free" if not largest_class else "accuracy" if hides or clustering else "cv"
        if not largest_class and not (clustering and score == "label_free"):
            raise ValueError(
                "The data has no labels, so only clustering with the label-free score can be swept."
            )
        if score == "label_free" and not clustering:
            raise ValueError("The label-free score is for clustering.")
        if score == "cv" and clustering:
            raise ValueError("Clustering uses no labels, so there is nothing to cross-validate.")
        if score == "cv" and min(*counts, largest_class) < 2 and not self.given:
            raise ValueError(
                "Cross-validation needs two labels in some class; give more, or use the label-free score."
            )
        if score == "accuracy" and not (clustering or hides):
            raise ValueError(
                "No true label is hidden from the learner, so accuracy cannot be measured; give it fewer labels, or "
                "use the cross-validated score."
            )
        return score

    def axes(self, recipe: Recipe) -> dict[str, Sequence[float]]:
        """The part of the grid that this graph and the learner read."""
        of_learner = {"clustering": [], "rls": ["labels", "mu"]}.get(self.learner, ["labels"])
        return {
            name: v for name, v in self.grid.items() if name in ("noise", *recipe.settings(), *of_learner)
        }

    def _cells(self, recipe: Recipe, names: Sequence[str]) -> list[dict[str, Any]]:
        """Every combination of the values on the named axes."""
        axes = {name: values for name, values in self.axes(recipe).items() if name in names}
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    @property
    def jobs(self) -> list[Job]:
        new_points = self.learner == "clustering" or "noise" in self.grid
        batches = [(seed,) for seed in range(self.seeds)] if new_points else [tuple(range(self.seeds))]
        jobs = []
        for seeds, recipe in product(batches, self.graphs):
            outer = [name for name in self.grid if name not in (*OF_LEARNER, KINDS[recipe.kind].main)]
            jobs += [Job(recipe, fixed, seeds) for fixed in self._cells(recipe, outer)]
        # Stable clusters need not be good ones, so that score cannot judge between kinds of learner.
        if self.score == "label_free":
            return jobs
        first = self.graphs[0]
        return jobs + [
            Job(first, fixed, seeds, baseline=True)
            for seeds in batches
            for fixed in self._cells(first, ["noise"])
        ]

    @property
    def baseline_axes(self) -> dict[str, Sequence[float]]:
        """The part of the grid that the baseline reads."""
        return {name: values for name, values in self.grid.items() if name in CONDITIONS}

    def _with_noise(self, level: float, seed: int) -> tuple[Any, np.ndarray]:
        if self.noisy:
            X, y = self.noisy(level, seed)
            return X, self.y if y is None else y
        if isinstance(self.X, Points):
            return Points(add_noise(self.X.X, level, seed), self.X.preparation), self.y
        return add_noise(self.X, level, seed), self.y

    def run(self, job: Job, found: Callable[[Trial], Any] = lambda _: None) -> list[Trial]:
        """Return a job's trials. They run side by side, and each is also given to ``found``, in its own thread."""
        X, y = (
            self._with_noise(job.fixed["noise"], job.seeds[0]) if "noise" in job.fixed else (self.X, self.y)
        )
        name, axes = (
            (BASELINE, self.baseline_axes) if job.baseline else (job.recipe.kind, self.axes(job.recipe))
        )
        along = {main: values for main, values in axes.items() if main == KINDS[job.recipe.kind].main}
        samples, built = self._samples(y, job.seeds[0]), []
        for step, rows in enumerate(samples):
            with stage(step, step + 1, of=2 * len(samples)):
                built.append(self._build(job, X, rows, along))

        def trials_on(i: int) -> list[Trial]:
            graphs, trials = [each[i] for each in built], []
            for inner, seed, score in self._scores(job, graphs, samples, y):
                cell = job.fixed | inner | {main: values[i] for main, values in along.items()}
                trials.append(
                    Trial(name, {axis: cell[axis] for axis in axes}, seed, score, graphs[0].n_edges)
                )
                found(trials[-1])
                report()
            return trials

        with stage(0.5, 1):
            return [trial for trials in _side_by_side(trials_on, len(built[0])) for trial in trials]

    def _samples(self, y: np.ndarray, seed: int) -> list[np.ndarray]:
        """The rows of the one graph that a trial needs, or of the two whose clusters it compares."""
        size, order = max(2, round(SAMPLED * len(y))), np.random.default_rng(seed).permutation(len(y))
        first, second = np.sort(order[:size]), np.sort(order[-size:])
        if self.score == "label_free":
            return [first, second]
        if self.learner == "clustering" and seed and (y[first] != UNLABELLED).any():
            return [first]
        return [np.arange(len(y))]

    def _build(self, job: Job, X: Any, rows: np.ndarray, along: Mapping[str, Sequence[float]]) -> list[Graph]:
        """The graph of these rows at each value of the main setting, if that is swept ``along``."""
        recipe = replace(job.recipe, **{name: value for name, value in job.fixed.items() if name != "noise"})
        points = X.take(rows) if isinstance(X, Points) else recipe.prepare(take_rows(X, rows), copy=False)
        if job.baseline:
            return [Graph(sparse.csr_matrix((len(rows), len(rows))), points.X)]
        version = job.fixed.get("noise"), job.seeds, recipe.scale_rule, recipe.metric, recipe.columns
        points = replace(points, searches=self.memos.setdefault((*version, rows.tobytes()), {}))
        return recipe.build_along(points, *along.values()) if along else [recipe.build(points)]

    def _scores(
        self, job: Job, graphs: list[Graph], samples: list[np.ndarray], y: np.ndarray
    ) -> Iterator[tuple[dict[str, Any], int, float]]:
        """The learner's settings, the seed and the score of each trial on the samples' graphs."""
        if self.learner != "clustering":
            cells = self._cells(job.recipe, ["labels"] if job.baseline else OF_LEARNER)
            for inner, seed in product(cells, job.seeds):
                options = {"labels": self.labels} | self.options | inner
                yield inner, seed, self._score(job, graphs[0], y, seed, **options)
            return
        clusters = [self._clusters(job, graph) for graph in graphs]
        if self.score == "label_free":
            _, here, there = np.intersect1d(samples[0], samples[1], return_indices=True)
            yield {}, job.seeds[0], adjusted_rand_index(clusters[0][here], clusters[1][there])
        else:
            yield {}, job.seeds[0], cluster_scores(y[samples[0]], clusters[0]).accuracy

    def _clusters(self, job: Job, graph: Graph) -> np.ndarray:
        count = min(self.n_clusters, graph.n_nodes)
        if job.baseline:
            return kmeans_baseline(graph.points, min(count, len(graph.duplicates.first)))
        return spectral_clustering(graph, count, **self.options).labels

    def _score(
        self, job: Job, graph: Graph, y: np.ndarray, seed: int, labels: int | None, **options: Any
    ) -> float:
        def predict(shown: np.ndarray) -> np.ndarray:
            if job.baseline:
                return logistic_baseline(graph.points, shown)
            return CLASSIFIERS[self.learner](graph, shown, **options).labels

        given = y.copy() if labels is None else draw_labels(y, int(labels), seed)
        given[list(self.given)] = list(self.given.values())
        hidden = given == UNLABELLED
        if self.score == "accuracy":
            return accuracy(y[hidden], predict(given)[hidden])
        return accuracy(given, cross_val_predict(predict, given, deal_folds(given, seed)))

    def collect(self, trials: Sequence[Trial]) -> SweepResult:
        return SweepResult(
            tuple(trial for trial in trials if trial.graph != BASELINE),
            {recipe.kind: self.axes(recipe) for recipe in self.graphs},
            self.score,
            tuple(trial for trial in trials if trial.graph == BASELINE),
            self.baseline_axes,
            "k-means" if self.learner == "clustering" else "logistic regression",
        )


def _side_by_side(work: Callable[[int], list[Trial]], count: int) -> list[list[Trial]]:
    """Return ``work(i)`` for each i below ``count``, a thread each. If the caller stops, so does work under way."""
    if count == 1:
        return [work(0)]  # which then has all the threads
    stop = stop_flag()

    def check(_: float) -> None:
        if stop[0]:
            raise Cancelled

    def stoppable(i: int) -> list[Trial]:
        with running(progress=check):
            return work(i)

    return parallel_map(stoppable, range(count), stop)


def sweep(
    X: Any, y: Any, grid: Mapping[str, Sequence[float]], *, progress: Progress | None = None, **arguments: Any
) -> SweepResult:
    """Score a learner on each graph at every combination of the values in ``grid`` that the graph reads.

    Parameters
    ----------
    X : a table, or `Points` already prepared.
    y : class numbers, -1 where unknown; or None.
    grid : values by name: lam, sigma, sigma_factor, k, epsilon, mu, noise (a share of each column's
        spread) and labels (a class).
    graphs : kinds or recipes; by default L1, kNN and epsilon.
    learner : "clustering" or one of `CLASSIFIERS`; by default propagation if there are labels.
    score : "accuracy" against true labels that the learner has not seen; "cv", cross-validated on those that
        it is given; or "label_free", the agreement between the clusters of two samples of the points.
    seeds : repeats, which draw other labels, other noise or, for clustering, another sample.
    labels : how many a class the learner is given; None for all. By default 3 if every point has one.
    given : classes by row, which every draw of labels then has; -1 takes a row's label away.
    progress : called with the share done; an exception from it stops the sweep.

    Other keywords go to the learner. The result also scores a learner that uses no graph, on the points as the first
    graph prepares them: logistic regression, or k-means for clustering.

    >>> from l1core.data.catalogue import load
    >>> data = load("clouds", size=100)
    >>> sweep(data.X, data.y, {"k": [10, 15]}, graphs=["knn"]).means("knn").tolist()
    [1.0, 1.0]
    """
    plan, trials = Sweep(X, y, grid, **arguments), []
    jobs = plan.jobs
    with running(progress=progress):
        for step, job in enumerate(jobs):
            with stage(step, step + 1, of=len(jobs)):
                trials += plan.run(job)
    return plan.collect(trials)
