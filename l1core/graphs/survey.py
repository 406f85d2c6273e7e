"""Measuring on a sample of the points which kind of graph suits them."""

from dataclasses import dataclass
from functools import cached_property, partial
from operator import call
from typing import Any

import numpy as np

from l1core._numeric.work import parallel_map, stage
from l1core.data.arrays import SPARSE_SHARE, as_dense, filled_share, row_squares
from l1core.data.preparation.signs import UNCHOSEN, unchosen_share
from l1core.graphs.subspaces import subspace_noise
from l1core.lasso.design import standardise
from l1core.neighbors.search import column_ranges, near_unit

# The survey follows PROBES points among CANDIDATES, and looks at their RANK best partners.
PROBES, CANDIDATES, RANK = 128, 2500, 20
# A probe is rebuilt from this many others, with this ridge, and tested on at most this many columns.
PARTNERS, RIDGE, TESTED_COLUMNS = 10, 0.05, 512
# The least gain for an L1 graph. Heavy noise brings any gain close to 1, so about level will do; but in a mixed
# table sums can gain a little just by the relations between its 0/1 columns.
LEAST_GAIN, LEAST_MIXED_GAIN = 0.97, 1.05
# A neighbour nearer than this share of the typical distance is a noisy copy.
NEAR_COPY = 0.03


@dataclass(frozen=True, eq=False)
class Survey:
    """What a random ``sample`` of distinct points shows. ``unlike`` says whether their columns are of unlike kinds."""

    sample: Any
    unlike: bool

    @cached_property
    def mixed(self) -> bool:
        """Whether this is a table of unlike columns or of yes and no, whose rows correlate by chance."""
        if self.unlike or self.sparse:
            return self.unlike
        X = self._points
        return len(np.unique(X[0])) <= 2 and bool(((X.min() == X) | (X.max() == X)).all())

    @cached_property
    def sparse(self) -> bool:
        return filled_share(self.sample) < SPARSE_SHARE and self.sample.shape[0] > RANK

    @cached_property
    def _points(self) -> np.ndarray:
        """The sample in a unit that keeps squares in range."""
        return near_unit(as_dense(self.sample))[0]

    @cached_property
    def has_hubs(self) -> bool:
        """Whether a few points are the neighbours of so many that the others go unchosen."""
        return unchosen_share(self._points[:1000]) > UNCHOSEN

    @property
    def rebuilds(self) -> bool:
        """Whether sums of other points predict a point about as well as its neighbours do, or better."""
        return self.gain > (LEAST_MIXED_GAIN if self.mixed else LEAST_GAIN)

    @cached_property
    def gain(self) -> float:
        """The typical point's squared error as the mean of its neighbours, over that as a weighted sum of partners.

        Both are found on half of the columns and judged on the other half, where fitting by chance gains nothing.
        """
        X = self._points
        columns = np.random.default_rng(0).permutation(np.flatnonzero(column_ranges(X)))[:TESTED_COLUMNS]
        if len(X) <= PARTNERS + 1 or len(columns) < 6:
            return 0.0
        with stage(0, 0):
            one, other = parallel_map(partial(X.take, axis=1), [columns[::2], columns[1::2]])
            averaged, rebuilt = np.sum(parallel_map(_errors, [(one, other), (other, one)]), axis=0)
        return float(np.median(averaged / np.maximum(rebuilt, 1e-100)))

    @cached_property
    def kernel(self) -> str:
        """The L1 graph's kernel: "linear" where correlations between rows show the structure, or else "gaussian".

        The linear kernel is blind to a row's level, size and sign. It is chosen if partners rebuild the points and
        either are `_telling_partners` or, as on a clean union of subspaces, rebuild them almost exactly.
        """
        if self.mixed:
            return "gaussian"
        # Sparse rows that share no column are all equally far apart, and the Gaussian kernel would join them all.
        if self.sparse:
            return "linear"
        if not self.rebuilds:
            return "gaussian"
        unit = standardise(self._points)
        with stage(0, 0):
            distance, similar = parallel_map(
                call, [partial(_squared_distances, self._points), partial(_correlations, unit)]
            )
        # A point with a copy would be rebuilt from that alone, and the graph would fall into pieces.
        if np.median(distance.min(axis=1)) < NEAR_COPY**2 * np.median(distance[:, :PROBES]):
            return "gaussian"
        if _telling_partners(similar, distance):
            return "linear"
        return "gaussian" if subspace_noise(unit, np.arange(len(unit))) is None else "linear"


def _telling_partners(similar: np.ndarray, distance: np.ndarray) -> bool:
    """Whether the typical probe has a partner correlated at 0.75 or more, and partners show the structure.

    They do if they are also near (images), or are far apart but span far fewer dimensions than the whole (subspaces).
    """
    ranked = np.sort(similar, axis=1)
    if np.median(ranked[:, -1]) < 0.75:
        return False
    nearer = np.sum(distance < np.take_along_axis(distance, similar.argmax(axis=1)[:, None], 1), axis=1)
    if np.quantile(nearer, 0.9) <= max(5, 0.05 * similar.shape[1]):
        return True
    # On a subspace of d dimensions, 1 - correlation grows with a partner's rank r as r^(2 / (d - 1)), while
    # the mean squared correlation of points spread over D dimensions is 1 / D.
    rank = min(RANK, similar.shape[1] - 1)
    gaps = np.maximum(1 - ranked[:, [-rank, -1]], 1e-12)
    local = 1 + 2 * np.log(rank) / max(np.median(np.log(gaps[:, 0] / gaps[:, 1])), 1e-12)
    return bool(local * np.mean(similar**2) < 0.75)


def _correlations(unit: np.ndarray) -> np.ndarray:
    """The size of each probe's correlation with every other standardised point, and 0 for itself."""
    similar = np.abs(unit[:PROBES] @ unit.T)
    np.fill_diagonal(similar, 0)
    return similar


def _squared_distances(X: np.ndarray) -> np.ndarray:
    """From each probe to every other point, and infinite to itself."""
    X = X - X[0]
    squares = row_squares(X)
    distance = squares[:PROBES, None] + squares - 2 * X[:PROBES] @ X.T
    np.fill_diagonal(distance, np.inf)
    return distance


def _errors(halves: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return _averaging_errors(*halves), _rebuilding_errors(*halves)


def _averaging_errors(seen: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    neighbours = np.argpartition(_squared_distances(seen), PARTNERS, axis=1)[:, :PARTNERS]
    return row_squares(hidden[neighbours].mean(axis=1) - hidden[:PROBES])


def _rebuilding_errors(seen: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    level = seen.mean(axis=1, keepdims=True)
    size = np.maximum(np.sqrt(row_squares(seen - level)), 1e-100)[:, None]
    seen, hidden = (seen - level) / size, (hidden - level) / size
    partners = np.argpartition(-_correlations(seen), PARTNERS, axis=1)[:, :PARTNERS]
    parts = seen[partners]
    weights = np.linalg.solve(parts @ parts.mT + RIDGE * np.eye(PARTNERS), parts @ seen[:PROBES, :, None])
    return row_squares(((weights * hidden[partners]).sum(axis=1) - hidden[:PROBES]) * size[:PROBES])
