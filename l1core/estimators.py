"""The learners and the L1 graph as scikit-learn estimators."""

import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import base
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from l1core._numeric.work import Progress, core_count, running, stage
from l1core.data.arrays import as_option, as_table, is_frame, take_rows
from l1core.data.dataset import UNLABELLED
from l1core.data.duplicates import find_duplicates
from l1core.data.preparation import fit_preparation
from l1core.graphs.graph import Graph, as_graph, looks_like_distances
from l1core.graphs.kinds import KINDS
from l1core.graphs.recipe import Recipe
from l1core.learn.blend import classify, node_features
from l1core.learn.class_names import are_signed, name_classes, number_classes
from l1core.learn.cluster_count import ClusterCounts, count_clusters
from l1core.learn.clusters import extend_clusters, find_clusters, predict_clusters
from l1core.learn.descriptions import Descriptions, describe_clusters
from l1core.learn.labels import encode_labels
from l1core.learn.propagation import Prediction, propagate
from l1core.learn.rls import laplacian_rls, preparation_for
from l1core.learn.spectral import check_cluster_count
from l1core.selection.choose import graph_as_asked

DISTANCES = (
    "The matrix looks like distances, but is read as affinities, where larger means more alike. "
    "Turn distances D into affinities first, for example by np.exp(-(D / np.median(D)) ** 2)."
)
SIGNED = (
    "The labels are -1 and +1, so -1 is taken as a class and not as unlabelled. "
    "Mark unlabelled points with NaN or None; a point that no label reaches gets 0."
)


class _GraphEstimator(base.BaseEstimator):
    """Checks X, and builds the graph that the ``graph`` parameter names on ``n_jobs`` threads."""

    scale: str | None
    metric: str
    columns: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = not self._takes_affinity
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._takes_affinity
        return tags

    @property
    def _takes_affinity(self) -> bool:
        return isinstance(graph := getattr(self, "graph", None), str) and graph == "precomputed"

    def _running(self, progress: Progress | None = None) -> Any:
        """As in scikit-learn, -1 is all cores and -2 all but one. None leaves the count to the caller's context."""
        jobs = self.n_jobs
        if jobs is not None and not (isinstance(jobs, Integral) and jobs):
            raise ValueError(f"n_jobs must be None or a whole number other than 0, not {jobs!r}.")
        return running(
            progress=progress, threads=max(1, core_count() + 1 + jobs) if jobs and jobs < 0 else jobs
        )

    def _check(self, X: Any, *, fitting: bool) -> Any:
        if not fitting:
            check_is_fitted(self)
        if self._takes_affinity or not is_frame(X):
            finite = True if self._takes_affinity else "allow-nan"
            options = {"accept_sparse": "csr", "ensure_min_samples": 1 + fitting, "ensure_all_finite": finite}
            X = validate_data(self, X, reset=fitting, **options)
        elif fitting:
            # New rows' columns are matched by name, in the preparation.
            validate_data(self, X, skip_check_array=True)
        return X if self._takes_affinity else as_table(X, 1 + fitting)

    @property
    def _preparing(self) -> dict[str, Any]:
        """The settings of the preparation that the user has made."""
        settings = {"scale": self.scale, "metric": self.metric, "columns": self.columns}
        return {name: value for name, value in settings.items() if value != getattr(type(self), name)}

    def _build(self, graph: Any, X: Any, y: np.ndarray | None, precomputed: Any) -> Graph:
        """Set ``graph_``, ``affinity_matrix_`` and ``choice_``, which is None if the graph is precomputed."""
        if not isinstance(graph, Recipe):
            as_option("graph", graph, ("auto", *KINDS, "precomputed"))
        if y is not None:
            encode_labels(y, X.shape[0])  # refuses bad labels before the slow part
        self.choice_ = None if graph == "precomputed" else graph_as_asked(graph, X, y, **self._preparing)
        self.graph_ = self.choice_.graph if self.choice_ else as_graph(precomputed)
        self.affinity_matrix_ = self.graph_.affinity
        self.notes_ = self.graph_.notes
        if not self.choice_ and looks_like_distances(getattr(precomputed, "affinity", precomputed)):
            warnings.warn(DISTANCES, stacklevel=3)
            self.notes_ += (DISTANCES,)
        return self.graph_


class _GraphClassifier(base.ClassifierMixin, _GraphEstimator):
    """Reads labels of which some are missing, in fitting and in scoring."""

    def _class_notes(self) -> tuple[str, ...]:
        return (SIGNED,) if are_signed(self.classes_) else ()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of `predict` on the points that ``y`` labels."""
        predicted = self.predict(X)
        classes, numbers = number_classes(y, signed=are_signed(self.classes_))
        check_consistent_length(predicted, numbers, sample_weight)
        if not (given := numbers != UNLABELLED).any():
            raise ValueError("No point has a label, so there is nothing to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[given]
        return float(np.average(predicted[given] == classes[numbers[given]], weights=weights))


@dataclass(eq=False, repr=False)
class SpectralClustering(base.ClusterMixin, _GraphEstimator):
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
    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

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


@dataclass(eq=False, repr=False)
class LabelPropagation(_GraphClassifier):
    """Label propagation on a graph of the points; y = -1 is unlabelled, as are None, NaN and "".

    ``graph``, ``scale``, ``metric``, ``columns`` and ``n_jobs`` are as in `SpectralClustering`, and ``method`` as in `propagate`.

    Attributes
    ----------
    transduction_ : (N,) each training point's class, or -1 where no label can reach.
    classes_, label_distributions_ : the classes, and (N, C) their shares; zeros where no label can reach.
    result_, notes_ : the `Propagation`, whose classes are indices into ``classes_``, and its notes.
    graph_, affinity_matrix_, choice_ : the `Graph`, its matrix, and its ``recipe`` with the ``reason`` for it.

    Examples
    --------
    >>> LabelPropagation().fit([[0], [30], [270], [300]], ["a", "", "", "b"]).transduction_.tolist()
    ['a', 'a', 'b', 'b']
    """

    graph: str | Recipe = "auto"
    _: KW_ONLY
    method: str = "auto"
    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Spread the labels. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        self.classes_, numbers = number_classes(y)
        with self._running(progress):
            self.result_ = propagate(self._build(self.graph, X, numbers, X), numbers, self.method)
        self.transduction_ = name_classes(self.classes_, self.result_.labels)
        self.label_distributions_ = self.result_.probabilities
        self.notes_ += self._class_notes() + self.result_.notes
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
        with self._running():
            return self.result_.extend(X if self._takes_affinity else self.graph_.link(X))


@dataclass(eq=False, repr=False)
class GraphClassifier(_GraphClassifier):
    """The most accurate learner: Laplacian RLS on the graph and the points together, with calibrated probabilities.

    y = -1 is unlabelled, as are None, NaN and "". The parameters are as in `SpectralClustering`.

    Attributes
    ----------
    transduction_ : (N,) each training point's class, with the given labels kept. It is -1 only in a part of a
        precomputed graph that has no label.
    classes_, label_distributions_ : the classes, and (N, C) their probabilities.
    confidence_ : (N,) the chance that each point's class is right.
    label_doubt_ : (N,) from 0 to 1: the higher, the likelier that the given label is wrong. NaN where none is given.
    result_, notes_ : the `Classification`, whose classes are indices into ``classes_``, and its notes.
    graph_, affinity_matrix_, choice_ : the `Graph`, its matrix, and its ``recipe`` with the ``reason`` for it.

    Examples
    --------
    >>> GraphClassifier().fit([[0], [30], [270], [300]], ["a", "", "", "b"]).transduction_.tolist()
    ['a', 'a', 'b', 'b']
    """

    graph: str | Recipe = "auto"
    _: KW_ONLY
    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Classify the rows of X. ``progress`` is called with the share done."""
        X = self._check(X, fitting=True)
        self.classes_, numbers = number_classes(y)
        with self._running(progress):
            with stage(0, 0.5):
                graph = self._build(self.graph, X, numbers, X)
            with stage(0.5, 1):
                features = node_features(graph)
            self.result_ = classify(features, numbers)
        self.transduction_ = name_classes(self.classes_, self.result_.labels)
        self.label_distributions_, self.confidence_ = self.result_.probabilities, self.result_.confidence
        self.label_doubt_ = self.result_.doubt
        self.notes_ += self._class_notes() + self.result_.notes
        if (self.result_.labels == UNLABELLED).any():
            warnings.warn(" ".join(self.notes_), stacklevel=2)
        return self

    def label_next(self, n: int = 1) -> np.ndarray:
        """Return the indices of the ``n`` unlabelled rows most worth labelling together, best first."""
        check_is_fitted(self)
        with self._running():
            return self.result_.label_next(n)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' probabilities at new points."""
        return self._extend(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of new points. If the graph is precomputed, X holds (new, N) affinities."""
        numbers = self._extend(X).labels
        return name_classes(self.classes_, numbers)

    def _extend(self, X: Any) -> Prediction:
        X = self._check(X, fitting=False)
        with self._running():
            if self.graph_.preparation is None:
                return self.result_.extend(X)
            return self.result_.extend(self.graph_.link(X), self.graph_.preparation(X))


@dataclass(eq=False, repr=False)
class LaplacianRLS(_GraphClassifier):
    """Laplacian regularised least squares; y = -1 is unlabelled, as are None, NaN and "".

    ``graph`` is as in `SpectralClustering`, except that a precomputed matrix is given to ``fit`` beside X.
    The other options are those of `rls_path`, and apply to the points that ``preparation_`` gives.

    Attributes
    ----------
    coef_, intercept_ : for the linear kernel, the hyperplanes; one for two classes. They are in the units of X if
        that holds only numbers and no counts, and otherwise apply to the prepared points.
    classes_, transduction_ : the classes, and (N,) each training point's, with the given labels kept.
    result_, notes_ : the `RLS` solution, with the terms of the objective, and its notes.
    graph_, affinity_matrix_, choice_ : the `Graph`, its matrix, and its ``recipe`` with the ``reason`` for it.
    """

    graph: str | Recipe = "auto"
    _: KW_ONLY
    mu: float | str = "auto"
    ridge: float | str = "auto"
    laplacian: str = "unnormalised"
    kernel: str = "linear"
    sigma: float | str = "auto"
    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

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
        options = {name: getattr(self, name) for name in ("mu", "ridge", "laplacian", "kernel", "sigma")}
        with self._running(progress):
            graph = self._build(self.graph, X, numbers, affinity)
            preparing = {"scale": "none", **self._preparing}
            preparation = graph.preparation or fit_preparation(X, **preparing)[0]
            self.preparation_ = preparation_for(preparation, self.kernel, self.metric)
            self.result_ = laplacian_rls(self.preparation_(X), graph, numbers, **options)
        self.transduction_ = self.classes_[np.where(numbers == UNLABELLED, self.result_.labels, numbers)]
        self.notes_ += self._class_notes() + self.result_.notes
        return self

    @property
    def coef_(self) -> np.ndarray:
        if self.result_.features is not None:
            raise AttributeError('coef_ and intercept_ exist only with kernel="linear".')
        if self.result_.compaction.basis is not None:
            raise AttributeError("coef_ and intercept_ do not exist for so large a sparse X.")
        weights = self.result_.weights.T
        return weights / self.preparation_.scaling.spread if self._in_own_units else weights

    @property
    def intercept_(self) -> np.ndarray:
        shifted = self._in_own_units and not self.preparation_.sparse
        return self.result_.bias - (self.coef_ * (self.preparation_.scaling.centre if shifted else 0)).sum(
            axis=1
        )

    @property
    def _in_own_units(self) -> bool:
        return self.preparation_.only_numbers and self.preparation_.metric == "euclidean"

    def decision_function(self, X: Any) -> np.ndarray:
        """Return f at new points: (new,) and positive for the second of two classes, or else (new, C)."""
        values = self._decide(X)
        return values[:, 0] if values.shape[1] == 1 else values

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of new points."""
        values = self._decide(X)
        return self.classes_[self.result_.classify(values)]

    def _decide(self, X: Any) -> np.ndarray:
        X = self._check(X, fitting=False)
        with self._running():
            return self.result_.decision(self.preparation_(X))


@dataclass(eq=False, repr=False)
class L1GraphTransformer(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, _GraphEstimator):
    """Turn points into their L1-graph affinities to the training points, for a "precomputed" learner.

    The options are those of `lasso_graph`. ``fit_transform`` gives the symmetric N x N affinity matrix.

    Attributes
    ----------
    graph_ : the fitted `Graph`; ``graph_.lasso.coefficients`` holds the signed weights.
    """

    lam: float | str = "auto"
    _: KW_ONLY
    kernel: str = "auto"
    sigma: float | str = "auto"
    l2: float | str = "auto"
    positive: bool | str = "auto"
    weights: str = "auto"
    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any = None, *, progress: Progress | None = None) -> Self:
        """Build the graph; y is ignored. ``progress`` is called with the share done."""
        X = self._check(X, fitting=True)
        settings = {name: value for name, value in self.get_params().items() if name != "n_jobs"}
        with self._running(progress):
            self.graph_ = Recipe("l1", **settings).build(X)
        self._n_features_out = X.shape[0]
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> sparse.csr_matrix:
        """Build the graph and return its affinity matrix."""
        return self.fit(X, **options).graph_.affinity.copy()

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return (new, N) affinities. A training point gets its own row, not the lasso's copy of itself."""
        X = self._check(X, fitting=False)
        n = self._n_features_out
        preparation: Any = self.graph_.preparation
        points = [self.graph_.points, preparation(X)]
        duplicates = find_duplicates(
            sparse.vstack(points, format="csr") if sparse.issparse(points[0]) else np.vstack(points)
        )
        rows = duplicates.first[duplicates.group[n:]]
        new = rows >= n
        rows[new] = n + np.arange(new.sum())
        with self._running():
            links = [self.graph_.link(take_rows(X, np.flatnonzero(new)))] if new.any() else []
        return sparse.vstack([self.graph_.affinity, *links], format="csr")[rows]
