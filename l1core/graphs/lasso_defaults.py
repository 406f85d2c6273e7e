"""The rules behind the L1 graph's "auto" kernel and lambda."""

import numpy as np

from l1core._numeric.work import serial_blas
from l1core.data.duplicates import find_duplicates
from l1core.data.scaling import WIDE
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.design import standardise
from l1core.lasso.problem import Problem
from l1core.neighbors.search import unit_of

# The rules look at SAMPLE points, and the choice of kernel at their RANK best partners among CANDIDATES.
SAMPLE, RANK, CANDIDATES = 128, 20, 4000


def default_kernel(X: np.ndarray) -> str:
    """Return "linear" where correlations between rows show the structure, and otherwise "gaussian".

    The linear kernel is blind to a row's level, size and sign. It is chosen if the typical point has a
    partner correlated at 0.75 or more, and either the data is wide and partners are also near (images), or
    partners are far apart but span far fewer dimensions than the whole (a union of subspaces).
    """
    X = X[_sample(len(X), CANDIDATES)]
    X = X[find_duplicates(X).first]
    n, width = X.shape
    # In a few yes-or-no columns, rows correlate by chance, and a constant row would be left without an edge.
    coarse = width < WIDE and (len(np.unique(X)) <= 2 * width or not np.ptp(X, axis=1).all())
    if n <= RANK or width <= 3 or coarse:
        return "linear" if width >= WIDE else "gaussian"
    unit, nodes = standardise(X), np.arange(min(SAMPLE, n))
    similar = np.abs(unit[nodes] @ unit.T)
    similar[nodes, nodes] = 0
    ranked = np.sort(similar, axis=1)
    if np.median(ranked[:, -1]) < 0.75:
        return "gaussian"
    X = (X - X[0]) / unit_of(X)
    distance = np.einsum("ij,ij->i", X, X) - 2 * X[nodes] @ X.T  # squared, less a constant in each row
    nearer = (distance < distance[nodes, similar.argmax(axis=1)][:, None]).sum(axis=1)
    if np.quantile(nearer, 0.9) <= max(5, 0.05 * n):
        return "linear" if width >= WIDE else "gaussian"
    # On a subspace of d dimensions, 1 - correlation grows with a partner's rank r as r^(2 / (d - 1)), while
    # the mean squared correlation of points spread over D dimensions is 1 / D.
    gaps = np.maximum(1 - ranked[:, [-RANK, -1]], 1e-12)
    local = 1 + 2 * np.log(RANK) / max(np.median(np.log(gaps[:, 0] / gaps[:, 1])), 1e-12)
    return "linear" if local * np.mean(similar**2) < 0.75 else "gaussian"


@serial_blas()
def default_lam(problem: Problem) -> float:
    """A share of the typical node's largest similarity t, so that lambda falls as noise lowers those.

    The share is 0.3 for the Gaussian kernel. For the linear one it is 0.2, raised to at most 0.6 when chance
    correlations with the residual, about sqrt((1 - t^2) 2 log N / M) at their largest, would become edges.
    """
    tops = entry_lambdas(problem.design, _sample(problem.size, SAMPLE))
    top = np.median(tops[tops > 1e-5]) if (tops > 1e-5).any() else 1.0
    lam = 0.3 * top
    if problem.kernel == "linear":
        chance = np.sqrt(max(1 - top**2, 0) * 2 * np.log(problem.size) / problem.design.points.shape[1])
        lam = np.clip(0.8 * chance, 0.2 * top, 0.6 * top)
    return float(f"{lam:.2g}")


def _sample(n: int, size: int) -> np.ndarray:
    return np.random.default_rng(0).choice(n, min(size, n), replace=False)
