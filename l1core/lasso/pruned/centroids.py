"""Screening a block of nodes under the Gaussian kernel, by products that give squared distances a tile at a time.

A node's scores are a sum of Gaussians. If it `uses_centroid`, two will do: one at the node, and one at the weighted
mean of its support.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import LOG2_E, squared_distance
from l1core._numeric.products import FLOAT32, PANEL, multiply, pack_rows
from l1core._numeric.vectors import add_product, aligned, exp2, fill, load, maximum, store
from l1core.lasso.design import Design
from l1core.lasso.pruned.blocks import TILE, Block, BlockScreen, Candidates, Probes, begin_block, open_block
from l1core.lasso.pruned.gram import about_centre
from l1core.lasso.pruned.rounds import EXP_ERROR, advance, total_weight, uses_centroid
from l1core.lasso.pruned.shortlist import offer, pick_list, trim
from l1core.lasso.pruned.workset import WEIGHT, WorkSet, pick

# Terms that are multiplied with the candidates in one pass, or a few more.
BATCH = 128
TERM = np.dtype([("owner", np.int64), ("weight", float), ("square", float), ("gamma", float)])


class Terms(NamedTuple):
    """Gaussians of ``square + |u|^2 - 2 vector.u`` for candidates u, all measured from the ``centre``."""

    centre: np.ndarray
    squares: np.ndarray  # |u|^2, in whole runs of 64
    term: np.ndarray  # an owner is a working set, and its terms are together
    vector: np.ndarray
    margin: np.ndarray  # by working set
    scores: np.ndarray  # scratch


@hot
def _add_terms(design: Design, ws: WorkSet, owner: int, terms: Terms, count: int) -> int:
    """Write a node's terms after ``count`` others, and return the new count."""
    state, centre, mass = ws.state[0], terms.centre, total_weight(ws) - 1
    merged = uses_centroid(design, ws)
    for a in range(-1, state.active):
        x = design.points[state.node if a < 0 else ws.member[a]]
        weight = 1.0 if a < 0 else -ws.table[WEIGHT, a]
        share = -weight / mass if merged and a >= 0 else 1.0
        if a <= 0 or not merged:
            term, count = terms.term[count], count + 1
            term.owner, term.weight, term.square, term.gamma = owner, 0, 0, design.gamma[state.node]
            terms.vector[count - 1] = 0
        term, vector = terms.term[count - 1], terms.vector[count - 1]
        term.weight += weight
        term.square += share * squared_distance(x, centre)
        for i in range(len(x)):
            vector[i] += share * (x[i] - centre[i])
    return count


@hot
def _screen(design: Design, block: Block, probes: Probes, terms: Terms, count: int) -> None:
    """Offer the owners of ``count`` terms their scores, and add what rounding may cost to their margins."""
    n, candidates, packed, scores = len(design.ridge), probes.candidates, probes.packed, terms.scores
    zero, two = fill(np.float32(0)), fill(np.float32(2))
    pack_rows(packed, terms.vector[:count], 0, probes.staging)
    for first in range(0, n, TILE):
        size, squares = min(TILE, n - first), terms.squares[first:]
        for t in range(count):
            if t % PANEL == 0:
                multiply(probes.scores[: count - t], packed, t, candidates.packed, first, size)
            term, products = terms.term[t], probes.scores[t % PANEL]
            weight, own = fill(np.float32(term.weight)), fill(np.float32(term.square))
            rate = fill(np.float32(-term.gamma * LOG2_E))
            opens = t == 0 or terms.term[t - 1].owner != term.owner
            for at in range(0, size, 16):
                similar = exp2(rate * maximum(own + load(squares, at) - two * load(products, at), zero))
                store(scores, at, add_product(zero if opens else load(scores, at), weight, similar))
            if t == count - 1 or terms.term[t + 1].owner != term.owner:
                offer(pick_list(block.sets.short, term.owner), scores[:size], first, design.positive)
    for t in range(count):
        term = terms.term[t]
        product = packed.errors[t] * candidates.length + packed.lengths[t] * candidates.error
        distance = 2 * product + 8 * FLOAT32 * (term.square + candidates.length**2)
        terms.margin[term.owner] += abs(term.weight) * (
            term.gamma * distance + EXP_ERROR + len(terms.term) * FLOAT32
        )


@hot
def _solve(design: Design, block: Block, probes: Probes, terms: Terms) -> None:
    begin_block(block)
    live = open_block(design, block, len(block.live), 1, 0.0)
    while live:
        count = going = 0
        for b in block.live[:live]:
            if block.batch.stop[0]:
                return
            terms.margin[b] = 0
            count = _add_terms(design, pick(block.sets, b), b, terms, count)
            if count >= BATCH or b == block.live[live - 1]:
                _screen(design, block, probes, terms, count)
                count = 0
        for b in block.live[:live]:
            ws, block.live[going] = pick(block.sets, b), b
            trim(ws.short, design.positive)
            if not block.batch.stop[0]:
                going += advance(design, ws, terms.margin[b], block.batch)
        live = open_block(design, block, going, 1, 0.0)


@dataclass(frozen=True, eq=False)
class CentroidScreen(BlockScreen):
    centre: np.ndarray
    squares: np.ndarray

    @classmethod
    def build(cls, design: Design, coarse: bool) -> "CentroidScreen":
        n, (centre, squares) = len(design.ridge), about_centre(design.points)
        padded = np.r_[squares[:n], np.zeros(64)].astype(np.float32)
        return cls(Candidates.of(design.points[:n], coarse, centre), centre, padded)

    def solve_block(self, design: Design, block: Block) -> None:
        shape = BATCH + block.sets.columns.shape[1] + 1, len(self.centre)
        scratch = (
            np.empty(shape[0], TERM),
            np.empty(shape),
            np.empty(len(block.live)),
            aligned((TILE,), np.float32),
        )
        _solve(
            design, block, Probes.against(self.candidates, *shape), Terms(self.centre, self.squares, *scratch)
        )
