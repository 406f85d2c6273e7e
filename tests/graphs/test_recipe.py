"""One resolving of "auto" for every interface, and `Graph` as a value."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from l1core import (
    Graph,
    L1GraphTransformer,
    LabelPropagation,
    Recipe,
    SpectralClustering,
    diagnose,
    lasso_graph,
)
from l1core.cli import main
from l1core.data.catalogue import SHAPES, TABLES, load
from l1core.graphs import points as preparing
from l1core.graphs.diagnostics import complaints
from l1core.graphs.kinds import KINDS
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.learn.spectral import spectral_clustering

WINE = load("wine")


def same(A, B):
    return A.nnz > 0 and (A != B).nnz == 0


@pytest.mark.parametrize("name", [*SHAPES, *TABLES])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("l1", {}),
        ("l1", {"lam": 0.1, "kernel": "linear"}),
        ("l1", {"kernel": "gaussian", "scale": "auto"}),
        ("knn", {"k": 5}),
        ("epsilon", {}),
        ("full", {"sigma": 9.0}),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_library_the_estimators_and_the_command_agree(name, kind, settings, tmp_path, capsys):
    X, recipe = load(name, size=150).X, Recipe(kind, **settings)
    graph, record = recipe.build(X), recipe.resolve(X)
    assert graph.recipe == record == record.resolve(X) == eval(repr(record))
    assert [name for name, value in record.settings().items() if value == "auto"] in ([], ["sigma"])
    others = [record.build(X), SpectralClustering(2, recipe).fit(X).graph_]
    if kind == "l1":
        others += [lasso_graph(X, **settings), L1GraphTransformer(**settings).fit(X).graph_]
    assert all(other.recipe == record and same(other.affinity, graph.affinity) for other in others)

    np.savez(tmp_path / "points.npz", X=X)
    options = [f"--{name}={value}" for name, value in (settings | {"graph": kind}).items()]
    assert main(["graph", str(tmp_path / "points.npz"), "-o", str(tmp_path / "graph.npz"), *options]) == 0
    assert repr(record) in capsys.readouterr().err
    assert same(sparse.load_npz(tmp_path / "graph.npz"), graph.affinity)


def test_a_named_kernel_means_the_columns_as_given_unless_scaling_is_asked_for():
    assert lasso_graph(WINE.X, 0.1, kernel="linear").affinity.nnz // 2 == 473
    assert Recipe(lam=0.1, kernel="linear").build(WINE.X).n_edges == 473
    assert Recipe(lam=0.1, kernel="linear", scale="zscore").build(WINE.X).n_edges == 1099
    assert Recipe(lam=0.1, kernel="linear", scale="auto").resolve(WINE.X).scale == "robust"
    assert Recipe("knn", kernel="linear").resolve(WINE.X).scale == "robust"


def test_a_resolved_lambda_is_still_lowered_for_a_point_without_edges():
    X = load("digits", size=300).X.copy()
    X[5] = np.linalg.svd(X - X.mean(axis=1, keepdims=True)).Vh[40]
    record = Recipe(kernel="linear").resolve(X)
    assert diagnose(record.build(X)).isolated.tolist() == []
    assert diagnose(Recipe(lam=record.lam, kernel="linear").build(X)).isolated.tolist() == [5]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_fitted_estimator_does_not_keep_the_callers_array(kind):
    data = load("blobs", size=100)
    X, model = data.X.copy(), LabelPropagation(kind)
    before = model.fit(X, data.y).predict_proba(data.X)
    X *= -1
    np.testing.assert_array_equal(model.predict_proba(data.X), before)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(data.X), before)


def test_recipes_share_the_searches_of_prepared_points(monkeypatch):
    searches, nearest = [], preparing.nearest
    monkeypatch.setattr(preparing, "nearest", lambda *asked: searches.append(asked) or nearest(*asked))
    points = preparing.prepare(WINE.X)
    graphs = [
        recipe.build(points) for recipe in (Recipe("knn", k=3), Recipe("mutual_knn"), Recipe("epsilon"))
    ]
    assert len(searches) == 1
    assert all(same(graph.affinity, graph.recipe.build(WINE.X).affinity) for graph in graphs)


def test_a_graph_made_elsewhere_serves_like_a_built_one():
    built, y = Recipe("knn").build(WINE.X), draw_labels(WINE.y, 3)
    foreign = Graph(built.affinity.toarray() + np.eye(len(y)), built.points)
    assert (foreign.recipe, foreign.n_edges) == (None, built.n_edges)
    np.testing.assert_array_equal(propagate(foreign, y).values, propagate(built.affinity, y).values)
    np.testing.assert_array_equal(
        spectral_clustering(foreign, 3).labels, spectral_clustering(built, 3).labels
    )
    with pytest.raises(ValueError, match="no rule for new points"):
        foreign.link(WINE.X)
    with pytest.raises(ValueError, match="178 nodes, but there are 5 points"):
        Graph(built.affinity, WINE.X[:5])


@pytest.mark.parametrize(
    ("recipe", "caption", "complaint"),
    [
        (Recipe(lam=5), "L1 · λ = 5", "λ is so large that 178 points have no edge."),
        (Recipe("knn", k=1000), "kNN · k = 1000", "k is so large that 100% of all pairs are joined."),
        (Recipe("mutual_knn", k=1), "Mutual kNN · k = 1", "k is so small that"),
        (
            Recipe("epsilon", epsilon=0.01),
            "ε graph · ε = 0.01",
            "ε is so small that 178 points have no edge.",
        ),
        (Recipe("full", sigma=1e5), "Full graph", "All pairs have nearly the same weight"),
    ],
)
def test_each_kind_has_its_own_words(recipe, caption, complaint):
    graph = recipe.build(WINE.X)
    assert graph.recipe.caption == caption
    assert complaints(graph, diagnose(graph))[0].startswith(complaint)


def test_a_graph_made_elsewhere_is_diagnosed_too():
    graph = Graph(np.zeros((3, 3)))
    assert complaints(graph, diagnose(graph)) == ["So few pairs are joined that 3 points have no edge."]


def test_a_setting_of_another_kind_is_refused():
    with pytest.raises(TypeError, match="no setting 'k'"):
        lasso_graph(WINE.X, k=5)
