"""Spectral clustering as a scikit-learn estimator."""

import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import base
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from l1core._numeric.work import Progress
from l1core.estimators.common import BaseGraphEstimator
from l1core.graphs.recipe import Recipe
from l1core.learn.cluster_count import ClusterCounts, count_clusters
from l1core.learn.clusters import extend_clusters, find_clusters, predict_clusters
from l1core.learn.descriptions import Descriptions, describe_clusters
from l1core.learn.spectral import check_cluster_count


@dataclass(eq=False, repr=False)
class SpectralClustering(base.ClusterMixin, BaseGraphEstimator):
    """Spectral clustering on a graph of the points. The options are those of `find_clusters`.

    Parameters
    ----------
    n_clusters : how many, or "auto" to find out, which may give 1.
    graph : "auto", "l1", "knn", "mutual_knn", "epsilon", "full", "dot", a `Recipe`, or "precomputed", for
        which X is the affinity matrix.
    scale, metric, columns : how X is prepared, as in `fit_preparation`. They overrule those of a recipe.
    n_jobs : the most threads to use; by default one a core.

    Attributes
    ----------
    labels_, n_clusters_ : (N,) each point's cluster, and how many there are.
    counts_ : the plausible numbers of clusters and how stable each is; worked out on first use.
    result_, notes_ : the `Clustering` with all its stages, and its notes.
    graph_, affinity_matrix_, choice_ : the `Graph`, its matrix, and its ``recipe`` with the ``reason`` for it.

    Examples
    --------
    >>> SpectralClustering(2).fit_predict([[0], [1], [2], [10], [11], [12]])
    array([0, 0, 0, 1, 1, 1])
    """

    n_clusters: int | str = "auto"
    graph: str | Recipe = "auto"
    _: KW_ONLY
    laplacian: str = "symmetric"
    assign: str = "kmeans"
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None, *, progress: Progress | None = None) -> Self:
        """Cluster the rows of X; y is ignored. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        if self.n_clusters != "auto":
            check_cluster_count(self.n_clusters, X.shape[0])
        seed = self.random_state
        if isinstance(seed, Integral) and int(seed) < 0:
            raise ValueError(f"The random seed is {seed}; give 0 or more.")
        seed = int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        options: dict[str, Any] = {"laplacian": self.laplacian, "assign": self.assign, "seed": seed}
        with self._running(progress):
            graph = self._build(self.graph, X, None, X)
            self.result_ = find_clusters(graph, self.n_clusters, use_points=self.graph == "auto", **options)
        self.labels_, self.n_clusters_ = self.result_.labels, self.result_.n_clusters
        self.notes_ += self.result_.notes
        self._counts: ClusterCounts | None = None
        too_few = self.n_clusters not in ("auto", self.n_clusters_)
        if too_few or self.result_.components > self.n_clusters_ > 1:
            warnings.warn(" ".join(self.notes_), stacklevel=2)
        return self

    @property
    def counts_(self) -> ClusterCounts:
        check_is_fitted(self)
        with self._running():
            self._counts = self._counts or count_clusters(self.graph_)
        return self._counts

    def predict(self, X: Any) -> np.ndarray:
        """Return the clusters of new rows, or -1. If the graph is precomputed, X holds (new, N) affinities."""
        X = self._check(X, fitting=False)
        if self._takes_affinity:
            return extend_clusters(self.labels_, X)
        with self._running():
            return predict_clusters(self.graph_, self.labels_, X)

    def describe(self, X: Any = None, **options: Any) -> Descriptions:
        """Say what sets each cluster of the fitted table X apart. The options are those of `describe_clusters`."""
        check_is_fitted(self)
        return describe_clusters(self.graph_, self.labels_, None if self._takes_affinity else X, **options)
