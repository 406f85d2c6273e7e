"""Testing a classifier on labels that it has not seen."""

from collections.abc import Callable

import numpy as np

from l1core.data.dataset import UNLABELLED
from l1core.learn.labels import places_in_class

FOLDS = 5


def deal_folds(y: np.ndarray, seed: int) -> np.ndarray:
    """Return each label's fold, or -1. Dealing each class round them leaves it in every training set, if it can be."""
    return np.where(y == UNLABELLED, -1, places_in_class(y, seed) % FOLDS)


def cross_val_predict(
    predict: Callable[[np.ndarray], np.ndarray], y: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """Return each point's class as ``predict`` finds it with the labels of its fold hidden. Fold -1 is never hidden."""
    predicted = y.copy()
    for held in (fold == number for number in range(fold.max() + 1)):
        predicted[held] = predict(np.where(held, UNLABELLED, y))[held]
    return predicted
