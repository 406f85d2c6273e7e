import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets, metrics

from l1core import Graph, Recipe, SpectralClustering, knn_graph
from l1core.data.catalogue import load
from l1core.learn.cluster_count import count_clusters
from l1core.learn.cuts import largest_leak, modularity
from l1core.learn.point_view import PointView
from l1core.learn.spectral import spectral_clustering

FIVE, FIVE_CLASSES = datasets.make_blobs(686, 10, centers=5, center_box=(-2.5, 2.5), random_state=0)


def count(X):
    return SpectralClustering().fit(X).n_clusters_


def planted(sizes, inside, between, seed=0):
    block = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(block[:, None] == block, inside, between)
    upper = np.triu(np.random.default_rng(seed).random(chance.shape) < chance, 1)
    return 1.0 * (upper | upper.T)


@pytest.mark.parametrize("shape", [(200, 5), (40, 3), (600, 2), (300, 1), (60, 400)])
@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_one_cloud_is_one_cluster(shape, draw):
    model = SpectralClustering().fit(getattr(np.random.default_rng(0), draw)(size=shape))
    assert model.n_clusters_ == 1 and not model.labels_.any()
    assert "no clusters" in " ".join(model.notes_)


def test_a_chance_neck_in_a_thin_graph_adds_no_clusters():
    X = np.random.default_rng(0).normal(size=(150, 2))
    years = pd.DataFrame({"year": 2000 + 9 * (np.arange(150) % 3) + X[:, 0] / 4, "mass": X[:, 1]})
    for table, right in [(load("moons").X, 2), (years, 3)]:
        assert count_clusters(Recipe("l1").build(table), trials=0).counts[0][:2] == (right, 1)


def test_a_constant_column_adds_no_clusters():
    assert count(np.c_[np.random.default_rng(0).normal(size=300), np.ones(300)]) == 1


def test_a_long_cloud_is_one_cluster():
    rng = np.random.default_rng(0)
    assert count(rng.normal(size=(500, 1)) + rng.normal(size=(500, 8))) == 1


@pytest.mark.parametrize("k", [2, 3, 7, 20, 70])
def test_blobs_are_counted(k):
    X, y = datasets.make_blobs(max(300, 25 * k), 10, centers=k, random_state=0)
    assert metrics.adjusted_rand_score(y, SpectralClustering().fit_predict(X)) == 1


@pytest.mark.parametrize("name", ["moons", "circles", "spirals", "bands", "subspaces", "wine", "digits"])
def test_clusters_of_any_shape_are_counted(name):
    data = load(name)
    assert count(data.X) == len(data.classes)


@pytest.mark.parametrize("outliers", [1, 4, 8, 14, 25])
def test_a_tiny_far_group_leaves_the_clusters_as_they_are(outliers):
    model = SpectralClustering().fit(np.r_[FIVE, FIVE[:outliers] / 2 + 20])
    assert model.n_clusters_ in (5, 6)
    assert metrics.adjusted_rand_score(FIVE_CLASSES, model.labels_[:686]) > 0.85


@pytest.mark.parametrize("outliers", [1, 4, 14, 40])
def test_a_tiny_far_group_does_not_break_up_one_cloud(outliers):
    X = np.random.default_rng(0).normal(size=(600, 5))
    assert not SpectralClustering().fit_predict(np.r_[X, X[:outliers] / 2 + 20])[:600].any()


def test_the_suggestion_does_not_depend_on_the_count_asked_for():
    cloud = np.random.default_rng(0).normal(size=(200, 5))
    twenty = datasets.make_blobs(800, 10, centers=20, random_state=0)[0]
    for X, right in [(cloud, 1), (np.r_[0:10, 100:110][:, None], 2), (FIVE, 5), (twenty, 20)]:
        graph = SpectralClustering().fit(X).graph_
        assert [spectral_clustering(graph, k).suggested_k for k in (2, 8)] == [right, right]


@pytest.mark.parametrize("k", [1, 2, 4, 9])
def test_a_bare_graph_is_counted(k):
    assert count_clusters(planted([60] * k, 0.3, 0.02)).best == k


def test_a_bare_neighbour_graph_is_counted():
    cloud = np.random.default_rng(0).normal(size=(500, 3))
    assert [count_clusters(knn_graph(X)).best for X in (cloud, FIVE)] == [1, 5]


def test_categories_that_cut_the_graph_into_cells_are_not_clusters():
    rng = np.random.default_rng(0)
    X, y = datasets.make_blobs(600, centers=5 * np.eye(3, 5), random_state=0)
    table = pd.DataFrame(X * [1, 10, 100, 1, 1], columns=list("abcde"))
    table = table.assign(**{name: rng.choice(list("xy"), 600) for name in "fg"})
    assert metrics.adjusted_rand_score(y, SpectralClustering().fit_predict(table)) > 0.9


def test_nested_clusters_show_both_counts_as_stable():
    X = datasets.make_blobs(400, centers=[[0, 0], [0, 5], [60, 0], [60, 5]], random_state=0)[0]
    found = SpectralClustering().fit(X).counts_
    stability = {option.n_clusters: option.stability for option in found.counts}
    assert found.best == 4 and len(stability) == len(found.counts) == 5
    assert min(stability.pop(2), stability.pop(4)) > 0.95 > max(stability[k] for k in stability if k > 4)
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_counts_depend_on_neither_row_order_nor_trials():
    X = np.random.default_rng(3).integers(1, 4, (200, 5))
    one, other = (count_clusters(Recipe("knn").build(rows)) for rows in (X, X[::-1]))
    assert str(one) == str(other)
    quick = count_clusters(Recipe("knn").build(X), trials=0)
    assert [option.n_clusters for option in quick.counts] == [option.n_clusters for option in one.counts]


@pytest.mark.parametrize("seed", range(40))
def test_any_small_graph_gets_a_count(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 30)
    A = planted([n], rng.choice([0, 0.05, 0.2, 1]), 0, seed)
    points = rng.integers(0, rng.integers(1, 4), (n, 2)) if seed % 2 else None
    counts = [option.n_clusters for option in count_clusters(Graph(A, points)).counts]
    assert len(set(counts)) == len(counts) and 1 <= min(counts) <= max(counts) <= n / 2


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        ([[0], [1]], [0, 0]),
        ([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1]),
        ([[3, 3]] * 12, [0] * 12),
        ([[0], [5], [9]] * 20, [0, 1, 2] * 20),
    ],
)
def test_tiny_and_repeated_tables(X, labels):
    assert SpectralClustering().fit_predict(X).tolist() == labels


def test_the_scores_of_a_partition_match_other_libraries():
    A, labels = planted([20, 20, 20], 0.4, 0.1), np.arange(60) // 25
    graph, parts = nx.from_numpy_array(A), [set(np.flatnonzero(labels == c)) for c in range(3)]
    leaks = [nx.cut_size(graph, part) / nx.volume(graph, part) for part in parts]
    assert modularity(sparse.csr_matrix(A), labels) == pytest.approx(nx.community.modularity(graph, parts))
    assert largest_leak(sparse.csr_matrix(A), labels) == pytest.approx(max(leaks))
    # Without edges, smoothing changes nothing.
    view = PointView(Graph(0 * A, FIVE[:60]))
    assert view.silhouette(labels) == pytest.approx(metrics.silhouette_score(FIVE[:60], labels))
