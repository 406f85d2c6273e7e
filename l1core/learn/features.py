"""Coordinates in which dot products equal a Gaussian kernel, so that one linear solver serves both."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from l1core._numeric.work import report
from l1core.data.arrays import as_positive
from l1core.neighbors.search import unit_of

# With more points than this, the kernel is centred on this many (Nyström's method), labelled ones first.
LANDMARKS = 600
# Points are mapped so many at a time, which keeps their kernel in the cache.
RUN = 256


@dataclass(frozen=True, eq=False)
class GaussianFeatures:
    """The map x -> k(x, landmarks) R^-1, where R'R is the kernel matrix of the landmarks.

    Attributes
    ----------
    sigma : the width in k(x, z) = exp(-|x - z|^2 / (2 sigma^2)).
    landmarks : (r, M) the kernel's centres, less any that the others already span.
    whitening : (r, r) R^-1.
    sampled : whether the landmarks were drawn from more points than ``LANDMARKS``.
    """

    sigma: float
    landmarks: np.ndarray
    whitening: np.ndarray
    sampled: bool

    def __call__(self, X: np.ndarray) -> np.ndarray:
        features = np.empty((len(X), self.whitening.shape[1]))
        for start in range(0, len(X), RUN):
            report()
            features[start : start + RUN] = (
                _gaussian(X[start : start + RUN], self.landmarks, self.sigma) @ self.whitening
            )
        return features


def gaussian_features(X: np.ndarray, labelled: np.ndarray, sigma: float | str = "auto") -> GaussianFeatures:
    """Fit the map. "auto" takes sigma as the median distance within which a twentieth of the points lie."""
    shuffled = np.random.default_rng(0).permutation(len(X))
    landmarks = X[shuffled[np.argsort(~labelled[shuffled], kind="stable")[:LANDMARKS]]]
    width = _auto_width(landmarks) if sigma == "auto" else as_positive("sigma", sigma)
    R, pivots, rank, _ = linalg.lapack.dpstrf(_gaussian(landmarks, landmarks, width), tol=1e-9)
    whitening = linalg.solve_triangular(R[:rank, :rank], np.eye(rank))
    return GaussianFeatures(width, landmarks[pivots[:rank] - 1], whitening, len(X) > LANDMARKS)


def _gaussian(X: np.ndarray, Z: np.ndarray, sigma: float) -> np.ndarray:
    squared, unit = _squared_distances(X, Z)
    # Beyond this ratio the kernel is 0 between any two points that float64 tells apart.
    return np.exp(-0.5 * min(unit / sigma, 1e100) ** 2 * squared)


def _auto_width(landmarks: np.ndarray) -> float:
    squared, unit = _squared_distances(landmarks, landmarks)
    rank = min(max(len(squared) // 20, 5), len(squared) - 1)
    reach = np.median(np.partition(squared, rank, axis=1)[:, rank])
    # Many equal points make that distance 0, up to rounding.
    return unit * float(np.sqrt(reach if reach > 1e-12 * squared.max() else squared.mean() or 1.0))


def _squared_distances(X: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the squared distances in a unit that keeps them from overflowing, and that unit."""
    centre, unit = Z.mean(axis=0), float(unit_of(Z))
    X, Z = (X - centre) / unit, (Z - centre) / unit
    return np.maximum((X**2).sum(axis=1)[:, None] - 2 * X @ Z.T + (Z**2).sum(axis=1), 0), unit
