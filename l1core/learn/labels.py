"""Integer labels, where -1 is unlabelled: checking them, and hiding some to test a learner."""

from typing import Any

import numpy as np

from l1core.data.dataset import UNLABELLED

# With over FEW_CLASSES classes, the most numbers in a table that has a column for each.
FEW_CLASSES, MAX_CELLS = 100, 50_000_000


def encode_labels(y: Any, n_points: int, *, allow_none: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes among integer labels (-1 is unlabelled) and an (N, classes) 0/1 matrix of them."""
    y = np.asarray(y)
    if y.shape != (n_points,):
        raise ValueError(f"There are {n_points:,} points but labels of shape {y.shape}; give one label each.")
    if y.dtype.kind not in "iu":
        raise ValueError(f"Labels must be integers, with -1 for unlabelled, but these are {y.dtype}.")
    classes = np.unique(y[y != UNLABELLED]).astype(np.int64)
    if not len(classes) and not allow_none:
        raise ValueError("No point has a label; label at least one point of each class.")
    if len(classes) > (most := max(FEW_CLASSES, MAX_CELLS // n_points)):
        raise ValueError(
            f"The labels name {len(classes):,} classes, over the limit of {most:,} for {n_points:,} points; "
            "check that they are classes, and not measurements or IDs."
        )
    return classes, (y[:, None] == classes).astype(float)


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
