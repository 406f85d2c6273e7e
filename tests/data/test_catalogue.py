import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors

from l1core.data.catalogue import SHAPES, TABLES, add_noise, load
from l1core.data.projection import project


def neighbour_purity(X, y, k):
    return (y[NearestNeighbors(n_neighbors=k).fit(X).kneighbors()[1]] == y[:, None]).mean()


@pytest.mark.parametrize("key", [*SHAPES, *TABLES])
def test_every_set_is_consistent_and_seeded(key):
    data, again, other = (load(key, size=101, noise=1.0, seed=seed) for seed in (3, 3, 4))
    assert data.X.shape == (101, len(data.features))
    assert len(set(data.ids)) == 101
    assert set(data.y) == set(range(len(data.classes)))
    assert np.array_equal(data.X, again.X)
    assert not np.array_equal(data.X, other.X)


@pytest.mark.parametrize("key", sorted(SHAPES.keys() - {"subspaces", "objects"}))
def test_classes_are_apart_at_the_usual_noise(key):
    data = load(key)
    assert neighbour_purity(data.X, data.y, 5) > 0.98


def test_subspaces_are_flat_and_mislead_neighbours():
    data = load("subspaces", noise=0)
    assert [np.linalg.matrix_rank(data.X[data.y == k]) for k in range(5)] == [6] * 5
    assert neighbour_purity(data.X, data.y, 10) < 0.8


def test_outliers_replace_points_and_lose_their_labels():
    clean, dirty = load("moons"), load("moons", outliers=0.1)
    moved = (clean.X != dirty.X).any(axis=1)
    assert moved.sum() == 40
    assert np.array_equal(moved, dirty.y == -1)


def test_noise_follows_each_columns_spread():
    X = np.random.default_rng(1).normal(size=(5000, 3)) * (1, 100, 0)
    assert (add_noise(X, 0.5) - X).std(axis=0) == pytest.approx([0.5, 50, 0], rel=0.05)


@pytest.mark.parametrize(
    "bad", [{"key": "moon"}, {"size": 0}, {"size": 10**9}, {"noise": -1}, {"outliers": 1}]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=r"moon|size|rows|noise|outliers"):
        load(**{"key": "moons", **bad})


def test_pca_keeps_the_distances_of_a_far_off_plane():
    rng = np.random.default_rng(0)
    plane = rng.normal(size=(200, 2))
    X = plane @ np.linalg.qr(rng.normal(size=(7, 2))).Q.T + 1e8
    assert pdist(project(X)) == pytest.approx(pdist(plane), abs=1e-6)
    assert project(X[::-1])[::-1] == pytest.approx(project(X), abs=1e-5)


def test_tsne_is_repeatable_and_keeps_classes_together():
    data = load("digits", size=150)
    layout = project(data.X, "tsne")
    assert np.array_equal(layout, project(data.X, "tsne"))
    assert neighbour_purity(layout, data.y, 3) > neighbour_purity(project(data.X), data.y, 3) + 0.2


@pytest.mark.parametrize("method", ["pca", "tsne"])
@pytest.mark.parametrize("X", [np.eye(4)[:1], np.eye(4)[:2], np.eye(4), np.ones((9, 5)), np.eye(6)[:, :1]])
def test_degenerate_data_has_a_layout(X, method):
    layout = project(X, method)
    assert layout.shape == (len(X), 2)
    assert np.isfinite(layout).all()
