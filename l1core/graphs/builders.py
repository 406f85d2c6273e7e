"""Each graph as one function call. They follow a `Recipe`, so the same settings give the same graph."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import Progress, running
from l1core.data.arrays import as_positive, is_frame
from l1core.graphs.kinds import KINDS
from l1core.graphs.kinds.l1 import solve
from l1core.graphs.lasso_graph import LassoGraph
from l1core.graphs.points import Points
from l1core.graphs.recipe import Recipe
from l1core.lasso.pruned.screens import MEMORY


def lasso_graphs(
    X: Any,
    lams: Sequence[float | str] | np.ndarray,
    *,
    memory: int = MEMORY,
    solver_options: dict[str, Any] | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    **settings: Any,
) -> list[LassoGraph]:
    """Return `lasso_graph` at each of ``lams``, quickly: each node goes on from its last answer."""
    recipe = _recipe("l1", **settings)
    with running(progress=progress, cancel=cancel, threads=threads, client=client):
        return solve(recipe, _prepare(recipe, X), list(lams), memory, solver_options)


def lasso_graph(X: Any, lam: float | str = "auto", **options: Any) -> LassoGraph:
    """Build the exact L1 graph of the rows of ``X``.

    Node p minimises ``w'(K + l2 I)w / 2 - K[p].w + lam |w|_1`` with w[p] = 0. With the linear kernel, K holds
    the correlations between rows, and this is scikit-learn's ``Lasso(alpha=lam, fit_intercept=False)`` on
    rows of mean 0 and variance 1. With the Gaussian one, K is ``exp(-|x - z|^2 / (2 sigma^2))``.

    Parameters
    ----------
    X : (N, M) array, sparse matrix or DataFrame. It is not changed.
    lam : one lambda for all nodes. "auto" picks it from the data.
    connect : whether to lower lambda for the nodes that it leaves with no edge. By default, if lam is "auto".
    kernel : "linear", "gaussian", or "auto" to choose from the data (Gaussian if ``sigma`` is a number).
    sigma : one width for all nodes. "auto" gives each node the distance to its tenth neighbour.
    solver : "pruned" (the default), "castnet", "lars" or "cd". All reach the same optimum.
    sigma_factor : multiplies the widths.
    l2, positive : the ridge, and whether w >= 0. By default neither if linear, and both if Gaussian.
    weights : "squared" or "abs": how coefficients become affinities.
    scale : the scaling of `fit_preparation`. By default "auto" when the kernel and sigma
        are too, and otherwise "none".
    metric, columns : as in `fit_preparation`.
    memory : the bytes that an N x N matrix may take (512 MiB).
    progress, cancel, threads, client : as in `running`.
    solver_options : keywords for the solver, such as Castnet's ``rank``.

    Examples
    --------
    The last two rows are equal up to scale and shift, so each is the other shrunk by lambda:

    >>> graph = lasso_graph([[2, 0, 1, 1], [1, 1, 0, 2], [3, 3, 1, 5]], 0.25, kernel="linear")
    >>> graph.coefficients.toarray().round(2)
    array([[0.  , 0.  , 0.  ],
           [0.  , 0.  , 0.75],
           [0.  , 0.75, 0.  ]])
    """
    return lasso_graphs(X, [lam], **options)[0]


def knn_graph(X: Any, k: int = 10, *, mutual: bool = False, **weighting: Any) -> sparse.csr_matrix:
    """Join two points if either (or, if ``mutual``, each) is among the other's ``k`` nearest.

    Equal rows count as one neighbour and are joined at weight 1. A ``k`` of N or more joins all pairs.
    An edge weighs ``exp(-d^2 / (2 s_i s_j))`` with s = ``sigma_factor * sigma``, or 1 if not ``weighted``. By
    default sigma is each point's distance to its tenth neighbour. The columns are used as they are given,
    unless ``scale``, ``metric`` or ``columns`` says otherwise, as in `fit_preparation`.

    >>> knn_graph([[0], [2], [5], [11]], 1, weighted=False).toarray()
    array([[0., 1., 0., 0.],
           [1., 0., 1., 0.],
           [0., 1., 0., 1.],
           [0., 0., 1., 0.]])
    """
    return _affinity(X, "mutual_knn" if mutual else "knn", k=k, **weighting)


def epsilon_graph(
    X: Any, epsilon: float | str = "auto", *, similarity: float | None = None, **weighting: Any
) -> sparse.csr_matrix:
    """Join points that are closer than ``epsilon``, or else those whose Gaussian ``similarity`` is higher.

    "auto" is a radius that gives three points in four their ten neighbours. Weights are as in `knn_graph`.
    """
    if similarity is not None:
        if epsilon != "auto" or as_positive("similarity", similarity) >= 1:
            raise ValueError("Give either epsilon, or a similarity between 0 and 1.")
        asked = _recipe("epsilon", **weighting)
        if asked.sigma == "auto":
            weighting["sigma"] = float(np.median(_prepare(asked, X).filled.widths))
        epsilon = weighting["sigma"] * asked.sigma_factor * np.sqrt(-2 * np.log(similarity))
    return _affinity(X, "epsilon", epsilon=epsilon, **weighting)


def full_graph(X: Any, sigma: float | str = "auto", **weighting: Any) -> sparse.csr_matrix:
    """Join every pair of points. Weights are as in `knn_graph`."""
    return _affinity(X, "full", sigma=sigma, **weighting)


def _recipe(kind: str, **settings: Any) -> Recipe:
    if unread := sorted(settings.keys() - {"scale", "metric", "columns", *KINDS[kind].settings}):
        raise TypeError(f"The {KINDS[kind].title} graph has no setting {unread[0]!r}.")
    return Recipe(kind, **settings)


def _prepare(recipe: Recipe, X: Any) -> Points:
    if recipe.kind != "l1":
        recipe = replace(recipe, scale=recipe.scale or "none")
    # These functions have no notes in which to say that gaps were filled, so an array must have none.
    return recipe.prepare(X, copy=False, fill=is_frame(X))


def _affinity(X: Any, kind: str, **settings: Any) -> sparse.csr_matrix:
    recipe = _recipe(kind, **settings)
    points = _prepare(recipe, X)
    return KINDS[kind].affinity(recipe.resolve(points), points)
