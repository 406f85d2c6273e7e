from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import normalized_mutual_info_score

from l1core._numeric.kmeans import kmeans
from l1core.graphs.graph import as_affinity
from l1core.learn.cuts import cut_values, minimum_cut
from l1core.learn.scores import accuracy, cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.linalg.eigen import lowest_eigenpairs
from l1core.linalg.laplacian import LAPLACIANS, laplacian
from tests.learn.graphs import cliques, neighbours, path, random_graph


def test_laplacians_match_their_definitions():
    A = random_graph(12, 0)
    np.testing.assert_allclose(laplacian(A, "unnormalised").toarray(), csgraph.laplacian(A))
    np.testing.assert_allclose(laplacian(A, "symmetric").toarray(), csgraph.laplacian(A, normed=True))
    np.testing.assert_allclose(laplacian(A, "random_walk").toarray(), np.eye(12) - A / A.sum(axis=1)[:, None])


@pytest.mark.parametrize("kind", LAPLACIANS)
@pytest.mark.parametrize(
    ("n", "width"), [(60, 2), (500, 2), (500, 10)], ids=["dense", "inverse", "polynomial"]
)
def test_eigenpairs_match_a_full_decomposition(kind, n, width):
    A = neighbours(np.random.default_rng(0).normal(size=(n, width)), g=0.1)
    A = as_affinity(sparse.block_diag([A, cliques(3, 1)]))
    L = laplacian(A, kind).toarray()
    spectrum = lowest_eigenpairs(A, 8, kind)
    expected = np.linalg.eigvalsh(csgraph.laplacian(A.toarray(), normed=kind != "unnormalised"))[:8]
    assert (spectrum.values[:3] == 0).all()
    np.testing.assert_allclose(spectrum.values, expected, rtol=1e-4, atol=1e-12)
    np.testing.assert_allclose(L @ spectrum.vectors, spectrum.vectors * expected, atol=1e-3 * expected[-1])
    assert (spectrum.vectors.max(axis=0) >= -spectrum.vectors.min(axis=0) - 1e-6).all()


@pytest.mark.parametrize(
    ("width", "pieces", "link"), [(1, 1, 0), (2, 1, 0), (2, 6, 1e-12), (2, 70, 1e-7), (2, 70, 1e-18)]
)
def test_many_eigenpairs_of_a_thin_graph_match_a_full_decomposition(width, pieces, link):
    rng, size = np.random.default_rng(0), 1050 // pieces
    A = sparse.block_diag([neighbours(rng.random((size, width))) for _ in range(pieces)])
    A = as_affinity(A + sparse.diags([link, link], [-1, 1], A.shape, dtype=float))
    spectrum, L = lowest_eigenpairs(A, 60), csgraph.laplacian(A.toarray(), normed=True)
    expected, V = np.linalg.eigvalsh(L)[:60], spectrum.vectors
    assert spectrum.converged
    np.testing.assert_allclose(spectrum.values, expected, rtol=1e-3, atol=1e-12)
    np.testing.assert_allclose(L @ V, V * expected, atol=1e-3 * expected[-1] + 1e-11)
    np.testing.assert_allclose(V.T @ V, np.eye(60), atol=1e-6)


def test_clusters_that_barely_touch_are_all_found():
    rng = np.random.default_rng(0)
    A = sparse.block_diag([neighbours(rng.normal(size=(400, 20))) for _ in range(5)]).tolil()
    for i in range(0, 1600, 400):
        A[i, i + 400] = A[i + 400, i] = 10.0 ** -(30 + i / 10)
    result = spectral_clustering(A, 5)
    np.testing.assert_array_equal(result.labels, np.arange(2000) // 400)
    assert result.suggested_k == 5


@pytest.mark.parametrize(("kind", "assign"), list(product(LAPLACIANS, ["kmeans", "sign"])))
def test_a_bridge_between_cliques_is_cut(kind, assign):
    A = cliques(4, 6)
    A[0, 9] = A[9, 0] = 0.5
    result = spectral_clustering(A, 2, laplacian=kind, assign=assign)
    assert result.labels.tolist() == [0] * 4 + [1] * 6
    assert (result.assignment, result.suggested_k) == (assign, 2)
    assert result.eigengap == result.eigenvalues[2] - result.eigenvalues[1]
    assert result.cuts.cut == 0.5
    assert result.cuts.ratio == pytest.approx(0.5 * (1 / 4 + 1 / 6))
    assert result.cuts.normalised == pytest.approx(0.5 * (1 / 12.5 + 1 / 30.5))


def test_components_are_never_split_when_there_are_enough():
    A = cliques(4, 6, 5)
    assert spectral_clustering(A, 3).labels.tolist() == [0] * 4 + [1] * 6 + [2] * 5
    for seed in range(3):
        result = spectral_clustering(A, 2, seed=seed)
        assert result.labels.tolist() == [0] * 4 + [1] * 6 + [0] * 5
        assert "3 components" in result.notes[0]


@pytest.mark.parametrize("kind", LAPLACIANS)
@pytest.mark.parametrize("thread", [0, 1e-5, 1e-200])
def test_fragments_do_not_use_up_the_clusters(kind, thread):
    A = cliques(60, 60, 2, 1, 1)
    A[0, 60] = A[60, 0] = 1
    A[5, 120] = A[120, 5] = A[65, 122] = A[122, 65] = thread
    points = np.repeat([0.0, 10, 1, 9, 2], [60, 60, 2, 1, 1])[:, None] + np.linspace(0, 0.1, 124)[:, None]
    result = spectral_clustering(A, 2, laplacian=kind, points=points)
    assert result.labels.tolist() == [0] * 60 + [1] * 60 + [0, 0, 1, 0]
    assert "Fragments" in result.notes[0]


def test_duplicates_are_never_split():
    points = np.tile([[0.0], [1.0], [3.0]], (4, 1))
    result = spectral_clustering(np.exp(-((points - points.T) ** 2)), 4, points=points)
    assert result.labels.tolist() == [0, 1, 2] * 4
    assert "3 distinct points" in result.notes[0]


@pytest.mark.parametrize(("A", "k"), [(np.zeros((5, 5)), 2), (cliques(5), 5), (cliques(5), 1), ([[0]], 1)])
def test_degenerate_graphs_still_give_k_clusters(A, k):
    result = spectral_clustering(A, k)
    assert set(result.labels) == set(range(k))
    assert result.suggested_k >= 1
    assert np.isfinite(result.eigengap)


def test_a_long_thin_curve_is_cut_in_the_middle():
    result = spectral_clustering(path(np.ones(9999)), 2, assign="sign")
    np.testing.assert_array_equal(result.labels, np.arange(10_000) >= 5000)
    assert result.eigenvalues[1] == pytest.approx(1 - np.cos(np.pi / 9999), rel=1e-4)


def test_the_last_watched_step_is_the_result():
    X, y = make_blobs(300, centers=[[0, 0], [4, 0], [0, 4]], random_state=0)
    result = spectral_clustering(neighbours(X), 3)
    np.testing.assert_array_equal(result.kmeans.labels[-1], result.labels)
    assert cluster_scores(y, result.labels).accuracy > 0.9


@pytest.mark.parametrize("n", [500, 6000])
def test_kmeans_descends_to_what_scikit_learn_finds(n):
    X, _ = make_blobs(n, centers=6, cluster_std=2, random_state=0)
    run = kmeans(X, 6)
    assert (np.diff(run.inertia) <= 1e-6).all()
    assert run.inertia[-1] == pytest.approx(KMeans(6, n_init=10, random_state=0).fit(X).inertia_, rel=0.01)
    for centres, labels in zip(run.centres, run.labels, strict=True):
        np.testing.assert_array_equal(((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1), labels)


@pytest.mark.parametrize("seed", range(10))
def test_the_minimum_cut_is_the_lightest_of_all_splits(seed):
    A = random_graph(9, seed, density=0.4) ** 4
    splits = [np.array((0, *side)) for side in product((0, 1), repeat=8) if any(side)]
    labels, cuts = minimum_cut(A)
    assert cuts.cut == pytest.approx(min(side @ A @ (1 - side) for side in splits))
    assert cuts == cut_values(sparse.csr_array(A), labels)


def test_scores_ignore_unknown_classes_and_cluster_numbers():
    truth, clusters = np.array([0, 0, 0, 1, 1, -1]), np.array([2, 2, 0, 1, 1, 0])
    scores = cluster_scores(truth, clusters)
    assert scores.accuracy == 0.8
    assert scores.nmi == pytest.approx(normalized_mutual_info_score(truth[:5], clusters[:5]))
    assert scores.confusion.tolist() == [[1, 0, 2], [0, 2, 0]]
    assert scores.matching.tolist() == [-1, 1, 0]
    assert accuracy(truth, np.array([0, 0, -1, 1, 0, 0])) == 0.6


@pytest.mark.parametrize("kind", LAPLACIANS)
def test_outliers_under_a_narrow_sigma_follow_their_strongest_edge(kind):
    A = cliques(20, 20, *[1] * 10)
    A[0, 20] = 1
    A[np.arange(10) * 4 + 1, np.arange(40, 50)] = 1e-80
    labels = spectral_clustering(np.maximum(A, A.T), 2, laplacian=kind).labels
    assert labels.tolist() == [0] * 20 + [1] * 20 + [0] * 5 + [1] * 5


def test_a_small_component_is_a_cluster_if_the_rest_has_no_good_split():
    assert np.bincount(spectral_clustering(cliques(200, 100, 3), 3).labels).tolist() == [200, 100, 3]


def test_a_class_of_one_in_fifty_is_no_fragment():
    X, y = make_blobs((1000, 20), centers=[[0, 0], [20, 0]], random_state=0)
    assert cluster_scores(y, spectral_clustering(neighbours(X), 2).labels).accuracy == 1
