"""The estimators, with their defaults, on data as people have it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_score

from l1core import (
    L1GraphTransformer,
    LabelPropagation,
    LaplacianRLS,
    Recipe,
    SpectralClustering,
    full_graph,
    knn_graph,
    lasso_graph,
    sweep,
)
from l1core.graphs.points import prepare
from l1core.selection.choose import choose_graph
from tests.learn.graphs import few_labels
from tests.tables import counts, customers, texts

LINE, GROUPS = np.r_[0:10, 100:110][:, None] * 1.0, np.repeat([0, 1], 10)
FEW = np.where(np.arange(20) % 5 == 0, GROUPS, -1)
WIDE, WIDE_GROUPS = make_blobs(1500, 40, centers=3, center_box=(-1.4, 1.4), random_state=1)


def made(kind, seed):
    if kind == "counts":
        return counts(seed=seed)
    if kind == "text":
        documents, y = texts(seed=seed)
        return pd.DataFrame({"text": documents}), y
    table, y = customers(seed=seed)
    if kind == "table with text":
        table["text"] = texts(240, seed)[0]
    return table.mask(np.random.default_rng(seed).random(table.shape) < 0.03), y


def agreement(X, y, graph="auto"):
    return adjusted_rand_score(y, SpectralClustering(y.max() + 1, graph).fit_predict(X)[: len(y)])


@pytest.mark.parametrize("kind", ["table", "table with text", "text", "counts"])
def test_every_estimator_takes_it_and_predicts_new_rows(kind):
    (X, y), (new, truth) = made(kind, 0), made(kind, 1)
    assert agreement(X, y) > 0.85
    for model in (
        LabelPropagation(),
        LabelPropagation("l1"),
        LaplacianRLS(),
        LaplacianRLS(kernel="gaussian"),
    ):
        model = pickle.loads(pickle.dumps(model.fit(X, few_labels(y, 10))))
        assert model.score(new, truth) > 0.88
    transformer = L1GraphTransformer()
    assert (transformer.fit_transform(X) != transformer.transform(X)).nnz == 0
    for given in (X, prepare(X)):
        assert sweep(given, y, {"k": [10]}, graphs=["knn"], seeds=1).means("knn") > 0.85


def test_an_estimator_passes_its_choices_to_the_preparation():
    table, _ = customers()
    for graph in ("auto", "l1", Recipe("knn", k=20)):
        model = SpectralClustering(3, graph, metric="cosine", columns={"member": "ignored"}).fit(table)
        recipe = model.graph_.recipe
        assert (recipe.metric, recipe.columns) == ("cosine", (("member", "ignored"),))
        assert ({recipe: 1}.popitem()[0].build(table).affinity != model.affinity_matrix_).nnz == 0


@pytest.mark.parametrize("n", [240, 2000])
@pytest.mark.parametrize("dummies", [False, True])
def test_a_category_of_noise_does_not_cut_up_the_clusters(n, dummies):
    X, y = make_blobs(n, centers=[[0, 0], [8, 0], [4, 7]], random_state=0)
    table = pd.DataFrame(X, columns=["u", "v"]).assign(
        shop=np.random.default_rng(0).choice(list("abcdefgh"), n)
    )
    assert agreement(pd.get_dummies(table).to_numpy(float) if dummies else table, y) > 0.97


def test_numbers_of_noise_do_not_drown_a_category():
    y = np.arange(300) % 3
    table = pd.DataFrame(1000 * np.random.default_rng(0).normal(size=(300, 3)), columns=["u", "v", "w"])
    assert agreement(table.assign(kind=np.array(["a", "b", "c"])[y]), y) > 0.95


@pytest.mark.parametrize("graph", ["auto", "l1"])
def test_far_rows_and_repeated_rows_are_not_refused(graph):
    assert agreement(np.vstack([WIDE, np.full(40, 9999), np.full(40, -9999)]), WIDE_GROUPS, graph) == 1
    labels = SpectralClustering(3, graph).fit_predict(np.vstack([WIDE, np.repeat(WIDE[:1], 8000, axis=0)]))
    assert set(labels[1500:]) == {labels[0]}


def test_a_far_row_gets_the_lambda_at_which_no_edge_is_optimal_unless_lambda_is_given():
    X = np.vstack([WIDE, np.full(40, 9999)])
    graph = lasso_graph(X)
    assert (graph.lam[-1], graph.coefficients[-1].nnz, graph.code(-X[-1:]).nnz) == (1, 0, 0)
    assert graph.violation < 1e-6
    with pytest.raises(ValueError, match="more than 1,000 neighbours"):
        lasso_graph(X, 0.2)


def test_auto_passes_over_a_graph_that_is_too_dense(monkeypatch):
    monkeypatch.setattr("l1core.lasso.pruned.chunks.MAX_DENSE_SUPPORT", 3)
    noise, y = np.random.default_rng(0).normal(size=(200, 50)), np.arange(200) % 2
    assert {recipe.kernel for recipe in choose_graph(noise[:, :6], y).scores} == {"auto", "linear"}
    choice = choose_graph(noise * (1 + 2 * y[:, None]))
    assert (choice.recipe.kind, "too dense" in choice.reason) == ("knn", True)


def ratings(n, columns, seed):
    rng, y = np.random.default_rng(seed), np.arange(n) % 3
    centres = 2 + 2.5 * (np.arange(columns) % 3 == y[:, None])
    return np.clip(np.round(rng.normal(centres, 0.8)), 1, 5), y


@pytest.mark.parametrize("seed", range(4))
def test_answers_do_not_depend_on_the_order_of_tied_rows(seed):
    rng = np.random.default_rng(seed)
    X, y, order = rng.integers(1, 4, (200, 5)), few_labels(rng.integers(3, size=200), 8), rng.permutation(200)
    assert agreement(X[order], SpectralClustering(3).fit_predict(X)[order]) == 1
    one, other = LabelPropagation().fit(X, y), LabelPropagation().fit(X[order], y[order])
    # The linear lasso has many solutions on such rows.
    assert [*one.choice_.scores.values()][:3] == [*other.choice_.scores.values()][:3]
    np.testing.assert_allclose(one.label_distributions_[order], other.label_distributions_, atol=1e-4)


@pytest.mark.parametrize(("n", "columns"), [(120, 4), (300, 4), (300, 6)])
@pytest.mark.parametrize("noise", [1e-3, 0.03])
def test_a_little_noise_on_tied_rows_changes_little(n, columns, noise):
    X, y = ratings(n, columns, 0)
    assert agreement(X + noise * np.random.default_rng(0).normal(size=X.shape), y) > agreement(X, y) - 0.1


@pytest.mark.parametrize("width", [16, 31, 32, 33, 100])
def test_the_graph_follows_the_structure_and_not_the_width(width):
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    subspaces = np.einsum("nd,ndm->nm", rng.normal(size=(300, 3)), rng.normal(size=(3, 3, width))[y])
    blobs = rng.normal(size=(3, width))[y] + rng.normal(size=(300, width))
    assert choose_graph(subspaces + 0.05 * rng.normal(size=(300, width))).recipe.kernel == "linear"
    assert choose_graph(blobs).recipe.kind == "knn"
    copies = np.repeat(blobs, 2, axis=0) + 0.001 * rng.normal(size=(600, width))
    assert choose_graph(copies).recipe.kernel != "linear"


def test_heavy_noise_does_not_turn_curves_in_many_columns_away_from_the_l1_graph():
    rng, angle = np.random.default_rng(0), np.linspace(0, 6, 300)[:, None]
    X = np.sin(angle * rng.uniform(1, 9, 400) + rng.uniform(0, 6, 400))
    assert [choose_graph(X + level * rng.normal(size=X.shape)).recipe.kind for level in (0.01, 0.3)] == [
        "l1"
    ] * 2


def test_empty_texts_leave_the_others_as_they_are():
    X, y = counts()
    padded, given = sparse.vstack([X, sparse.csr_matrix((12, 600))]), few_labels(y, 2)
    with pytest.warns(UserWarning, match="12 empty rows"):
        model = LabelPropagation().fit(padded, np.r_[given, [-1] * 12])
    np.testing.assert_allclose(
        model.label_distributions_[:150], LabelPropagation().fit(X, given).label_distributions_
    )
    assert agreement(padded, y) == 1


@pytest.mark.parametrize("learner", [LabelPropagation, LaplacianRLS])
def test_only_labelled_points_are_scored(learner):
    model = learner().fit(LINE, FEW)
    assert model.score(LINE, FEW) == 1
    assert model.score(LINE, np.where(FEW == 1, 1, -1)) == 1
    assert model.score(LINE, np.where(FEW < 0, np.nan, 0), sample_weight=1 + 2 * GROUPS) == 0.25
    assert cross_val_score(learner(), LINE, np.where(np.arange(20) % 2, GROUPS, -1), cv=2).tolist() == [1, 1]
    with pytest.raises(ValueError, match="nothing to score"):
        model.score(LINE, np.full(20, -1))


@pytest.mark.parametrize("learner", [LabelPropagation, LaplacianRLS])
def test_minus_one_beside_plus_one_is_a_class(learner):
    signs = 2 * GROUPS - 1
    for y in (signs, np.where(FEW < 0, np.nan, signs)):
        model = learner().fit(LINE, y)
        np.testing.assert_array_equal(model.transduction_, signs)
        assert "-1 is taken as a class" in model.notes_[0]
        assert model.score(LINE, np.full(20, -1)) == 0.5


def test_an_unreached_point_is_not_given_the_class_minus_one():
    with pytest.warns(UserWarning, match="No label reaches"):
        model = LabelPropagation("precomputed").fit(
            np.kron(np.eye(3), np.ones((2, 2))), [-1, None, 1, *[None] * 3]
        )
    assert model.transduction_.tolist() == [-1, -1, 1, 1, 0, 0]


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cityblock", "cosine"])
def test_distances_given_as_affinities_draw_a_warning(metric):
    distances = cdist(WIDE[:400], WIDE[:400], metric)
    with pytest.warns(UserWarning, match="looks like distances"):
        SpectralClustering(3, "precomputed").fit(distances)
    with pytest.warns(UserWarning, match="looks like distances"):
        assert "np.exp" in LabelPropagation("precomputed").fit(abs(LINE - LINE.T), FEW).notes_[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [LINE, WIDE[:200], np.random.default_rng(0).normal(size=(50, 3))])
def test_true_affinities_draw_none(X):
    noise = np.random.default_rng(0).random((len(X),) * 2) * (1 - np.eye(len(X)))
    for A in (full_graph(X), full_graph(X, 1000.0), knn_graph(X), noise + noise.T):
        assert "distances" not in " ".join(SpectralClustering(2, "precomputed").fit(A).notes_)


def test_exact_clusters_are_not_called_approximate():
    X = make_blobs(900, 8, centers=3, center_box=(-4, 4), random_state=39)[0]
    assert SpectralClustering(3).fit(X).notes_ == (
        "The graph falls into exactly 3 components, so they are the clusters.",
    )


def test_oversized_requests_are_refused_by_name():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    with pytest.raises(ValueError, match="20,000 classes"), pytest.warns(UserWarning, match="unique classes"):
        LabelPropagation().fit(X, np.arange(20_000))
    with pytest.raises(ValueError, match="n_clusters is 15000"):
        SpectralClustering(15_000).fit(X)
    with pytest.raises(ValueError, match="k is 7,000"):
        knn_graph(X[:7000], 7000)
