import numpy as np
import pytest
from scipy.spatial.distance import cdist

from l1core._numeric.loops import decay, distance_table, dots, squared_distances
from l1core._numeric.products import FLOAT32, PANEL, multiply, pack, unit_error
from l1core.lasso.pruned.gram import about_centre, correlations, distance_error, distances
from l1core.lasso.pruned.rounds import EXP_ERROR
from l1core.lasso.pruned.stored import _subtract_gaussian
from l1core.neighbors.search import nearest, within


def hard_points(seed):
    """Rows of every size, with spikes, zeros, and equal entries that round the same way."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(5, 300), rng.choice([1, 2, 7, 64, 255, 257, 700])
    X = rng.standard_cauchy((n, m)) * (rng.random((n, m)) < rng.uniform(0.02, 1))
    X[0], X[1], X[2], X[3] = 0, 1, -1, np.eye(m)[-1]
    return X * 10 ** rng.uniform(-22, 6, (n, 1))


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_products_are_within_their_bound(seed, coarse):
    X = hard_points(seed)
    packed, n = pack(X, coarse), len(X)
    out = np.empty((len(packed.errors),) * 2, np.float32)
    for top in range(0, n, PANEL):
        multiply(out[top : top + PANEL], packed, top, packed, 0, n)
    half = np.outer(packed.errors, packed.lengths)[:n, :n]
    assert (abs(out[:n, :n] - X @ X.T) <= half + half.T).all()
    assert not out[:, n:].any()


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_the_stored_matrix_is_whole_and_its_bound_is_the_expected_one(seed, coarse):
    X = hard_points(seed)
    X /= np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)
    stored = correlations(X, coarse)
    matrix = stored.coarse * stored.unit if coarse else stored.fine
    assert abs(matrix[: len(X), : len(X)] - X @ X.T).max() <= stored.error
    assert stored.error < 4 * unit_error(X.shape[1], coarse)


@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_stored_distances_are_within_the_bound_that_was_planned_for(seed, coarse):
    X = hard_points(seed)
    X = X / np.ptp(X, axis=0).max() + 100 * (seed % 2)
    stored, truth = distances(X, coarse), cdist(X, X, "sqeuclidean")
    matrix = (stored.coarse * stored.unit if coarse else stored.fine)[: len(X), : len(X)]
    assert matrix.min() >= 0
    assert (abs(matrix - truth) <= stored.error + FLOAT32 * truth + 1e-37).all()
    assert stored.error < 4 * distance_error(X.shape[1], coarse) * about_centre(X)[1].max()


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_wide_neighbours_are_those_of_plain_distances(monkeypatch, seed, pairs):
    monkeypatch.setattr("l1core.neighbors.screened.PAIRS_PAY", pairs)
    rng = np.random.default_rng(seed)
    n, m = rng.integers(20, 700), rng.choice([13, 40, 300])
    # Tight clusters far apart, where inner products alone would lose every digit.
    X = rng.normal(size=(n, m)) + 10.0**seed * rng.normal(size=(3, m))[rng.integers(0, 3, n)]
    queries = np.vstack([X[:5] + 0.1, X[:1] * 1e30])
    truth, apart = cdist(queries, X), cdist(X, X) + np.diag(np.full(n, np.inf))
    np.testing.assert_allclose(nearest(X, 7, queries)[0], np.sort(truth)[:, :7], rtol=1e-12)
    np.testing.assert_array_equal(nearest(X, 4)[1], np.argsort(apart)[:, :4])
    radius = 1.001 * np.quantile(apart, 0.05)
    _, source, row = within(X, radius)
    assert sorted(zip(source, row, strict=True)) == list(zip(*np.nonzero(apart < radius), strict=True))


@pytest.mark.parametrize("k", [1, 9, 700])
def test_of_equally_near_points_the_first_comes_first(k):
    """Nearly all pairs tie, which is more than the search can hold in doubt at once."""
    X = np.eye(40)[np.random.default_rng(0).integers(0, 40, 1500)]
    queries = np.vstack([X[:200], np.zeros((130, 40))])
    truth = cdist(queries, X)
    np.testing.assert_array_equal(nearest(X, k, queries)[1], np.argsort(truth, kind="stable")[:, :k])
    assert len(within(X, 1.2, queries)[0]) == (truth < 1.2).sum()


@pytest.mark.parametrize("columns", [1, 2, 7, 8, 9, 33])
@pytest.mark.parametrize("count", [1, 3, 4, 7])
def test_loops_over_rows_read_and_write_nothing_beyond_them(columns, count):
    rng = np.random.default_rng(0)
    rows, index = rng.normal(size=(20, columns)), 2 * rng.integers(0, 10, count, np.int32)
    rows[1::2], out, table = np.nan, np.zeros(count + 1), np.zeros((5, count + 1))
    dots(out, rows[0], rows, index)
    np.testing.assert_allclose(out, [*rows[index] @ rows[0], 0])
    squared_distances(out, rows[0], rows, index)
    np.testing.assert_allclose(out, [*cdist(rows[:1], rows[index], "sqeuclidean")[0], 0])
    distance_table(table, rows, index[:4], index)
    truth = cdist(rows[index[:4]], rows[index], "sqeuclidean")
    np.testing.assert_allclose(table, np.pad(truth, [(0, 5 - len(truth)), (0, 1)]))


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_the_screens_exponential_is_as_close_as_its_bound_assumes(dtype):
    squares, scores = np.arange(32_768).astype(dtype), np.zeros(32_768, np.float32)
    _subtract_gaussian(scores, squares[None], np.zeros(1, np.int32), -np.ones(1, np.float32), 0.004)
    assert abs(scores - np.exp(-0.004 * squares.astype(float))).max() < EXP_ERROR / 2


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 16, 20_001])
def test_decay_is_exp_to_rounding_and_writes_nothing_else(count):
    x = np.r_[np.geomspace(1e-9, 40, count), 5.0]
    values = x.copy()
    decay(values[:count], 0.7)
    assert abs(values[:count] - np.exp(-0.7 * x[:count])).max(initial=0) < 4e-16
    assert values[-1] == 5


def test_decay_is_exactly_1_at_0_and_0_far_away():
    values = np.repeat([0, 800, 1e200], 8)
    decay(values, 1.0)
    assert values.tolist() == [1] * 8 + [0] * 16
