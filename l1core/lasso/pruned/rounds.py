"""The life of one node: screen, solve the working set, and stop once bounds certify everything outside it.

A screen (see `stored`, `blocks`, `centroids` and `nearby`) calls `begin`, and then for as long as the node needs it
`open_list`, fills the list, and calls `advance`.
"""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import decay, distance_table
from l1core._numeric.products import FLOAT32, FLOAT64
from l1core._numeric.vectors import absolute, add_product, aligned, fill, load, store, sum_lanes
from l1core.lasso.bounds import UNKNOWN
from l1core.lasso.design import Design, exact_scores, is_candidate, magnitude, ridge_of
from l1core.lasso.jobs import Rows
from l1core.lasso.pruned.shortlist import OVERSHOOT
from l1core.lasso.pruned.workset import (
    FULL,
    OLD_SCORE,
    OLD_WEIGHT,
    SCORE,
    SHIFT,
    STUCK,
    WEIGHT,
    WorkSet,
    combine,
    look_up,
    optimise,
    replace_idle,
    stationarity_gap,
    strongest,
)

# Shares of lambda: the working set is solved to the first, and bounds must certify the second.
TOLERANCE, CERTIFIED = 1e-10, 1e-7
MAX_ROUNDS, MAX_POLISHES = 2000, 5
# A list takes the scores above this share of lambda.
FLOOR = 0.75
# A bound on the error of a screen's exponential.
EXP_ERROR = 1e-5
# Members whose points stay in the cache while the support goes by.
CACHED_MEMBERS = 64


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
    _restart(ws, ws.stored.error == 0)


@inlined
def _restart(ws: WorkSet, exact: bool) -> None:
    state = ws.state[0]
    state.members = state.active = state.streak = state.rounds = state.polishes = 0
    state.exact, state.outside, state.error, state.breadth = exact, UNKNOWN, 0.0, 1


@inlined
def stored_error(design: Design, ws: WorkSet) -> float:
    """A bound on the error in an entry of the node's K that is read from the stored matrix."""
    return ws.stored.error * (design.gamma[ws.state[0].node] if design.gaussian else 1.0) + 2 * FLOAT32


@inlined
def total_weight(ws: WorkSet) -> float:
    """1 + |w|_1, which scales the rounding error of a score."""
    total = fill(0.0)
    for at in range(0, ws.state[0].active, 8):
        total = total + absolute(load(ws.table[WEIGHT], at), False)
    return 1 + sum_lanes(total)


@inlined
def uses_centroid(design: Design, ws: WorkSet) -> bool:
    """Whether a Gaussian screen is to bound the node's scores from above with two exponentials a candidate.

    By Jensen's inequality, the support's mean similarity to a candidate is at least that at its mean squared
    distance. A node for which that is too loose asks for a wider list, and then gets true scores.
    """
    return design.positive and ws.state[0].breadth == 1 and total_weight(ws) > 1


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
def _measure_columns(design: Design, ws: WorkSet) -> None:
    """Compute a Gaussian working set's K from the points. A pair within the support is measured once."""
    state, columns = ws.state[0], ws.columns
    k = state.active
    for left in range(0, state.members, CACHED_MEMBERS):
        right = min(left + CACHED_MEMBERS, state.members)
        for top in range(0, min(k, right), 4):
            down, first = ws.member[top : min(top + 4, k)], max(left, top)
            distance_table(columns[top:, first:], design.points, down, ws.member[first:right])
    for a in range(k):
        decay(columns[a, a : state.members], design.gamma[state.node])
        columns[a, a] += ridge_of(design, state.node, ws.member[a])
        for b in range(a):
            columns[a, b] = columns[b, a]
    state.precise = True


@hot
def _rescore(design: Design, ws: WorkSet) -> None:
    """Score all members afresh: in float64 if the kernel is linear, and else as precisely as the set's K allows."""
    state, score, weight, shift = ws.state[0], ws.table[SCORE], ws.table[WEIGHT], ws.table[SHIFT]
    p, support, members = state.node, ws.member[: state.active], ws.member[: state.members]
    if design.gaussian:
        look_up(score, design, ws, p, members)
        combine(shift, ws, weight)
        for at in range(0, len(members), 8):
            store(score, at, load(score, at) - load(shift, at))
    else:
        exact_scores(score, design, p, support, weight, members, ws.residual)
        for a in range(len(support)):
            score[a] -= ridge_of(design, p, support[a]) * weight[a]
    rounded = design.gaussian and not state.precise
    state.error = (stored_error(design, ws) if rounded else FLOAT64) * total_weight(ws)


@inlined
def _polish(design: Design, ws: WorkSet, lam: float) -> None:
    """Rescore the members that rounding leaves in doubt, and let go of the others."""
    state, short, kept = ws.state[0], ws.short, 0
    for i in range(state.active, state.members):
        most = magnitude(design, ws.table[SCORE, i]) + state.error
        if most > lam - state.error:
            short.candidate[kept] = ws.member[i]
            kept += 1
        else:
            state.outside = max(state.outside, most)
    replace_idle(design, ws, short.candidate[:kept], short.score)
    if design.gaussian and not state.precise:
        _measure_columns(design, ws)
    _rescore(design, ws)
    state.polishes += 1


@inlined
def _solve_working_set(design: Design, ws: WorkSet, lam: float) -> tuple[int, float]:
    """Solve the working set and loosen the bounds to match; return the outcome and the weight moved.

    No score changes by more than the residual does, and the square of that is (w - w0).(score0 - score).
    """
    state, table = ws.state[0], ws.table
    for at in range(0, state.members, 8):
        store(table[OLD_SCORE], at, load(table[SCORE], at))
        store(table[OLD_WEIGHT], at, load(table[WEIGHT], at))
    outcome = optimise(design, ws, lam, max(TOLERANCE * lam, FLOAT64 * total_weight(ws)))
    moves = squares = fill(0.0)
    for at in range(0, state.members, 8):
        move = load(table[WEIGHT], at) - load(table[OLD_WEIGHT], at)
        moves = moves + absolute(move, False)
        squares = add_product(squares, move, load(table[OLD_SCORE], at) - load(table[SCORE], at))
    moved, rounding = sum_lanes(moves), 8 * FLOAT64 if state.precise else stored_error(design, ws)
    state.error += rounding * moved
    state.outside += math.sqrt(max(sum_lanes(squares), 0.0) + rounding * moved * moved)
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
        while at > 0 and column[at - 1] > ws.member[a]:
            column[at], weight[at] = column[at - 1], weight[at - 1]
            at -= 1
        column[at], weight[at] = ws.member[a], ws.table[WEIGHT, a]
    state.step += 1
    state.rounds = state.polishes = 0


@inlined
def _take_list(design: Design, ws: WorkSet, batch: Batch) -> bool:
    """Make the listed candidates the idle members; False if they do not fit."""
    state, short, taken, kept = ws.state[0], ws.short, batch.scratch.taken, 0
    for a in range(state.active):
        taken[ws.member[a]] = True
    for j in range(short.size[0]):
        u = short.candidate[j]
        short.candidate[kept], short.score[kept] = u, short.score[j]
        kept += is_candidate(design, state.node, u) & (not taken[u])
    for a in range(state.active):
        taken[ws.member[a]] = False
    if state.active + kept > len(ws.member):
        return False
    state.precise = state.exact
    replace_idle(design, ws, short.candidate[:kept], short.score)
    return True


@hot
def advance(design: Design, ws: WorkSet, margin: float, batch: Batch) -> bool:
    """Work on from a filled list whose scores and bar are right to within ``margin``.

    Under the Gaussian kernel they need only be upper bounds. Return True if the node needs another screen.
    """
    state, short = ws.state[0], ws.short
    if not _take_list(design, ws, batch):
        return False
    # A list that holds every candidate leaves nothing outside, however far the weights move.
    state.outside = short.bar[0] + margin if short.size[0] < len(design.ridge) else -UNKNOWN
    if state.exact or design.gaussian:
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
            _restart(ws, True)  # too ill-conditioned for the stored matrix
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
