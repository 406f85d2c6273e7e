import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs

from l1core import lasso_graph
from l1core._numeric.work import (
    stop_flag,
)
from l1core.lasso import castnet
from l1core.lasso.castnet.solver import group_points
from l1core.lasso.problem import make_problem
from tests.reference import awkward, objectives

DIGITS = load_digits().data[:400]
SEQUENTIAL, BOUND, PASSED, EXACT, ADMITTED, EDGE = range(6)


def solve(X, lam=0.1, **options):
    return lasso_graph(X, lam, kernel="linear", solver="castnet", solver_options=options)


def assert_sound(design, p, lam, rank):
    """Every interval holds the true score at its moment, and every verdict follows from the interval."""
    trace, points = castnet.trace_node(design, p, lam, rank), design.points
    K = (
        np.exp(-design.gamma[p] * cdist(points, points, "sqeuclidean"))
        if design.gaussian
        else points @ points.T
    )
    visited = trace.verdict < EDGE
    true = np.take_along_axis(K[p] - trace.weights @ K, trace.moment * visited, axis=0)
    assert (trace.lo[visited] - 1e-12 <= true[visited]).all()
    assert (true[visited] <= trace.hi[visited] + 1e-12).all()
    scored = np.isin(trace.verdict, (EXACT, ADMITTED))
    np.testing.assert_allclose(trace.score[scored], true[scored], atol=1e-12)
    could = trace.hi if design.positive else np.maximum(trace.hi, -trace.lo)
    assert (could[trace.verdict <= BOUND] <= lam * (1 + 1e-7)).all()
    assert (abs(true[trace.verdict == ADMITTED]) > lam).all()
    assert not (trace.verdict[trace.phase == 2] == PASSED).any()
    assert not np.isin(trace.verdict[-1], (PASSED, ADMITTED)).any()
    return trace


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_every_bound_encloses_the_true_score(seed, kernel):
    rng = np.random.default_rng(seed)
    problem = make_problem(awkward(seed), kernel, l2=rng.choice([0, 0.3]), positive=rng.random() < 0.3)
    for lam in (0.3, 0.03, 1e-4):
        assert_sound(problem.with_duplicates(), rng.integers(problem.size), lam, int(rng.integers(1, 12)))


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_on_the_digits_every_verdict_occurs_and_phase_one_comes_first(kernel):
    design = make_problem(DIGITS, kernel, sigma_factor=0.5).design
    traces = [assert_sound(design, p, 0.1, 16) for p in range(5)]
    assert set(np.concatenate([trace.verdict.ravel() for trace in traces])) == set(range(7))
    assert all(t.phase[0] == 1 and t.phase[-1] == 2 and (np.diff(t.phase) >= 0).all() for t in traces)


@pytest.mark.parametrize("X", [DIGITS, *map(awkward, range(6))])
def test_the_objective_depends_on_no_option_and_no_order(X):
    expected = objectives(X, lasso_graph(X, 0.1, kernel="linear"))
    for options in ({"rank": 1}, {"rank": 500}, {"groups": 1}, {"groups": 500}, {"warm_start": False}):
        np.testing.assert_allclose(objectives(X, solve(X, **options)), expected, atol=1e-12)
    order = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_allclose(objectives(X[order], solve(X[order])), expected[order], atol=1e-12)


def test_a_higher_rank_and_warm_starts_save_work():
    assert solve(DIGITS, rank=32).work["exact"] < solve(DIGITS, rank=4).work["exact"] / 3
    assert solve(DIGITS).work["admitted"] < solve(DIGITS, warm_start=False).work["admitted"]


def test_the_counts_are_those_of_the_trace():
    design = make_problem(DIGITS).design
    trace = castnet.trace_node(design, 7, 0.1, 16)
    codes = castnet.solve(design, np.array([7]), np.array([0.1]), stop_flag(), rank=16)
    assert [codes.work[name] for name in castnet.VERDICTS[:EDGE]] == [
        (trace.verdict == verdict).sum() for verdict in range(EDGE)
    ]
    assert codes.work["rounds"] == len(trace.phase)
    np.testing.assert_allclose(codes.weights.toarray(), trace.weights[-1].toarray(), atol=1e-12)


def test_groups_are_the_clusters():
    X, y = make_blobs(90, centers=[[0, 0], [99, 0], [0, 99]], random_state=0)
    assert sorted(tuple(y[part]) for part in group_points(X, 3)) == [(label,) * 30 for label in range(3)]


@pytest.mark.parametrize("option", ["rank", "groups"])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"{option} must be a whole number"):
        solve(DIGITS, **{option: 0})
