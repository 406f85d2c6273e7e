"""The features that a point has by itself, whatever the graph: its principal components, and a kernel on those."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from l1core._numeric.work import report
from l1core.data.arrays import row_squares
from l1core.data.axes import randomised_svd
from l1core.neighbors.search import unit_of

# So many principal components are kept, and found from at most so many points.
COMPONENTS, SAMPLE = 100, 5000
# A point is pulled in to this many times the distance from the centre that nine in ten keep within.
REACH = 3.0
# The kernel is centred on so many points, and reads at most so many coordinates.
LANDMARKS, KERNEL_COLUMNS = 150, 30
# Points are projected so many at a time, which bounds the memory.
RUN = 2048


@dataclass(frozen=True, eq=False)
class Components:
    """The map from points to principal components, which one wild point cannot take over.

    Attributes
    ----------
    columns : those that the sample of points uses.
    origin, unit : taken off and divided out before the points meet the ``axes``.
    centre, reach : the typical projected point, and the distance from it to which others are pulled in.
    rotation : from those to the principal components, the widest first.
    variances : of the components.
    """

    columns: np.ndarray
    origin: np.ndarray
    unit: float
    axes: np.ndarray
    centre: np.ndarray
    reach: float
    rotation: np.ndarray
    variances: np.ndarray

    def coordinates(self, X: Any) -> np.ndarray:
        """Return the points' own columns if those are few, and otherwise their place along the axes."""
        coordinates = np.empty((X.shape[0], len(self.centre)))
        for start in range(0, X.shape[0], RUN):
            report()
            offsets = self._project(X[start : start + RUN][:, self.columns]) - self.centre
            coordinates[start : start + RUN] = _pulled_in(offsets, self.reach)
        return coordinates

    def _project(self, X: Any) -> np.ndarray:
        if sparse.issparse(X):
            return (X / self.unit) @ self.axes - (self.origin / self.unit) @ self.axes
        return (X - self.origin) / self.unit @ self.axes

    def whitened(self, coordinates: np.ndarray, softness: float) -> np.ndarray:
        """Return the components, each divided by the root of its variance plus ``softness`` times the mean one."""
        return coordinates @ (self.rotation / np.sqrt(self.variances + softness * self.variances.mean()))


def fit_components(X: Any, distinct: np.ndarray) -> Components:
    """Fit the map to the first of the ``distinct`` rows, of which there are at least two."""
    sample = X[distinct[:SAMPLE]]
    unit = unit_of(sample)
    if sparse.issparse(sample):
        columns = np.unique(sample.indices)
        sample, origin = sample[:, columns] / unit, np.zeros(len(columns))
    else:
        columns = np.flatnonzero(np.ptp(sample, axis=0))
        origin = np.median(sample[:1000, columns], axis=0)
        sample = (sample[:, columns] - origin) / unit
    few = len(columns) <= COMPONENTS
    axes = np.eye(len(columns)) if few else randomised_svd(sample, COMPONENTS, rounds=4)[2].T
    offsets = sample @ axes
    centre = np.median(offsets, axis=0)
    offsets -= centre
    distances = np.sqrt(row_squares(offsets))
    reach = REACH * np.quantile(distances[distances > 0], 0.9, method="lower")
    offsets = _pulled_in(offsets, reach)
    mean = offsets.mean(axis=0)
    _, lengths, directions = np.linalg.svd(offsets - mean, full_matrices=False)
    kept = lengths > 1e-7 * lengths[0]
    variances = lengths[kept] ** 2 / len(offsets)
    return Components(columns, origin, unit, axes, centre + mean, reach, directions[kept].T, variances)


def _pulled_in(offsets: np.ndarray, reach: float) -> np.ndarray:
    """Shorten the rows that are longer than ``reach``."""
    offsets = np.clip(offsets, -1e100, 1e100)  # keeps the squares finite
    return offsets / np.maximum(np.sqrt(row_squares(offsets)) / reach, 1)[:, None]


@dataclass(frozen=True, eq=False)
class LaplaceKernel:
    """Features whose dot products approximate exp(-|x - z|_1 / width), by Nyström's method.

    The sum of absolute differences lets each column of a table bend the boundary by itself.
    """

    landmarks: np.ndarray
    width: float
    whitening: np.ndarray

    def __call__(self, coordinates: np.ndarray) -> np.ndarray:
        features = np.empty((len(coordinates), self.whitening.shape[1]), np.float32)
        for start in range(0, len(coordinates), RUN):
            distances = cdist(coordinates[start : start + RUN], self.landmarks, "cityblock")
            features[start : start + RUN] = np.exp(-distances / self.width) @ self.whitening
        return features


def fit_kernel(landmarks: np.ndarray) -> LaplaceKernel:
    """Centre the kernel on some points. Its width is their mean distance."""
    distances = cdist(landmarks, landmarks, "cityblock")
    width = distances.mean() or 1.0
    values, vectors = np.linalg.eigh(np.exp(-distances / width))
    kept = values > 1e-6
    return LaplaceKernel(landmarks, width, vectors[:, kept] / np.sqrt(values[kept]))
