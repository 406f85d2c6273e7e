"""Screening from a stored N x N float32 matrix, where a score costs the support's size and not the width."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from l1core.lasso.jit import hot
from l1core.lasso.kernels import Form, copy, subtract_rows
from l1core.lasso.pruned.rounds import (
    FLOAT32,
    FLOAT64,
    Batch,
    advance,
    begin,
    open_list,
    total_weight,
    wanted,
)
from l1core.lasso.pruned.shortlist import Shortlist, allocate_lists, offer, pick_list, trim
from l1core.lasso.pruned.workset import WorkSet, allocate, pick
from l1core.lasso.threads import Crew

BAND = 256
EXP_ERROR = 2e-5


@hot
def _subtract_gaussian(out: np.ndarray, squares: np.ndarray, gamma: np.float32, weight: np.float32) -> None:
    """``out -= weight * exp(-gamma * squares)`` to within EXP_ERROR; a polynomial vectorises and exp does not."""
    f = np.float32
    for i in range(len(out)):
        x = min(gamma * squares[i], f(16)) * f(-1 / 32)
        y = f(1) + x * (f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * (f(1 / 24) + x * f(1 / 120)))))
        for _ in range(5):
            y *= y
        out[i] -= weight * y


@hot
def _solve(
    form: Form,
    matrix: np.ndarray,
    rounding: float,
    sets: WorkSet,
    lists: Shortlist,
    before: np.ndarray,
    scores: np.ndarray,
    weights: np.ndarray,
    batch: Batch,
) -> None:
    ws, short = pick(sets, 0), pick_list(lists, 0)
    for i in range(len(batch.nodes)):
        p = batch.nodes[i]
        gamma = np.float32(form.gamma[p])
        begin(ws, p, rounding)
        while not batch.stop[0]:
            k = ws.state[0].active
            margin = (rounding + (k + 2) * FLOAT32 + (EXP_ERROR if gamma else 0.0)) * total_weight(ws)
            if not open_list(ws, short, wanted(form, ws), batch.lams[i, -1] / 2 - margin):
                break
            copy(weights, ws.weight[:k])
            if gamma:
                scores[:] = 0
                _subtract_gaussian(scores, matrix[p], gamma, np.float32(-1))
                for a in range(k):
                    _subtract_gaussian(scores, matrix[ws.support[a]], gamma, weights[a])
            elif k:
                copy(scores, matrix[p])
                subtract_rows(scores, matrix, ws.support[:k], weights)
            offer(short, scores if gamma or k else matrix[p], 0, form.positive)
            trim(short, form.positive)
            if not advance(form, matrix, ws, short, before, margin, batch, i):
                break
        if batch.length[i, -1] < 0:
            return


@hot
def _mirror(matrix: np.ndarray, start: int, end: int) -> None:
    """Copy the band's entries right of the diagonal to their places below it."""
    for left in range(start, len(matrix), 16):
        for j in range(left, min(left + 16, len(matrix))):
            row = matrix[j, start : min(end, j)]
            for i in range(len(row)):
                row[i] = matrix[np.uint32(start + i), np.uint32(j)]


def _fill_band(matrix: np.ndarray, points: np.ndarray, squares: np.ndarray | None, start: int) -> None:
    end = min(start + BAND, len(points))
    band = matrix[start:end, start:]
    if squares is None:
        rows = points[start:end]
        band[:, : len(rows)] = rows @ rows.T  # NumPy sees the symmetry, and does half the work
        np.matmul(rows, points[end:].T, out=band[:, len(rows) :])
    else:
        exact = -2 * points[start:end] @ points[start:].T
        exact += squares[start:]
        exact += squares[start:end, None]
        np.maximum(exact, 0, out=band, casting="same_kind")
    _mirror(matrix, start, end)


def entry_error(form: Form) -> float:
    """A bound on the error of an entry of K that is read from the stored matrix."""
    columns = form.points.shape[1]
    if not form.gamma[0]:
        return (columns + 3) * FLOAT32
    reach = np.square(np.ptp(form.points, axis=0)).sum()
    if not 1e-30 < form.gamma.min() <= form.gamma.max() < 1e30:
        return 1.0
    return float(2 * FLOAT32 + 4 * (columns + 3) * FLOAT64 * reach * form.gamma.max())


@dataclass(frozen=True, eq=False)
class StoredScreen:
    """Holds the correlations (linear kernel) or the squared distances (Gaussian) between all candidates."""

    matrix: np.ndarray
    rounding: float
    capacity = 48

    @classmethod
    def build(cls, form: Form, crew: Crew) -> "StoredScreen":
        if form.gamma[0]:
            points = form.points - form.points.mean(axis=0)
            squares = np.einsum("ij,ij->i", points, points)
        else:
            points, squares = form.points.astype(np.float32), None
        matrix = np.empty((len(points), len(points)), np.float32)
        crew.map(partial(_fill_band, matrix, points, squares), range(0, len(points), BAND))
        return cls(matrix, entry_error(form))

    def solve(self, form: Form, batch: Batch, active: int, members: int) -> np.ndarray:
        sets = allocate(1, active, members, form.points.shape[1])
        scratch = (
            np.empty((2, sets.member.shape[1])),
            *(np.empty(n, np.float32) for n in (len(self.matrix), active)),
        )
        _solve(form, self.matrix, self.rounding, sets, allocate_lists(1, members), *scratch, batch)
        return sets.state
