"""Hiding labels, to see what a learner makes of the few that are left."""

import numpy as np

from l1core.data.dataset import UNLABELLED


def places_in_class(y: np.ndarray, seed: int) -> np.ndarray:
    """Each point's place, from 0, in a random order of its class."""
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    places = np.empty(len(y), int)
    places[order] = np.arange(len(y)) - np.searchsorted(y[order], y[order])
    return places


def draw_labels(y: np.ndarray, per_class: int, seed: int = 0) -> np.ndarray:
    """Keep ``per_class`` random labels of each class, and set the rest to -1. More labels add to fewer."""
    return np.where(places_in_class(y, seed) < per_class, y, UNLABELLED)
