"""Screening from a stored N x N matrix, where a score costs the support's size and not the width."""

from dataclasses import dataclass

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import LOG2_E, STREAMS, copy, subtract_rows
from l1core._numeric.products import FLOAT32, put_sums
from l1core._numeric.vectors import (
    add_product,
    broadcast,
    deinterleave,
    exp2,
    fill,
    interleave,
    load,
    load_floats,
    store,
    zeros,
)
from l1core.lasso.design import Design
from l1core.lasso.jobs import UNFINISHED
from l1core.lasso.pruned.gram import LEVELS
from l1core.lasso.pruned.rounds import (
    EXP_ERROR,
    FLOOR,
    Batch,
    Scratch,
    advance,
    begin,
    open_list,
    stored_error,
    total_weight,
    uses_centroid,
    wanted,
)
from l1core.lasso.pruned.shortlist import offer, trim
from l1core.lasso.pruned.workset import WEIGHT, Stored, WorkSet, allocate, pick


@hot
def _subtract_gaussian(
    scores: np.ndarray, squares: np.ndarray, rows: np.ndarray, weights: np.ndarray, gamma: float
) -> None:
    """``scores -= weights @ exp(-gamma * squares[rows])``, each exponential to within EXP_ERROR."""
    rate = fill(np.float32(-gamma * LOG2_E))
    for at in range(0, len(scores), 32):
        s0, s1 = load(scores, at), load(scores, at + 16)
        for a in range(len(rows)):
            row, weight = squares[np.uint32(rows[a])], fill(-weights[a])
            s0 = add_product(s0, weight, exp2(rate * load_floats(row, at)))
            s1 = add_product(s1, weight, exp2(rate * load_floats(row, at + 16)))
        store(scores, at, s0)
        store(scores, at + 16, s1)


@inlined
def _subtract_coarse(
    scores: np.ndarray,
    stored: Stored,
    rows: np.ndarray,
    weights: np.ndarray,
    pairs: np.ndarray,
    onto: bool,
) -> float:
    """Write or add ``-weights @ stored[rows]``, two rows to a multiplication; return what rounding may cost.

    The weights become int16, on a scale at which no sum can overflow int32.
    """
    total = top = lost = 0.0
    for weight in weights:
        total, top = total + abs(weight), max(top, abs(weight))
    unit, last = max(top / 32000, total / 65000, 1e-20), len(rows) - 1
    for a in range(len(rows)):
        whole = np.int32(np.rint(-weights[a] / unit))
        pairs[a // 2] = pairs[a // 2] | whole << 16 if a % 2 else whole & 0xFFFF
        lost += abs(whole * unit + weights[a])
    matrix, scale = stored.coarse, fill(np.float32(unit * stored.unit))
    for at in range(0, len(scores), 64):
        s0 = s1 = s2 = s3 = zeros(pairs)
        for a in range(0, len(rows), 2):
            one = matrix[np.uint32(rows[np.uint32(a)])]
            other = matrix[np.uint32(rows[np.uint32(min(a + 1, last))])]
            (x0, x1), (x2, x3), w = (
                interleave(one, other, at),
                interleave(one, other, at + 32),
                broadcast(pairs, a >> 1),
            )
            s0, s1 = add_product(s0, x0, w), add_product(s1, x1, w)
            s2, s3 = add_product(s2, x2, w), add_product(s3, x3, w)
        (s0, s1), (s2, s3) = deinterleave(s0, s1), deinterleave(s2, s3)
        put_sums(scores, at, s0, scale, onto)
        put_sums(scores, at + 16, s1, scale, onto)
        put_sums(scores, at + 32, s2, scale, onto)
        put_sums(scores, at + 48, s3, scale, onto)
    return 1.01 * lost


@hot
def _subtract_rows(
    scores: np.ndarray, stored: Stored, rows: np.ndarray, weights: np.ndarray, pairs: np.ndarray
) -> float:
    """``scores = -weights @ stored[rows]``; return by how much rounding may have changed the weights."""
    if len(stored.fine):
        scores[:] = 0
        subtract_rows(scores, stored.fine, rows, weights)
        return 0.0
    lost = 0.0
    for a in range(0, len(rows), STREAMS):
        lost += _subtract_coarse(
            scores, stored, rows[a : a + STREAMS], weights[a : a + STREAMS], pairs, a > 0
        )
    return lost


@inlined
def _subtract_similarities(
    scores: np.ndarray, stored: Stored, rows: np.ndarray, weights: np.ndarray, gamma: float
) -> None:
    for a in range(0, len(rows), STREAMS):
        some, theirs = rows[a : a + STREAMS], weights[a : a + STREAMS]
        if len(stored.fine):
            _subtract_gaussian(scores, stored.fine, some, theirs, gamma)
        else:
            _subtract_gaussian(scores, stored.coarse, some, theirs, gamma * stored.unit)


@inlined
def _score(design: Design, ws: WorkSet, scratch: Scratch) -> float:
    """Score all candidates, or bound their scores from above, and return the error beyond that of the entries.

    The node itself counts as one more row of its support, with weight -1.
    """
    state, scores = ws.state[0], scratch.scores
    k, gamma, total = state.active, design.gamma[state.node], total_weight(ws)
    rows, pairs, weights = scratch.candidate[: k + 1], scratch.candidate[k + 1 :], scratch.weights[: k + 1]
    copy(rows, ws.member[:k])
    copy(weights, ws.table[WEIGHT, :k])
    rows[k], weights[k] = state.node, -1
    rounding = (k + 4) * FLOAT32 * total
    if not design.gaussian:
        return rounding + _subtract_rows(scores, ws.stored, rows, weights, pairs)
    if uses_centroid(design, ws):
        lost = _subtract_rows(scores, ws.stored, rows[:k], weights[:k], pairs)
        rate, mass = fill(np.float32(gamma * LOG2_E / (total - 1))), fill(np.float32(1 - total))
        for at in range(0, len(scores), 16):
            store(scores, at, mass * exp2(rate * load(scores, at)))
        rounding += lost * gamma * LEVELS * ws.stored.unit
        rows, weights = rows[k:], weights[k:]
    else:
        scores[:] = 0
    _subtract_similarities(scores, ws.stored, rows, weights, gamma)
    return rounding + EXP_ERROR * total


@hot
def _solve_nodes(design: Design, ws: WorkSet, batch: Batch) -> None:
    for i in batch.todo:
        begin(ws, batch, i)
        while not batch.stop[0]:
            margin = stored_error(design, ws) * total_weight(ws) + _score(design, ws, batch.scratch)
            if not open_list(ws, wanted(design, ws), FLOOR * batch.lams[i, -1] - margin):
                break
            offer(ws.short, batch.scratch.scores[: len(design.ridge)], 0, design.positive)
            if ws.short.size[0] > 1.25 * ws.short.size[1]:  # a few too many cost less than trimming
                trim(ws.short, design.positive)
            if not advance(design, ws, margin, batch):
                break
        if batch.violation[i, -1] == UNFINISHED:
            return


@hot
def _solve(design: Design, sets: WorkSet, batch: Batch) -> None:
    """Only hands on its tuples, which an entry would copy again at every call."""
    _solve_nodes(design, pick(sets, 0), batch)


@dataclass(frozen=True, eq=False)
class StoredScreen:
    stored: Stored
    capacity = 48

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        sets = allocate(design, 1, active, members)._replace(stored=self.stored)
        _solve(design, sets, batch)
        return sets.state
