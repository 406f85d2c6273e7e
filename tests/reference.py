"""The lasso's definition in plain NumPy, sharing no code with the engine."""

import numpy as np
from scipy.spatial.distance import cdist


def correlations(X):
    X = np.asarray(X, float)
    centred = np.where(np.ptp(X, axis=1)[:, None] > 0, X - X.mean(axis=1, keepdims=True), 0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    return unit @ unit.T


def node_terms(X, graph):
    """Yield (w, K[p], (K + l2 I) w, K[p, p]) for each node."""
    W = graph.coefficients.toarray()
    base = correlations(X) if graph.kernel == "linear" else cdist(X, X, "sqeuclidean")
    for p, w in enumerate(W):
        rows = base[np.r_[p, np.flatnonzero(w)]]
        if graph.kernel == "gaussian":
            rows = np.exp(-rows / (2 * graph.sigma[p] ** 2))
        yield w, rows[0], w[w != 0] @ rows[1:] + graph.problem.l2 * w, rows[0, p]


def violation(X, graph):
    """The largest violation of the optimality conditions over all nodes and candidates, as a share of lambda."""
    positive, worst = graph.problem.design.positive, 0.0
    for p, (w, target, fitted, _) in enumerate(node_terms(X, graph)):
        assert w[p] == 0
        assert not positive or w.min() >= 0
        score = (target - fitted) / graph.lam[p]
        score[p] = 0
        worst = max(
            worst, np.where(w != 0, abs(score - np.sign(w)), (score if positive else abs(score)) - 1).max()
        )
    return worst


def objectives(X, graph):
    terms = zip(node_terms(X, graph), graph.lam, strict=True)
    return np.array(
        [(own + w @ fitted) / 2 - w @ target + lam * abs(w).sum() for (w, target, fitted, own), lam in terms]
    )


def awkward(seed):
    """Small data with ties, repeats, negated and constant rows, near duplicates or a low rank."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(4, 70), rng.choice([2, 3, 5, 8, 20, 40, 90])
    if seed % 3 == 0:
        X = rng.integers(0, 3, (n, m)).astype(float)
    else:
        rank = rng.integers(1, m + 1)
        X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, m))
    some = X[rng.integers(0, n, 6)]
    near = some[4:] + 10.0 ** rng.integers(-9, -2) * rng.normal(size=(2, m))
    return rng.permutation(np.vstack([X, some[:3], -some[2:4], near, np.full((seed % 3, m), 0.1)]))
