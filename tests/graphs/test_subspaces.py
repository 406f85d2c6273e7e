"""The rule for clean subspaces: where it applies, and where it must not."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from l1core import Recipe, SpectralClustering
from l1core.data.catalogue import load
from l1core.graphs.subspaces import subspace_noise
from l1core.lasso.design import standardise
from l1core.learn.scores import cluster_scores


def embedded(X, noise, rng):
    """X in 200 columns, with noise of this share of a typical row's length."""
    X = X @ np.linalg.qr(rng.normal(size=(200, X.shape[1]))).Q.T
    return rng.normal(X, noise * X.std())


def union(rank, span, noise, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(600) % 6
    bases = np.linalg.qr(rng.normal(size=(6, span, rank))).Q
    return embedded(np.einsum("nsr,nr->ns", bases[y], rng.normal(size=(600, rank))), noise, rng), y


def noise_of(X):
    return subspace_noise(standardise(X), np.random.default_rng(0).permutation(len(X)))


@pytest.mark.parametrize("noise", [0.01, 0.03, 0.06])
def test_the_noise_of_a_union_is_measured(noise):
    # The points that rebuild a probe bring some noise of their own.
    assert noise < noise_of(union(4, 24, noise)[0]) < 2 * noise


@pytest.mark.parametrize("seed", range(3))
def test_subspaces_without_strong_correlations_get_the_linear_kernel(seed):
    X, y = union(15, 50, 0.02, seed)
    model = SpectralClustering(6).fit(X)
    assert (model.graph_.recipe.kernel, model.graph_.recipe.lam < 0.02) == ("linear", True)
    assert cluster_scores(y, model.labels_).accuracy == 1


def test_noisy_subspaces_keep_a_large_lambda():
    assert Recipe("l1", kernel="linear").resolve(union(4, 24, 0.3)[0]).lam > 0.15


@pytest.mark.parametrize("rank", [3, 8, 14, 20, 30, 50])
@pytest.mark.parametrize("noise", [0, 0.03])
def test_clusters_in_one_subspace_are_no_union(rank, noise):
    X, _ = make_blobs(600, rank, centers=6, cluster_std=5, random_state=0)
    assert noise_of(embedded(X, noise, np.random.default_rng(0))) is None


def test_a_curved_surface_is_no_union():
    rng = np.random.default_rng(0)
    assert noise_of(np.cos(load("spirals").X @ rng.normal(0, 3, (2, 200)) + rng.uniform(0, 7, 200))) is None


def test_tight_clusters_are_no_union():
    assert noise_of(make_blobs(600, 200, centers=60, cluster_std=0.2, random_state=0)[0]) is None


@pytest.mark.parametrize("X", [np.ones((100, 100)), np.eye(300), np.tile(np.eye(2, 100), (50, 1)), np.eye(9)])
@pytest.mark.filterwarnings("error")
def test_degenerate_points_are_no_union(X):
    assert noise_of(X) is None


def test_lambda_does_not_depend_on_the_order_or_the_unit_of_the_rows():
    X, _ = union(4, 24, 0.05)
    assert Recipe("l1").resolve(X[::-1]).lam == Recipe("l1").resolve(X).lam < 0.05
    assert Recipe("l1").resolve(1e-30 * X).lam < 0.05
