import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits

from l1core import lars_path, lasso_graph

X, Y = load_diabetes(return_X_y=True)


def assert_optimal(X, y, path):
    """At every knot, and half way to the next."""
    coefs, lams = (
        np.r_[values, (values[1:] + values[:-1]) / 2] for values in (path.coefs, path.lams[:, None])
    )
    scores = (y - coefs @ X.T) @ X
    kkt_violation = np.where(coefs != 0, abs(scores - lams * np.sign(coefs)), abs(scores) - lams)
    assert kkt_violation.max() <= 1e-10 * max(path.lams[0], 1)
    assert (np.diff(path.lams) <= 0).all()


def test_the_published_diabetes_path():
    expected = [0, 0, 456.5, 113.6, 0, 0, -35.0, 0, 394.8, 0]
    stopped, path = lars_path(X, Y, budget=1000), lars_path(X, Y)
    np.testing.assert_allclose(stopped.coef, expected, atol=0.05)
    assert stopped.norms[-1] == pytest.approx(1000)
    assert path.norms[-1] == pytest.approx(3459.98, abs=0.005)
    assert path.columns[path.events == -1].tolist() == [6]
    alphas, _, coefs = linear_model.lars_path(X, Y, method="lasso")
    np.testing.assert_allclose(path.lams, alphas * len(X), atol=1e-7)
    np.testing.assert_allclose(path.coefs, coefs.T, atol=1e-7)


def test_the_first_stop_to_be_reached_ends_the_path():
    fit = linear_model.Lasso(alpha=50 / len(X), fit_intercept=False, tol=1e-14).fit(X, Y)
    path = lars_path(X, Y, lam=50, budget=1e6)
    np.testing.assert_allclose(path.coef, fit.coef_, atol=1e-6)
    assert path.lams[-1] == 50
    assert lars_path(X, Y, lam=50, budget=100).norms[-1] == pytest.approx(100)


def test_paths_that_end_where_they_start():
    for path in (
        lars_path(X, Y, budget=0),
        lars_path(X, Y, lam=1e9),
        lars_path(X, 0 * Y),
        lars_path(0 * X, Y),
    ):
        assert path.coefs.tolist() == [[0] * 10]


@pytest.mark.parametrize("centred", [False, True])
def test_ties_and_collinear_columns(centred):
    drops = 0
    for seed in range(400):
        rng = np.random.default_rng(seed)
        data = rng.integers(0, 3, (rng.integers(1, 10), rng.integers(2, 20))).astype(float)
        data -= centred * data.mean(axis=0)
        X, y = data[:, 1:], data[:, 0]
        path = lars_path(X, y)
        assert_optimal(X, y, path)
        assert path.lams[-1] == 0
        half = lars_path(X, y, budget=path.norms[-1] / 2)
        assert_optimal(X, y, half)
        assert half.norms[-1] == pytest.approx(path.norms[-1] / 2)
        drops += (path.events == -1).sum()
    assert drops > 50


@pytest.mark.parametrize("unit", [1, 1e-120, 1e120])
def test_unscaled_columns_in_any_unit_end_at_least_squares(unit):
    X, y = load_breast_cancer(return_X_y=True)
    path = lars_path(X * unit, y)
    assert_optimal(X * unit, y, path)
    np.testing.assert_allclose(path.coef * unit, np.linalg.lstsq(X, y)[0], atol=1e-6)


def test_a_long_path_keeps_every_knot():
    data = np.random.default_rng(0).normal(size=(150, 501))
    path = lars_path(data[:, 1:], data[:, 0])
    assert_optimal(data[:, 1:], data[:, 0], path)
    assert path.events.sum() == np.count_nonzero(path.coef) == 150


def test_the_graph_solver_needs_no_correction_on_the_digits():
    assert lasso_graph(load_digits().data[:200], 0.02, solver="lars").work["corrections"] == 0


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (Y[1:], {}, "vector of 442 finite"),
        (Y * np.nan, {}, "vector of 442 finite"),
        (Y, {"budget": -1}, "budget must be"),
        (Y, {"lam": np.nan}, "lam must be"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        lars_path(X, y, **options)
