"""Choosing the screen that suits a problem, and building it once."""

import threading
from typing import NamedTuple

import numpy as np

from l1core._numeric.products import PAIRS_PAY, unit_error
from l1core._numeric.work import parallel_map, stop_flag
from l1core.lasso.design import Design
from l1core.lasso.jobs import gather
from l1core.lasso.problem import Problem
from l1core.lasso.pruned.blocks import BlockScreen, Candidates
from l1core.lasso.pruned.bounded import BoundedScreen, paying_rank
from l1core.lasso.pruned.chunks import Screen, solve_chunk
from l1core.lasso.pruned.gram import correlations, distance_errors, distances
from l1core.lasso.pruned.nearby import NearbyScreen
from l1core.lasso.pruned.stored import StoredScreen

# Bytes that an N x N matrix may take: enough for 16,384 points in int16, and 11,585 in float32.
MEMORY = 512 << 20
# The SVD bound is tried, on a pilot of a few nodes, from this many nodes and columns.
BOUND_NODES, BOUND_COLUMNS, PILOT = 8192, 128, 24
# int16 is used while its rounding is under this share of lambda.
COARSE_SHARE = 0.02
# Under the Gaussian kernel the rounding grows as a node's width narrows, and the narrowest may have this share.
NARROWEST_SHARE = 0.1


class Plan(NamedTuple):
    """A screen's name, whether it works in int16, and its rank if it is "bounded"."""

    name: str
    coarse: bool = False
    rank: int = 0


def _storable(design: Design, coarse: bool, memory: int) -> bool:
    n = len(design.ridge)
    return (2 if coarse else 4) * n * n <= memory and len(design.points) == n


def _gaussian_plan(design: Design, lam: float, memory: int) -> Plan:
    gamma = design.gamma
    in_range = 1e-30 < gamma.min() <= gamma.max() < 1e30  # of float32
    if design.points.shape[1] > 4 and in_range and _storable(design, True, memory):
        coarse_error, fine_error = distance_errors(design.points)
        if PAIRS_PAY and design.positive and 1e-4 + gamma.max() * coarse_error < NARROWEST_SHARE * lam:
            return Plan("stored", coarse=True)
        if _storable(design, False, memory) and 1e-4 + gamma.max() * fine_error < lam / 20:
            return Plan("stored")
    return Plan("nearby")


def choose_screen(design: Design, nodes: np.ndarray, lam: float, memory: int) -> Plan:
    """Choose by the data's shape and the smallest lambda."""
    if design.gaussian:
        return _gaussian_plan(design, lam, memory)
    n, columns = len(design.ridge), design.points.shape[1]
    coarse = PAIRS_PAY and unit_error(columns, True) < COARSE_SHARE * lam
    storable = _storable(design, coarse, memory)
    if storable and columns > 32 and unit_error(columns, coarse) < lam / 20:
        return Plan("stored", coarse)
    if min(n, len(nodes)) < BOUND_NODES or columns < BOUND_COLUMNS:
        return Plan("blocks", coarse)
    pilot, plain = np.random.default_rng(0).choice(nodes, PILOT), _build(Plan("blocks", coarse), design)
    lams, stop = np.full((PILOT, 1), lam), stop_flag()
    chunks = parallel_map(lambda some: solve_chunk(design, plain, some, lams, stop), [pilot], stop)
    (codes,) = gather(chunks, [np.arange(PILOT)], n)
    rank = paying_rank(design, pilot, lam, codes.weights, codes.work["screens"] / PILOT)
    return Plan("bounded" if rank else "blocks", coarse, rank)


def _build(plan: Plan, design: Design) -> Screen:
    name, coarse, rank = plan
    if name == "stored":
        return StoredScreen((distances if design.gaussian else correlations)(design.points, coarse))
    if name == "nearby":
        return NearbyScreen.build(design)
    if name == "bounded":
        return BoundedScreen.reduced(design, rank, coarse)
    return BlockScreen(Candidates.of(design.points[: len(design.ridge)], coarse))


def screen_for(problem: Problem, design: Design, plan: Plan) -> Screen:
    """The planned screen for a design of a problem, built once however many threads ask."""
    if len(design.points) > len(problem.design.points):  # new points are not worth keeping a screen for
        return _build(plan, design)
    key = plan, design.points.shape[1]
    with problem.memo.setdefault("lock", threading.Lock()):
        if key not in problem.memo:
            problem.memo[key] = _build(plan, design)
    return problem.memo[key]
