"""Rows that repeat each other, and an order of the rows that depends only on their values."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import row_peaks


@dataclass(frozen=True, eq=False)
class Duplicates:
    """Rows grouped by equality: row ``i`` is ``sign[i]`` times row ``first[group[i]]``.

    `find_duplicates` numbers groups by first appearance, so without repeats ``group`` and ``first`` count 0, 1, 2...
    ``key`` is each group's product with `key_probe`.
    """

    first: np.ndarray
    group: np.ndarray
    sign: np.ndarray
    key: np.ndarray

    @property
    def any(self) -> bool:
        return len(self.first) < len(self.group)

    @cached_property
    def copies(self) -> np.ndarray:
        """The size of each group."""
        return np.bincount(self.group)

    @cached_property
    def order(self) -> np.ndarray:
        """The groups, shuffled in a way that the order of the rows does not change.

        Ties that are broken in this order, and samples taken from its start, are the same however a table is sorted.
        """
        return np.argsort(self.key)[np.random.default_rng(0).permutation(len(self.key))]

    def reordered(self) -> "Duplicates":
        """Return the same groups, numbered in `order`."""
        return Duplicates(
            self.first[self.order], np.argsort(self.order)[self.group], self.sign, self.key[self.order]
        )

    @cached_property
    def _by_group(self) -> tuple[np.ndarray, np.ndarray]:
        return np.argsort(self.group, kind="stable"), np.cumsum(self.copies) - self.copies

    @cached_property
    def rank(self) -> np.ndarray:
        """Each row's place within its group."""
        order, starts = self._by_group
        return np.argsort(order) - starts[self.group]

    def fan_out(
        self, groups: np.ndarray, start: np.ndarray, count: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """List ``count[e]`` rows of each ``groups[e]``, going round from place ``start[e]``: (e, row)."""
        order, starts = self._by_group
        entry = np.repeat(np.arange(len(groups)), count)
        place = start[entry] + np.arange(len(entry)) - (np.cumsum(count) - count)[entry]
        return entry, order[starts[groups[entry]] + place % self.copies[groups[entry]]]


@lru_cache(maxsize=8)
def key_probe(columns: int) -> np.ndarray:
    """A row's key is its product with this vector."""
    return np.random.default_rng(0).standard_normal(columns)


def find_duplicates(
    X: Any, *, tolerance: float = 0.0, either_sign: bool = False, keys: np.ndarray | None = None
) -> Duplicates:
    """Group the rows that differ by at most ``tolerance`` in every column (and in sign, if asked).

    >>> find_duplicates(np.array([[1.0, 2.0], [3.0, 4.0], [1.0, 2.0]])).group
    array([0, 1, 0])
    """
    # Equal rows have equal keys, so only neighbours in the sorted keys need comparing.
    # einsum, unlike BLAS, sums every row in the same order.
    n, probe = X.shape[0], key_probe(X.shape[1])
    if keys is None:
        keys = X @ probe if sparse.issparse(X) else np.einsum("ij,j->i", X, probe)
    sign = np.where(keys < 0, -1.0, 1.0) if either_sign else np.ones(n)
    key = keys * sign
    order = np.argsort(key)
    run = np.cumsum(np.diff(key[order], prepend=-np.inf) > tolerance * np.abs(probe).sum())
    leader = np.arange(n)
    shared = np.bincount(run)[run] > 1
    rows, run = order[shared], run[shared]
    while len(rows):
        lowest = np.full(run[-1] + 1, n)
        np.minimum.at(lowest, run, rows)
        head = lowest[run]
        same = row_peaks(X[rows] - sparse.diags(sign[rows] * sign[head]) @ X[head]) <= tolerance
        leader[rows[same]] = head[same]
        rows, run = rows[~same], run[~same]
    leads = leader == np.arange(n)
    return Duplicates(np.flatnonzero(leads), (np.cumsum(leads) - 1)[leader], sign * sign[leader], key[leads])


def sample_distinct(X: Any, size: int) -> np.ndarray:
    """Return at most ``size`` random rows, no two equal, whose values do not depend on the order of the rows."""
    return find_duplicates(X).reordered().first[:size]
