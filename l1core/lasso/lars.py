"""LARS-lasso: the solution is piecewise linear in lambda (Efron, Hastie, Johnstone, Tibshirani 2004)."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy, dot, subtract_rows
from l1core._numeric.work import stop_flag
from l1core.data.arrays import as_points, as_positive
from l1core.lasso.design import NO_SELF, Design, is_candidate, magnitude, similarities
from l1core.lasso.jobs import (
    UNFINISHED,
    Job,
    Rows,
    allocate_rows,
    as_matrix,
    flattened,
    growing_supports,
    keep,
    run_jobs,
)
from l1core.lasso.problem import Codes
from l1core.lasso.scan import SCORES, STEPS, Scan, allocate_scan, finish, score_outside
from l1core.lasso.support import Support, admit, drop, l1_norm, solve_gram

ENTERS, LEAVES, ENDS = 1, -1, 0
NO_BUDGET = 1e300
# A score or weight within this share of the terms that made it cannot be told from zero.
NOISE = 1e-13


@dataclass(frozen=True, eq=False)
class LarsPath:
    """The knots of a lasso path, from all zeros to the end point. It is linear between them.

    Attributes
    ----------
    knots : CSR, knots x columns: the coefficients. ``coefs`` is this as an array, ``coef`` its last row.
    lams, norms : each knot's lambda and L1 norm. Tied events have a knot each, at the same lambda.
    events, columns : at each knot, ``columns[i]`` enters (``events[i]`` is 1) or leaves (-1).
        The last knot is the end point, with event 0 and column -1.
    """

    knots: sparse.csr_matrix
    lams: np.ndarray
    events: np.ndarray
    columns: np.ndarray

    @property
    def coefs(self) -> np.ndarray:
        return self.knots.toarray()

    @property
    def coef(self) -> np.ndarray:
        return self.knots[-1].toarray()[0]

    @property
    def norms(self) -> np.ndarray:
        return abs(self.knots) @ np.ones(self.knots.shape[1])


class _Log(NamedTuple):
    """Room for the first knots of a path."""

    rows: Rows
    lams: np.ndarray
    events: np.ndarray
    columns: np.ndarray


def _allocate_log(knots: int, support: Support) -> _Log:
    return _Log(allocate_rows(knots, len(support.member)), np.empty(knots), *np.empty((2, knots), np.int64))


@hot
def _size(s: Support, values: np.ndarray, lengths: np.ndarray) -> float:
    """The total length of the terms of a combination of the support's points."""
    total = 0.0
    for a in range(s.size[0]):
        total += abs(values[a]) * lengths[s.member[a]]
    return total


@hot
def _next_event(
    design: Design, p: int, s: Support, scan: Scan, lam: float, end: float
) -> tuple[float, int, int]:
    """Return how far lambda falls to the next knot, the event there, and its candidate.

    Only what would be wrong at ``end`` by more than rounding makes an event, which keeps out every column
    in the span of the support. Of tied events the lowest candidate goes first: Murty's rule against cycling.
    """
    lengths = scan.lengths
    span, noise = lam - end, NOISE * (1 + _size(s, s.weight, lengths))
    fall, event, who = span, ENDS, -1
    for a in range(s.size[0]):
        u, size, rate = s.member[a], abs(s.weight[a]), -s.mark[a] * s.direction[a]
        if (span * rate - size) * lengths[u] > noise:
            at = size / rate
            if at < fall or (at == fall and u < who):
                fall, event, who = at, LEAVES, u
    final_noise = noise + NOISE * span * _size(s, s.direction, lengths)
    for u in range(len(scan.score)):
        final = scan.score[u] + span * scan.spare[u]
        excess = magnitude(design, final) - end
        if excess > final_noise * lengths[u] and is_candidate(design, p, u):
            slack = lam - (scan.score[u] if final > 0 else -scan.score[u])
            at = span * slack / (slack + excess) if slack > noise * lengths[u] else 0.0
            if at < fall or (at == fall and u < who):
                fall, event, who = at, ENTERS, u
    return fall, event, who


@hot
def _follow(
    design: Design, p: int, end: float, budget: float, s: Support, scan: Scan, log: _Log, stop: np.ndarray
) -> int:
    """Follow node p's path until lambda falls to ``end`` or the L1 norm meets the budget.

    Return the number of knots, or 0 if stopped or out of room. ``s.mark`` holds the signs, and ``scan.spare``
    how fast each score outside the support changes as lambda falls.
    """
    s.size[:] = 0
    lam, rates, lengths = max(score_outside(design, p, s, scan)[1], end), scan.spare, scan.lengths
    for knot in range(50 * len(s.member)):
        k = s.size[0]
        solve_gram(s, s.mark)
        rates[:] = 0.0
        subtract_rows(rates, scan.columns, scan.everyone[:k], s.direction)
        for u in s.member[:k]:
            scan.score[u] = rates[u] = 0.0
        fall, event, who = _next_event(design, p, s, scan, lam, end)
        left, growth = budget - l1_norm(s), dot(s.mark[:k], s.direction)
        if fall * growth >= left:
            fall, event, who = max(left, 0.0) / growth if k else 0.0, ENDS, -1
        entering = math.copysign(1.0, scan.score[who] + (lam - end) * rates[who])
        lam = end if fall == lam - end else lam - fall
        for u in range(len(rates)):
            scan.score[u] += fall * rates[u]
        noise = NOISE * (1 + _size(s, s.weight, lengths))
        for a in range(k):
            weight = s.weight[a] + fall * s.direction[a]
            s.weight[a] = weight if weight * s.mark[a] * lengths[s.member[a]] > noise else 0.0
        if event == LEAVES:
            a = 0
            while s.member[a] != who:
                a += 1
            scan.score[who] = lam * s.mark[a]
            copy(scan.columns[a], scan.columns[k - 1])
            drop(s, a)
        if knot < len(log.lams):
            keep(log.rows, knot, s)
            log.lams[knot], log.events[knot], log.columns[knot] = lam, event, who
        if event == ENDS:
            return knot + 1
        if stop[0] or (event == ENTERS and not admit(design, p, s, who, 0.0)):
            break
        if event == ENTERS:
            s.mark[k] = entering
            similarities(scan.columns[k], design, p, who, scan.everyone)
    return 0


@hot
def _solve_job(design: Design, job: Job, s: Support, scan: Scan, log: _Log) -> None:
    for i in range(len(job.nodes)):
        if job.violation[i] == UNFINISHED:
            knots = _follow(design, job.nodes[i], job.lam[i], NO_BUDGET, s, scan, log, job.stop)
            job.tally[STEPS] += knots
            job.tally[SCORES] += knots * len(scan.score)
            if not knots or not finish(design, job, i, s, scan):
                return


def solve(design: Design, nodes: np.ndarray, lam: np.ndarray, stop: np.ndarray) -> Codes:
    """Code ``nodes[i]`` at ``lam[i]``. Counts ``scores``, ``knots``, and final ``corrections``."""

    def work(job: Job, support: Support) -> None:
        _solve_job(design, job, support, allocate_scan(design, support), _allocate_log(0, support))

    return run_jobs(work, ("scores", "knots", "corrections"), design, nodes, lam, stop)


def node_path(design: Design, p: int, lam: float, budget: float = NO_BUDGET) -> LarsPath:
    """The path of node p, whose point is no longer than about 1, down to ``lam`` or up to the budget."""
    n, stop = len(design.ridge), stop_flag()
    lengths = np.ones(n) if design.gaussian else np.linalg.norm(design.points[:n], axis=1)
    for support in growing_supports():
        log = _allocate_log(4 * len(support.member), support)
        scan = allocate_scan(design, support)._replace(lengths=lengths)
        count = _follow(design, p, lam, budget, support, scan, log, stop)
        if 0 < count <= len(log.lams):
            break
    return LarsPath(as_matrix([flattened(log.rows)], n)[:count], *(part[:count] for part in log[1:]))


def lars_path(X: Any, y: Any, *, budget: float | None = None, lam: float | None = None) -> LarsPath:
    """Follow the minimiser b of ``||y - X b||^2 / 2 + lambda |b|_1`` as lambda falls, keeping every knot.

    ``X`` (n x k) and ``y`` (n) are used as they are: nothing is centred or scaled, and there is no intercept.
    Centre the columns to allow for one, and scale them to treat them alike. So at each knot
    ``c = X.T @ (y - X @ b)`` equals ``lambda * sign(b)`` where b is not 0, and ``|c| <= lambda`` elsewhere,
    also with tied or collinear columns. scikit-learn's ``alpha`` is ``lambda / n``.

    The path ends where ``|b|_1`` reaches ``budget`` or lambda reaches ``lam``, whichever comes first, and
    otherwise at lambda = 0: the least-squares fit of least L1 norm. A column within about 1e-7 of its
    length from the span of others counts as collinear with them.

    Examples
    --------
    >>> path = lars_path([[1, 0], [0, 1]], [3, -1], budget=3)
    >>> path.coef.round(9), path.lams.round(9), path.columns
    (array([ 2.5, -0.5]), array([3. , 1. , 0.5]), array([ 0,  1, -1]))
    """
    X, target = as_points(X, 1), np.asarray(y)
    if target.shape != (len(X),) or target.dtype.kind not in "biuf" or not np.isfinite(target).all():
        raise ValueError(f"y must be a vector of {len(X)} finite numbers, one for each row of X.")
    end = 0.0 if lam is None else as_positive("lam", lam, or_zero=True)
    most = np.inf if budget is None else as_positive("budget", budget, or_zero=True)
    target, k = target.astype(float), X.shape[1]
    x_unit, y_unit = _unit(X), _unit(target)
    points = np.ascontiguousarray(np.vstack([X.T / x_unit, target / y_unit]))
    design = Design(
        points, np.zeros(k + 1), np.zeros(k), np.full(k + 1, NO_SELF), positive=False, gaussian=False
    )
    path = node_path(design, k, end / x_unit / y_unit, min(most * x_unit / y_unit, NO_BUDGET))
    return LarsPath(path.knots * (y_unit / x_unit), path.lams * x_unit * y_unit, path.events, path.columns)


def _unit(values: np.ndarray) -> float:
    """A power of two that no column is longer than. Dividing by it is exact."""
    return math.ldexp(1.0, math.frexp(np.abs(values).max() * math.sqrt(len(values)))[1])
