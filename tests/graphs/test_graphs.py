import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from l1core import Recipe, diagnose, epsilon_graph, full_graph, knn_graph, lasso_graph
from l1core.data.catalogue import SHAPES, TABLES, load
from l1core.data.duplicates import find_duplicates
from l1core.graphs.diagnostics import complaints
from tests.reference import awkward, correlations

KINDS = ("l1", "knn", "mutual_knn", "epsilon", "full")


@pytest.fixture(params=[2, 30])
def X(request):
    return np.random.default_rng(0).normal(size=(120, request.param)) + 1000


def test_knn_graphs_are_scikit_learns(X):
    chosen = kneighbors_graph(X - 1000, 5).toarray()
    np.testing.assert_array_equal(knn_graph(X, 5, weighted=False).toarray(), np.maximum(chosen, chosen.T))
    np.testing.assert_array_equal(knn_graph(X, 5, mutual=True, weighted=False).toarray(), chosen * chosen.T)
    assert knn_graph(X, 999, weighted=False).nnz == 120 * 119


def test_epsilon_and_full_graphs_follow_their_definitions(X):
    D = cdist(X, X)
    radius = np.quantile(D, 0.1) * (1 + 1e-6)
    gaussian, tenth = np.exp(-(D**2) / 18) - np.eye(120), np.sort(D, axis=1)[:, 10]
    np.testing.assert_allclose(full_graph(X, 3.0).toarray(), gaussian, atol=1e-12)
    np.testing.assert_allclose(
        full_graph(X).toarray(), np.exp(-(D**2) / (2 * np.outer(tenth, tenth))) - np.eye(120), atol=1e-12
    )
    for graph in (
        epsilon_graph(X, radius, sigma=3.0),
        epsilon_graph(X, similarity=np.exp(-(radius**2) / 18), sigma=3.0),
    ):
        np.testing.assert_allclose(graph.toarray(), gaussian * (radius > D), atol=1e-12)


def test_a_point_is_not_its_own_neighbour():
    expected = [[0, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 1], [0, 1, 1, 0]]
    np.testing.assert_array_equal(knn_graph([[0], [2], [5], [11]], 2, weighted=False).toarray(), expected)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", KINDS)
def test_every_affinity_is_symmetric_and_non_negative_without_loops(kind, seed):
    A = Recipe(kind).build(awkward(seed)).affinity
    assert A.nnz
    assert abs(A - A.T).max() < 1e-15
    assert A.data.min() > 0
    assert not A.diagonal().any()


@pytest.mark.parametrize("kind", KINDS)
def test_duplicates_are_joined_at_full_weight_and_to_their_surroundings(X, kind):
    original = int(cdist(X, X).sum(axis=1).argmin())
    A = (
        Recipe(kind, kernel="linear" if X.shape[1] > 2 else "auto")
        .build(np.vstack([X, X[original]]))
        .affinity
    )
    assert A[original, 120] == pytest.approx(A.max())
    np.testing.assert_allclose(
        np.delete(A[original].toarray(), [original, 120]), np.delete(A[120].toarray(), [original, 120])
    )
    assert A[120].nnz > 1


@pytest.mark.parametrize("kind", KINDS)
def test_identical_points_make_one_component(kind):
    assert diagnose(Recipe(kind).build(np.ones((30, 2))).affinity).components == 1


def test_duplicates_are_found_exactly():
    X = np.random.default_rng(0).integers(-1, 2, (500, 4)).astype(float)
    duplicates = find_duplicates(X, either_sign=True)
    np.testing.assert_array_equal(X, duplicates.sign[:, None] * X[duplicates.first[duplicates.group]])
    assert len(find_duplicates(X).first) == len(np.unique(X, axis=0))


def test_a_constant_row_is_named_as_isolated():
    X = load("digits", size=100).X.copy()
    X[[7, 9]] = [[0.1], [0]]
    graph = Recipe(kernel="linear").build(X)
    assert diagnose(graph.affinity).isolated.tolist() == [7, 9]
    assert complaints(graph, diagnose(graph.affinity))[0].endswith("edge: 7, 9.")


@pytest.mark.parametrize("name", [*SHAPES, *TABLES])
def test_the_default_l1_graph_is_useful_and_leaves_no_point_alone(name):
    data = load(name, outliers=0.02)
    found = diagnose(lasso_graph(data.X).affinity, data.y)
    assert not len(found.isolated)
    assert found.within_class > 0.85


@pytest.mark.parametrize("columns", [5, 8, 14])
def test_a_table_of_yes_and_no_leaves_no_point_alone(columns):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 1000)
    found = diagnose(lasso_graph(y[:, None] ^ (rng.random((1000, columns)) < 0.1)).affinity, y)
    assert (len(found.isolated), found.within_class > 0.85) == (0, True)


def test_auto_lowers_lambda_only_where_a_number_would_isolate():
    X = load("digits", size=300).X.copy()
    X[5] = np.linalg.svd(X - X.mean(axis=1, keepdims=True)).Vh[40]
    graph = lasso_graph(X, kernel="linear")
    assert np.flatnonzero(graph.lam < graph.recipe.lam).tolist() == [5]
    assert graph.coefficients[5].nnz
    assert not lasso_graph(X, graph.recipe.lam, kernel="linear").coefficients[5].nnz


def test_the_affinity_comes_from_the_coefficients(X):
    for weights, strength in (("squared", np.square), ("abs", np.abs)):
        graph = lasso_graph(X, 0.2, kernel="gaussian", weights=weights)
        S = strength(graph.coefficients.toarray())
        np.testing.assert_allclose(graph.affinity.toarray(), (S + S.T) / 2)


def test_a_new_point_is_coded_optimally():
    X = load("digits", size=200).X
    w = lasso_graph(X[1:], 0.1, kernel="linear").code(X[:1]).toarray()[0]
    K = correlations(X)
    score = K[0, 1:] - w @ K[1:, 1:]
    np.testing.assert_allclose(score[w != 0], 0.1 * np.sign(w[w != 0]), atol=1e-9)
    assert abs(score).max() == pytest.approx(0.1)


@pytest.mark.parametrize("kind", ["knn", "mutual_knn", "epsilon"])
def test_matching_recovers_a_graph_from_its_edge_count(X, kind):
    edges = Recipe(kind, k=7, scale="none").build(X).affinity.nnz // 2
    assert Recipe(kind, scale="none").match_edges(X, edges).build(X).affinity.nnz // 2 == edges


@pytest.mark.parametrize("kind", ["knn", "epsilon", "full"])
def test_a_new_point_is_linked_by_the_graphs_own_rule(X, kind):
    D = cdist(X[:3], X[3:])
    radius = np.median(D) * (1 + 1e-6)
    kept = {"knn": np.sort(D)[:, [4]] >= D, "epsilon": radius > D, "full": True}[kind]
    links = Recipe(kind, k=5, epsilon=radius, sigma=3.0, scale="none").build(X[3:]).link(X[:3])
    np.testing.assert_allclose(links.toarray(), np.exp(-(D**2) / 18) * kept, atol=1e-12)


def test_a_graph_over_the_limit_is_refused():
    X = np.random.default_rng(0).random((50_000, 2))
    for build in (lambda: full_graph(X), lambda: epsilon_graph(X, 1.0), lambda: knn_graph(X, 5000)):
        with pytest.raises(ValueError, match="over the limit"):
            build()
    with pytest.raises(ValueError, match="no longer a sparse graph"):
        lasso_graph(X[:2500], 1e-3, sigma=100.0)
