"""The learners and the L1 graph as scikit-learn estimators."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from l1core.data.arrays import as_option, as_points
from l1core.data.dataset import UNLABELLED
from l1core.data.twins import find_twins
from l1core.graphs.recipe import TITLES, Recipe
from l1core.lasso.threads import Progress
from l1core.learn.choose import graph_as_asked
from l1core.learn.class_names import name_classes, number_classes
from l1core.learn.inputs import encode_labels
from l1core.learn.propagation import Prediction, propagate
from l1core.learn.rls import laplacian_rls
from l1core.learn.spectral import spectral_clustering


class _GraphEstimator(BaseEstimator):
    """Checks X and builds the graph that the ``graph`` parameter names."""

    graph: str | Recipe

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._takes_affinity
        return tags

    @property
    def _takes_affinity(self) -> bool:
        return isinstance(self.graph, str) and self.graph == "precomputed"

    @property
    def _points(self) -> np.ndarray | None:
        return self.choice_.graph.points if self.choice_ else None

    def _check(self, X: Any, *, fitting: bool) -> Any:
        if not fitting:
            check_is_fitted(self)
        X = validate_data(self, X, reset=fitting, accept_sparse="csr", ensure_min_samples=1 + fitting)
        return X if self._takes_affinity else as_points(X, 1)

    def _build(self, X: Any, y: np.ndarray | None, progress: Progress | None, precomputed: Any) -> None:
        """Set ``choice_`` (None if the graph is precomputed) and ``affinity_matrix_``."""
        graph = self.graph
        if not isinstance(graph, Recipe):
            as_option("graph", graph, ("auto", *TITLES, "precomputed"))
        if y is not None:
            encode_labels(y, X.shape[0])  # refuses bad labels before the slow part
        self.choice_ = None if graph == "precomputed" else graph_as_asked(graph, X, y, progress)
        self.affinity_matrix_ = self.choice_.graph.affinity if self.choice_ else precomputed


class SpectralClustering(ClusterMixin, _GraphEstimator):
    """Spectral clustering on a graph of the points. The options are those of `spectral_clustering`.

    Parameters
    ----------
    graph : "auto", "l1", "knn", "mutual_knn", "epsilon", "full", "dot", a `Recipe`, or "precomputed", for
        which X is the affinity matrix.

    Attributes
    ----------
    labels_ : (N,) each point's cluster.
    result_, notes_ : the `Clustering` with all its stages, and its notes.
    choice_, affinity_matrix_ : the graph's ``recipe`` with the ``reason`` for it, and its matrix.

    Examples
    --------
    >>> SpectralClustering(2).fit_predict([[0], [1], [2], [10], [11], [12]])
    array([0, 0, 0, 1, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        graph: str | Recipe = "auto",
        *,
        laplacian: str = "symmetric",
        assign: str = "kmeans",
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.graph = graph
        self.laplacian = laplacian
        self.assign = assign
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, *, progress: Progress | None = None) -> Self:
        """Cluster the rows of X; y is ignored. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        seed = self.random_state
        if isinstance(seed, Integral) and int(seed) < 0:
            raise ValueError(f"The random seed is {seed}; give 0 or more.")
        self._build(X, None, progress, X)
        self.result_ = spectral_clustering(
            self.affinity_matrix_,
            self.n_clusters,
            laplacian=self.laplacian,
            assign=self.assign,
            points=self._points,
            seed=int(seed) if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1),
        )
        self.labels_, self.notes_ = self.result_.labels, self.result_.notes
        if len(np.unique(self.labels_)) < self.n_clusters or self.result_.components > self.n_clusters > 1:
            warnings.warn(" ".join(self.notes_), stacklevel=2)
        return self


class LabelPropagation(ClassifierMixin, _GraphEstimator):
    """Label propagation on a graph of the points; y = -1 is unlabelled, as are None, NaN and "".

    ``graph`` is as in `SpectralClustering`, and ``method`` as in `propagate`.

    Attributes
    ----------
    transduction_ : (N,) each training point's class, or -1 where no label can reach.
    classes_, label_distributions_ : the classes, and (N, C) their shares; zeros where no label can reach.
    result_, notes_ : the `Propagation`, whose classes are indices into ``classes_``, and its notes.
    choice_, affinity_matrix_ : the graph's ``recipe`` with the ``reason`` for it, and its matrix.

    Examples
    --------
    >>> LabelPropagation().fit([[0], [30], [270], [300]], ["a", "", "", "b"]).transduction_.tolist()
    ['a', 'a', 'b', 'b']
    """

    def __init__(self, graph: str | Recipe = "auto", *, method: str = "auto") -> None:
        self.graph = graph
        self.method = method

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Spread the labels. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        self.classes_, numbers = number_classes(y)
        self._build(X, numbers, progress, X)
        self.result_ = propagate(self.affinity_matrix_, numbers, self.method, points=self._points)
        self.transduction_ = name_classes(self.classes_, self.result_.labels)
        self.label_distributions_, self.notes_ = self.result_.probabilities, self.result_.notes
        if (self.result_.labels == UNLABELLED).any():
            warnings.warn(" ".join(self.notes_), stacklevel=2)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' shares at new points, by the inductive rule; zeros where no label reaches."""
        return self._extend(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of new points, or -1. If the graph is precomputed, X holds (new, N) affinities."""
        numbers = self._extend(X).labels
        return name_classes(self.classes_, numbers)

    def _extend(self, X: Any) -> Prediction:
        X = self._check(X, fitting=False)
        return self.result_.extend(self.choice_.graph.link(X) if self.choice_ else X)


class LaplacianRLS(ClassifierMixin, _GraphEstimator):
    """Laplacian regularised least squares; y = -1 is unlabelled, as are None, NaN and "".

    ``graph`` is as in `SpectralClustering`, except that a precomputed matrix is given to ``fit`` beside X.
    The other options are those of `rls_path`, and apply to the columns as the graph scales them.

    Attributes
    ----------
    coef_, intercept_ : for the linear kernel, the hyperplanes in the units of X; one for two classes.
    classes_, transduction_ : the classes, and (N,) each training point's, with the given labels kept.
    result_, notes_ : the `RLS` solution, with the terms of the objective, and its notes.
    choice_, affinity_matrix_ : the graph's ``recipe`` with the ``reason`` for it, and its matrix.
    """

    def __init__(
        self,
        graph: str | Recipe = "auto",
        *,
        mu: float | str = "auto",
        ridge: float | str = "auto",
        laplacian: str = "unnormalised",
        kernel: str = "linear",
        sigma: float | str = "auto",
    ) -> None:
        self.graph = graph
        self.mu = mu
        self.ridge = ridge
        self.laplacian = laplacian
        self.kernel = kernel
        self.sigma = sigma

    @property
    def _takes_affinity(self) -> bool:
        return False

    def fit(self, X: Any, y: Any, *, affinity: Any = None, progress: Progress | None = None) -> Self:
        """Solve for the classifier. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        if (self.graph == "precomputed") != (affinity is not None):
            raise ValueError(
                'graph="precomputed" and fit(X, y, affinity=A) go together; give both or neither.'
            )
        self.classes_, numbers = number_classes(y)
        self._build(X, numbers, progress, affinity)
        options = {name: value for name, value in self.get_params().items() if name != "graph"}
        self.result_ = laplacian_rls(self._scaled(X), self.affinity_matrix_, numbers, **options)
        self.transduction_ = self.classes_[np.where(numbers == UNLABELLED, self.result_.labels, numbers)]
        self.notes_ = self.result_.notes
        return self

    @property
    def coef_(self) -> np.ndarray:
        if self.result_.features is not None:
            raise AttributeError('coef_ and intercept_ exist only with kernel="linear".')
        return self.result_.weights.T / (self.choice_.graph.scaling.spread if self.choice_ else 1.0)

    @property
    def intercept_(self) -> np.ndarray:
        centre = self.choice_.graph.scaling.centre if self.choice_ else 0.0
        return self.result_.bias - (self.coef_ * centre).sum(axis=1)

    def decision_function(self, X: Any) -> np.ndarray:
        """Return f at new points: (new,) and positive for the second of two classes, or else (new, C)."""
        values = self._decide(X)
        return values[:, 0] if values.shape[1] == 1 else values

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of new points."""
        values = self._decide(X)
        return self.classes_[self.result_.classify(values)]

    def _decide(self, X: Any) -> np.ndarray:
        points = self._scaled(self._check(X, fitting=False))
        return self.result_.decision(points)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return self.choice_.graph.scaling(X) if self.choice_ else X


class L1GraphTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _GraphEstimator):
    """Turn points into their L1-graph affinities to the training points, for a "precomputed" learner.

    The options are those of `lasso_graph`. ``fit_transform`` gives the symmetric N x N affinity matrix.

    Attributes
    ----------
    graph_ : the fitted `Graph`; ``graph_.lasso.coefficients`` holds the signed weights.
    """

    def __init__(
        self,
        lam: float | str = "auto",
        *,
        kernel: str = "auto",
        sigma: float | str = "auto",
        l2: float | str = "auto",
        positive: bool | str = "auto",
        weights: str = "auto",
        scale: str = "auto",
    ) -> None:
        self.lam = lam
        self.kernel = kernel
        self.sigma = sigma
        self.l2 = l2
        self.positive = positive
        self.weights = weights
        self.scale = scale

    @property
    def _takes_affinity(self) -> bool:
        return False

    def fit(self, X: Any, y: Any = None, *, progress: Progress | None = None) -> Self:
        """Build the graph; y is ignored. ``progress`` is called with the share done."""
        X = self._check(X, fitting=True)
        self.graph_ = Recipe("l1", **self.get_params()).build(X, progress=progress)
        self._n_features_out = len(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> sparse.csr_matrix:
        """Build the graph and return its affinity matrix."""
        return self.fit(X, **options).graph_.affinity.copy()

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return (new, N) affinities. A training point gets its own row, not the lasso's copy of itself."""
        X = self._check(X, fitting=False)
        n = self._n_features_out
        twins = find_twins(np.vstack([self.graph_.points, self.graph_.scaling(X)]))
        rows = twins.first[twins.group[n:]]
        new = rows >= n
        rows[new] = n + np.arange(new.sum())
        links = [self.graph_.link(X[new])] if new.any() else []
        return sparse.vstack([self.graph_.affinity, *links], format="csr")[rows]
