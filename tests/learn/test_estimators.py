import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from l1core import L1GraphTransformer, LabelPropagation, LaplacianRLS, Recipe, SpectralClustering
from l1core.data.catalogue import load
from l1core.learn.scores import cluster_scores
from tests.learn.graphs import cliques, few_labels, path


@parametrize_with_checks([SpectralClustering(3), LabelPropagation(), LaplacianRLS(), L1GraphTransformer()])
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore:invalid value encountered in cast")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("graph", ["auto", "l1", "knn", "mutual_knn", "epsilon", "full", Recipe("knn", k=7)])
@pytest.mark.filterwarnings("ignore::UserWarning")  # the sparsest graphs leave a few points unreached
def test_every_graph_serves_every_learner(graph):
    data, new = load("clouds", size=200), load("clouds", size=40, noise=0.5, seed=1)
    y = few_labels(data.y, 3)
    assert cluster_scores(data.y, SpectralClustering(2, graph).fit_predict(data.X)).accuracy > 0.97
    for model in (LabelPropagation(graph), LaplacianRLS(graph), LaplacianRLS(graph, kernel="gaussian")):
        copy = pickle.loads(pickle.dumps(model.fit(data.X, y)))
        assert np.mean(copy.transduction_ == data.y) > 0.95
        assert copy.score(new.X, new.y) > 0.9
        assert copy.choice_.recipe.scale == "none"


def test_a_pipeline_through_the_transformer_equals_the_learner_on_an_l1_graph():
    data = load("wine")
    X, y = data.X[::2], few_labels(data.y[::2], 3)
    piped = make_pipeline(StandardScaler(), L1GraphTransformer(), LabelPropagation("precomputed")).fit(X, y)
    direct = LabelPropagation("l1", scale="zscore").fit(X, y)
    np.testing.assert_allclose(
        piped.predict_proba(data.X[1::2]), direct.predict_proba(data.X[1::2]), atol=1e-6
    )
    assert piped.score(data.X[1::2], data.y[1::2]) > 0.85


@pytest.mark.parametrize("scale", [1e-150, 1e-6, 1, 1e6, 1e150])
@pytest.mark.parametrize("learner", [LabelPropagation, LaplacianRLS])
def test_the_unit_of_the_data_does_not_matter(learner, scale):
    X = scale * np.array([[0], [30], [270], [300]])
    assert learner().fit(X, [0, -1, -1, 1]).transduction_.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("blank", ["", None, -1, np.nan])
@pytest.mark.parametrize("form", [list, pd.Series])
def test_text_labels_come_back(form, blank):
    model = LabelPropagation().fit([[0], [1], [9], [10]], form(["cat", blank, "dog", blank]))
    assert model.classes_.tolist() == ["cat", "dog"]
    assert model.transduction_.tolist() == ["cat", "cat", "dog", "dog"]
    assert model.predict([[0.4], [9.2]]).tolist() == ["cat", "dog"]


def test_a_part_without_labels_is_counted_in_a_warning():
    X = [[0], [0.2], [2], [2.2], [500], [500.2]]
    with pytest.warns(UserWarning, match="No label reaches 2 points"):
        model = LabelPropagation(Recipe("knn", k=1)).fit(X, ["a", "", "b", "", "", ""])
    assert model.transduction_.tolist() == ["a", "a", "b", "b", -1, -1]
    assert model.predict([[499]]).tolist() == [-1]


@pytest.mark.parametrize("graph", ["auto", "l1", "knn"])
def test_a_line_splits_in_the_middle(graph):
    model = LabelPropagation(graph).fit(np.arange(300)[:, None], [0] + [-1] * 298 + [1])
    np.testing.assert_array_equal(model.transduction_, np.arange(300) >= 150)


def test_precomputed_affinities():
    for A in (path([1, 4]), path([1, 4]).toarray()):
        model = LabelPropagation("precomputed").fit(A, [0, -1, 1])
        np.testing.assert_allclose(model.label_distributions_[1], [0.2, 0.8])
    with pytest.warns(UserWarning, match="3 components"):
        labels = SpectralClustering(2, "precomputed").fit_predict(cliques(3, 3, 3))
    assert labels.tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]
    X = np.array([[1.0, 0], [-1, 0], [0.5, 1]])
    with pytest.raises(ValueError, match="Negative"):
        SpectralClustering(2, "precomputed").fit(X @ X.T)
    assert LaplacianRLS("precomputed").fit(X, [0, 1, -1], affinity=cliques(3)).predict(X).tolist() == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize("graph", ["auto", "l1", "full"])
def test_fewer_distinct_points_than_clusters(graph):
    with pytest.warns(UserWarning, match="3 distinct points"):
        labels = SpectralClustering(4, graph).fit_predict(np.tile([[0, 0], [1, 0], [0, 3]], (5, 1)))
    assert labels.tolist() == [0, 1, 2] * 5


def test_the_layout_of_the_array_does_not_matter():
    X = load("digits", size=150).X
    expected = SpectralClustering(10).fit_predict(X)
    for form in (np.asfortranarray, np.uint8, np.float32, sparse.csr_array, pd.DataFrame):
        np.testing.assert_array_equal(SpectralClustering(10).fit_predict(form(X)), expected)


def test_hyperplanes_are_in_the_units_of_the_input():
    data = load("wine")
    model = LaplacianRLS().fit(data.X, few_labels(data.y, 5))
    assert model.choice_.recipe.scale == "robust"
    np.testing.assert_allclose(data.X @ model.coef_.T + model.intercept_, model.decision_function(data.X))
    assert not hasattr(LaplacianRLS(kernel="gaussian").fit(data.X, data.y), "coef_")


@pytest.mark.parametrize("graph", ["auto", "l1", "knn", "mutual_knn"])
@pytest.mark.parametrize("method", ["auto", "transposed", "poisson"])
def test_much_repeated_rows_follow_the_labels_on_their_copies(graph, method):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (1500, 2))
    y = np.where(rng.random(1500) < 0.02, X[:, 0], -1)
    assert (LabelPropagation(graph, method=method).fit(X, y).transduction_ == X[:, 0]).all()


def test_copies_without_a_label_agree_and_a_dissenting_label_is_kept():
    X, y = np.repeat([0, 1, 9, 10], 200)[:, None], np.full(800, -1)
    y[[0, 1, 2, 700]] = 0, 0, 1, 1
    expected = np.repeat([0, 1], 400)
    expected[2] = 1
    model = LabelPropagation(Recipe("knn", k=1)).fit(X, y)
    assert (model.transduction_ == expected).all()
    assert np.allclose(model.label_distributions_[3:200], [2 / 3, 1 / 3])
    assert not np.ptp(model.label_distributions_[200:400], axis=0).any()


@pytest.mark.parametrize("first, second", [(1, 2), (True, False), (2.0, 5.0)])
def test_none_is_unlabelled_among_numbers(first, second):
    model = LabelPropagation().fit([[0], [1], [10], [11]], [first, None, second, None])
    assert model.transduction_.tolist() == [first, first, second, second]


def test_mixed_labels_and_a_negative_seed_are_refused_in_words():
    with pytest.raises(ValueError, match="mix text and numbers"):
        LabelPropagation().fit([[0], [1], [10]], ["a", None, 2])
    with pytest.raises(ValueError, match="seed is -1"):
        SpectralClustering(2, random_state=np.int64(-1)).fit([[0], [1], [10]])


def test_the_far_one_of_three_points_is_a_cluster():
    assert SpectralClustering(2).fit_predict([[0], [1], [5]]).tolist() == [0, 0, 1]


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_kernel_rls_does_not_depend_on_the_unit(unit):
    X, y = np.array([[0.0], [30], [270], [300]]), [0, -1, -1, 1]
    usual, scaled = (LaplacianRLS(kernel="gaussian").fit(X * s, y) for s in (1, unit))
    assert scaled.transduction_.tolist() == [0, 0, 1, 1]
    assert np.allclose(scaled.result_.values, usual.result_.values)
