"""Points sprayed onto the plane, as with a mouse."""

from collections.abc import Sequence

import numpy as np

from l1core.data.dataset import UNLABELLED, Dataset, row_numbers

CLASSES = tuple("ABCDE")


def sketched(dabs: Sequence[tuple[float, float, int, int, float]]) -> Dataset:
    """Return the points of some dabs, each (x, y, class or -1, count, spread). More dabs move no point.

    Only the classes that were used are listed.

    >>> sketched([(1.0, 2.0, 0, 1, 0.1), (3.0, 4.0, 1, 5, 0.1)]).y.tolist()
    [0, 1, 1, 1, 1, 1]
    """
    table = np.array(dabs, float).reshape(-1, 5)
    x, y, label, count, spread = np.repeat(table, table[:, 3].astype(int), axis=0).T
    scatter = np.random.default_rng(0).normal(size=(len(x), 2)) * (spread * (count > 1))[:, None]
    used = np.unique(label[label >= 0]).astype(int)
    numbers = np.where(label < 0, UNLABELLED, np.searchsorted(used, label))
    classes = tuple(CLASSES[c] for c in used)
    X = np.column_stack([x, y]) + scatter
    return Dataset("Your drawing", X, numbers, classes, row_numbers(len(X)), ("x", "y"))
