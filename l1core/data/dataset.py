"""The points that everything else works on, with what is known about them."""

from dataclasses import dataclass, replace

import numpy as np

UNLABELLED = -1


class DataError(ValueError):
    """A refusal worded for the user, as opposed to a parser's own complaint about a damaged file."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Points, one a row, with their names and any known classes.

    Attributes
    ----------
    name : what to call the data in front of a user.
    X : (N, M) finite float64 features, unscaled.
    y : (N,) index into ``classes``, or -1 where the class is not known.
    classes : the class names; empty when no point has a label.
    ids : (N,) the text that names each row in every output.
    features : the M column names.
    id_name : the heading of the ID column in outputs.
    image_shape : (height, width) if each row is an image, stored row by row.
    notes : plain sentences on everything that was assumed, set aside or filled in.
    """

    name: str
    X: np.ndarray
    y: np.ndarray
    classes: tuple[str, ...]
    ids: np.ndarray
    features: tuple[str, ...]
    id_name: str = "row"
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()

    def sample(self, size: int, seed: int = 0) -> "Dataset":
        """Return at most ``size`` rows drawn at random, in their order and under their IDs."""
        total = len(self.X)
        if size >= total:
            return self
        rows = np.sort(np.random.default_rng(seed).choice(total, size, replace=False))
        note = f"This is a random sample of {size:,} of the {total:,} rows (seed {seed})."
        return replace(self, X=self.X[rows], y=self.y[rows], ids=self.ids[rows], notes=(*self.notes, note))


def row_numbers(count: int) -> np.ndarray:
    """Return "1", "2", ...: the IDs of rows that have none of their own."""
    return np.arange(1, count + 1).astype(str).astype(object)
