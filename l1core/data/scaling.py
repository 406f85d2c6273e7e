"""Putting columns of numbers on a common scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import split_rows
from l1core.data.arrays import as_dense

# Columns share a unit if enough of them reach this share of the widest one's inner range.
SAME_UNIT = 1 / 6
# The share of a column's distinct values that its inner range leaves out at each end.
TAIL = 0.05
# The robust scaling turns from linear to logarithmic at this many typical distances from the median.
KNEE = 3.0
# Beside a 0/1 column's 1: a column's range under the robust scaling, and the widest inner one under the common.
RANGE = 2.0
# With fewer values than this a column is partly a category, and its range falls to 1 at two values.
MANY_VALUES = 10


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map x -> (x - centre) / spread, where ``knee * asinh(d / knee)`` replaces d = x - centre if knee is finite.

    Each field has one entry a column. Sparse rows are shifted so that 0 stays 0, which changes no distance.
    """

    centre: np.ndarray
    spread: np.ndarray
    knee: np.ndarray

    @classmethod
    def identity(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns), np.full(columns, np.inf))

    @property
    def is_identity(self) -> bool:
        return bool(not self.centre.any() and (self.spread == 1).all() and np.isinf(self.knee).all())

    def __call__(self, X: Any) -> Any:
        if self.is_identity:
            return X
        if not sparse.issparse(X):
            return _bend(X - self.centre, self.knee) / self.spread
        at, origin = X.indices, _bend(-self.centre, self.knee)
        values = (_bend(X.data - self.centre[at], self.knee[at]) - origin[at]) / self.spread[at]
        return sparse.csr_matrix((values, X.indices, X.indptr), shape=X.shape, copy=True)

    def inverse(self, points: np.ndarray) -> np.ndarray:
        """Return the dense rows that are scaled to these points."""
        return _bend(points * self.spread, self.knee, np.sinh) + self.centre


def _bend(offsets: np.ndarray, knee: np.ndarray, curve: np.ufunc = np.arcsinh) -> np.ndarray:
    """Apply the curve, in place, to the columns that have a knee."""
    bent = np.isfinite(knee)
    offsets[..., bent] = knee[bent] * curve(offsets[..., bent] / knee[bent])
    return offsets


def fit_scaling(X: Any, method: str, scaled: np.ndarray) -> Scaling:
    """Fit one of `METHODS` to the columns that ``scaled`` marks, passing over NaN. The others stay as they are."""
    scaling = Scaling.identity(X.shape[1])
    if scaled.any():
        fitted = METHODS[method](as_dense(X if scaled.all() else X[:, scaled]))
        scaling.centre[scaled], scaling.spread[scaled], scaling.knee[scaled] = fitted
    return scaling


def inner_range(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each column's lowest and highest value, once its most extreme distinct values are left out.

    Counting a value once lets neither a much-used code such as 9999 nor a mass of zeros decide.

    >>> inner_range(np.array([[1.0], [2], [3], [4], [9999], [9999], [9999]]))
    (array([2.]), array([4.]))
    """
    values, columns = np.sort(np.ascontiguousarray(X.T)), np.arange(X.shape[1])
    rank = np.zeros(values.shape, np.int32)
    np.cumsum(values[:, 1:] > values[:, :-1], axis=1, out=rank[:, 1:])
    last = rank[:, -1]

    def value_at(ranks: np.ndarray) -> np.ndarray:
        return values[columns, (rank >= ranks[:, None]).argmax(axis=1)]

    dropped = np.minimum(np.ceil(TAIL * last), last // 2).astype(np.int32)
    low, high = value_at(dropped), value_at(last - dropped)
    # Of three values only the middle one is left, so it keeps the nearer of the others.
    lowest, highest, three = values[:, 0], value_at(last), last == 2
    downwards = low - lowest < highest - high
    return np.where(three & downwards, lowest, low), np.where(three & ~downwards, highest, high)


def share_a_unit(X: np.ndarray) -> bool:
    """Whether M^0.85 of the M columns that vary are about as wide as the widest: all of 4, 19 of 30, 289 of 784.

    The share falls with M because images and spectra have quiet margins, and scaling those up would add noise.
    """
    low, high = np.hstack(split_rows(lambda start, end: inner_range(X[:, start:end]), X.T.shape))
    widths = (high - low)[high > low]
    return bool(np.sum(widths >= SAME_UNIT * widths.max(initial=0)) >= len(widths) ** 0.85)


def _range(X: np.ndarray) -> tuple[Any, ...]:
    low = np.nanmin(X, axis=0)
    span = np.nanmax(X, axis=0) - low
    return low, np.where(span > 0, span, 1.0), np.inf


def _zscore(X: np.ndarray) -> tuple[Any, ...]:
    low, span, _ = _range(X)
    unit = (X - low) / span  # squares of the raw values could overflow
    spread = span * np.nanstd(unit, axis=0)
    return low + span * np.nanmean(unit, axis=0), np.where(spread > 0, spread, 1.0), np.inf


def _common(X: np.ndarray) -> tuple[Any, ...]:
    low, high = inner_range(X)
    return (low + high) / 2, (high - low).max() / RANGE or 1.0, np.inf


def _robust(X: np.ndarray) -> tuple[Any, ...]:
    centre = np.nanmedian(X, axis=0)
    distance = np.abs(X - centre)
    varies = (distance > 0).any(axis=0)
    knee = np.full(len(centre), np.inf)
    knee[varies] = KNEE * np.nanmedian(np.where(distance > 0, distance, np.nan)[:, varies], axis=0)
    bent = _bend(X - centre, knee)
    low, high = inner_range(bent)
    # A value further from the inner range than that is wide is wild, and does not count in the range.
    tame = np.where((bent >= 2 * low - high) & (bent <= 2 * high - low), bent, np.nan)
    span = np.nanmax(tame, axis=0) - np.nanmin(tame, axis=0)
    values = 1 + np.sum(np.diff(np.sort(tame, axis=0), axis=0) > 0, axis=0)
    return centre, np.where(varies, span / np.interp(values, (2, MANY_VALUES), (1, RANGE)), 1.0), knee


METHODS = {"robust": _robust, "common": _common, "zscore": _zscore, "range": _range}
