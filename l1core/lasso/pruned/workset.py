"""An exact active-set solver for one node's lasso on a small working set of candidates."""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import copy, subtract_rows
from l1core._numeric.vectors import (
    absolute,
    add_product,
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
from l1core.lasso.pruned.shortlist import Shortlist, allocate_lists, pick_list

SOLVED, FULL, STUCK = 0, 1, 2
QUANTUM = 1 / 32700

STATE = np.dtype(
    [
        ("node", np.int64),
        ("position", np.int64),  # of the node in its batch
        ("members", np.int64),  # candidates in the working set
        ("active", np.int64),  # those of them with a weight
        ("exact", np.int64),  # whether K comes from the points, or else from the stored matrix
        ("outside", np.float64),  # a bound on the magnitude of every candidate outside the set
        ("error", np.float64),  # a bound on the error in the members' scores
        ("rounding", np.float64),  # what each unit of weight moved adds to that error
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

    coarse: np.ndarray  # int16, in multiples of QUANTUM
    fine: np.ndarray  # float32
    error: float  # a bound on that of an entry of K which is read from them


NOTHING_STORED = Stored(np.empty((0, 0), np.int16), np.empty((0, 0), np.float32), 0.0)


class WorkSet(NamedTuple):
    """One node's working set. The first group of arrays is by member, the second by active member."""

    state: np.ndarray
    member: np.ndarray  # candidate numbers
    score: np.ndarray  # K[p] - w(K + ridge)
    free: np.ndarray  # 1 where the weight is zero, else 0
    shift: np.ndarray  # scratch
    before: np.ndarray  # scratch, two rows

    support: np.ndarray  # candidate numbers
    place: np.ndarray  # positions among the members
    slot: np.ndarray  # rows of `columns`; a permutation, so that a drop moves no row
    weight: np.ndarray
    sign: np.ndarray
    direction: np.ndarray  # scratch
    spare: np.ndarray  # scratch
    columns: np.ndarray  # K + ridge, between the active and all members
    factor: np.ndarray  # the inverse Cholesky factor of the active block; rows end in zeros up to a vector

    residual: np.ndarray  # scratch, as long as a point
    short: Shortlist  # where a screen puts the next members
    stored: Stored


def allocate(count: int, active: int, members: int, columns: int, surplus: int = 1) -> WorkSet:
    """Room for ``count`` working sets: a `WorkSet` whose arrays all have one more axis, for `pick`.

    A shortlist has room for ``surplus`` times as many candidates as there are members.
    """
    residual, short = np.empty((count, columns)), allocate_lists(count, surplus * members)
    members = (members + 15) // 16 * 16 + 8  # loops run to a multiple of 8; odd cache lines avoid conflicts
    score, free, shift = np.zeros((3, count, members))
    weight, sign, direction, spare = np.zeros((4, count, active + 8))
    support, place, slot = np.full((3, count, active), np.arange(active), np.int32)
    by_member = np.empty((count, members), np.int32), score, free, shift, np.empty((count, 2, members))
    by_active = support, place, slot, weight, sign, direction, spare
    matrices = np.empty((count, active, members)), np.empty((count, active, active + 8))
    return WorkSet(
        np.zeros((count, 1), STATE), *by_member, *by_active, *matrices, residual, short, NOTHING_STORED
    )


@inlined
def pick(sets: WorkSet, i: int) -> WorkSet:
    return WorkSet(
        sets.state[i],
        sets.member[i],
        sets.score[i],
        sets.free[i],
        sets.shift[i],
        sets.before[i],
        sets.support[i],
        sets.place[i],
        sets.slot[i],
        sets.weight[i],
        sets.sign[i],
        sets.direction[i],
        sets.spare[i],
        sets.columns[i],
        sets.factor[i],
        sets.residual[i],
        pick_list(sets.short, i),
        sets.stored,
    )


@inlined
def _decay(x: float) -> float:
    """exp(-x) to within 1e-11; a polynomial vectorises and exp does not."""
    x = (x if x < 32.0 else 32.0) * (-1 / 64)
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(6):
        y *= y
    return y


@inlined
def _look_up(out: np.ndarray, design: Design, ws: WorkSet, u: int, index: np.ndarray) -> None:
    """K[u, index], exact or from the stored correlations or squared distances, and then a vector of zeros."""
    state = ws.state[0]
    store(out, len(index), fill(0.0))
    if state.exact:
        similarities(out, design, state.node, u, index)
        return
    if len(ws.stored.coarse):
        whole = ws.stored.coarse[u]
        for i in range(len(index)):
            out[i] = QUANTUM * whole[np.uint32(index[i])]
        return
    row, gamma = ws.stored.fine[u], design.gamma[state.node]
    for i in range(len(index)):
        out[i] = row[np.uint32(index[i])]
    if design.gaussian:
        for i in range(len(index)):
            out[i] = _decay(gamma * out[i])


@hot
def replace_idle(design: Design, ws: WorkSet, index: np.ndarray, scores: np.ndarray) -> None:
    """Keep the active members, first and in order, and replace the others by the given candidates."""
    state = ws.state[0]
    k = state.active
    for a in range(k):
        row = ws.columns[ws.slot[a]]
        for b in range(k):
            ws.spare[b] = row[np.uint32(ws.place[b])]
        copy(row, ws.spare[:k])
        _look_up(row[k:], design, ws, ws.support[a], index)
    for a in range(k):
        ws.spare[a] = ws.score[ws.place[a]]
    for a in range(k):
        ws.member[a], ws.score[a], ws.free[a], ws.place[a] = ws.support[a], ws.spare[a], 0.0, a
    for i in range(len(index)):
        ws.member[k + i], ws.score[k + i], ws.free[k + i] = index[i], scores[i], 1.0
    state.members = k + len(index)
    for i in range(state.members, (state.members + 7) & ~7):
        ws.score[i] = ws.free[i] = 0.0


@inlined
def _solve(ws: WorkSet, k: int, out: np.ndarray) -> float:
    """Set ``out[:k]`` to the inverse of the active block times ``ws.spare[:k]``; return their dot product."""
    total, factor, right, along = 0.0, ws.factor, ws.spare, ws.shift
    for a in range(k):
        row, part = factor[a], fill(0.0)
        for b in range(0, a + 1, 8):
            part = add_product(part, load(row, b), load(right, b))
        along[a] = sum_lanes(part)
        total += along[a] * along[a]
    for b in range(0, k + 1, 8):
        even = odd = fill(0.0)
        for a in range(b, k - 1, 2):
            even = add_product(even, fill(along[a]), load(factor[a], b))
            odd = add_product(odd, fill(along[a + 1]), load(factor[a + 1], b))
        if (k - b) & 1:
            even = add_product(even, fill(along[k - 1]), load(factor[k - 1], b))
        store(out, b, even + odd)
    return total


@inlined
def _admit(design: Design, ws: WorkSet, j: int) -> None:
    """Make member j active with weight 0, and extend the factor by a row."""
    state = ws.state[0]
    k, u = state.active, ws.member[j]
    column, row = ws.columns[ws.slot[k]], ws.factor[k]
    _look_up(column, design, ws, u, ws.member[: state.members])
    column[j] += ridge_of(design, state.node, u)
    for a in range(k):
        ws.spare[a] = column[np.uint32(ws.place[a])]
    # A candidate in the span of the support has pivot 0. The floor turns that into a long step along the
    # null direction, which ends where some other weight reaches zero: an exchange, with no special case.
    pivot = max(column[j] - _solve(ws, k, row), 1e-14 if state.exact else 1e-7)
    row[k] = -1.0
    scale = -1 / math.sqrt(pivot)
    for a in range(k + 1):
        row[a] *= scale
    ws.support[k], ws.place[k], ws.weight[k], ws.free[j] = u, j, 0.0, 0.0
    ws.sign[k] = 1.0 if ws.score[j] > 0 else -1.0
    state.active += 1
    state.admissions += 1


@inlined
def _drop(ws: WorkSet, gone: int) -> None:
    """Remove an active member; Givens rotations gather its column of the factor into a row to discard."""
    state = ws.state[0]
    carry, freed = ws.spare, ws.slot[gone]
    ws.free[ws.place[gone]] = 1.0
    copy(carry, ws.factor[gone, :gone])
    pivot = ws.factor[gone, gone]
    for a in range(gone + 1, state.active):
        old, new = ws.factor[a], ws.factor[a - 1]
        length = math.sqrt(pivot * pivot + old[gone] * old[gone])
        cos, sin = pivot / length, old[gone] / length
        pivot, carry[a - 1] = length, 0.0
        copy(new, old[:gone])
        copy(new[gone:], old[gone + 1 : a + 1])
        for b in range(a):
            new[b], carry[b] = cos * new[b] - sin * carry[b], cos * carry[b] + sin * new[b]
        ws.support[a - 1], ws.place[a - 1], ws.slot[a - 1] = ws.support[a], ws.place[a], ws.slot[a]
        ws.weight[a - 1], ws.sign[a - 1] = ws.weight[a], ws.sign[a]
    state.active -= 1
    ws.slot[state.active] = freed


@inlined
def _move(ws: WorkSet, lam: float) -> bool:
    """Follow ``ws.direction`` to the minimum along it, or drop the first weight that reaches zero."""
    state = ws.state[0]
    k, shift = state.active, ws.shift[: (state.members + 7) & ~7]
    for i in range(0, len(shift), 8):
        store(shift, i, fill(0.0))
    subtract_rows(shift, ws.columns, ws.slot[:k], ws.direction)
    slope = curvature = 0.0
    for a in range(k):
        at = np.uint32(ws.place[a])
        slope += ws.direction[a] * (ws.score[at] - lam * ws.sign[a])
        curvature -= ws.direction[a] * shift[at]
    # The step is 1 in exact arithmetic. Measuring it keeps every move a descent, however poor the factor.
    step, gone = slope / curvature if curvature > 1e-30 * slope else 1e30, -1
    for a in range(k):
        if (ws.weight[a] + step * ws.direction[a]) * ws.sign[a] < 0:
            step, gone = max(0.0, -ws.weight[a] / ws.direction[a]), a
    if slope <= 0 or step >= 1e30:
        return False
    for a in range(k):
        ws.weight[a] += step * ws.direction[a]
    for i in range(0, len(shift), 8):
        store(ws.score, i, add_product(load(ws.score, i), fill(step), load(shift, i)))
    if gone >= 0:
        _drop(ws, gone)
    return True


@inlined
def stationarity_gap(ws: WorkSet, lam: float) -> float:
    """The most that an active score is off its due value; ``ws.spare`` is left with the differences."""
    worst = 0.0
    for a in range(ws.state[0].active):
        ws.spare[a] = ws.score[np.uint32(ws.place[a])] - lam * ws.sign[a]
        worst = max(worst, abs(ws.spare[a]))
    return worst


@inlined
def strongest(design: Design, ws: WorkSet) -> tuple[int, float]:
    """The idle member with the largest magnitude, and that magnitude."""
    members, tops = ws.state[0].members, fill(0.0)
    for i in range(0, members, 8):
        scores = load(ws.score, i) * load(ws.free, i)
        store(ws.shift, i, absolute(scores, design.positive))
        tops = maximum(tops, load(ws.shift, i))
    top = max_lane(tops)
    for i in range(0, members, 8):
        bits = 255 ^ greater_mask(fill(top), load(ws.shift, i))
        if bits:
            return i + lowest_bit(bits), top
    return -1, 0.0


@inlined
def optimise(design: Design, ws: WorkSet, lam: float, tolerance: float) -> int:
    """Alternate Newton steps on the support with admitting the worst violator, until none is left."""
    state = ws.state[0]
    for _ in range(200 + 20 * state.members):
        k = state.active
        if stationarity_gap(ws, lam) > tolerance:
            _solve(ws, k, ws.direction)
        else:
            j, top = strongest(design, ws)
            if top <= lam + tolerance:
                return SOLVED
            if k == len(ws.slot):
                return FULL
            _admit(design, ws, j)
            scale = ws.factor[k, k] * (top - lam) * ws.sign[k]
            for a in range(k + 1):
                ws.direction[a] = scale * ws.factor[k, a]
        if not _move(ws, lam):
            break
    return STUCK
