"""The renderer against geometry, and what the pictures are said to show."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from l1core import Recipe, SpectralClustering
from l1core.data.catalogue import SHAPES, load
from l1core.data.pictures import camera, scenes
from l1core.data.pictures.surfaces import ball, box, lathe, tube
from l1core.learn.scores import cluster_scores


def seen(surfaces, turn=0.0):
    return camera.view(camera.solid(surfaces), turn)


def clustering(data, graph):
    return cluster_scores(data.y, SpectralClustering(len(data.classes), graph).fit_predict(data.X)).accuracy


@pytest.mark.parametrize("turn", [0, 1, 4])
def test_a_sphere_shows_its_own_normals_and_hides_what_is_inside(turn):
    normal, place = (
        seen([ball((0, 0, 0), 0.8), *box((0, 0, 0), (0.3, 0.3, 0.3))], turn),
        camera.ray_positions(),
    )
    radius = np.linalg.norm(place, axis=1)
    assert normal[radius < 0.75, :2] == pytest.approx(place[radius < 0.75] / 0.8, abs=0.04)
    assert not normal[radius > 0.83].any()


def test_a_box_shows_its_front_and_top_in_their_true_sizes():
    normal, (sine, cosine) = (
        seen(box((0, 0, 0), (0.8, 0.5, 0.7), 0.01)),
        (np.sin(camera.TILT), np.cos(camera.TILT)),
    )
    front, top = (4 * np.mean(normal @ side > 0.99) for side in ([0, -sine, cosine], [0, cosine, sine]))
    assert (front, top) == pytest.approx((1.6 * 1.0 * cosine, 1.6 * 1.4 * sine), rel=0.12)


def test_a_lathe_and_a_tube_make_the_same_cylinder():
    turned, swept = seen([lathe([(0.4, -0.6), (0.4, 0.6)])]), seen([tube([(0, -0.6, 0.4), (0, 0.6, 0.4)])])
    assert np.mean(np.abs(turned - swept).max(axis=1) > 0.2) < 0.01 < np.mean(turned.any(axis=1))


def test_each_lit_object_spans_as_many_dimensions_as_there_are_lamps():
    data = load("objects", noise=0)
    assert [np.linalg.matrix_rank(data.X[data.y == label]) for label in range(8)] == [scenes.LAMPS] * 8


@pytest.mark.parametrize(("size", "seed"), [(200, 1), (400, 0), (400, 2), (1000, 3)])
def test_only_a_small_lambda_separates_the_lit_objects(size, seed):
    data = load("objects", size=size, seed=seed)
    assert clustering(data, "auto") > 0.99
    assert max(clustering(data, graph) for graph in ("knn", "epsilon", Recipe("l1", lam=0.8))) < 0.6


def test_the_nearest_picture_on_a_turntable_is_the_next_one_round():
    data = load("turntable", noise=0)
    for label in range(len(data.classes)):
        distance = cdist(*[data.X[data.y == label]] * 2) + np.diag(np.full(80, np.inf))
        assert set((distance.argmin(axis=1) - np.arange(80)) % 80) <= {1, 79}


@pytest.mark.parametrize("key", ["objects", "turntable"])
def test_pictures_have_a_shape_a_limit_and_only_classes_that_occur(key):
    data = load(key, size=5)
    assert data.X.shape == (5, np.prod(data.image_shape))
    assert list(data.y) == list(range(len(data.classes)))
    assert set(data.classes) <= set(SHAPES[key].classes)
    with pytest.raises(ValueError, match="at most"):
        load(key, size=SHAPES[key].max_size + 1)
