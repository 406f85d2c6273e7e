"""Screening from a stored N x N matrix, where a score costs the support's size and not the width."""

from dataclasses import dataclass

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import STREAMS, copy, subtract_rows
from l1core._numeric.products import FLOAT32, put_sums
from l1core._numeric.vectors import add_product, broadcast, deinterleave, fill, interleave, zeros
from l1core.lasso.design import Design
from l1core.lasso.jobs import UNFINISHED
from l1core.lasso.pruned.rounds import Batch, Scratch, advance, begin, open_list, total_weight, wanted
from l1core.lasso.pruned.shortlist import offer, trim
from l1core.lasso.pruned.workset import QUANTUM, Stored, WorkSet, allocate, pick

EXP_ERROR = 2e-5


@hot
def _subtract_gaussian(out: np.ndarray, squares: np.ndarray, gamma: np.float32, weight: np.float32) -> None:
    """``out -= weight * exp(-gamma * squares)`` to within EXP_ERROR; a polynomial vectorises and exp does not."""
    f = np.float32
    for i in range(len(out)):
        x = min(gamma * squares[i], f(16)) * f(-1 / 16)
        y = f(1) + x * (f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * f(1 / 24))))
        for _ in range(4):
            y *= y
        out[i] -= weight * y


@inlined
def _subtract_coarse(
    scores: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    pairs: np.ndarray,
    onto: bool,
) -> float:
    """Write or add ``-weights @ matrix[rows]``, two rows to a multiplication; return what rounding may cost.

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
    scale = fill(np.float32(unit * QUANTUM))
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


@inlined
def _score(design: Design, ws: WorkSet, scratch: Scratch) -> float:
    """Score all candidates, and return a bound on the error beyond that of the entries.

    The node itself counts as one more row of its support, with weight -1.
    """
    k, coarse, fine, scores = ws.state[0].active, ws.stored.coarse, ws.stored.fine, scratch.scores
    rows, pairs, weights = scratch.candidate[: k + 1], scratch.candidate[k + 1 :], scratch.weights[: k + 1]
    copy(rows, ws.support[:k])
    copy(weights, ws.weight[:k])
    rows[k], weights[k] = ws.state[0].node, -1
    rounding = ((k + 4) * FLOAT32 + (EXP_ERROR if design.gaussian else 0.0)) * total_weight(ws)
    if len(coarse):
        for a in range(0, k + 1, STREAMS):
            rounding += _subtract_coarse(
                scores, coarse, rows[a : a + STREAMS], weights[a : a + STREAMS], pairs, a > 0
            )
        return rounding
    scores[:] = 0
    if design.gaussian:
        gamma = np.float32(design.gamma[ws.state[0].node])
        for a in range(k + 1):
            _subtract_gaussian(scores, fine[rows[a]], gamma, weights[a])
    else:
        subtract_rows(scores, fine, rows, weights)
    return rounding


@hot
def _solve(design: Design, sets: WorkSet, batch: Batch) -> None:
    ws = pick(sets, 0)
    for i in batch.todo:
        begin(ws, batch, i)
        while not batch.stop[0]:
            margin = ws.stored.error * total_weight(ws) + _score(design, ws, batch.scratch)
            if not open_list(ws, wanted(design, ws), batch.lams[i, -1] / 2 - margin):
                break
            offer(ws.short, batch.scratch.scores[: len(design.ridge)], 0, design.positive)
            trim(ws.short, design.positive)
            if not advance(design, ws, margin, batch):
                break
        if batch.violation[i, -1] == UNFINISHED:
            return


@dataclass(frozen=True, eq=False)
class StoredScreen:
    stored: Stored
    capacity = 48

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        sets = allocate(1, active, members, design.points.shape[1])._replace(stored=self.stored)
        _solve(design, sets, batch)
        return sets.state
