"""Screening a block of nodes at once, by low-precision products in tiles that stay in the cache."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy, dots
from l1core._numeric.products import (
    FLOAT32,
    PANEL,
    Packed,
    Staging,
    allocate_packed,
    multiply,
    pack,
    pack_rows,
    staging_for,
)
from l1core._numeric.vectors import aligned
from l1core.lasso.design import Design, residual
from l1core.lasso.jobs import UNFINISHED
from l1core.lasso.pruned.rounds import FLOOR, Batch, advance, begin, open_list, wanted
from l1core.lasso.pruned.shortlist import offer, pick_list, trim
from l1core.lasso.pruned.workset import WEIGHT, WorkSet, allocate, pick

TILE = 1024
# Bytes of working sets that one thread may hold.
BLOCK_MEMORY = 64 << 20
NO_TAILS = np.empty(0, np.float32)


class Candidates(NamedTuple):
    """The packed candidates, with the largest of their errors and lengths."""

    packed: Packed
    error: float
    length: float

    @classmethod
    def of(cls, points: np.ndarray, coarse: bool, centre: np.ndarray | None = None) -> "Candidates":
        packed = pack(points, coarse, centre)
        return cls(packed, float(packed.errors.max()), float(packed.lengths.max()))


class Probes(NamedTuple):
    """Room to pack a block's residuals, and for one tile of their scores against these candidates."""

    candidates: Candidates
    packed: Packed
    staging: Staging
    scores: np.ndarray

    @classmethod
    def against(cls, candidates: Candidates, count: int, columns: int) -> "Probes":
        packed = allocate_packed(count, columns, candidates.packed.panels.dtype == np.int32)
        return cls(candidates, packed, staging_for(packed), aligned((PANEL, TILE + PANEL), np.float32))


class Block(NamedTuple):
    """A working set for each node that a batch has to do.

    ``live`` begins with those still unsolved, and ``residuals`` has a row for each of them.
    """

    batch: Batch
    sets: WorkSet
    residuals: np.ndarray
    live: np.ndarray


@hot
def begin_block(block: Block) -> None:
    for b in block.live:
        begin(pick(block.sets, b), block.batch, block.batch.todo[b])


@hot
def open_block(design: Design, block: Block, live: int, surplus: int, floor: float) -> int:
    """Prepare the live nodes' residuals and lists; return how many are left."""
    count, n = 0, len(design.ridge)
    for b in block.live[:live]:
        ws = pick(block.sets, b)
        state = ws.state[0]
        if not design.gaussian:
            residual(ws.residual, design, state.node, ws.member[: state.active], ws.table[WEIGHT])
            copy(block.residuals[count], ws.residual)
        bar = floor * block.batch.lams[state.position, state.step] if state.breadth < n else -1.0
        block.live[count] = b
        count += open_list(ws, min(surplus * wanted(design, ws), n), bar)
    return count


@hot
def screen_block(
    design: Design,
    block: Block,
    vectors: np.ndarray,
    probes: Probes,
    own_tails: np.ndarray,
    tails: np.ndarray,
) -> None:
    """Offer each live node the products of its vector with the candidates, plus that of any tails, as scores."""
    flip, n = np.float32(1 if design.positive else -1), len(design.ridge)
    pack_rows(probes.packed, vectors, 0, probes.staging)
    for at in range(0, n, TILE):
        count, theirs = min(TILE, n - at), tails[at:]
        for top in range(0, len(vectors), PANEL):
            scores = probes.scores[: len(vectors) - top]
            multiply(scores, probes.packed, top, probes.candidates.packed, at, count)
            for j in range(len(scores)):
                row = scores[j, :count]
                if len(tails):
                    tail = own_tails[top + j]
                    for u in range(count):
                        row[u] = max(row[u], flip * row[u]) + tail * theirs[u]
                offer(pick_list(block.sets.short, block.live[top + j]), row, at, design.positive)


@hot
def rescore_list(design: Design, ws: WorkSet) -> None:
    """Replace the bounds in a list by exact scores, and keep the usual number of the best."""
    dots(ws.short.score, ws.residual, design.points, ws.short.candidate[: ws.short.size[0]])
    ws.short.size[1] = wanted(design, ws)
    trim(ws.short, design.positive)


@hot
def close_block(design: Design, block: Block, live: int, probes: Probes, rescoring: bool) -> int:
    """Solve on the filled lists; return how many nodes need another screen."""
    count, candidates = 0, probes.candidates
    for j in range(live):
        b = block.live[count] = block.live[j]
        ws = pick(block.sets, b)
        margin = probes.packed.errors[j] * candidates.length + probes.packed.lengths[j] * candidates.error
        trim(ws.short, design.positive)
        if rescoring:
            rescore_list(design, ws)
        if not block.batch.stop[0]:
            count += advance(design, ws, margin + 4 * FLOAT32 * abs(ws.short.bar[0]), block.batch)
    return count


@hot
def _solve(design: Design, block: Block, probes: Probes, no_tails: np.ndarray) -> None:
    begin_block(block)
    live = open_block(design, block, len(block.live), 1, FLOOR)
    while live:
        screen_block(design, block, block.residuals[:live], probes, no_tails, no_tails)
        live = close_block(design, block, live, probes, False)
        live = open_block(design, block, live, 1, FLOOR)


@dataclass(frozen=True, eq=False)
class BlockScreen:
    candidates: Candidates
    capacity = 48
    surplus = 1

    def solve_block(self, design: Design, block: Block) -> None:
        _solve(design, block, Probes.against(self.candidates, *block.residuals.shape), NO_TAILS)

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        size = min(len(batch.todo), max(1, BLOCK_MEMORY // (8 * active * (active + members))))
        sets = allocate(design, size, active, members, self.surplus)
        residuals = np.empty_like(sets.residual)
        for first in range(0, len(batch.todo), size):
            todo = batch.todo[first : first + size]
            self.solve_block(design, Block(batch._replace(todo=todo), sets, residuals, np.arange(len(todo))))
            if (batch.violation[todo, -1] == UNFINISHED).mean() > 0.5:
                break
        return sets.state
