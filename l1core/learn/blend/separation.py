"""Noticing when the graph alone parts the classes cleanly, as it does for rings or spirals."""

import numpy as np

from l1core.data.dataset import UNLABELLED
from l1core.learn.blend.features import NodeFeatures
from l1core.learn.propagation import propagate

# Propagation is followed if its classes leak less than this share of what the blend's do.
CLEANER = 0.2
# But not if a labelled node has over this share of its edge weight in other classes: its label did not spread.
STRANDED = 0.1


def cleaner_classes(features: NodeFeatures, y: np.ndarray, blended: np.ndarray) -> np.ndarray | None:
    """Return the classes that label propagation gives, if they cut far fewer edges than the ``blended`` ones.

    Classes are numbered from 0. Nodes that no label reaches keep their blended class.
    """
    classes = y.max() + 1
    limit = CLEANER * leak(features, blended, classes)
    # No C classes leak less than the mean of the lowest C eigenvalues, which mostly spares the solve.
    if features.eigenvalues[:classes].mean() >= limit:
        return None
    spread = propagate(features.graph, y).labels
    spread = np.where(spread == UNLABELLED, blended, spread)
    steps, given = features.walk[y != UNLABELLED].tocoo(), y[y != UNLABELLED]
    astray = np.bincount(steps.row, steps.data * (given[steps.row] != spread[steps.col]))
    return spread if astray.max(initial=0) < STRANDED and leak(features, spread, classes) < limit else None


def leak(features: NodeFeatures, labels: np.ndarray, classes: int) -> float:
    """The normalised cut: the share of a class's edge weight that leaves it, averaged over the classes."""
    A = features.graph.affinity
    source = np.repeat(labels, np.diff(A.indptr))
    whole = np.bincount(source, A.data, classes)
    leaving = np.bincount(source, A.data * (source != labels[A.indices]), classes)
    return float(np.mean(leaving / np.where(whole > 0, whole, 1)))
