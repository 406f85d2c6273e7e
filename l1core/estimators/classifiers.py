"""Label propagation and the graph classifier as scikit-learn estimators."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from l1core._numeric.work import Progress, stage
from l1core.data.dataset import UNLABELLED
from l1core.estimators.common import BaseGraphClassifier
from l1core.graphs.recipe import Recipe
from l1core.learn.blend import classify, node_features
from l1core.learn.class_names import name_classes, number_classes
from l1core.learn.propagation import Prediction, propagate


class _Transductive(BaseGraphClassifier):
    """A classifier whose result holds each class's share at each node, and extends to new points."""

    def _keep(self, result: Any) -> None:
        self.result_, self.label_distributions_ = result, result.probabilities
        self.transduction_ = name_classes(self.classes_, result.labels)
        self.notes_ += self._class_notes() + result.notes
        if (result.labels == UNLABELLED).any():
            warnings.warn(" ".join(self.notes_), stacklevel=3)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the classes' shares at new points; zeros where no label reaches."""
        return self._extend(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        """Return the class of new points, or -1. If the graph is precomputed, X holds (new, N) affinities."""
        numbers = self._extend(X).labels
        return name_classes(self.classes_, numbers)

    def _extend(self, X: Any) -> Prediction:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LabelPropagation(_Transductive):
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

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Spread the labels. ``progress`` is called with the share of the graph built."""
        X = self._check(X, fitting=True)
        self.classes_, numbers = number_classes(y)
        with self._running(progress):
            result = propagate(self._build(self.graph, X, numbers, X), numbers, self.method)
        self._keep(result)
        return self

    def _extend(self, X: Any) -> Prediction:
        X = self._check(X, fitting=False)
        with self._running():
            return self.result_.extend(X if self._takes_affinity else self.graph_.link(X))


@dataclass(eq=False, repr=False)
class GraphClassifier(_Transductive):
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

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Classify the rows of X. ``progress`` is called with the share done."""
        X = self._check(X, fitting=True)
        self.classes_, numbers = number_classes(y)
        with self._running(progress):
            with stage(0, 0.5):
                graph = self._build(self.graph, X, numbers, X)
            with stage(0.5, 1):
                features = node_features(graph)
            result = classify(features, numbers)
        self._keep(result)
        self.confidence_, self.label_doubt_ = result.confidence, result.doubt
        return self

    def label_next(self, n: int = 1) -> np.ndarray:
        """Return the indices of the ``n`` unlabelled rows most worth labelling together, best first."""
        check_is_fitted(self)
        with self._running():
            return self.result_.label_next(n)

    def _extend(self, X: Any) -> Prediction:
        X = self._check(X, fitting=False)
        with self._running():
            if self.graph_.preparation is None:
                return self.result_.extend(X)
            return self.result_.extend(*self.graph_.place(X))
