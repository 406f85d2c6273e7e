import threading

import numpy as np
import pytest

from l1core import Cancelled, Recipe, running, sweep
from l1core._numeric.work import report
from l1core.data.catalogue import load
from l1core.figures.sweep import sweep_plots
from l1core.learn.classifiers import CLASSIFIERS
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.selection.sweep import Sweep
from l1core.selection.sweep_results import SweepResult, Trial

WINE = load("wine")


def test_a_cell_equals_a_separate_run():
    result = sweep(
        WINE.X, WINE.y, {"lam": [0.1, 0.4], "sigma_factor": [0.5, 1, 2]}, graphs=["l1", "knn"], seeds=2
    )
    assert (result.scores("l1").shape, result.scores("knn").shape) == ((2, 3, 2), (3, 2))
    given = draw_labels(WINE.y, 3, seed=1)
    labels = propagate(Recipe(lam=0.4, sigma_factor=0.5).build(WINE.X).affinity, given).labels
    assert result.scores("l1")[1, 0, 1] == np.mean((labels == WINE.y)[given < 0]) < 1
    assert "heatmap" in [trace.type for trace in sweep_plots(result)[0].figure().data]


def test_cross_validation_does_not_see_the_label_that_it_predicts():
    noise = np.random.default_rng(0).integers(0, 2, len(WINE.y))
    scores = [sweep(WINE.X, draw_labels(y, 30), {"k": [10]}, graphs=["knn"]) for y in (WINE.y, noise)]
    assert scores[0].score == "cv"
    assert scores[0].means("knn")[0] > 0.9
    assert scores[1].means("knn")[0] < 0.7


def test_without_labels_the_right_number_of_neighbours_is_the_stable_one():
    result = sweep(load("circles").X, None, {"k": [2, 12]}, graphs=["knn"], n_clusters=2)
    assert result.best("knn").settings == {"k": 12}
    assert "label-free" in result.verdict


def test_noise_labels_and_mu_can_be_swept():
    means = sweep(WINE.X, WINE.y, {"noise": [0, 3], "labels": [1, 15]}, graphs=["knn"]).means("knn")
    assert means[0, 1] == means.max() > means[1, 0] + 0.3
    moons = load("moons")
    means = sweep(moons.X, moons.y, {"mu": [0, 1e6]}, graphs=["knn"], learner="rls", kernel="gaussian").means(
        "knn"
    )
    assert means[1] > means[0]


@pytest.mark.parametrize(
    ("knn", "words"), [((0.9, 0.92), "kNN wins"), ((0.7, 0.94), "within the spread"), ((0.5, 0.5), "L1 wins")]
)
def test_the_verdict_weighs_the_difference_against_the_spread(knn, words):
    trials = [
        Trial(g, {}, seed, s, 0)
        for g, scores in (("l1", (0.8, 0.81)), ("knn", knn))
        for seed, s in enumerate(scores)
    ]
    assert words in SweepResult(tuple(trials), {"l1": {}, "knn": {}}, "accuracy").verdict


@pytest.mark.parametrize(
    ("y", "grid", "options", "message"),
    [
        (WINE.y, {"mu": [1]}, {}, "μ changes nothing"),
        (WINE.y, {"gamma": [1]}, {}, "must be one of"),
        (None, {"k": [5]}, {"learner": "rls"}, "no labels"),
        (WINE.y, {"k": [5]}, {"labels": None, "score": "accuracy"}, "No true label is hidden"),
    ],
)
def test_a_sweep_that_cannot_work_says_why(y, grid, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(WINE.X, y, grid, **options)


def test_given_labels_reach_every_draw():
    X, y = np.r_[0:20, 100:120][:, None] * 1.0, np.repeat([0, 1], 20)
    for given, right in (({0: 0, 39: 1}, 1.0), ({0: 1, 39: 0}, 0.0)):
        assert sweep(X, y, {"k": [3]}, graphs=["knn"], labels=0, given=given).means("knn").tolist() == [right]


@pytest.mark.parametrize("columns", [2, 20])
@pytest.mark.parametrize(
    ("kind", "name", "values"), [("knn", "k", [3, 30, 14]), ("epsilon", "epsilon", [3, 4, 1.5])]
)
def test_graphs_that_share_a_search_equal_those_built_alone(columns, kind, name, values):
    X = np.random.default_rng(0).integers(0, 40 // columns, (300, columns))  # full of ties
    for value, graph in zip(values, Recipe(kind, scale="none").build_along(X, values), strict=True):
        alone = Recipe(kind, scale="none", **{name: value}).build(X)
        assert graph.recipe == alone.recipe
        assert (graph.affinity != alone.affinity).nnz == 0


def test_each_trial_is_announced_and_threads_change_nothing():
    plan, announced = Sweep(WINE.X, WINE.y, {"k": [3, 9, 20], "lam": [0.1, 0.3]}), []
    with running(threads=3):
        together = [trial for job in plan.jobs for trial in plan.run(job, announced.append)]
    with running(threads=1):
        assert together == [trial for job in plan.jobs for trial in plan.run(job)]
    assert sorted(announced, key=repr) == sorted(together, key=repr)
    assert len(together) == (3 + 2 + 1 + 1) * 3


def test_stopping_a_sweep_stops_the_trials_under_way(monkeypatch):
    cancel = threading.Event()

    def endless(graph, y):
        cancel.set()
        while True:
            report()

    monkeypatch.setitem(CLASSIFIERS, "endless", endless)
    with pytest.raises(Cancelled), running(cancel=cancel):
        sweep(WINE.X, WINE.y, {"k": [3, 9]}, graphs=["knn"], learner="endless")
