"""Choosing the screen that suits a problem, and building it once."""

import threading
from typing import NamedTuple

import numpy as np

from l1core._numeric.products import FLOAT32, PAIRS_PAY, unit_error
from l1core._numeric.work import parallel_map, stop_flag
from l1core.lasso.design import Design
from l1core.lasso.jobs import gather
from l1core.lasso.problem import Problem
from l1core.lasso.pruned.blocks import BlockScreen, Candidates
from l1core.lasso.pruned.bounded import BoundedScreen, paying_rank
from l1core.lasso.pruned.centroids import CentroidScreen
from l1core.lasso.pruned.chunks import Screen, solve_chunk
from l1core.lasso.pruned.gram import about_centre, correlations, distance_error, distances
from l1core.lasso.pruned.nearby import NearbyScreen
from l1core.lasso.pruned.stored import StoredScreen
from l1core.neighbors.search import TREE_COLUMNS

# Bytes that an N x N matrix may take: enough for 16,384 points in int16, and 11,585 in float32.
MEMORY = 512 << 20
# The SVD bound is tried, on a pilot of a few nodes, from this many nodes and columns.
BOUND_NODES, BOUND_COLUMNS, PILOT = 8192, 128, 24
# int16 is used while its rounding is under this share of lambda.
COARSE_SHARE = 0.02
# Distances in float64 are computed for all pairs only if this share of the nodes is to be solved.
FINE_NODES = 1 / 16
# What exponentials and sums in float32 add to the error of a Gaussian similarity.
SCREEN_ERROR = 1e-4


class Plan(NamedTuple):
    """A screen's name, whether it works in int16, and its rank if it is "bounded"."""

    name: str
    coarse: bool = False
    rank: int = 0


def _storable(design: Design, coarse: bool, memory: int) -> bool:
    n = len(design.ridge)
    return (2 if coarse else 4) * n * n <= memory and len(design.points) == n


def _gaussian_plan(design: Design, nodes: np.ndarray, lam: float, memory: int) -> Plan:
    n, columns, gamma = len(design.ridge), design.points.shape[1], design.gamma[nodes]
    if columns <= 4 or not 1e-30 < gamma.min() <= gamma.max() < 1e30:  # the range of float32
        return Plan("nearby")
    # A squared distance's error grows with the points' spread, and a narrow width magnifies it.
    _, squares = about_centre(design.points)
    gain = float((gamma * np.maximum(squares[nodes], squares[:n].max())).max())
    int16 = SCREEN_ERROR + gain * distance_error(columns, True)
    float32 = SCREEN_ERROR + gain * (2 * unit_error(columns, False) + 16 * FLOAT32)
    float64 = SCREEN_ERROR + gain * distance_error(columns, False)
    # As lam |w|_1 is at most 1/2, similarities that are right to within this give scores within half of lambda.
    tolerable = lam * lam / (1 + 2 * lam)
    coarse = PAIRS_PAY and int16 < tolerable
    worth_storing = coarse or (float64 < lam / 20 and len(nodes) >= FINE_NODES * n)
    if worth_storing and _storable(design, coarse, memory):
        return Plan("stored", coarse)
    return Plan("centroids", coarse) if columns > TREE_COLUMNS and float32 < tolerable else Plan("nearby")


def choose_screen(design: Design, nodes: np.ndarray, lam: float, memory: int) -> Plan:
    """Choose by the data's shape and the smallest lambda."""
    if design.gaussian:
        return _gaussian_plan(design, nodes, lam, memory)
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
    if name == "centroids":
        return CentroidScreen.build(design, coarse)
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
