"""Testing a classifier on labels that it has not seen."""

from collections.abc import Callable

import numpy as np

from l1core.data.dataset import UNLABELLED


def cross_val_predict(
    predict: Callable[[np.ndarray], np.ndarray], y: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """Return each point's class as ``predict`` finds it with the labels of its fold hidden. Fold -1 is never hidden."""
    predicted = y.copy()
    for held in (fold == number for number in range(fold.max() + 1)):
        predicted[held] = predict(np.where(held, UNLABELLED, y))[held]
    return predicted
