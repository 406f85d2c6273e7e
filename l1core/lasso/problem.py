"""From points to the lasso problems that the solvers see, and from their answers back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.vectors import aligned
from l1core.data.arrays import MAX_EDGES, as_option, as_positive
from l1core.data.duplicates import Duplicates, find_duplicates
from l1core.lasso.design import NO_SELF, Design, standardise, standardise_and_key
from l1core.neighbors.search import in_unit, local_widths, unit_of

# Below this, float64 cannot meet the optimality conditions to a millionth of lambda.
MIN_LAM = 1e-7
# Standardising rounds, so rows that are equal up to scale and shift differ by about this much.
DUPLICATE_TOLERANCE = 1e-15
# The most neighbours of a node whose support the rank does not bound.
MAX_DENSE_SUPPORT = 1000


class TooDense(ValueError):
    def __str__(self) -> str:
        return (
            f"A point needs more than {MAX_DENSE_SUPPORT:,} neighbours at these settings, which is no longer a "
            "sparse graph; raise lam, or lower sigma or l2."
        )


class Codes(NamedTuple):
    """A solver's answer for some nodes at one lambda each.

    ``weights`` is CSR, nodes x candidates. ``violation`` is the largest violation of the optimality conditions
    as a share of lambda. ``work`` holds whatever the solver counts. The rows of nodes that are not
    ``finished`` are empty.
    """

    weights: sparse.csr_matrix
    violation: float
    work: dict[str, int]
    finished: np.ndarray | None = None

    @property
    def crowded(self) -> np.ndarray | None:
        """Unless the solver was stopped, the nodes that it left are those that need too many neighbours."""
        return None if self.finished is None else ~self.finished


@dataclass(frozen=True, eq=False)
class Problem:
    """The lasso problems of one data set, at any lambda. Duplicates are merged: a node is a distinct row.

    Build one with `make_problem`. ``sigma`` is each node's width (None for the linear kernel), and the Gaussian
    points of ``design`` are in multiples of ``unit``. ``empty`` marks the node of the empty rows, if there is one.
    ``memo`` keeps what a solver prepares for next time.
    """

    design: Design
    duplicates: Duplicates
    l2: float
    sigma: np.ndarray | None
    unit: float
    local_factor: float | None
    empty: np.ndarray
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"memo": {}}

    @property
    def size(self) -> int:
        return len(self.design.ridge)

    @property
    def kernel(self) -> str:
        return "gaussian" if self.design.gaussian else "linear"

    def with_duplicates(self) -> Design:
        """The design in which a node may use its own duplicates; in `design` it must look beyond them."""
        others = self.duplicates.copies - 1
        return self.design._replace(own_ridge=np.where(others > 0, self.l2 / np.maximum(others, 1), NO_SELF))

    def with_new_points(self, X: np.ndarray) -> Design:
        """The design with the rows of ``X`` appended as further nodes, which are nobody's candidates."""
        design = self.design
        if not design.gaussian:
            points, gamma = standardise(X), np.zeros(len(X))
        else:
            points, gamma = X / self.unit, np.full(len(X), design.gamma[0])
            if self.local_factor is not None:
                gamma = _gamma(self.local_factor * local_widths(design.points, points))
        return design._replace(
            points=np.vstack([design.points, points]),
            gamma=np.r_[design.gamma, gamma],
            own_ridge=np.r_[design.own_ridge, np.full(len(X), NO_SELF)],
        )

    def unmerge(self, weights: sparse.csr_matrix, *, new_points: bool = False) -> sparse.csr_matrix:
        """Turn weights between nodes into weights between rows.

        A ridge spreads a node's weight evenly over its duplicates; without one, a single duplicate takes it all.
        """
        duplicates = self.duplicates
        if not duplicates.any:
            return weights
        edges = (weights if new_points else weights[duplicates.group]).tocoo()
        own = np.zeros(edges.nnz, bool) if new_points else duplicates.group[edges.row] == edges.col
        count = duplicates.copies[edges.col] - own if self.l2 else np.ones(edges.nnz, int)
        if count.sum() > 2 * MAX_EDGES:
            raise ValueError(
                f"Rows repeat so often that sharing weights among them takes {count.sum() // 2:,} edges, over the "
                f"limit of {MAX_EDGES:,}; remove the repeats or set l2=0."
            )
        start = np.zeros(edges.nnz, int) if new_points else duplicates.rank[edges.row] + own
        entry, column = duplicates.fan_out(edges.col, start, count)
        row = edges.row[entry]
        values = (
            (edges.data / count)[entry]
            * duplicates.sign[column]
            * (1 if new_points else duplicates.sign[row])
        )
        return sparse.csr_matrix((values, (row, column)), shape=(edges.shape[0], len(duplicates.group)))


def _gamma(sigma: np.ndarray) -> np.ndarray:
    # The clip changes no similarity that float64 can tell from 0 or 1, and keeps gamma finite and positive.
    return 0.5 / np.clip(sigma, 1e-120, 1e120) ** 2


def make_problem(
    X: np.ndarray,
    kernel: str = "linear",
    *,
    sigma: float | str = "auto",
    sigma_factor: float = 1.0,
    l2: float = 0.0,
    positive: bool = False,
    empty: np.ndarray | None = None,
    widths: np.ndarray | None = None,
) -> Problem:
    """Set up, for each row p of a checked ``X``, the problem

        minimise  w'(K + l2 I)w / 2 - K[p].w + lam |w|_1   with w[p] = 0, and w >= 0 if ``positive``.

    The linear K holds the correlations between rows. With l2 = 0 that is scikit-learn's ``Lasso`` with
    ``alpha=lam`` and no intercept, on rows of mean 0 and variance 1. The Gaussian K is
    ``exp(-|x - z|^2 / (2 s^2))`` with s = ``sigma_factor * sigma``; "auto" gives each node its own width.
    The rows that ``empty`` marks are zero, and are similar to no other row. The other rows' own ``widths``
    save a search for them.
    """
    l2 = as_positive("l2", l2, or_zero=True)
    factor = as_positive("sigma_factor", sigma_factor)
    width = None if isinstance(sigma, str) and sigma == "auto" else as_positive("sigma", sigma)
    linear = as_option("kernel", kernel, ("linear", "gaussian")) == "linear"
    unit = 1.0 if linear else unit_of(X)
    points, keys = standardise_and_key(X) if linear else (in_unit(X, unit), None)
    tolerance = DUPLICATE_TOLERANCE if linear else 0.0
    duplicates = find_duplicates(points, tolerance=tolerance, either_sign=linear and not positive, keys=keys)
    if duplicates.any:
        distinct = aligned((len(duplicates.first), X.shape[1]), float)
        points = np.take(
            points, duplicates.first, axis=0, out=distinct, mode="clip"
        )  # the default mode buffers
    n = len(points)
    empty = np.zeros(len(X), bool) if empty is None else empty
    apart = empty[duplicates.first]
    if linear:
        sigmas, gamma = None, np.zeros(n)
    else:
        sigmas = np.full(n, width or unit)
        if width is None and widths is None:
            sigmas[~apart] = local_widths(points[~apart]) * unit
        elif width is None:
            sigmas[duplicates.group[~empty]] = widths
        sigmas *= factor
        if apart.any():
            # At 40 widths from the others the kernel is exactly 0.
            points[apart, 0] = points[:, 0].max() + 40 * sigmas.max() / unit
        gamma = _gamma(sigmas / unit)
    design = Design(points, gamma, l2 / duplicates.copies, np.full(n, NO_SELF), bool(positive), not linear)
    return Problem(design, duplicates, l2, sigmas, unit, factor if width is None else None, apart)
