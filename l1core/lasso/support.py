"""One node's non-zero weights, and the lasso restricted to them. Castnet, LARS and `cd` all build on this."""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import dot
from l1core._numeric.products import FLOAT64
from l1core.lasso.design import Design, magnitude, ridge_of, similarities, similarity

# This share of the diagonal is added before factoring, so that a dependent support needs no special case:
# the step is then long along the null direction, and ends where some weight reaches zero.
DAMPING = 1e-14


class Support(NamedTuple):
    """A node's edges, in arrays with room to spare."""

    size: np.ndarray  # (entries in use, valid rows of the factor, entries in use at the last `admit`)
    member: np.ndarray  # candidate numbers
    weight: np.ndarray
    mark: np.ndarray  # a number for the solver's own use, which stays with its entry
    target: np.ndarray  # K[p, member]
    gram: np.ndarray  # K + ridge
    factor: np.ndarray  # lower Cholesky factor of the above
    gap: np.ndarray  # scratch
    direction: np.ndarray  # scratch


def allocate_support(room: int) -> Support:
    member, blocks = np.empty(room, np.int32), np.empty((2, room, room))
    return Support(np.zeros(3, np.int64), member, *np.empty((3, room)), *blocks, *np.empty((2, room)))


@hot
def shrink(design: Design, z: float, lam: float) -> float:
    """Soft thresholding, one-sided if weights must be non-negative."""
    return math.copysign(max(magnitude(design, z) - lam, 0.0), z)


@hot
def admit(design: Design, p: int, s: Support, u: int, weight: float) -> bool:
    """Append candidate u; False if there is no room."""
    k = s.size[0]
    if k == len(s.member):
        return False
    s.member[k], s.weight[k], s.mark[k], s.target[k] = u, weight, 0.0, similarity(design, p, p, u)
    similarities(s.gram[k], design, p, u, s.member[: k + 1])
    s.gram[k, k] += ridge_of(design, p, u)
    for a in range(k):
        s.gram[a, k] = s.gram[k, a]
    s.size[0] = s.size[2] = k + 1
    return True


@hot
def drop(s: Support, a: int) -> None:
    """Give entry a weight 0 and swap it with the last. It can be read there until the next `admit`."""
    z = s.size[0] - 1
    s.member[a], s.member[z] = s.member[z], s.member[a]
    s.weight[a], s.weight[z] = s.weight[z], 0.0
    s.mark[a], s.mark[z] = s.mark[z], s.mark[a]
    s.target[a] = s.target[z]
    for b in range(s.size[2]):
        s.gram[a, b], s.gram[z, b] = s.gram[z, b], s.gram[a, b]
    for b in range(s.size[2]):
        s.gram[b, a], s.gram[b, z] = s.gram[b, z], s.gram[b, a]
    s.size[0], s.size[1] = z, min(s.size[1], a)


@hot
def solve_gram(s: Support, right: np.ndarray) -> None:
    """Set ``s.direction`` to the inverse of the Gram block times ``right``."""
    k, x = s.size[0], s.direction
    for a in range(s.size[1], k):
        row, least = s.factor[a], DAMPING * s.gram[a, a]
        for b in range(a):
            row[b] = (s.gram[a, b] - dot(row[:b], s.factor[b])) / s.factor[b, b]
        row[a] = math.sqrt(max(s.gram[a, a] + least - dot(row[:a], row), least))
    s.size[1] = k
    for a in range(k):
        x[a] = (right[a] - dot(x[:a], s.factor[a])) / s.factor[a, a]
    for a in range(k - 1, -1, -1):
        row = s.factor[a]
        value = x[a] = x[a] / row[a]
        for b in range(a):
            x[b] -= value * row[b]


@hot
def l1_norm(s: Support) -> float:
    total = 0.0
    for a in range(s.size[0]):
        total += abs(s.weight[a])
    return total


@hot
def tolerance(s: Support, lam: float) -> float:
    """How closely the support is solved. An edge is admitted only if it passes lambda by twice this."""
    return max(1e-9 * lam, FLOAT64 * (1 + l1_norm(s)))


@hot
def stationarity_gap(s: Support, lam: float) -> float:
    """The most that a score is off ``lam * sign(w)``; ``s.gap`` is left with the differences."""
    weights, worst = s.weight[: s.size[0]], 0.0
    for a in range(len(weights)):
        s.gap[a] = s.target[a] - dot(weights, s.gram[a]) - math.copysign(lam, weights[a])
        worst = max(worst, abs(s.gap[a]))
    return worst


@hot
def kkt_violation(s: Support, lam: float, strongest: float) -> float:
    """The violation as a share of lambda, given a bound on the magnitude of all other candidates."""
    return (max(stationarity_gap(s, lam), strongest - lam) + FLOAT64 * (1 + l1_norm(s))) / lam


@hot
def _sweep(design: Design, s: Support, lam: float) -> float:
    """Update each weight in covariance form, drop the zeros, and return the largest change."""
    weights, largest = s.weight[: s.size[0]], 0.0
    for a in range(len(weights)):
        old, diagonal = weights[a], s.gram[a, a]
        weights[a] = shrink(design, diagonal * old + s.target[a] - dot(weights, s.gram[a]), lam) / diagonal
        largest = max(largest, abs(weights[a] - old))
    for a in range(len(weights) - 1, -1, -1):
        if weights[a] == 0:
            drop(s, a)
    return largest


@hot
def _newton_step(s: Support) -> bool:
    """Go to the minimum for the present signs, or as far as the first weight that reaches zero."""
    solve_gram(s, s.gap)
    direction = s.direction[: s.size[0]]
    slope, curvature = dot(direction, s.gap), 0.0
    for a in range(len(direction)):
        curvature += direction[a] * dot(direction, s.gram[a])
    # The step is 1 in exact arithmetic. Measuring it keeps every move a descent, however poor the factor.
    step, gone = slope / curvature if curvature > 1e-30 * slope else 1e30, -1
    for a in range(len(direction)):
        if (s.weight[a] + step * direction[a]) * s.weight[a] <= 0:
            step, gone = -s.weight[a] / direction[a], a
    if slope <= 0 or step >= 1e30:
        return False
    for a in range(len(direction) - 1, -1, -1):
        old = s.weight[a]
        s.weight[a] += step * direction[a]
        if a == gone or s.weight[a] * old <= 0:
            drop(s, a)
    return True


@hot
def solve_support(design: Design, s: Support, lam: float) -> None:
    """Lower the objective until the weights that remain meet their optimality conditions.

    Coordinate descent runs for as long as each sweep gains a digit. On a correlated support it would then
    crawl, so Newton steps finish.
    """
    before, change = 1e30, _sweep(design, s, lam)
    while tolerance(s, lam) < change < before / 10:
        before, change = change, _sweep(design, s, lam)
    for _ in range(s.size[0] + 20):
        if stationarity_gap(s, lam) <= tolerance(s, lam) or not _newton_step(s):
            break
