"""What the estimators share: checking X, building the graph, and scoring."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from sklearn import base
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from l1core._numeric.work import Progress, core_count, running
from l1core.data.arrays import as_option, as_table, is_frame
from l1core.data.dataset import UNLABELLED
from l1core.graphs.graph import Graph, as_graph, looks_like_distances
from l1core.graphs.kinds import KINDS
from l1core.graphs.recipe import Recipe
from l1core.learn.class_names import are_signed, number_classes
from l1core.learn.labels import encode_labels
from l1core.selection.choose import graph_as_asked

DISTANCES = (
    "The matrix looks like distances, but is read as affinities, where larger means more alike. "
    "Turn distances D into affinities first, for example by np.exp(-(D / np.median(D)) ** 2)."
)
SIGNED = (
    "The labels are -1 and +1, so -1 is taken as a class and not as unlabelled. "
    "Mark unlabelled points with NaN or None; a point that no label reaches gets 0."
)


@dataclass(eq=False, repr=False, kw_only=True)
class BaseGraphEstimator(base.BaseEstimator):
    """Checks X, and builds the graph that the ``graph`` parameter names on ``n_jobs`` threads."""

    scale: str | None = None
    metric: str = "auto"
    columns: Any = None
    n_jobs: int | None = None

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


class BaseGraphClassifier(base.ClassifierMixin, BaseGraphEstimator):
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
