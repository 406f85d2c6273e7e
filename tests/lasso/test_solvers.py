import threading

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_moons

from l1core import Cancelled, lasso_graph
from l1core.lasso.problem import make_problem
from l1core.lasso.solve import Solver
from tests.reference import awkward, objectives, violation

DIGITS = load_digits().data
pytestmark = pytest.mark.parametrize("solver", ["castnet", "lars", "cd"])


def assert_same_optimum(X, lam, solver, **options):
    graph, default = (lasso_graph(X, lam, solver=name, **options) for name in (solver, "pruned"))
    assert default.coefficients.nnz
    assert graph.violation <= 1e-6
    assert violation(X, graph) <= min(1e-6, graph.violation + 1e-13 / graph.lam.min())
    np.testing.assert_allclose(objectives(X, graph), objectives(X, default), rtol=1e-9, atol=1e-11)
    return graph


@pytest.mark.parametrize(
    ("X", "lam", "options"),
    [
        (DIGITS[:300], 0.1, {"kernel": "linear"}),
        (DIGITS[:200], "auto", {"kernel": "gaussian"}),
        (load_wine().data, 1e-3, {"kernel": "linear", "positive": True}),
        (make_moons(300, noise=0.1, random_state=0)[0], 0.05, {"sigma": 0.3, "l2": 0, "positive": False}),
    ],
)
def test_real_data_gives_the_default_solvers_objective(solver, X, lam, options):
    assert assert_same_optimum(X, lam, solver, **options).work["scores"] > 0


@pytest.mark.parametrize("seed", range(9))
def test_awkward_data_is_solved_exactly(solver, seed):
    X, rng = awkward(seed), np.random.default_rng(seed)
    for kernel in ("linear", "gaussian"):
        for lam in (0.4, 0.01, 1e-5):
            options = {"l2": rng.choice([0, 0, 0.3]), "positive": rng.random() < 0.3}
            assert_same_optimum(
                X, lam, solver, kernel=kernel, sigma_factor=rng.choice([0.5, 1, 5]), **options
            )


def test_a_support_may_outgrow_its_first_room(solver):
    X = np.vstack([np.eye(200), np.r_[np.ones(100), np.zeros(100)]])
    assert assert_same_optimum(X, 0.02, solver, kernel="linear").coefficients[-1].nnz >= 100


def test_a_dense_solution_is_refused(solver, monkeypatch):
    monkeypatch.setattr("l1core.lasso.jobs.ROOMS", (2, 4))
    with pytest.raises(ValueError, match="more than 4 non-zero weights"):
        lasso_graph(DIGITS[:100], 0.01, kernel="linear", solver=solver)


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_some_nodes_and_new_points_each_at_its_own_lambda(solver, kernel):
    problem = make_problem(DIGITS[:150], kernel, l2=0.1)
    design, nodes = problem.with_new_points(DIGITS[150:160]), np.r_[159:140:-1, 3]
    lams = np.geomspace(0.3, 0.01, len(nodes))[:, None]
    (codes,), (default,) = (Solver(name).solve(problem, design, nodes, lams) for name in (solver, "pruned"))
    assert default.weights.nnz > len(nodes)
    assert abs(codes.weights - default.weights).max() < 1e-6


def test_threads_change_no_bit(solver):
    one, many = (lasso_graph(DIGITS[:200], solver=solver, threads=threads) for threads in (1, 5))
    assert (one.coefficients != many.coefficients).nnz == 0
    assert one.work == many.work


def test_progress_rises_to_one_and_cancelling_stops(solver):
    shares, cancel = [], threading.Event()
    lasso_graph(DIGITS[:100], solver=solver, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(Cancelled):
        lasso_graph(DIGITS, 0.01, solver=solver, cancel=cancel, progress=lambda share: share and cancel.set())
