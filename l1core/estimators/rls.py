"""Laplacian RLS as a scikit-learn estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from l1core._numeric.work import Progress
from l1core.data.dataset import UNLABELLED
from l1core.data.preparation import fit_preparation
from l1core.estimators.common import BaseGraphClassifier
from l1core.graphs.recipe import Recipe
from l1core.learn.class_names import number_classes
from l1core.learn.rls import laplacian_rls, preparation_for


@dataclass(eq=False, repr=False)
class LaplacianRLS(BaseGraphClassifier):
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
