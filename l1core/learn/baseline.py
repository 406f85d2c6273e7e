"""Classifying without a graph, to show whether a graph helps."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_points, row_squares
from l1core.learn.labels import encode_labels
from l1core.neighbors.search import unit_of

# Scores this close are level, even if repeats happen to agree exactly.
LEVEL = 0.005


def logistic_baseline(points: Any, y: Any) -> np.ndarray:
    """Return each point's class by logistic regression on the labelled points alone. Given labels are kept.

    The points, an array or CSR, are all divided by one number, so that their unit does not set the penalty.

    >>> logistic_baseline([[0], [1], [9], [10]], [3, -1, -1, 5])
    array([3, 3, 5, 5])
    """
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    X = as_points(points)
    classes, Y = encode_labels(y, X.shape[0])
    given, labels = Y.any(axis=1), Y.argmax(axis=1)
    if len(classes) > 1 and not given.all():
        X = (X if sparse.issparse(X) else X - X.mean(axis=0)) / unit_of(X)
        X /= np.sqrt(row_squares(X).mean() / X.shape[1]) or 1.0
        labels[~given] = LogisticRegression(max_iter=1000).fit(X[given], labels[given]).predict(X)[~given]
    return classes[labels]


def compare_with_baseline(
    name: str, score: float, baseline_name: str, baseline_score: float, spread: float = 0.0
) -> str:
    """Say in a sentence whether a learner on a graph beats one without, by more than the ``spread`` of the scores.

    >>> compare_with_baseline("the kNN graph", 0.8, "k-means", 0.9)
    'Without a graph, k-means wins, with 90.0% against 80.0% for the kNN graph: a graph does not help here.'
    """
    scores = f"with {baseline_score:.1%} against {score:.1%} for {name}"
    if abs(score - baseline_score) <= max(spread, LEVEL):
        return f"Without a graph, {baseline_name} is level, {scores}: a graph makes no clear difference here."
    if baseline_score > score:
        return f"Without a graph, {baseline_name} wins, {scores}: a graph does not help here."
    return f"Without a graph, {baseline_name} is behind, {scores}: a graph helps here."
