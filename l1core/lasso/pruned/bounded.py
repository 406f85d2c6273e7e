"""Screening by the SVD bound, for many wide points, where even one float32 product is dear.

A pass in very few directions gives each node a pool of likely neighbours, and a few rounds within the pool
all but solve it. One pass with the bound then certifies most nodes, scoring only what the bound lets through.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy, dot, dots, subtract_rows
from l1core._numeric.work import parallel_map
from l1core.lasso.bounds import UNKNOWN, split, top_directions
from l1core.lasso.design import Design, residual
from l1core.lasso.pruned.blocks import (
    NO_TAILS,
    TILE,
    Block,
    BlockScreen,
    Candidates,
    Probes,
    begin_block,
    close_block,
    open_block,
    rescore_list,
    screen_block,
)
from l1core.lasso.pruned.rounds import advance, open_list, wanted
from l1core.lasso.pruned.shortlist import select, trim
from l1core.lasso.pruned.workset import WEIGHT, pick

POOL_RANK, POOL, POOL_ROUNDS = 64, 512, 4
RANKS = (64, 96, 128, 160, 192, 256, 384, 512)
# Scoring one candidate that is fetched from memory costs as much as this many in a matrix product.
FETCH = 25
# A list takes the scores that may exceed this share of lambda.
FLOOR = 0.98


@hot
def _warm_start(design: Design, block: Block, heads: np.ndarray, tails: np.ndarray, head: np.ndarray) -> None:
    """Solve each node as far as the candidates in its list allow. ``head`` is room for that of a residual."""
    flip, batch, scratch = np.float32(1 if design.positive else -1), block.batch, block.batch.scratch
    for b in block.live:
        ws = pick(block.sets, b)
        state, short = ws.state[0], ws.short
        trim(short, design.positive)
        members, scores = scratch.candidate[: short.size[0]], scratch.scores
        copy(members, short.candidate[: len(members)])
        for _ in range(POOL_ROUNDS):
            support, admissions = ws.member[: state.active], state.admissions
            residual(ws.residual, design, state.node, support, ws.table[WEIGHT])
            copy(head, heads[state.node])
            copy(scratch.weights, ws.table[WEIGHT, : len(support)])
            subtract_rows(head, heads, support, scratch.weights)
            tail = max(dot(ws.residual, ws.residual) - dot(head, head), 0.0) ** 0.5
            dots(scores, head, heads, members)
            for j in range(len(members)):
                # Half the bound ranks the candidates better than all of it, and nothing is certified here.
                scores[j] = max(scores[j], flip * scores[j]) + 0.5 * tail * tails[members[j]]
            if not open_list(ws, 2 * wanted(design, ws), 0.9 * batch.lams[state.position, 0]):
                break
            select(short, scores, members, design.positive)
            rescore_list(design, ws)
            going = advance(design, ws, UNKNOWN, batch)
            state.breadth = 1
            if not going or state.admissions <= admissions + 1:
                break


@dataclass(frozen=True, eq=False)
class BoundedScreen(BlockScreen):
    """``heads`` holds the points along ``directions``, and ``tails`` the lengths of what those leave out.

    ``candidates`` are the heads, and ``leading`` their first few columns.
    """

    leading: Candidates
    heads: np.ndarray
    tails: np.ndarray
    directions: np.ndarray
    # The bound is loose, so a list is this many times as long as usual, and is cut down by exact scores.
    surplus = 24

    @classmethod
    def reduced(cls, design: Design, rank: int, coarse: bool) -> "BoundedScreen":
        points, n = design.points, len(design.ridge)
        directions = top_directions(points[:n], rank)
        parts = parallel_map(
            lambda at: split(points[at : at + TILE], directions), range(0, len(points), TILE)
        )
        heads, tails = (np.concatenate(part) for part in zip(*parts, strict=True))
        packed = (Candidates.of(np.ascontiguousarray(heads[:n, :m]), coarse) for m in (rank, POOL_RANK))
        return cls(next(packed), next(packed), heads.astype(np.float32), tails.astype(np.float32), directions)

    def solve_block(self, design: Design, block: Block) -> None:
        live, rank = len(block.live), self.heads.shape[1]
        begin_block(block)
        block.sets.short.size[:], block.sets.short.bar[:] = (0, POOL), 0
        own = self.heads[block.batch.nodes[block.batch.todo], :POOL_RANK].astype(float)
        screen_block(design, block, own, Probes.against(self.leading, *own.shape), NO_TAILS, NO_TAILS)
        _warm_start(design, block, self.heads, self.tails, np.empty(rank, np.float32))
        probes = Probes.against(self.candidates, live, rank)
        while live := open_block(design, block, live, self.surplus, FLOOR):
            heads, tails = split(block.residuals[:live], self.directions)
            screen_block(design, block, heads, probes, tails.astype(np.float32), self.tails)
            live = close_block(design, block, live, probes, True)


def paying_rank(
    design: Design, nodes: np.ndarray, lam: float, weights: sparse.csr_matrix, screens: float
) -> int:
    """The rank at which the bound is cheapest, judged on some solved nodes; 0 if it does not pay.

    ``screens`` is how many full products a node took without it.
    """
    (n, columns), points = (len(design.ridge), design.points.shape[1]), design.points
    residuals, sample = points[nodes] - weights @ points[:n], points[np.random.default_rng(0).choice(n, 4096)]
    directions = top_directions(points[:n], min(RANKS[-1], columns))
    costs = {0: screens * columns}
    for rank in (rank for rank in RANKS if rank < columns):
        (q, s), (y, t) = (split(vectors, directions[:, :rank]) for vectors in (residuals, sample))
        passing = np.mean(np.abs(q @ y.T) + np.outer(s, t) > FLOOR * lam)
        # A list that overflows means more passes, and so does a support that the pool cannot hold.
        passes = 1.2 + passing * n / 500 + weights.nnz / len(nodes) / 25
        costs[rank] = POOL_RANK + passes * (rank + FETCH * passing * columns) + FETCH * POOL * columns / n
    return min(costs, key=costs.__getitem__)
