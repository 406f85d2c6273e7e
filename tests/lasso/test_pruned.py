import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_moons
from sklearn.linear_model import Lasso
from threadpoolctl import threadpool_info

from l1core import lasso_graph, lasso_graphs
from l1core._numeric.work import (
    Cancelled,
)
from l1core.lasso.problem import make_problem
from l1core.lasso.pruned import factor, screens
from l1core.lasso.solve import SOLVERS, Solver
from tests.reference import awkward, objectives, violation

DIGITS = load_digits().data
MOONS = make_moons(1500, noise=0.1, random_state=0)[0]


def assert_exact(X, graph):
    true = violation(X, graph)
    assert graph.violation <= 1e-6
    assert true <= graph.violation + 1e-13 / graph.lam.min()
    assert true <= 1e-6


def test_digits_give_the_published_graph_and_scikit_learns_weights():
    graph = lasso_graph(DIGITS, 0.1, kernel="linear")
    assert graph.coefficients.nnz == 18478
    assert objectives(DIGITS, graph).mean() == pytest.approx(0.121223, abs=1e-6)
    Z = (DIGITS - DIGITS.mean(axis=1, keepdims=True)) / DIGITS.std(axis=1, keepdims=True)
    for p in (0, 700):
        fit = Lasso(alpha=0.1, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(
            np.delete(Z, p, 0).T, Z[p]
        )
        np.testing.assert_allclose(np.delete(graph.coefficients[p].toarray(), p), fit.coef_, atol=1e-7)
    assert_exact(DIGITS, graph)


@pytest.mark.parametrize("seed", range(60))
def test_awkward_data_is_solved_exactly(seed):
    X, rng = awkward(seed), np.random.default_rng(seed)
    for kernel in ("linear", "gaussian"):
        for lam in (0.4, 0.03, 1e-3, 1e-5):
            options = {
                "l2": rng.choice([0, 0, 0.3]),
                "positive": rng.random() < 0.3,
                "memory": rng.choice([0, 1 << 20]),
            }
            graph = lasso_graph(X, lam, kernel=kernel, sigma_factor=rng.choice([0.5, 1, 5]), **options)
            assert graph.coefficients.nnz
            assert_exact(X, graph)


@pytest.mark.parametrize("screen", ["stored", "blocks", "bounded"])
@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("coarse", [False, True])
def test_every_linear_screen_is_exact(monkeypatch, screen, positive, coarse):
    monkeypatch.setattr("l1core.lasso.solve.choose_screen", lambda *_: screens.Plan(screen, coarse, 96))
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2300, 300)) / np.arange(1, 301) ** 0.8
    for graph in lasso_graphs(X, [0.4, 0.15], kernel="linear", positive=positive):
        assert_exact(X, graph)


@pytest.mark.parametrize(
    "options", [{}, {"positive": False, "l2": 0}, {"sigma": 0.3, "l2": 0.01, "positive": False}]
)
def test_distance_bounds_miss_no_candidate(options):
    assert_exact(MOONS, lasso_graph(MOONS, 0.05, kernel="gaussian", **options))


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("options", [{}, {"l2": 0}, {"sigma_factor": 0.4}, {"l2": 0.1, "positive": False}])
@pytest.mark.parametrize("columns", [5, 13, 200])
@pytest.mark.parametrize("screen", ["stored", "centroids"])
def test_rounded_distances_miss_no_candidate(monkeypatch, screen, columns, options, coarse):
    monkeypatch.setattr("l1core.lasso.solve.choose_screen", lambda *_: screens.Plan(screen, coarse))
    rng = np.random.default_rng(columns)
    X = rng.normal(size=(330, columns)) * rng.choice([0.3, 1], (330, 1))
    for graph in lasso_graphs(X, [0.3, 0.1, 0.02], kernel="gaussian", **options):
        assert_exact(X, graph)


def test_distances_are_stored_in_int16_only_if_that_suits_the_narrowest_width(monkeypatch):
    monkeypatch.setattr(screens, "PAIRS_PAY", True)
    X = np.random.default_rng(0).normal(size=(300, 20))

    def plan(X, memory=screens.MEMORY):
        design = make_problem(X, "gaussian", l2=1, positive=True).design
        return screens.choose_screen(design, np.arange(len(X)), 0.2, memory)

    assert plan(X) == screens.Plan("stored", coarse=True)
    assert plan(X, memory=0) == screens.Plan("centroids", coarse=True)
    assert plan(np.vstack([X, 1e-2 * X[:30]])) == screens.Plan("stored")
    assert plan(np.vstack([X, 1e-8 * X[:30]])) == screens.Plan("nearby")


@pytest.mark.parametrize("options", [{}, {"sigma": 25.0}, {"positive": False}])
def test_many_wide_points_and_new_ones_need_no_stored_matrix(options):
    graph = lasso_graph(DIGITS[:1300], kernel="gaussian", memory=0, **options)
    assert_exact(DIGITS[:1300], graph)
    new = np.vstack([DIGITS[1300:1339], 8 * DIGITS[1339]])
    design = graph.problem.with_new_points(new)
    nodes, lams = np.arange(1300, 1340), np.full((40, 1), graph.recipe.lam)
    assert screens.choose_screen(design, nodes, graph.recipe.lam, screens.MEMORY).name == "centroids"
    (plain,) = Solver("cd").solve(graph.problem, design, nodes, lams)
    assert abs((graph.code(new) - plain.weights)[:-1]).max() < 1e-8


def test_a_lambda_lost_in_rounding_does_not_pass_for_a_crowded_node(monkeypatch):
    monkeypatch.setattr("l1core.lasso.pruned.chunks.MAX_DENSE_SUPPORT", 150)
    rng = np.random.default_rng(0)
    far = 20 * np.eye(20) + np.diag(np.r_[np.linspace(-14, -13, 18), -8, -7.5])
    X = np.vstack([rng.normal(size=(1000, 20)) / 2, far])
    graph = lasso_graph(X, 0.3, sigma=2.2, connect=True)
    assert graph.lam.min() < 1e-5
    assert graph.coefficients.getnnz(axis=1).all()
    assert_exact(X, graph)


@pytest.mark.parametrize("seed", range(5))
def test_the_factor_stays_the_inverse_as_members_come_and_go(seed):
    rng = np.random.default_rng(seed)
    K, members = np.cov(rng.normal(size=(40, 60))), []
    rows, (out, before, after) = np.full((40, 64), np.nan), np.full((3, 64), np.nan)
    for _ in range(200):
        k = len(members)
        if k == 40 or (k > 1 and rng.random() < 0.35):
            factor.remove(rows, k, gone := rng.integers(k), before, after)
            del members[gone]
        else:
            members.append(rng.choice(np.setdiff1d(np.arange(40), members)))
            factor.append(rows, k, np.resize(K[members[-1], members], 64), 1e-14)
        k, right = len(members), rng.normal(size=64)
        factor.solve(out, rows, k, right)
        np.testing.assert_allclose(K[np.ix_(members, members)] @ out[:k], right[:k], atol=1e-10)
        assert not out[k : k + 9].any()


@pytest.mark.parametrize(("decay", "bounded"), [(1.0, True), (0.0, False)])
def test_the_svd_bound_is_used_only_where_it_pays(decay, bounded):
    X = np.random.default_rng(0).normal(size=(8200, 400)) / np.arange(1, 401) ** decay
    design, nodes = make_problem(X).design, np.arange(8200)
    assert (screens.choose_screen(design, nodes, 0.15, 0)[0] == "bounded") == bounded


@pytest.mark.parametrize("seed", range(12))
def test_very_wide_points_are_solved_exactly_through_their_products(seed):
    X = np.tile(awkward(seed), 200)
    for lam in (0.3, 0.02, 1e-3):
        assert_exact(X, lasso_graph(X, lam, kernel="linear"))


@pytest.mark.parametrize("seed", range(20))
def test_int16_screens_stay_exact_on_near_duplicates_and_spiky_rows(monkeypatch, seed):
    monkeypatch.setattr(screens, "PAIRS_PAY", True)
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 300)) * (rng.random((60, 300)) < 10 ** rng.uniform(-2, 0))
    X = X[rng.integers(0, 60, 400)] + 10 ** rng.uniform(-6, -1) * rng.normal(size=(400, 300))
    for memory in (0, screens.MEMORY):
        assert_exact(X, lasso_graph(X, rng.choice([0.011, 0.05, 0.3]), kernel="linear", memory=memory))


def test_more_ties_than_a_shortlist_holds():
    X = np.vstack([np.eye(400), np.r_[np.ones(200), np.zeros(200)]])
    for memory in (0, screens.MEMORY):
        graph = lasso_graph(X, 0.02, kernel="linear", memory=memory)
        assert graph.coefficients[-1].nnz == 200
        assert_exact(X, graph)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(10))
def test_tied_weights_that_vanish_together_leave_no_edges(seed, solver):
    rng = np.random.default_rng(seed)
    n = 2 * rng.integers(5, 60)
    X = np.vstack([np.eye(n), [rng.permutation(n) % 2 for _ in range(4)]])
    for graph in lasso_graphs(X, [0.05, 0.02, 0.005], kernel="linear", solver=solver):
        assert abs(graph.coefficients.data).min() > 1e-13
        assert_exact(X, graph)


def test_a_support_that_fills_the_rank():
    X = np.random.default_rng(1).normal(size=(200, 70))
    graph = lasso_graph(X, 1e-5, kernel="linear")
    assert (np.diff(graph.coefficients.indptr) == 69).mean() > 0.9
    assert_exact(X, graph)


@pytest.mark.parametrize("memory", [0, screens.MEMORY])
def test_a_node_may_outgrow_its_working_set_partway_through_a_sweep(memory):
    X = np.random.default_rng(0).normal(size=(300, 90))
    sparse_graph, dense_graph = lasso_graphs(X, [0.2, 0.02], kernel="linear", memory=memory)
    assert (
        0
        < sparse_graph.coefficients.getnnz(axis=1).max()
        < 48
        < dense_graph.coefficients.getnnz(axis=1).max()
    )
    assert_exact(X, sparse_graph)
    assert_exact(X, dense_graph)


def test_a_sweep_equals_separate_solves():
    lams = [0.05, 0.5, 0.2, 0.21]
    for lam, graph in zip(lams, lasso_graphs(DIGITS[:500], lams, kernel="linear"), strict=True):
        assert (
            abs(graph.coefficients - lasso_graph(DIGITS[:500], lam, kernel="linear").coefficients).max()
            < 1e-6
        )
        assert_exact(DIGITS[:500], graph)


@pytest.mark.parametrize(("X", "memory"), [(DIGITS, screens.MEMORY), (DIGITS, 0), (MOONS, 0)])
def test_threads_and_concurrent_callers_change_no_bit(X, memory):
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(
            lambda threads: lasso_graph(X, threads=threads, memory=memory), [1, 2, 3, 7]
        )
    assert all((other.coefficients != first.coefficients).nnz == 0 for other in others)
    assert threadpool_info()[: len(before)] == before


def test_array_layout_does_not_matter_and_the_input_is_kept():
    X = DIGITS[:120].copy()
    frozen = X.copy()
    frozen.flags.writeable = False
    expected = lasso_graph(X).coefficients
    for same in (
        np.asfortranarray(X),
        X.astype("u1"),
        X.astype("f4"),
        frozen,
        sparse.csr_matrix(X),
        pd.DataFrame(X),
    ):
        assert (lasso_graph(same).coefficients != expected).nnz == 0
    np.testing.assert_array_equal(X, frozen)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_does_not_matter(kernel, unit):
    X = DIGITS[:100]
    assert (
        abs(lasso_graph(X * unit, kernel=kernel).affinity - lasso_graph(X, kernel=kernel).affinity).max()
        < 1e-6
    )


def test_progress_rises_to_one_and_cancelling_stops():
    shares, cancel = [], threading.Event()
    lasso_graph(DIGITS, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(Cancelled):
        lasso_graph(
            DIGITS, 1e-6, kernel="linear", cancel=cancel, progress=lambda share: share and cancel.set()
        )


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, np.nan], [2, 3]], {}, r"X\[0, 1\] is nan"),
        ([[1, 2]], {}, "At least 2 points"),
        ([1, 2, 3], {}, "one row a point"),
        ([["a", "b"], ["c", "d"]], {}, "real numbers"),
        (MOONS, {"lam": 0}, "lam must be a positive"),
        (MOONS, {"lam": 1e-12}, "at least 1e-07"),
        (MOONS, {"sigma": -1}, "sigma must be"),
        (MOONS, {"kernel": "rbf"}, "kernel must be one of"),
        (MOONS, {"solver": "qp"}, "solver must be one of"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        lasso_graph(X, **options)
