"""Screening by distance: under the Gaussian kernel, a candidate far from the node cannot get an edge."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy, squared_distance
from l1core._numeric.products import FLOAT32
from l1core.lasso.design import Design, exact_scores
from l1core.lasso.jobs import UNFINISHED
from l1core.lasso.pruned.rounds import Batch, advance, begin, open_list, total_weight, wanted
from l1core.lasso.pruned.shortlist import select
from l1core.lasso.pruned.workset import WEIGHT, WorkSet, allocate, pick

FAN = 32


class NearbyScreen(NamedTuple):
    """The candidates in k-d tree order, with a bounding box for every run of 32 and of 1,024."""

    order: np.ndarray
    points: np.ndarray
    leaves: np.ndarray
    branches: np.ndarray

    @property
    def capacity(self) -> int:
        return 128

    @classmethod
    def build(cls, design: Design) -> "NearbyScreen":
        candidates = design.points[: len(design.ridge)]
        order = KDTree(candidates, leafsize=FAN // 4).indices.astype(np.int32)
        points = candidates[order]
        starts = (np.arange(0, len(points), run) for run in (FAN, FAN * FAN))
        boxes = (
            np.stack([np.minimum.reduceat(points, s), np.maximum.reduceat(points, s)], 1) for s in starts
        )
        return cls(order, points, *boxes)

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        sets = allocate(design, 1, active, members)
        _solve(design, self, sets, batch)
        return sets.state


@hot
def _gap(box: np.ndarray, x: np.ndarray) -> float:
    """The squared distance from x to a box."""
    total = 0.0
    for k in range(len(x)):
        total += max(box[0, k] - x[k], x[k] - box[1, k], 0.0) ** 2
    return total


@hot
def _within(screen: NearbyScreen, x: np.ndarray, squared_radius: float, found: np.ndarray) -> int:
    count = 0
    for branch in range(len(screen.branches)):
        if _gap(screen.branches[branch], x) <= squared_radius:
            for leaf in range(branch * FAN, min((branch + 1) * FAN, len(screen.leaves))):
                if _gap(screen.leaves[leaf], x) <= squared_radius:
                    for j in range(leaf * FAN, min((leaf + 1) * FAN, len(screen.points))):
                        found[count] = screen.order[j]
                        count += squared_distance(screen.points[j], x) <= squared_radius
    return count


@hot
def _reach(design: Design, ws: WorkSet, lam: float) -> float:
    """The squared distance from the node beyond which a candidate needs no score.

    Non-negative weights only lower a score, so it is at most K[p, u] whatever they are. Signed ones keep it
    under (1 + |w|_1) times the kernel at the distance from u to the ball that holds the support.
    """
    p, spread = ws.state[0].node, 0.0
    if design.positive:
        return max(-math.log(lam), 0.0) / design.gamma[p]
    for a in range(ws.state[0].active):
        spread = max(spread, squared_distance(design.points[p], design.points[ws.member[a]]))
    clearance = max(math.log(2 * total_weight(ws) / lam), 0.0) / design.gamma[p]
    return (math.sqrt(spread) + math.sqrt(clearance)) ** 2


@hot
def _solve_nodes(design: Design, screen: NearbyScreen, ws: WorkSet, batch: Batch) -> None:
    scratch = batch.scratch
    found, exact, scores = scratch.candidate, scratch.exact, scratch.scores
    for i in batch.todo:
        p, lam = batch.nodes[i], batch.lams[i, -1]
        begin(ws, batch, i)
        while not batch.stop[0] and open_list(
            ws, 2 * wanted(design, ws), -1e30 if design.positive else lam / 2
        ):
            near = found[: _within(screen, design.points[p], _reach(design, ws, lam), found)]
            exact_scores(
                exact, design, p, ws.member[: ws.state[0].active], ws.table[WEIGHT], near, ws.residual
            )
            copy(scores, exact[: len(near)])
            if len(near) > ws.short.size[1]:
                ws.short.bar[0] = lam / 2
            select(ws.short, scores, near, design.positive)
            if not advance(design, ws, 2 * FLOAT32 * abs(ws.short.bar[0]), batch):
                break
        if batch.violation[i, -1] == UNFINISHED:
            return


@hot
def _solve(design: Design, screen: NearbyScreen, sets: WorkSet, batch: Batch) -> None:
    _solve_nodes(design, screen, pick(sets, 0), batch)
