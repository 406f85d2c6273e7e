"""Putting columns on a common scale."""

from dataclasses import dataclass

import numpy as np

from l1core.data.arrays import as_option

SCALINGS = ("auto", "none", "zscore", "range")
# Columns whose ranges differ more than this are taken to be in different units.
UNIT_RATIO = 4.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """A fitted column scaling; call it on the fitted points or on new ones."""

    method: str
    centre: np.ndarray | float = 0.0
    spread: np.ndarray | float = 1.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X if self.method == "none" else (X - self.centre) / self.spread


def suggest_scaling(X: np.ndarray) -> str:
    """Return "zscore" if the widest column dwarfs the typical one, and otherwise "none"."""
    ranges = np.ptp(X, axis=0)
    ranges = ranges[ranges > 0]
    mixed = len(ranges) > 1 and ranges.max() > UNIT_RATIO * np.quantile(ranges, 0.5, method="lower")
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
