"""The rules behind "auto", each on data made to need it."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.preprocessing import scale

from l1core import LabelPropagation, LaplacianRLS, SpectralClustering, lasso_graph
from l1core.data.catalogue import SHAPES, load
from l1core.learn.propagation import propagate
from l1core.learn.scores import accuracy, cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.selection import choose
from l1core.selection.choose import choose_graph
from tests.learn.graphs import few_labels, neighbours


@pytest.mark.parametrize("key", [*SHAPES, "iris", "wine", "cancer", "digits"])
@pytest.mark.parametrize("graph", ["auto", "l1"])
def test_defaults_suit_the_built_in_data(key, graph):
    data = load(key)
    least = 0.95 if key in SHAPES else 0.75
    clusters = SpectralClustering(len(data.classes), graph).fit_predict(data.X)
    assert cluster_scores(data.y, clusters).accuracy > least
    assert accuracy(data.y, LabelPropagation(graph).fit(data.X, few_labels(data.y, 3)).transduction_) > least


def wide_data(name):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    noise, pattern = rng.normal(size=(300, 60)), rng.normal(size=60)
    if name == "mirrored":
        return scale(noise + 5 * np.outer(y, pattern)), y
    return noise + 5 * pattern + 2 * y[:, None], y


@pytest.mark.parametrize("name", ["mirrored", "shifted"])
def test_the_linear_kernel_is_not_chosen_where_it_cannot_see_the_classes(name):
    X, y = wide_data(name)
    blind, default = lasso_graph(X, kernel="linear"), lasso_graph(X)
    assert cluster_scores(y, spectral_clustering(blind.affinity, 2).labels).accuracy < 0.7
    assert cluster_scores(y, spectral_clustering(default.affinity, 2).labels).accuracy == 1


@pytest.mark.parametrize("sizes", [(400, 400), (760, 40)])
def test_flat_harmonic_values_are_levelled_without_forcing_equal_classes(sizes):
    X, truth = make_blobs(sizes, 30, centers=[[0] * 30, [0.8] * 30], random_state=0)
    A, draws = neighbours(X), [few_labels(truth, 2, seed) for seed in range(6)]
    plain, levelled = ([propagate(A, y, method) for y in draws] for method in ("harmonic", "auto"))
    scores = [
        np.mean([accuracy(truth, result.labels) for result in results]) for results in (plain, levelled)
    ]
    assert scores[1] > max(scores[0] - 0.01, 0.9)
    assert "flat" in levelled[0].notes[0]
    np.testing.assert_array_equal(plain[0].values, levelled[0].values)


def test_more_eigenvectors_are_used_only_for_a_lighter_cut():
    data = load("digits")
    A = lasso_graph(data.X).affinity
    textbook, default = spectral_clustering(A, 10, extra=0), spectral_clustering(A, 10)
    assert (textbook.embedding.shape[1], default.embedding.shape[1]) == (10, 20)
    assert default.cuts.normalised < textbook.cuts.normalised


def test_rls_keeps_a_small_class():
    X, truth = make_blobs((540, 60), centers=[[0, 0], [4, 2]], random_state=0)
    y = np.where(np.arange(600) % 5, -1, truth)
    for kernel in ("linear", "gaussian"):
        predicted = LaplacianRLS(kernel=kernel).fit(X, y).transduction_
        assert np.mean(predicted[truth == 1]) > 0.7
        assert accuracy(truth, predicted) > 0.95


@pytest.mark.parametrize("trial_points", [3000, 200])
def test_enough_labels_overrule_the_rule(trial_points, monkeypatch):
    monkeypatch.setattr(choose, "TRIAL_POINTS", trial_points)
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    # The columns share a unit, and scaling blows up the many that hold only faint noise.
    X = np.column_stack([rng.normal(4 * truth), rng.normal(0, 0.01, (400, 25))])
    assert choose_graph(X, few_labels(truth, 3)).recipe.scale == "robust"
    shares = []
    choice = choose_graph(X, few_labels(truth, 80), progress=shares.append)
    assert choice.recipe.scale == "none"
    assert "cross-validation" in choice.reason
    assert choice.graph.affinity.shape == (400, 400)
    assert shares == sorted(shares)
    assert shares[-1] == 1
