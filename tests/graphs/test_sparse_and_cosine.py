"""Every kind of graph on sparse points and under the cosine, and in any order of the rows."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from l1core import Recipe, diagnose, full_graph, knn_graph, lasso_graph
from l1core.graphs import explain
from l1core.graphs.diagnostics import complaints
from l1core.graphs.kinds import KINDS
from l1core.neighbors.search import all_distances, nearest, within
from tests.tables import counts

RECIPES = [
    *(Recipe(kind) for kind in KINDS if kind != "l1"),
    Recipe(kernel="linear"),
    Recipe(kernel="gaussian"),
]


def assert_same(A, B, tolerance=1e-7):
    assert A.nnz
    assert abs(A - B).max() < tolerance


def weighted_counts(n, seed=0):
    X = counts(n, seed=seed)[0]
    X.data *= np.random.default_rng(seed).uniform(0.5, 1.5, X.nnz)
    return X


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("seed", range(3))
def test_sparse_searches_find_what_brute_force_finds(seed, offset):
    X = sparse.random(300, 80, density=0.05, rng=seed).toarray()
    X[:, 0] += offset
    known, asked, truth = sparse.csr_matrix(X[:280]), sparse.csr_matrix(X[270:]), cdist(X[270:], X[:280])
    distance, index = nearest(known, 7, asked)
    np.testing.assert_allclose(distance, np.sort(truth)[:, :7])
    np.testing.assert_allclose(np.take_along_axis(truth, index, axis=1), distance)
    _, query, row = within(known, 1.0, asked)
    assert sorted(zip(query, row, strict=True)) == list(zip(*np.nonzero(truth < 1), strict=True))
    np.testing.assert_allclose(all_distances(known, asked), truth)


@pytest.mark.parametrize("recipe", RECIPES, ids=repr)
@pytest.mark.parametrize("compacted", [False, True])
def test_sparse_points_give_the_graph_of_dense_ones(recipe, compacted, monkeypatch):
    if compacted:
        monkeypatch.setattr("l1core.data.compaction.FEW_CELLS", 0)
    X, new = weighted_counts(90)[[0, *range(90)]], weighted_counts(5, seed=1)
    recipe = Recipe(recipe.kind, kernel=recipe.kernel, scale="none")
    one, other = recipe.build(X), recipe.build(X.toarray())
    assert sparse.issparse(one.points)
    assert_same(one.affinity, other.affinity)
    assert_same(one.link(new.toarray()), other.link(new))


def test_a_compacted_l1_graph_is_explained(monkeypatch):
    X = weighted_counts(60)
    dense = lasso_graph(X.toarray(), 0.1, kernel="linear")
    monkeypatch.setattr("l1core.data.compaction.FEW_CELLS", 0)
    compacted = lasso_graph(X, 0.1, kernel="linear")
    assert explain.rebuild(compacted, 3).point is None
    assert explain.rebuild(compacted, 3).explained == pytest.approx(explain.rebuild(dense, 3).explained)
    np.testing.assert_allclose(explain.edge_path(compacted, 3).lams, explain.edge_path(dense, 3).lams)


def test_memory_grows_with_the_entries():
    X = sparse.random(9000, 100_000, density=2e-4, format="csr", rng=0)
    knn_graph(X[:20])  # compiles the search
    tracemalloc.start()
    graph = Recipe("knn").build(X)
    with pytest.raises(ValueError, match="at most 8,000 sparse rows"):
        Recipe("l1").build(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert graph.n_edges > 9000
    assert peak < 100e6


def test_cosine_neighbours_are_scikit_learns():
    X = np.random.default_rng(0).normal(size=(100, 8))
    chosen = kneighbors_graph(X, 5, metric="cosine")
    assert_same(knn_graph(X, 5, metric="cosine", weighted=False), chosen.maximum(chosen.T))


def test_texts_that_share_no_word_are_not_neighbours():
    X = np.kron(np.eye(3), [[1, 2, 0], [1, 1, 1], [0, 1, 3]])
    joined = knn_graph(X, 5, metric="cosine").toarray() > 0
    np.testing.assert_array_equal(joined, np.kron(np.eye(3), 1 - np.eye(3)))


@pytest.mark.parametrize("recipe", RECIPES, ids=repr)
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_the_cosine_ignores_lengths_and_empty_rows(recipe, container):
    X = weighted_counts(60).toarray()
    recipe = Recipe(recipe.kind, kernel=recipe.kernel, metric="cosine")
    stretched = np.vstack([np.zeros((4, 600)), X * np.geomspace(1e-200, 1e200, 60)[:, None]])
    plain, graph = recipe.build(container(X)), recipe.build(container(stretched))
    assert_same(graph.affinity, sparse.block_diag([np.zeros((4, 4)), plain.affinity]))
    assert "4 empty rows" in graph.notes[0]
    assert len(complaints(graph, diagnose(graph))) == len(complaints(plain, diagnose(plain)))
    links = graph.link(stretched[[0, 34]])
    assert (links[0].nnz, links[:, :4].nnz, graph.link(stretched[:1]).nnz) == (0, 0, 0)
    assert_same(links[1, 4:], plain.link(X[30:31]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("units", [[1] * 5, [1] * 14, [1, 10, 100, 0.1, 7]])
def test_tied_distances_fall_alike_in_any_order(kind, units):
    rng = np.random.default_rng(3)
    X, order = rng.integers(1, 4, (200, len(units))) * units, rng.permutation(200)
    assert_same(Recipe(kind).build(X).affinity[order][:, order], Recipe(kind).build(X[order]).affinity)


@pytest.mark.parametrize("columns", [12, 13, 200])
def test_near_copies_get_the_weight_of_the_formula(columns):
    X = np.random.default_rng(0).normal(size=(30, columns))
    weights = full_graph(np.vstack([X, X + 1e-8]), 3e-8).diagonal(30)
    np.testing.assert_allclose(weights, np.exp(-columns / 18), rtol=1e-5)
