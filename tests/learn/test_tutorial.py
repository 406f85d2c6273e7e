"""The three experiments of Bodó's tutorial, on stand-in data. Its g is 1 / (2 sigma^2)."""

import numpy as np

from l1core import Recipe
from l1core.data.catalogue import load
from l1core.learn.iteration import watch_propagation
from l1core.learn.rls import rls_path
from l1core.learn.scores import accuracy, cluster_scores
from l1core.learn.spectral import spectral_clustering


def full(data, sigma):
    return Recipe("full", sigma=sigma, scale="none").build(data.X).affinity


def showing(data, rows):
    return np.where(np.isin(np.arange(len(data.y)), rows), data.y, -1)


def test_linked_rings_need_a_narrow_sigma():
    data = load("rings", size=600)
    wide, narrow = (spectral_clustering(full(data, sigma), 2, assign="sign") for sigma in (1.0, 0.5))
    assert 0.8 < cluster_scores(data.y, wide.labels).accuracy < 0.93
    assert cluster_scores(data.y, narrow.labels).accuracy == 1


def test_unlabelled_points_turn_the_line_between_the_bands():
    data = load("bands")
    y = showing(data, [18, 20, 22, 26, 27, 36, 51, 72, 80, 89, 90, 92, 93])
    path = rls_path(data.X, Recipe("dot").build(data.X).affinity, y, mu=200, ridge=0.1, laplacian="symmetric")
    assert accuracy(data.y, path[0].labels) < 0.9
    assert accuracy(data.y, path[-1].labels) == 1


def test_two_labels_fill_two_clouds():
    data = load("clouds", size=385)
    run = watch_propagation(full(data, 2.5**0.5), showing(data, [0, 384]), "transposed")
    snapshots = np.isin(run.iterations, [50, 100, 200, 300])
    assert snapshots.sum() == 4
    assert (np.diff(run.confidence[snapshots].mean(axis=1)) > 0.1).all()
    assert accuracy(data.y, run.labels[1]) < 0.9
    assert accuracy(data.y, run.result.labels) == 1
