"""Scores of predicted classes or clusters against the true classes. Points of true class -1 are left out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from l1core.data.dataset import UNLABELLED


@dataclass(frozen=True, eq=False)
class ClusterScores:
    """How well clusters agree with classes.

    Attributes
    ----------
    accuracy : the share of points that is right under the best one-to-one matching of clusters to classes.
    nmi : the mutual information divided by the mean of the two entropies.
    confusion : (classes, clusters) counts.
    matching : (clusters,) the class matched to each cluster, or -1 if there are too few classes.
    """

    accuracy: float
    nmi: float
    confusion: np.ndarray
    matching: np.ndarray


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Return the share of right predictions, or NaN if no class is known. Predicting -1 is wrong."""
    known = truth != UNLABELLED
    return float(np.mean(truth[known] == predicted[known])) if known.any() else float("nan")


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Count the points of each true class (row) given each prediction (column), both numbered from 0."""
    counts = np.zeros((truth.max() + 1, predicted.max() + 1), dtype=np.int64)
    known = (truth != UNLABELLED) & (predicted != UNLABELLED)
    np.add.at(counts, (truth[known], predicted[known]), 1)
    return counts


def adjusted_rand_index(one: np.ndarray, other: np.ndarray) -> float:
    """How well two partitions, numbered from 0, agree on which pairs belong together: 1 fully, and 0 as by chance.

    >>> adjusted_rand_index(np.array([0, 0, 1, 2]), np.array([1, 1, 2, 0]))
    1.0
    """
    counts = confusion_matrix(one, other)
    both, first, second, pairs = (
        int(np.sum(sizes * (sizes - 1)))
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    if both == first == second:
        return 1.0
    return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)


def cluster_scores(truth: np.ndarray, clusters: np.ndarray) -> ClusterScores:
    """Score clusters against classes, whatever the clusters' numbers.

    >>> cluster_scores(np.array([0, 0, 1, 1, -1]), np.array([1, 1, 0, 1, 0])).accuracy
    0.75
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and clustering alone does without.

    counts = confusion_matrix(truth, clusters)
    if not counts.any():
        raise ValueError("No point has both a known class and a cluster, so there is nothing to score.")
    rows, columns = linear_sum_assignment(counts, maximize=True)
    matching = np.full(counts.shape[1], UNLABELLED)
    matching[columns] = rows
    joint = counts / counts.sum()
    entropies = entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()
    nmi = max(2 * (1 - entr(joint).sum() / entropies), 0.0) if entropies > 1e-12 else 1.0
    right = counts[rows, columns].sum() / np.sum(truth != UNLABELLED)
    return ClusterScores(float(right), float(nmi), counts, matching)
