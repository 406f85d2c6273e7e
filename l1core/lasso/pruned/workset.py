"""An exact active-set solver for one node's lasso on a small working set of candidates."""

from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import decay
from l1core._numeric.vectors import (
    Vector,
    absolute,
    add_product,
    aligned,
    fill,
    greater_mask,
    load,
    lowest_bit,
    max_lane,
    maximum,
    store,
    sum_lanes,
)
from l1core.lasso.design import Design, ridge_of, similarities
from l1core.lasso.pruned.factor import append, remove, solve
from l1core.lasso.pruned.shortlist import Shortlist, allocate_lists, pick_list

SOLVED, FULL, STUCK = 0, 1, 2
# A candidate with a pivot under this is nearly in the span of the support.
SMALL_PIVOT = 0.1
# The rows of a working set's table. The score is K[p] - w(K + ridge), and the sign is 0 for an idle member.
SCORE, WEIGHT, SIGN, OLD_SCORE, OLD_WEIGHT = range(5)
# Its other rows are scratch, which need not follow a member to its new place.
SHIFT, DIRECTION, SPARE = range(5, 8)

STATE = np.dtype(
    [
        ("node", np.int64),
        ("position", np.int64),  # of the node in its batch
        ("members", np.int64),  # candidates in the working set
        ("active", np.int64),  # those of them with a weight
        ("streak", np.int64),  # admissions since the last drop or small pivot
        ("exact", np.int64),  # whether new members' K comes from the points, or else from the stored matrix
        ("precise", np.int64),  # whether the present members' K came from the points
        ("outside", np.float64),  # a bound on the magnitude of every candidate outside the set
        ("error", np.float64),  # a bound on the error in the members' scores
        ("breadth", np.int64),  # how many times wider than usual the next shortlist must be
        ("step", np.int64),  # which of the node's lambdas is being solved
        ("rounds", np.int64),
        ("polishes", np.int64),
        ("screens", np.int64),
        ("admissions", np.int64),
    ]
)


class Stored(NamedTuple):
    """Correlations or squared distances between all candidates. At most one of the two is not empty."""

    coarse: np.ndarray  # int16
    fine: np.ndarray  # float32
    unit: float  # what an entry of 1 stands for
    error: float  # a bound on that of an entry, beyond its rounding to float32


NOTHING_STORED = Stored(np.empty((0, 0), np.int16), np.empty((0, 0), np.float32), 1.0, 0.0)


class WorkSet(NamedTuple):
    """One node's working set. The active members come first, so that every step is a loop over whole vectors."""

    state: np.ndarray
    member: np.ndarray  # candidate numbers
    table: np.ndarray  # rows by member, which end in a vector of zeros
    columns: np.ndarray  # K + ridge from each active member to all, and a vector of zeros
    factor: np.ndarray  # of the active block; see `factor`
    residual: np.ndarray  # scratch, as long as a point
    short: Shortlist  # where a screen puts the next members
    stored: Stored


def allocate(design: Design, count: int, active: int, members: int, surplus: int = 1) -> WorkSet:
    """Room for ``count`` working sets: a `WorkSet` whose arrays all have one more axis, for `pick`.

    A shortlist has room for ``surplus`` times as many candidates as there are members.
    """
    # Loops overrun by up to four vectors, and an odd number of cache lines a row avoids conflicts.
    width = (max(members, active) + 15) // 16 * 16 + 40
    return WorkSet(
        np.zeros((count, 1), STATE),
        np.empty((count, members), np.int32),
        aligned((count, SPARE + 1, width), float),
        aligned((count, active, width), float),
        aligned((count, active, (active + 15) // 16 * 16 + 24), float),
        aligned((count, design.points.shape[1]), float),
        allocate_lists(count, surplus * members),
        NOTHING_STORED,
    )


@inlined
def pick(sets: WorkSet, i: int) -> WorkSet:
    return WorkSet(
        sets.state[i],
        sets.member[i],
        sets.table[i],
        sets.columns[i],
        sets.factor[i],
        sets.residual[i],
        pick_list(sets.short, i),
        sets.stored,
    )


@hot
def look_up(out: np.ndarray, design: Design, ws: WorkSet, u: int, index: np.ndarray) -> None:
    """K[u, index], exact or from the stored correlations or squared distances, and then a vector of zeros."""
    state, unit = ws.state[0], ws.stored.unit
    store(out, len(index), fill(0.0))
    if state.precise:
        similarities(out, design, state.node, u, index)
        return
    if len(ws.stored.coarse):
        whole = ws.stored.coarse[u]
        for i in range(len(index)):
            out[i] = unit * whole[np.uint32(index[i])]
    else:
        row = ws.stored.fine[u]
        for i in range(len(index)):
            out[i] = row[np.uint32(index[i])]
    if design.gaussian:
        decay(out[: len(index)], design.gamma[state.node])


@hot
def replace_idle(design: Design, ws: WorkSet, index: np.ndarray, scores: np.ndarray) -> None:
    """Replace the idle members by the given candidates."""
    state, table = ws.state[0], ws.table
    k = state.active
    state.members = k + len(index)
    for a in range(k):
        look_up(ws.columns[a, k:], design, ws, ws.member[a], index)
    for at in range(k, state.members + 8, 8):
        for row in (SCORE, WEIGHT, SIGN):
            store(table[row], at, fill(0.0))
    member, score = ws.member[k:], table[SCORE, k:]
    for i in range(len(index)):
        member[i], score[i] = index[i], scores[i]


@inlined
def _swap(row: np.ndarray, i: int, j: int) -> None:
    row[np.uint32(i)], row[np.uint32(j)] = row[np.uint32(j)], row[np.uint32(i)]


@inlined
def _admit(design: Design, ws: WorkSet, j: int) -> None:
    """Make member j the last active one, with weight 0."""
    state = ws.state[0]
    k, u = state.active, ws.member[j]
    column = ws.columns[k]
    _swap(ws.member, j, k)
    look_up(column[k:], design, ws, u, ws.member[k : state.members])
    column[k] += ridge_of(design, state.node, u)
    for row in range(SHIFT):
        _swap(ws.table[row], j, k)
    for a in range(k):
        column[a] = ws.columns[a, np.uint32(j)]
        _swap(ws.columns[a], j, k)
    # A candidate in the span of the support has pivot 0. The floor turns that into a long step along the
    # null direction, which ends where some other weight reaches zero: an exchange, with no special case.
    append(ws.factor, k, column, 1e-14 if state.exact else 1e-7)
    ws.table[SIGN, k] = 1.0 if ws.table[SCORE, k] > 0 else -1.0
    state.active += 1
    state.streak = state.streak + 1 if ws.factor[k, k] ** 2 * SMALL_PIVOT < 1 else 0
    state.admissions += 1


@inlined
def _send_back(row: np.ndarray, start: int, end: int) -> None:
    """Move entry ``start`` behind those up to ``end``."""
    entry, beyond = row[np.uint32(start)], load(row, end)
    for at in range(start, end - 1, 8):
        store(row, at, load(row, at + 1))
    store(row, end, beyond)
    row[np.uint32(end - 1)] = entry


@hot
def _drop(ws: WorkSet, gone: int) -> None:
    """Make an active member the first idle one."""
    state, table, u = ws.state[0], ws.table, ws.member[gone]
    k = state.active
    remove(ws.factor, k, gone, table[SPARE], table[SHIFT])
    table[WEIGHT, gone] = table[SIGN, gone] = 0.0
    for a in range(gone + 1, k):
        ws.member[a - 1] = ws.member[a]
        for at in range(0, state.members + 8, 8):
            store(ws.columns[a - 1], at, load(ws.columns[a], at))
    ws.member[k - 1] = u
    for a in range(k - 1):
        _send_back(ws.columns[a], gone, k)
    for row in range(SHIFT):
        _send_back(table[row], gone, k)
    state.active -= 1
    state.streak = 0


@inlined
def _add_pair(total: Vector, one: np.ndarray, x: Vector, other: np.ndarray, y: Vector, at: int) -> Vector:
    return total + add_product(x * load(one, at), y, load(other, at))


@hot
def combine(out: np.ndarray, ws: WorkSet, weights: np.ndarray) -> None:
    """``out = weights @ columns``, where a zero follows the weights. Two rows a step keep the multipliers busy."""
    k = ws.state[0].active
    for at in range(0, ws.state[0].members, 32):
        s0 = s1 = s2 = s3 = fill(0.0)
        for a in range(0, k, 2):
            one, other = ws.columns[np.uint32(a)], ws.columns[np.uint32(min(a + 1, k - 1))]
            x, y = fill(weights[np.uint32(a)]), fill(weights[np.uint32(a + 1)])
            s0, s1 = _add_pair(s0, one, x, other, y, at), _add_pair(s1, one, x, other, y, at + 8)
            s2, s3 = _add_pair(s2, one, x, other, y, at + 16), _add_pair(s3, one, x, other, y, at + 24)
        store(out, at, s0)
        store(out, at + 8, s1)
        store(out, at + 16, s2)
        store(out, at + 24, s3)


@inlined
def _move(ws: WorkSet, lam: float) -> bool:
    """Follow the direction to the minimum along it, or drop the first weight that reaches zero."""
    k, table = ws.state[0].active, ws.table
    score, weight, sign = table[SCORE], table[WEIGHT], table[SIGN]
    direction, shift = table[DIRECTION], table[SHIFT]
    combine(shift, ws, direction)
    slopes = curvatures = zero = fill(0.0)
    for at in range(0, k, 8):
        slopes = add_product(slopes, load(direction, at), load(score, at) - fill(lam) * load(sign, at))
        curvatures = add_product(curvatures, load(direction, at), load(shift, at))
    slope, curvature = sum_lanes(slopes), sum_lanes(curvatures)
    # The step is 1 in exact arithmetic. Measuring it keeps every move a descent, however poor the factor.
    step, gone = slope / curvature if curvature > 1e-30 * slope else 1e30, -1
    for at in range(0, k, 8):
        crossing = greater_mask(
            zero, add_product(load(weight, at), fill(step), load(direction, at)) * load(sign, at)
        )
        while crossing:
            a = at + lowest_bit(crossing)
            if (weight[a] + step * direction[a]) * sign[a] < 0:
                step, gone = max(0.0, -weight[a] / direction[a]), a
            crossing &= crossing - 1
    if slope <= 0 or step >= 1e30:
        return False
    for at in range(0, k, 8):
        store(weight, at, add_product(load(weight, at), fill(step), load(direction, at)))
    for at in range(0, ws.state[0].members, 8):
        store(score, at, add_product(load(score, at), fill(-step), load(shift, at)))
    if gone >= 0:
        _drop(ws, gone)
    return True


@inlined
def stationarity_gap(ws: WorkSet, lam: float) -> float:
    """The most that an active score is off its due value; the spare row is left with the differences."""
    worst = fill(0.0)
    for at in range(0, ws.state[0].active, 8):
        sign = load(ws.table[SIGN], at)
        gaps = (load(ws.table[SCORE], at) * sign - fill(lam)) * sign
        store(ws.table[SPARE], at, gaps)
        worst = maximum(worst, absolute(gaps, False))
    return max_lane(worst)


@inlined
def strongest(design: Design, ws: WorkSet) -> tuple[int, float]:
    """The idle member with the largest magnitude, and that magnitude."""
    state, score, tops = ws.state[0], ws.table[SCORE], fill(0.0)
    for at in range(state.active, state.members, 8):
        tops = maximum(tops, absolute(load(score, at), design.positive))
    top = max_lane(tops)
    for at in range(state.active, state.members, 8):
        bits = 255 ^ greater_mask(fill(top), absolute(load(score, at), design.positive))
        if bits:
            return at + lowest_bit(bits), top
    return -1, 0.0


@inlined
def optimise(design: Design, ws: WorkSet, lam: float, tolerance: float) -> int:
    """Alternate Newton steps on the support with admitting the worst violator, until none is left.

    During a streak, ever more are admitted to one step.
    """
    state, direction = ws.state[0], ws.table[DIRECTION]
    for _ in range(200 + 20 * state.members):
        k = state.active
        if stationarity_gap(ws, lam) <= tolerance:
            while state.active - k <= state.streak // 5:
                j, top = strongest(design, ws)
                if top <= lam + tolerance:
                    break
                if state.active == len(ws.columns):
                    return FULL
                _admit(design, ws, j)
            if state.active == k:
                return SOLVED
        if state.active == k + 1:
            scale = fill(ws.factor[k, k] * (ws.table[SCORE, k] - lam * ws.table[SIGN, k]))
            for at in range(0, k + 2, 8):
                store(direction, at, scale * load(ws.factor[k], at))
        else:
            stationarity_gap(ws, lam)
            solve(direction, ws.factor, state.active, ws.table[SPARE])
        if not _move(ws, lam):
            break
    return STUCK
