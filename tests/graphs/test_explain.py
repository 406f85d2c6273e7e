import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from l1core import lasso_graph
from l1core.graphs.explain import KNOTS_BEYOND, edge_path, pruning_trace, rebuild
from l1core.lasso.castnet import VERDICTS
from tests.reference import correlations

DIGITS = load_digits().data
# Duplicates, negated duplicates and a constant row, ahead of the rows that they repeat.
X = np.vstack([DIGITS[[0, 0, 10]], -DIGITS[[20, 30]], np.ones(64), DIGITS[:60]])
SETTINGS = [
    {"kernel": "linear"},
    {"kernel": "linear", "l2": 0.2},
    {"kernel": "gaussian"},
    {"kernel": "gaussian", "l2": 0, "positive": False},
]


@pytest.fixture(params=SETTINGS, scope="module")
def graph(request):
    return lasso_graph(X, 0.1, **request.param)


def rows_with_kernels(graph):
    for row in (0, 1, 2, 3, 5, 6, 26, 36, 42, 54):
        gaussian = graph.kernel == "gaussian"
        K = np.exp(-cdist(X, X, "sqeuclidean") / 2 / graph.sigma[row] ** 2) if gaussian else correlations(X)
        yield row, K, graph.coefficients[row].toarray()[0]


def test_the_rebuilt_point(graph):
    for row, K, w in rows_with_kernels(graph):
        rebuilt = rebuild(graph, row)
        assert sorted(rebuilt.neighbours) == np.flatnonzero(w).tolist()
        assert (rebuilt.weights == w[rebuilt.neighbours]).all()
        assert rebuilt.explained == pytest.approx(2 * w @ K[row] - w @ K @ w)
        assert rebuilt.residual_norm**2 + rebuilt.explained == pytest.approx(K[row, row])
        if graph.kernel == "linear":
            centred = X - X.mean(axis=1, keepdims=True)
            Z = centred / np.maximum(X.std(axis=1, keepdims=True), 1e-300)
            np.testing.assert_allclose(rebuilt.point, Z[row], atol=1e-12)
            np.testing.assert_allclose(rebuilt.residual, Z[row] - w @ Z, atol=1e-12)


def test_the_path_passes_through_the_graph_with_true_scores(graph):
    for row, K, w in rows_with_kernels(graph):
        path = edge_path(graph, row)
        W = np.zeros((len(path.lams), len(X)))
        W[:, path.rows] = path.coefs
        assert row not in path.rows
        assert path.lams[-1] < path.graph_lam
        np.testing.assert_allclose([np.interp(-0.1, -path.lams, column) for column in W.T], w, atol=1e-7)
        np.testing.assert_allclose(
            path.scores, (K[row] - W @ K - graph.problem.l2 * W)[:, path.rows], atol=1e-9
        )
        np.testing.assert_allclose(path.norms, abs(W).sum(axis=1))
        assert (path.coefs.any(axis=0) == (np.arange(len(path.rows))[::-1] >= path.near_misses)).all()
        for knot, (event, mover) in enumerate(zip(path.events[:-1], path.movers, strict=False)):
            assert W[knot, mover] == 0 != W[knot + event, mover]


def test_the_trace_ends_at_the_graph_and_encloses_true_scores(graph):
    for row, K, w in rows_with_kernels(graph):
        trace = pruning_trace(graph, row, 8)
        np.testing.assert_allclose(trace.weights[-1].toarray()[0], w, atol=1e-7)
        assert (np.flatnonzero(trace.verdict[0] == VERDICTS.index("self")) == [row]).all()
        visited = ~np.isnan(trace.lo)
        true = np.take_along_axis(K[row] - trace.weights @ K, trace.moment * visited, axis=0)[visited]
        assert ((trace.lo[visited] - 1e-12 <= true) & (true <= trace.hi[visited] + 1e-12)).all()


def test_a_point_without_edges_is_followed_until_it_has_some():
    path = edge_path(lasso_graph(DIGITS[:60], 5, kernel="linear"), 3)
    assert path.lams[0] < 1
    assert path.coefs[-1].any()


def test_a_long_path_is_cut():
    path = edge_path(lasso_graph(np.random.default_rng(0).normal(size=(300, 400)), 0.1, kernel="linear"), 0)
    assert (path.lams <= 0.1).sum() == KNOTS_BEYOND
    assert (path.events[-1], path.movers[-1]) == (0, -1)


@pytest.mark.parametrize("row", [-1, len(X), 1.5])
def test_a_bad_row_is_named(row):
    with pytest.raises(ValueError, match="row must be a whole number from 0 to 65"):
        rebuild(lasso_graph(X), row)
