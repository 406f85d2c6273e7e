from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from l1core import knn_graph
from l1core.learn.iteration import watch_propagation
from l1core.learn.propagation import METHODS, propagate
from l1core.linalg import systems
from tests.learn.graphs import cliques, gaussian, labelled, neighbours, path, random_graph

GIVEN = {0: 2, 1: 5, 2: 7, 3: 2}
ONE_HOT = np.eye(3)[[0, 1, 2, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_both_variants_are_the_fixed_points_of_their_iterations(seed):
    A = random_graph(30, seed)
    P = A / A.sum(axis=1, keepdims=True)
    for method, T in (("harmonic", P), ("transposed", P.T)):
        expected = np.linalg.solve(np.eye(26) - T[4:, 4:], T[4:, :4] @ ONE_HOT)
        result = propagate(A, labelled(30, GIVEN), method)
        np.testing.assert_allclose(result.values[4:], expected, atol=1e-12)
        np.testing.assert_array_equal(result.labels[4:], np.array([2, 5, 7])[expected.argmax(axis=1)])


def test_poisson_learning_solves_its_equation():
    A = random_graph(30, 0)
    d = A.sum(axis=1)
    result = propagate(A, labelled(30, GIVEN), "poisson")
    source = np.vstack([ONE_HOT - ONE_HOT.mean(axis=0), np.zeros((26, 3))])
    np.testing.assert_allclose((np.diag(d) - A) @ result.values, source, atol=1e-12)
    np.testing.assert_allclose(d @ result.values, 0, atol=1e-12)
    np.testing.assert_array_equal(result.labels[4:], result.classes[result.values[4:].argmax(axis=1)])


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix, np.float32, np.uint8])
def test_sparse_and_dense_input_agree(form):
    result = propagate(form(path([1, 4]).toarray()), [0, -1, 1])
    np.testing.assert_allclose(result.probabilities[1], [0.2, 0.8])
    assert result.confidence == pytest.approx([1, 0.6, 1])


@pytest.mark.parametrize("method", METHODS)
def test_a_part_without_labels_gets_no_class(method):
    A = gaussian(np.array([[0], [0.2], [2], [2.2], [500], [500.2]]), 1.0)
    run = watch_propagation(A, [0, -1, 1, -1, -1, -1], method, start="random")
    assert run.result.labels.tolist() == [0, 0, 1, 1, -1, -1]
    assert (run.labels[:, 4:] == -1).all()
    assert np.isfinite(run.confidence).all()
    assert "No label reaches 2 points" in run.result.notes[0]


@pytest.mark.parametrize("method", METHODS)
def test_each_component_takes_only_its_own_labels(method):
    result = propagate(cliques(3, 3, 1, 1), [1, -1, -1, 0, -1, -1, 2, -1], method)
    assert result.labels.tolist() == [1, 1, 1, 0, 0, 0, 2, -1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [300, 10_000])
def test_a_line_splits_in_the_middle(method, n):
    result = propagate(path(np.ones(n - 1)), labelled(n, {0: 0, n - 1: 1}), method)
    np.testing.assert_array_equal(result.labels, np.arange(n) >= n / 2)


@pytest.mark.parametrize("method", METHODS)
def test_given_labels_are_kept(method):
    y = labelled(20, {0: 1} | dict.fromkeys(range(1, 15), 0))
    run = watch_propagation(cliques(20), y, method, start=0)
    assert (run.labels[:, :15] == y[:15]).all()


def exact_harmonic(A, Y):
    """Eliminate in rational arithmetic, with the labelled points first."""
    n, given = len(A), len(Y)
    A = np.vectorize(Fraction, otypes=[object])(A)
    system = np.hstack([(np.diag(A.sum(axis=1)) - A)[given:, given:], A[given:, :given] @ Y.astype(int)])
    for k in range(n - given):
        system[k] /= system[k, k]
        others = np.arange(n - given) != k
        system[others] -= np.outer(system[others, k], system[k])
    return system[:, n - given :].astype(float)


@pytest.mark.parametrize("seed", range(4))
def test_weights_may_span_hundreds_of_orders_of_magnitude(seed):
    X = np.random.default_rng(seed).random((14, 2))
    A = gaussian(X, 1500)
    A[A < 1e-300] = 0
    assert A[A > 0].min() < 1e-200
    result = propagate(A, labelled(14, GIVEN))
    np.testing.assert_allclose(result.values[4:], exact_harmonic(A, ONE_HOT), atol=1e-12)


@pytest.mark.parametrize("width", [2, 8], ids=["factorised", "iterated"])
def test_large_graphs_match_a_direct_solve_and_keep_a_faintly_joined_clump(width):
    n = 6000 if width == 2 else 1200
    A = neighbours(np.random.default_rng(0).normal(size=(n, width)))
    assert systems.Envelope.of(A).work > systems.CHEAP
    expected = spsolve((sparse.diags(A.sum(axis=1)) - A).tocsc()[4:, 4:], A[4:, :4] @ ONE_HOT)
    joined = sparse.block_diag([A, cliques(5)]).tolil()
    joined[n, 10] = joined[10, n] = 1e-150
    joined[n + 1, 20] = joined[20, n + 1] = 3e-150
    values = propagate(joined, labelled(n + 5, GIVEN)).values
    np.testing.assert_allclose(values[4:n], expected, atol=1e-6)
    np.testing.assert_allclose(values[n + 4], (values[10] + 3 * values[20]) / 4, atol=1e-6)


def test_a_graph_too_hard_to_solve_gets_a_close_answer_that_says_so(monkeypatch):
    A = neighbours(np.random.default_rng(0).normal(size=(1200, 8)), g=40)
    exact = propagate(A, labelled(1200, GIVEN))
    monkeypatch.setattr(systems, "AFFORDABLE", 1e6)
    rough = propagate(A, labelled(1200, GIVEN))
    assert "approximate" in rough.notes[-1]
    assert np.mean(rough.labels == exact.labels) > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("start", ["zeros", "random", 5])
def test_the_iteration_reaches_the_closed_form_from_any_start(method, start):
    A, y = random_graph(40, 1, density=0.1), labelled(40, GIVEN)
    run, fast = watch_propagation(A, y, method, start=start), propagate(A, y, method)
    assert run.converged
    assert run.distance[-2] < 0.01 * run.distance[0]
    np.testing.assert_array_equal(run.labels[-1], fast.labels)
    np.testing.assert_array_equal(run.confidence[-1], fast.confidence)
    np.testing.assert_allclose(run.confidence[-2], fast.confidence, atol=0.03)


def test_labels_advance_one_edge_an_iteration_and_slow_runs_stay_short():
    run = watch_propagation(path(np.ones(999)), labelled(1000, {0: 0, 999: 1}))
    assert [(labels == 0).sum() for labels in run.labels[:5]] == [1, 2, 3, 4, 5]
    assert run.change[1] == pytest.approx(np.hypot(0.5, 0.5))
    assert len(run.iterations) <= 52
    assert not run.converged
    assert "had not converged" in run.ending


def test_new_points_take_the_weighted_mean_of_their_neighbours():
    new = propagate(path([1, 4]), [0, -1, 1]).extend([[1, 1, 0], [0, 0, 1e-200], [0, 0, 0]])
    np.testing.assert_allclose(new.probabilities, [[0.6, 0.4], [0, 1], [0, 0]])
    assert new.labels.tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    ("affinity", "y", "cause"),
    [
        ([[0, -1], [-1, 0]], [0, 1], "Negative"),
        ([[0, 1], [2, 0]], [0, 1], "not symmetric"),
        ([[0, 1, 1], [1, 0, 1]], [0, 1], "square"),
        ([[0, np.nan], [np.nan, 0]], [0, 1], "NaN"),
        ([[0, 1], [1, 0]], [-1, -1], "No point has a label"),
        ([[0, 1], [1, 0]], [0], "one label each"),
    ],
)
def test_bad_input_is_named(affinity, y, cause):
    with pytest.raises(ValueError, match=cause):
        propagate(affinity, y)


def test_threads_share_an_input_that_stays_unchanged():
    A = sparse.csr_array(random_graph(200, 0) + np.eye(200))
    before = A.toarray()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: propagate(A, labelled(200, GIVEN)).values, range(16)))
    assert all(np.array_equal(values, results[0]) for values in results)
    np.testing.assert_array_equal(A.toarray(), before)


def test_a_watched_run_holds_repeated_rows_at_their_labels():
    X, y = np.repeat([0, 1], 300)[:, None], np.full(600, -1)
    y[[0, 450]] = 0, 1
    run = watch_propagation(knn_graph(X), y, points=X)
    assert run.converged
    assert (run.labels == X[:, 0]).all()


def test_poisson_learning_is_seen_to_spread_in_components_of_one_class():
    path = np.eye(6, k=1) + np.eye(6, k=-1)
    run = watch_propagation(np.kron(np.eye(2), path), np.r_[0, [-1] * 10, 1], "poisson")
    assert (run.labels[:6] >= 0).sum(axis=1).tolist() == [2, 4, 6, 8, 10, 12]
    assert run.labels[5].tolist() == [0] * 6 + [1] * 6
    assert run.converged
