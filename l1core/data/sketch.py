"""Points sprayed onto the plane, as with a mouse."""

from collections.abc import Sequence

import numpy as np

from l1core.data.dataset import Dataset, row_numbers

CLASSES = tuple("ABCDE")


def sketched(dabs: Sequence[tuple[float, float, int, int, float]]) -> Dataset:
    """Return the points of some dabs, each (x, y, class or -1, count, spread). More dabs move no point.

    >>> sketched([(1.0, 2.0, 0, 1, 0.1), (3.0, 4.0, 1, 5, 0.1)]).y.tolist()
    [0, 1, 1, 1, 1, 1]
    """
    table = np.array(dabs, float).reshape(-1, 5)
    x, y, label, count, spread = np.repeat(table, table[:, 3].astype(int), axis=0).T
    scatter = np.random.default_rng(0).normal(size=(len(x), 2)) * (spread * (count > 1))[:, None]
    classes = CLASSES[: int(label.max(initial=-1)) + 1]
    X = np.column_stack([x, y]) + scatter
    return Dataset("Your drawing", X, label.astype(int), classes, row_numbers(len(X)), ("x", "y"))
