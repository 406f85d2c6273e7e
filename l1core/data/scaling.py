"""Putting columns on a common scale."""

from dataclasses import dataclass

import numpy as np

from l1core.data.arrays import as_option

SCALINGS = ("auto", "none", "zscore", "range")
# From this many columns on, data is usually one measurement repeated: pixels, spectra, embeddings.
WIDE = 32


@dataclass(frozen=True, eq=False)
class Scaling:
    """A fitted column scaling; call it on the fitted points or on new ones."""

    method: str
    centre: np.ndarray | float = 0.0
    spread: np.ndarray | float = 1.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X if self.method == "none" else (X - self.centre) / self.spread


def suggest_scaling(X: np.ndarray) -> str:
    """Return "zscore" if the columns seem to be in different units, and otherwise "none".

    They do if the widest range is over 4 times the lower quartile of the ranges or, for wide data, over 10
    times their median: an image's border pixels vary little, and scaling them up would only add noise.
    """
    ranges = np.ptp(X, axis=0)
    ranges = ranges[ranges > 0]
    ratio, quantile = (10, 0.5) if X.shape[1] >= WIDE else (4, 0.25)
    mixed = len(ranges) > 1 and ranges.max() > ratio * np.quantile(ranges, quantile, method="lower")
    return "zscore" if mixed else "none"


def fit_scaling(X: np.ndarray, method: str = "auto") -> Scaling:
    """Fit "none", "zscore" (mean 0, variance 1), "range" (0 to 1) or "auto"; a constant column becomes 0."""
    if as_option("scale", method, SCALINGS) == "auto":
        method = suggest_scaling(X)
    if method == "none":
        return Scaling(method)
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    varies = span > 0
    span[~varies] = 1.0
    if method == "range":
        return Scaling(method, low, span)
    unit = (X - low) / span  # squares of the raw values could overflow
    return Scaling(method, low + span * unit.mean(axis=0), np.where(varies, span * unit.std(axis=0), 1.0))
