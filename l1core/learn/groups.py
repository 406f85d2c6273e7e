"""Means over groups of points: the components of a graph, and the copies of a repeated row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.twins import find_twins
from l1core.graphs.affinity import TWIN_LINKS
from l1core.graphs.laplacian import reciprocal
from l1core.learn.inputs import as_coordinates


def component_means(values: np.ndarray, weights: np.ndarray, component: np.ndarray) -> np.ndarray:
    """Return for each node the weighted mean of ``values`` over its component, or 0 if that has no weight."""
    weights = weights * reciprocal(np.bincount(component, weights))[component]
    return (sparse.csr_array((weights, (component, np.arange(len(values))))) @ values)[component]


@dataclass(frozen=True, eq=False)
class Repeats:
    """The unlabelled copies of much-repeated rows, marked by ``pooled``, and each row's ``group`` of copies.

    A sparse graph joins such a row to only a few of its copies, so a label on another row can be nearer than
    one on its own. Propagation therefore treats the copies as one point.
    """

    pooled: np.ndarray
    group: np.ndarray

    def hold(self, Y: np.ndarray) -> np.ndarray:
        """Give the pooled rows the mean of the labels on their copies, if there are any."""
        return self._pool(Y, Y.sum(axis=1) > 0)

    def average(self, values: np.ndarray) -> np.ndarray:
        """Give the pooled copies of each row the mean of their values."""
        return self._pool(values, self.pooled)

    def _pool(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        if not self.pooled.any():
            return values
        return np.where(self.pooled[:, None], component_means(values, among, self.group), values)


def find_repeats(points: Any, Y: np.ndarray) -> Repeats:
    """Find the `Repeats` among points with encoded labels; there are none if ``points`` is None."""
    if points is None:
        return Repeats(np.zeros(len(Y), bool), np.arange(len(Y)))
    twins = find_twins(as_coordinates(points, len(Y)))
    return Repeats((twins.copies[twins.group] > TWIN_LINKS) & (Y.sum(axis=1) == 0), twins.group)
