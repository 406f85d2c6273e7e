"""From points to the lasso problems that the solvers see, and from their answers back."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_option, as_positive
from l1core.data.twins import Twins, find_twins
from l1core.lasso.kernels import NO_SELF, Form, standardise, standardise_and_key
from l1core.lasso.neighbours import local_widths, unit_of
from l1core.lasso.threads import Crew

# Below this, float64 cannot meet the optimality conditions to a millionth of lambda.
MIN_LAM = 1e-7
MAX_EDGES = 50_000_000
# Standardising rounds, so rows that are equal up to scale and shift differ by about this much.
TWIN_TOLERANCE = 1e-15


class Codes(NamedTuple):
    """A solver's answer for some nodes at one lambda each.

    ``weights`` is CSR, nodes x candidates. ``violation`` is the worst breach of the optimality conditions
    as a share of lambda. ``work`` holds whatever the solver counts.
    """

    weights: sparse.csr_matrix
    violation: float
    work: dict[str, int]


@dataclass(frozen=True, eq=False)
class Problem:
    """The lasso problems of one data set, at any lambda. Twins are merged: a node is a distinct row.

    Build one with `pose`. ``sigma`` is each node's width (None for the linear kernel), and the Gaussian
    points of ``form`` are in multiples of ``unit``. ``memo`` keeps what a solver prepares for next time.
    """

    form: Form
    twins: Twins
    l2: float
    sigma: np.ndarray | None
    unit: float
    local_factor: float | None
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"memo": {}}

    @property
    def size(self) -> int:
        return len(self.form.ridge)

    @property
    def kernel(self) -> str:
        return "linear" if self.sigma is None else "gaussian"

    def with_twins(self) -> Form:
        """The form in which a node may use its own twins; in `form` it must look beyond them."""
        others = self.twins.copies - 1
        return self.form._replace(own_ridge=np.where(others > 0, self.l2 / np.maximum(others, 1), NO_SELF))

    def with_new_points(self, X: np.ndarray) -> Form:
        """The form with the rows of ``X`` appended as further nodes, which are nobody's candidates."""
        form = self.form
        if self.sigma is None:
            points, gamma = standardise(X), np.zeros(len(X))
        else:
            points, gamma = X / self.unit, np.full(len(X), form.gamma[0])
            if self.local_factor is not None:
                gamma = _gamma(self.local_factor * local_widths(form.points, points))
        return form._replace(
            points=np.vstack([form.points, points]),
            gamma=np.r_[form.gamma, gamma],
            own_ridge=np.r_[form.own_ridge, np.full(len(X), NO_SELF)],
        )

    def unmerge(self, weights: sparse.csr_matrix, *, new_points: bool = False) -> sparse.csr_matrix:
        """Turn weights between nodes into weights between rows.

        A ridge spreads a node's weight evenly over its twins; without one, a single twin takes it all.
        """
        twins = self.twins
        if not twins.any:
            return weights
        edges = (weights if new_points else weights[twins.group]).tocoo()
        own = np.zeros(edges.nnz, bool) if new_points else twins.group[edges.row] == edges.col
        count = twins.copies[edges.col] - own if self.l2 else np.ones(edges.nnz, int)
        if count.sum() > MAX_EDGES:
            raise ValueError(
                f"Rows repeat so often that sharing weights among them takes {count.sum():,} edges, over the "
                f"limit of {MAX_EDGES:,}; remove the repeats or set l2=0."
            )
        start = np.zeros(edges.nnz, int) if new_points else twins.rank[edges.row] + own
        entry, column = twins.fan_out(edges.col, start, count)
        row = edges.row[entry]
        values = (edges.data / count)[entry] * twins.sign[column] * (1 if new_points else twins.sign[row])
        return sparse.csr_matrix((values, (row, column)), shape=(edges.shape[0], len(twins.group)))


def _gamma(sigma: np.ndarray) -> np.ndarray:
    # The clip changes no similarity that float64 can tell from 0 or 1, and keeps gamma finite and positive.
    return 0.5 / np.clip(sigma, 1e-120, 1e120) ** 2


def pose(
    X: np.ndarray,
    kernel: str = "linear",
    *,
    sigma: float | str = "auto",
    sigma_factor: float = 1.0,
    l2: float = 0.0,
    positive: bool = False,
    crew: Crew | None = None,
) -> Problem:
    """Set up, for each row p of a checked ``X``, the problem

        minimise  w'(K + l2 I)w / 2 - K[p].w + lam |w|_1   with w[p] = 0, and w >= 0 if ``positive``.

    The linear K holds the correlations between rows. With l2 = 0 that is scikit-learn's ``Lasso`` with
    ``alpha=lam`` and no intercept, on rows of mean 0 and variance 1. The Gaussian K is
    ``exp(-|x - z|^2 / (2 s^2))`` with s = ``sigma_factor * sigma``; "auto" gives each node its own width.
    """
    l2 = as_positive("l2", l2, or_zero=True)
    factor = as_positive("sigma_factor", sigma_factor)
    width = None if isinstance(sigma, str) and sigma == "auto" else as_positive("sigma", sigma)
    linear = as_option("kernel", kernel, ("linear", "gaussian")) == "linear"
    unit = 1.0 if linear else unit_of(X)
    points, keys = standardise_and_key(X, crew or Crew()) if linear else (X / unit, None)
    twins = find_twins(
        points, tolerance=TWIN_TOLERANCE * linear, either_sign=linear and not positive, keys=keys
    )
    if twins.any:
        points = points[twins.first]
    n = len(points)
    if linear:
        widths, gamma = None, np.zeros(n)
    else:
        widths = factor * (local_widths(points) * unit if width is None else np.full(n, width))
        gamma = _gamma(widths / unit)
    form = Form(points, gamma, l2 / twins.copies, np.full(n, NO_SELF), bool(positive))
    return Problem(form, twins, l2, widths, unit, factor if width is None else None)
