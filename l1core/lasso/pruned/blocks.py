"""Screening a block of nodes at once by float32 matrix products, in few directions where that pays."""

from dataclasses import dataclass

import numpy as np

from l1core.lasso.bounds import split, top_directions
from l1core.lasso.jit import hot
from l1core.lasso.kernels import Form, dots, residual
from l1core.lasso.pruned.rounds import FLOAT32, Batch, advance, begin, open_list, wanted
from l1core.lasso.pruned.shortlist import Shortlist, allocate_lists, offer, pick_list, trim
from l1core.lasso.pruned.workset import WorkSet, allocate, pick
from l1core.lasso.threads import Crew

TILE = 2048
# Bytes of working sets that one thread may hold.
BLOCK_MEMORY = 64 << 20
# With the SVD bound, this many times the usual list is scored exactly, since the bound is loose.
SURPLUS = 4


@hot
def _open(
    form: Form,
    sets: WorkSet,
    lists: Shortlist,
    batch: Batch,
    first: int,
    live: np.ndarray,
    surplus: int,
    fresh: bool,
) -> int:
    """Prepare the live nodes' residuals and lists; return how many are left, at the front of ``live``."""
    count = 0
    for b in live:
        ws, p = pick(sets, b), batch.nodes[first + b]
        if fresh:
            begin(ws, p, 0.0)
        residual(ws.residual, form, p, ws.support[: ws.state[0].active], ws.weight)
        length = min(surplus * wanted(form, ws), len(form.ridge))
        bar = batch.lams[first + b, -1] / 2 if length < len(form.ridge) else -1.0
        live[count] = b
        count += open_list(ws, pick_list(lists, b), length, bar)
    return count


@hot
def _offer_tile(
    lists: Shortlist,
    live: np.ndarray,
    scores: np.ndarray,
    first: int,
    tails: np.ndarray,
    residual_tails: np.ndarray,
    positive: bool,
) -> None:
    flip = np.float32(1 if positive else -1)
    for j in range(len(live)):
        row, tail = scores[j], residual_tails[j]
        for u in range(len(tails)):
            row[u] = max(row[u], flip * row[u]) + tail * tails[u]
        offer(pick_list(lists, live[j]), row, first, positive)


@hot
def _close(
    form: Form,
    stored: np.ndarray,
    sets: WorkSet,
    lists: Shortlist,
    before: np.ndarray,
    margins: np.ndarray,
    batch: Batch,
    first: int,
    live: np.ndarray,
    bounded: bool,
) -> int:
    """Solve on the filled lists; return how many nodes need another screen, at the front of ``live``."""
    count = 0
    for j in range(len(live)):
        b = live[j]
        ws, short = pick(sets, b), pick_list(lists, b)
        trim(short, form.positive)
        if bounded:
            dots(short.score, ws.residual, form.points, short.candidate[: short.size[0]])
            short.size[1] = wanted(form, ws)
            trim(short, form.positive)
        live[count] = b
        count += not batch.stop[0] and advance(form, stored, ws, short, before, margins[j], batch, first + b)
    return count


@dataclass(frozen=True, eq=False)
class BlockScreen:
    """Holds the candidates in float32: whole, or as heads along ``directions`` with the lengths of their tails."""

    heads: np.ndarray
    tails: np.ndarray
    directions: np.ndarray | None
    capacity = 48

    @classmethod
    def build(cls, form: Form, rank: int | None, crew: Crew) -> "BlockScreen":
        points = form.points[: len(form.ridge)]
        if rank is None:
            return cls(points.astype(np.float32), np.empty(0, np.float32), None)
        directions = top_directions(points, rank)
        parts = crew.map(lambda at: split(points[at : at + TILE], directions), range(0, len(points), TILE))
        heads, tails = (np.concatenate(part, dtype=np.float32) for part in zip(*parts, strict=True))
        return cls(heads, tails, directions)

    def solve(self, form: Form, batch: Batch, active: int, members: int) -> np.ndarray:
        bounded = self.directions is not None
        surplus = SURPLUS if bounded else 1
        size = min(len(batch.nodes), max(1, BLOCK_MEMORY // (8 * active * (active + members))))
        sets = allocate(size, active, members, form.points.shape[1])
        lists = allocate_lists(size, surplus * members)
        before, unused = np.empty((2, sets.member.shape[1])), np.empty((0, 0), np.float32)
        for first in range(0, len(batch.nodes), size):
            live, fresh = np.arange(min(size, len(batch.nodes) - first)), True
            while len(live := live[: _open(form, sets, lists, batch, first, live, surplus, fresh)]):
                margins = self._screen(sets.residual[live], lists, live, form.positive)
                live = live[: _close(form, unused, sets, lists, before, margins, batch, first, live, bounded)]
                fresh = False
            if (batch.length[first : first + size, -1] < 0).mean() > 0.5:
                break
        return sets.state

    def _screen(
        self, residuals: np.ndarray, lists: Shortlist, live: np.ndarray, positive: bool
    ) -> np.ndarray:
        """Fill the lists, and return a bound on the rounding error of each node's scores."""
        margins = (self.heads.shape[1] + 6) * FLOAT32 * np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
        parts = (residuals, margins) if self.directions is None else split(residuals, self.directions)
        heads, tails = (part.astype(np.float32) for part in parts)
        buffer = np.empty(len(live) * TILE, np.float32)
        for at in range(0, len(self.heads), TILE):
            tile = self.heads[at : at + TILE]
            scores = np.matmul(heads, tile.T, out=buffer[: len(live) * len(tile)].reshape(len(live), -1))
            _offer_tile(lists, live, scores, at, self.tails[at : at + TILE], tails, positive)
        return margins
