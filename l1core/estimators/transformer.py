"""The L1 graph as a scikit-learn transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import base

from l1core._numeric.work import Progress
from l1core.data.arrays import take_rows
from l1core.data.duplicates import find_duplicates
from l1core.estimators.common import BaseGraphEstimator
from l1core.graphs.recipe import Recipe


@dataclass(eq=False, repr=False)
class L1GraphTransformer(base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, BaseGraphEstimator):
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
