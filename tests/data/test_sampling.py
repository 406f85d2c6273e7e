import numpy as np
import pytest

from l1core.data.dataset import Dataset, row_numbers
from l1core.data.sketch import sketched


def labelled(y):
    classes = tuple(map(str, range(y.max() + 1)))
    return Dataset("", np.arange(len(y))[:, None] * 1.0, y, classes, row_numbers(len(y)), ("a",))


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_keeps_every_label_of_a_partly_labelled_file(seed):
    y = np.full(5000, -1)
    y[np.random.default_rng(seed).choice(5000, 60, replace=False)] = np.arange(60) % 3
    sample = labelled(y).sample(100, seed)
    assert len(sample.y) == 100
    assert set(sample.X[sample.y >= 0, 0]) == set(np.flatnonzero(y >= 0))
    assert "60 of the 60 labelled rows" in sample.notes[-1]


@pytest.mark.parametrize("unlabelled", [0, 1000])
def test_a_sample_keeps_every_class(unlabelled):
    y = np.r_[np.zeros(5000, int), 1, 2, 2, [3] * 9, [-1] * unlabelled].astype(int)
    sample = labelled(y).sample(100)
    assert np.bincount(sample.y + 1)[2:].tolist() == [1, 2, 5]
    assert (sample.y < 0).any() == bool(unlabelled)


def test_keeping_rows_of_a_sample_leaves_it_as_it_is_and_brings_them_into_the_next():
    data = labelled(np.arange(3000) % 4)
    rows = data.sample_rows(100)
    assert np.array_equal(data.sample_rows(100, keep=rows[::7]), rows)
    assert set(rows[::7]) <= set(data.sample_rows(100, seed=1, keep=rows[::7]))


def test_a_drawing_lists_only_the_classes_used():
    data = sketched([(1, 1, 4, 2, 0.1), (2, 2, -1, 1, 0.1), (3, 3, 2, 1, 0.1)])
    assert (data.classes, data.y.tolist()) == (("C", "E"), [1, 1, -1, 0])
