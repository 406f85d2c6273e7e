"""Fitting the classes' scores to the labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from l1core.data.arrays import as_dense
from l1core.learn.blend.columns import TellingColumns, telling_columns
from l1core.learn.blend.features import SHARES, NodeFeatures
from l1core.learn.blend.ridge import Ridge, fit_ridge

# The variance of the constant term. With less, a large class is split to make up the small ones.
CONSTANT = 1.0
# So many unlabelled nodes are given their predicted class, and those of a class count as so many labels.
GUESSES, GUESSES_WORTH = 300, 2.0
# The telling columns are sought among at most so many labelled nodes.
TESTED = 1000


@dataclass(frozen=True, eq=False)
class Scorer:
    """The linear map from a node's features, a constant and its telling columns to a score for each class."""

    weights: np.ndarray
    telling: TellingColumns | None

    def __call__(self, values: np.ndarray, points: Any) -> np.ndarray:
        width = values.shape[1]
        scores = values @ self.weights[:width].astype(np.float32) + self.weights[width]
        if self.telling is None or points is None:
            return scores
        return scores + self.telling(as_dense(points[:, self.telling.columns])) @ self.weights[width + 1 :]


def design(features: NodeFeatures, rows: np.ndarray) -> np.ndarray:
    """Return some nodes' features, and a last column of ones."""
    return np.column_stack([features.values[rows], np.ones(len(rows))])


def fit_blocks(features: NodeFeatures, rows: np.ndarray, targets: np.ndarray) -> Ridge:
    """Fit the `design` to the targets of some nodes."""
    shares = np.array([SHARES[name] for name in features.blocks])
    widths = [columns.stop - columns.start for columns in features.blocks.values()]
    block = np.repeat(np.arange(len(widths) + 1), [*widths, 1])
    return fit_ridge(design(features, rows), targets, block, np.append(shares / shares.sum(), CONSTANT))


def fit_scorer(features: NodeFeatures, model: Ridge, rows: np.ndarray, Y: np.ndarray) -> Scorer:
    """Add the telling columns to the ``model`` of the labelled ``rows``, and then let it learn from its own guesses.

    The guesses move a boundary from between the few labels to between the classes' bulks.
    """
    X, classes = features.graph.points, Y.shape[1]
    guessed = features.order[~np.isin(features.order, rows) & features.covered[features.order]][:GUESSES]
    Z, telling = design(features, guessed), None
    if features.spreads is not None:
        telling = telling_columns(X[rows[:TESTED]], Y[:TESTED], features.spreads)
        more = telling(X[np.ix_(rows, telling.columns)])
        model = model.with_columns(design(features, rows), more, Y - 1 / classes)
        Z = np.hstack([Z, telling(X[np.ix_(guessed, telling.columns)])])
    guesses = (Z @ model.weights).argmax(axis=1)
    worth = GUESSES_WORTH / np.bincount(guesses)[guesses]
    taught = model.with_rows(Z, np.eye(classes)[guesses] - 1 / classes, worth)
    return Scorer((model.weights + taught.weights) / 2, telling)
