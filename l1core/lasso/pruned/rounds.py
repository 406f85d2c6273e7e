"""The life of one node: screen, solve the working set, and stop once bounds certify everything outside it.

A screen (see `stored`, `blocks` and `nearby`) calls `begin`, and then for as long as the node needs it
`open_list`, fills the list, and calls `advance`.
"""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.products import FLOAT64
from l1core._numeric.vectors import aligned
from l1core.lasso.bounds import UNKNOWN
from l1core.lasso.design import Design, exact_scores, gaussians, is_candidate, magnitude, ridge_of
from l1core.lasso.jobs import Rows
from l1core.lasso.pruned.shortlist import OVERSHOOT
from l1core.lasso.pruned.workset import (
    FULL,
    STUCK,
    WorkSet,
    optimise,
    replace_idle,
    stationarity_gap,
    strongest,
)

# Shares of lambda: the working set is solved to the first, and bounds must certify the second.
TOLERANCE, CERTIFIED = 1e-10, 1e-7
MAX_ROUNDS, MAX_POLISHES = 2000, 5


class Scratch(NamedTuple):
    """Room for a screen to work in: an entry for each candidate, and a few to spare."""

    candidate: np.ndarray  # int32
    scores: np.ndarray  # float32, in whole runs of 64
    exact: np.ndarray  # float64
    weights: np.ndarray  # float32
    taken: np.ndarray  # all False between calls


class Batch(NamedTuple):
    """Nodes, each with a falling series of lambdas, and the positions of those that are still ``todo``.

    Each lambda has a violation, which stays `UNFINISHED` if the node outgrows its working set, and a row.
    """

    nodes: np.ndarray
    lams: np.ndarray
    todo: np.ndarray
    violation: np.ndarray
    rows: Rows
    stop: np.ndarray
    scratch: Scratch


def allocate_scratch(n: int) -> Scratch:
    index, scores = np.empty(n + 64, np.int32), aligned((-(-n // 64) * 64,), np.float32)
    return Scratch(index, scores, np.empty(n), np.empty(n + 1, np.float32), np.zeros(n, np.bool_))


@inlined
def begin(ws: WorkSet, batch: Batch, i: int) -> None:
    state = ws.state[0]
    state.node, state.position, state.step = batch.nodes[i], i, 0
    _restart(ws, ws.stored.error)


@inlined
def _restart(ws: WorkSet, rounding: float) -> None:
    state = ws.state[0]
    state.members = state.active = state.rounds = state.polishes = 0
    state.exact, state.rounding = rounding == 0, max(rounding, 8 * FLOAT64)
    state.outside, state.error, state.breadth = UNKNOWN, 0.0, 1


@inlined
def total_weight(ws: WorkSet) -> float:
    """1 + |w|_1, which scales the rounding error of a score."""
    total = 1.0
    for a in range(ws.state[0].active):
        total += abs(ws.weight[a])
    return total


@inlined
def wanted(design: Design, ws: WorkSet) -> int:
    """How many candidates to list: the support, the node itself, and newcomers in step with the support."""
    state = ws.state[0]
    return min(len(design.ridge), (24 + state.active + state.active // 2) * state.breadth)


@inlined
def open_list(ws: WorkSet, length: int, bar: float) -> bool:
    """Empty the list for a new screen; False if there is no room for one so long."""
    ws.state[0].screens += 1
    ws.short.size[0], ws.short.size[1], ws.short.bar[0] = 0, length, bar
    return 2 * length + OVERSHOOT <= len(ws.short.candidate)


@inlined
def _gaussian_scores(design: Design, ws: WorkSet) -> None:
    """Four of the support stay in the cache while the members go by, and a pair within it is measured once."""
    state, entries = ws.state[0], ws.spare
    p, k = state.node, state.active
    gaussians(ws.score, design, p, p, ws.member[: state.members])
    for first in range(0, k, 4):
        group = ws.support[first : min(first + 4, k)]
        for b in range(state.members):
            if b < first + 4 or b >= k:
                gaussians(entries, design, p, ws.member[b], group)
                for j in range(len(group)):
                    ws.score[b] -= ws.weight[first + j] * entries[j]
                    if b < first:
                        ws.score[first + j] -= ws.weight[b] * entries[j]


@hot
def _rescore(design: Design, ws: WorkSet) -> None:
    """Score all members afresh in float64, once `replace_idle` has put the support first."""
    state = ws.state[0]
    p, k = state.node, state.active
    if design.gaussian:
        _gaussian_scores(design, ws)
    else:
        exact_scores(ws.score, design, p, ws.support[:k], ws.weight, ws.member[: state.members], ws.residual)
    for a in range(k):
        ws.score[ws.place[a]] -= ridge_of(design, p, ws.support[a]) * ws.weight[a]
    state.error = FLOAT64 * total_weight(ws)


@inlined
def _polish(design: Design, ws: WorkSet, lam: float) -> None:
    """Rescore the members that rounding leaves in doubt, and let go of the others."""
    state, short, kept = ws.state[0], ws.short, 0
    for i in range(state.members):
        if ws.free[i]:
            most = magnitude(design, ws.score[i]) + state.error
            if most > lam - state.error:
                short.candidate[kept], short.score[kept] = ws.member[i], ws.score[i]
                kept += 1
            else:
                state.outside = max(state.outside, most)
    replace_idle(design, ws, short.candidate[:kept], short.score)
    _rescore(design, ws)
    state.polishes += 1


@inlined
def _solve_working_set(design: Design, ws: WorkSet, lam: float) -> tuple[int, float]:
    """Solve the working set and loosen the bounds to match; return the outcome and the weight moved.

    No score changes by more than the residual does, and the square of that is (w - w0).(score0 - score).
    """
    state = ws.state[0]
    old_score, old_weight = ws.before[0, : state.members], ws.before[1, : state.members]
    for i in range(state.members):
        old_score[i], old_weight[i] = ws.score[i], 0.0
    for a in range(state.active):
        old_weight[ws.place[a]] = ws.weight[a]
    outcome = optimise(design, ws, lam, max(TOLERANCE * lam, FLOAT64 * total_weight(ws)))
    for a in range(state.active):
        old_weight[ws.place[a]] -= ws.weight[a]
    moved = squared = 0.0
    for i in range(state.members):
        moved += abs(old_weight[i])
        squared += old_weight[i] * (ws.score[i] - old_score[i])
    state.error += state.rounding * moved
    state.outside += math.sqrt(max(squared, 0.0) + state.rounding * moved * moved)
    state.rounds += 1
    return outcome, moved


@inlined
def _record(design: Design, ws: WorkSet, batch: Batch) -> None:
    """Write the answer at the present lambda, in rising order of candidate, and go on to the next."""
    state = ws.state[0]
    lam, row = batch.lams[state.position, state.step], state.position * batch.lams.shape[1] + state.step
    inside = max(stationarity_gap(ws, lam), strongest(design, ws)[1] - lam) + state.error
    batch.violation[state.position, state.step] = max(inside, state.outside - lam) / lam
    column, weight, batch.rows.length[row] = batch.rows.column[row], batch.rows.weight[row], state.active
    for a in range(state.active):
        at = a
        while at > 0 and column[at - 1] > ws.support[a]:
            column[at], weight[at] = column[at - 1], weight[at - 1]
            at -= 1
        column[at], weight[at] = ws.support[a], ws.weight[a]
    state.step += 1
    state.rounds = state.polishes = 0


@inlined
def _take_list(design: Design, ws: WorkSet, batch: Batch) -> bool:
    """Make the listed candidates the idle members; False if they do not fit."""
    state, short, taken, kept = ws.state[0], ws.short, batch.scratch.taken, 0
    for a in range(state.active):
        taken[ws.support[a]] = True
    for j in range(short.size[0]):
        u = short.candidate[j]
        short.candidate[kept], short.score[kept] = u, short.score[j]
        kept += is_candidate(design, state.node, u) & (not taken[u])
    for a in range(state.active):
        taken[ws.support[a]] = False
    if state.active + kept > len(ws.member) - 8:
        return False
    replace_idle(design, ws, short.candidate[:kept], short.score)
    return True


@hot
def advance(design: Design, ws: WorkSet, margin: float, batch: Batch) -> bool:
    """Work on from a filled list whose scores and bar are right to within ``margin``.

    Return True if the node needs another screen.
    """
    state, short = ws.state[0], ws.short
    if not _take_list(design, ws, batch):
        return False
    # A list that holds every candidate leaves nothing outside, however far the weights move.
    state.outside = short.bar[0] + margin if short.size[0] < len(design.ridge) else -UNKNOWN
    if state.exact:
        _rescore(design, ws)
    else:
        state.error = max(state.error, margin)
    admissions = state.admissions
    while state.step < batch.lams.shape[1]:
        lam = batch.lams[state.position, state.step]
        outcome, moved = _solve_working_set(design, ws, lam)
        allowed = max(CERTIFIED * lam, 4 * FLOAT64 * total_weight(ws))
        if outcome == FULL:
            return False
        if not state.exact and (outcome == STUCK or state.polishes > MAX_POLISHES):
            _restart(ws, 0.0)  # too ill-conditioned for the stored matrix
            return True
        if state.rounds >= MAX_ROUNDS:
            _record(design, ws, batch)
        elif state.outside > lam + allowed:
            # Without a new edge, ties or rounding hid the violators, or there are none: look wider.
            if state.admissions == admissions and moved < 1e-3:
                state.breadth = min(4 * state.breadth, len(design.ridge))
            return True
        elif state.error > allowed or (outcome == STUCK and state.polishes < MAX_POLISHES):
            _polish(design, ws, lam)
        else:
            _record(design, ws, batch)
            admissions = -1
    return False
