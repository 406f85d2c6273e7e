"""Two coordinates a point, for drawing data of any width."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import report
from l1core.data.arrays import as_dense, as_option, as_points
from l1core.data.axes import all_alike, principal_components

METHODS = ("pca", "tsne")
# t-SNE needs only the neighbours, and these survive a cut to this many principal components.
_TSNE_WIDTH = 50
_PERPLEXITY = 30.0


def project(X: Any, method: str = "pca", seed: int = 0) -> np.ndarray:
    """Return an (N, 2) layout of prepared points, dense or sparse, the same on every call.

    Two columns are returned as they are, and a single one is laid along a level line. Under four points,
    or points all alike, get PCA whatever the method: a plane holds them exactly.

    >>> project(np.array([[0.0, 0, 0], [0, 0, 2], [0, 0, 7]]))[:, 0].round().tolist()
    [-3.0, -1.0, 4.0]
    """
    as_option("method", method, METHODS)
    report()
    X = as_points(X, 1)
    if sparse.issparse(X):
        width = 2 if method == "pca" else _TSNE_WIDTH
        X = as_dense(X) if min(X.shape) <= _TSNE_WIDTH + 1 else principal_components(X, width, seed)
    if X.shape[1] <= 2:
        return _two_columns(X)
    if all_alike(X):
        return np.zeros((len(X), 2))
    if method == "pca" or len(X) < 4:
        return _two_columns(principal_components(X, 2, seed))

    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    reduced = principal_components(X, _TSNE_WIDTH, seed)
    # t-SNE works in float32, which data in very large or very small units would leave.
    reduced /= reduced[:, 0].std()
    # A coarser tree and half the steps take a third of the time, and keep nearly as many neighbours together.
    quick = {"angle": 0.8, "max_iter": 500}
    tsne = TSNE(
        perplexity=min(_PERPLEXITY, (len(X) - 1) / 3), init=1e-4 * reduced[:, :2], random_state=seed, **quick
    )
    # Its threads meet at every step, which makes it many times slower on a busy machine.
    with threadpool_limits(1, user_api="openmp"):
        return tsne.fit_transform(reduced).astype(float)


def _two_columns(X: np.ndarray) -> np.ndarray:
    return np.pad(X, ((0, 0), (0, 2 - X.shape[1])))
