import numpy as np
import pytest
from scipy.sparse import csgraph
from sklearn.datasets import make_moons

from l1core.learn.features import LANDMARKS
from l1core.learn.rls import decisions, laplacian_rls, rls_path
from tests.learn.graphs import gaussian, labelled, neighbours, random_graph


@pytest.mark.parametrize("kind", ["unnormalised", "symmetric", "random_walk"])
@pytest.mark.parametrize("width", [3, 50])
def test_every_step_of_the_path_is_the_closed_form(kind, width):
    X, A = np.random.default_rng(0).normal(size=(20, width)), random_graph(20, 0)
    L = csgraph.laplacian(A, normed=kind == "symmetric") / (A.sum() / 20 if kind == "random_walk" else 1)
    Z, t = np.column_stack([X, np.ones(20)]), np.array([-1, 1, 1, -1, 1])
    y = labelled(20, {0: 3, 1: 8, 2: 8, 3: 3, 4: 8})
    path = rls_path(X, A, y, mu=50, steps=6, ridge=0.1, laplacian=kind)
    assert (len(path), path[0].mu, path[-1].mu) == (6, 0, 50)
    for fit in path:
        w = np.linalg.solve(
            Z[:5].T @ Z[:5] + 0.5 * np.eye(width + 1) + fit.mu * 5 / 400 * Z.T @ L @ Z, Z[:5].T @ t
        )
        f = Z @ w
        np.testing.assert_allclose(np.append(fit.weights, fit.bias), w, atol=1e-10)
        np.testing.assert_array_equal(fit.labels, np.where(f > 0, 8, 3))
        terms = np.mean((f[:5] - t) ** 2), 0.1 * w @ w, fit.mu / 400 * f @ L @ f
        assert (fit.loss, fit.penalty, fit.smoothness) == pytest.approx(terms)
    np.testing.assert_allclose(decisions(path, X), [fit.values for fit in path], atol=1e-10)
    np.testing.assert_array_equal(
        laplacian_rls(X, A, y, mu=50, ridge=0.1, laplacian=kind).values, path[-1].values
    )


def test_the_kernel_version_is_the_representer_solution():
    X, A = np.random.default_rng(0).normal(size=(35, 3)), random_graph(30, 0)
    K = gaussian(X, 0.5) + np.eye(35)
    J, Y = np.diag(np.arange(30) < 3), np.vstack([2 * np.eye(3) - 1, np.zeros((27, 3))])
    a = np.linalg.solve((J + 20 * 3 / 900 * csgraph.laplacian(A)) @ K[:30, :30] + 0.03 * np.eye(30), Y)
    fit = laplacian_rls(
        X[:30], A, labelled(30, {0: 0, 1: 1, 2: 2}), mu=20, ridge=0.01, kernel="gaussian", sigma=1
    )
    np.testing.assert_allclose(fit.decision(X), K[:, :30] @ a, atol=1e-8)


@pytest.mark.parametrize("n", [300, 3000])
def test_a_kernel_bends_round_the_moons_from_two_labels(n):
    X, truth = make_moons(n, noise=0.05, shuffle=False, random_state=0)
    y = labelled(n, {0: 0, n // 2: 1})
    plain, smooth = rls_path(X, neighbours(X), y, kernel="gaussian", steps=2)
    assert np.mean(plain.labels == truth) < 0.9
    assert np.mean(smooth.labels == truth) > 0.99
    assert len(smooth.features.landmarks) <= LANDMARKS


@pytest.mark.parametrize("option", [{"ridge": 0}, {"mu": -1}, {"kernel": "cubic"}, {"laplacian": "other"}])
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        laplacian_rls(np.eye(3), np.ones((3, 3)), [0, 1, -1], **option)
