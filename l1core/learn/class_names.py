"""Between a user's labels, which may be text, and the class numbers that the learners work on."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from l1core.data.dataset import UNLABELLED


def number_classes(y: Any, *, signed: bool | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each point's index into them; -1, None, NaN and "" are unlabelled.

    If the labels are ``signed``, -1 is a class. By default they are when the only other class is +1.

    >>> number_classes(["dog", "", "cat", None])
    (array(['cat', 'dog'], dtype=object), array([ 1, -1,  0, -1]))
    """
    # NumPy would turn the -1 or NaN in a list of text into text.
    mixed = isinstance(y, list | tuple) and any(isinstance(label, str) for label in y)
    y = column_or_1d(np.array(y, dtype=object) if mixed else y, warn=True)
    series = pd.Series(y)
    blank, minus = series.isna() | series.isin([""]), series.isin([UNLABELLED, str(UNLABELLED)])
    if signed is None:
        others = series[~blank & ~minus]
        signed = not others.empty and others.isin([1, "1", "+1"]).all()
    given = ~(blank if signed else blank | minus).to_numpy()
    labels = y[given]
    if labels.dtype == object:
        text = [isinstance(label, str) for label in labels]
        if any(text) and not all(text):
            raise ValueError("The labels mix text and numbers; give them all as one or the other.")
        # A None among numbers makes an array of objects, which scikit-learn takes for text.
        labels = labels if any(text) else np.array(labels.tolist())
    if given.any():
        check_classification_targets(labels)
    numbers = np.full(len(y), UNLABELLED)
    classes, numbers[given] = np.unique(labels, return_inverse=True)
    return classes, numbers


def are_signed(classes: np.ndarray) -> bool:
    """Whether -1 is one of the classes."""
    return any(label in (UNLABELLED, str(UNLABELLED)) for label in classes.tolist())


def name_classes(classes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Return the class that each number stands for. No class is -1 or, if that is a class, 0."""
    if (numbers != UNLABELLED).all():
        return classes[numbers]
    names = classes if classes.dtype.kind in "if" else classes.astype(object)
    return np.where(numbers == UNLABELLED, 0 if are_signed(classes) else UNLABELLED, names[numbers])
