"""Screening a block of nodes at once, by float32 matrix products in tiles that stay in the cache."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1core.lasso.jit import hot
from l1core.lasso.kernels import Form, dots, residual
from l1core.lasso.pruned.rounds import FLOAT32, Batch, advance, begin, open_list, wanted
from l1core.lasso.pruned.shortlist import Shortlist, allocate_lists, offer, pick_list, trim
from l1core.lasso.pruned.workset import WorkSet, allocate, pick

TILE = 1024
# Bytes of working sets that one thread may hold.
BLOCK_MEMORY = 64 << 20
_NO_TAILS = np.empty(0, np.float32)


class Block(NamedTuple):
    """Working sets and lists for the nodes from ``first`` of a batch; ``live`` are those still unsolved."""

    sets: WorkSet
    lists: Shortlist
    before: np.ndarray
    stored: np.ndarray
    first: int
    live: np.ndarray


@hot
def _begin(block: Block, batch: Batch) -> None:
    for b in block.live:
        begin(pick(block.sets, b), batch.nodes[block.first + b], 0.0)


@hot
def _open(form: Form, block: Block, batch: Batch, surplus: int, floor: float) -> int:
    """Prepare the live nodes' residuals and lists; return how many are left, at the front of ``live``."""
    count, n = 0, len(form.ridge)
    for b in block.live:
        ws = pick(block.sets, b)
        residual(ws.residual, form, ws.state[0].node, ws.support[: ws.state[0].active], ws.weight)
        length, lams = min(surplus * wanted(form, ws), n), batch.lams[block.first + b]
        bar = floor * lams[ws.state[0].step] if ws.state[0].breadth < n else -1.0
        block.live[count] = b
        count += open_list(ws, pick_list(block.lists, b), length, bar)
    return count


@hot
def _offer_tile(
    block: Block, scores: np.ndarray, first: int, own_tails: np.ndarray, tails: np.ndarray, positive: bool
) -> None:
    flip = np.float32(1 if positive else -1)
    for j in range(len(block.live)):
        row = scores[j]
        if len(tails):
            tail = own_tails[j]
            for u in range(len(row)):
                row[u] = max(row[u], flip * row[u]) + tail * tails[u]
        offer(pick_list(block.lists, block.live[j]), row, first, positive)


def multiply(
    form: Form,
    block: Block,
    left: np.ndarray,
    right: np.ndarray,
    tails: tuple[np.ndarray, ...] = (_NO_TAILS,) * 2,
) -> None:
    """Offer each live node its row of ``left @ right'``, plus the product of any tails, as scores."""
    buffer, n = np.empty(len(left) * TILE, np.float32), len(form.ridge)
    for at in range(0, n, TILE):
        tile = right[at : min(at + TILE, n)]
        scores = np.matmul(left, tile.T, out=buffer[: len(left) * len(tile)].reshape(len(left), -1))
        _offer_tile(block, scores, at, tails[0], tails[1][at:], form.positive)


@hot
def sift(form: Form, ws: WorkSet, short: Shortlist) -> None:
    """Replace the bounds in a list by exact scores, and keep the usual number of the best."""
    dots(short.score, ws.residual, form.points, short.candidate[: short.size[0]])
    short.size[1] = wanted(form, ws)
    trim(short, form.positive)


@hot
def _close(form: Form, block: Block, margins: np.ndarray, batch: Batch, sifting: bool) -> int:
    """Solve on the filled lists; return how many nodes need another screen, at the front of ``live``."""
    count = 0
    for j in range(len(block.live)):
        b = block.live[count] = block.live[j]
        ws, short = pick(block.sets, b), pick_list(block.lists, b)
        trim(short, form.positive)
        if sifting:
            sift(form, ws, short)
        if not batch.stop[0]:
            count += advance(form, block.stored, ws, short, block.before, margins[j], batch, block.first + b)
    return count


@dataclass(frozen=True, eq=False)
class BlockScreen:
    """``heads`` holds the candidates in float32. A list takes what pulls more than ``floor`` times lambda."""

    heads: np.ndarray
    capacity = 48
    surplus = 1
    floor = 0.5

    def start(self, form: Form, block: Block, batch: Batch) -> None:
        """Give the block's nodes a head start, if there is a cheap one."""

    def screen(self, form: Form, block: Block, residuals: np.ndarray) -> None:
        multiply(form, block, residuals.astype(np.float32), self.heads)

    def solve(self, form: Form, batch: Batch, active: int, members: int) -> np.ndarray:
        size = min(len(batch.nodes), max(1, BLOCK_MEMORY // (8 * active * (active + members))))
        sets, lists = (
            allocate(size, active, members, form.points.shape[1]),
            allocate_lists(size, self.surplus * members),
        )
        scratch = np.empty((2, sets.member.shape[1])), np.empty((0, 0), np.float32)
        for first in range(0, len(batch.nodes), size):
            block = Block(sets, lists, *scratch, first, np.arange(min(size, len(batch.nodes) - first)))
            _begin(block, batch)
            self.start(form, block, batch)
            while live := _open(form, block, batch, self.surplus, self.floor):
                block = block._replace(live=block.live[:live])
                residuals = sets.residual[block.live]
                self.screen(form, block, residuals)
                margins = (self.heads.shape[1] + 6) * FLOAT32 * np.linalg.norm(residuals, axis=1)
                block = block._replace(
                    live=block.live[: _close(form, block, margins, batch, self.surplus > 1)]
                )
            if (batch.length[first : first + size, -1] < 0).mean() > 0.5:
                break
        return sets.state
