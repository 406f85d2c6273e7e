"""Choosing the screen that suits a problem, and building it once."""

import threading

import numpy as np

from l1core.lasso.kernels import Form
from l1core.lasso.problem import Problem
from l1core.lasso.pruned.blocks import BlockScreen
from l1core.lasso.pruned.bounded import BoundedScreen, paying_rank
from l1core.lasso.pruned.chunks import Screen, assemble, solve_chunk
from l1core.lasso.pruned.nearby import NearbyScreen
from l1core.lasso.pruned.stored import StoredScreen, entry_error
from l1core.lasso.threads import Crew

# Bytes that an N x N float32 matrix may take: enough for 11,585 points.
MEMORY = 512 << 20
# The SVD bound is tried, on a pilot of a few nodes, from this many nodes and columns.
BOUND_NODES, BOUND_COLUMNS, PILOT = 8192, 128, 24
# A screen's name and, for "bounded", its rank.
Plan = tuple[str, int]


def choose_screen(form: Form, nodes: np.ndarray, lam: float, memory: int, crew: Crew) -> Plan:
    """Choose by the data's shape and the smallest lambda."""
    n, columns = len(form.ridge), form.points.shape[1]
    storable = 4 * n * n <= memory and len(form.points) == n
    if form.gamma[0]:
        return "stored" if storable and columns > 4 and 1e-4 + entry_error(form) < lam / 20 else "nearby", 0
    if storable and columns > 32 and entry_error(form) < lam / 20:
        return "stored", 0
    if min(n, len(nodes)) < BOUND_NODES or columns < BOUND_COLUMNS:
        return "blocks", 0
    pilot, plain = np.random.default_rng(0).choice(nodes, PILOT), _build(("blocks", 0), form, crew)
    chunks = crew.map(
        lambda some: solve_chunk(form, plain, some, np.full((PILOT, 1), lam), crew.stop), [pilot]
    )
    (codes,) = assemble(chunks, [np.arange(PILOT)], n)
    rank = paying_rank(form, pilot, lam, codes.weights, codes.work["screens"] / PILOT)
    return "bounded" if rank else "blocks", rank


def _build(plan: Plan, form: Form, crew: Crew) -> Screen:
    name, rank = plan
    if name == "stored":
        return StoredScreen.build(form, crew)
    if name == "nearby":
        return NearbyScreen.build(form)
    if name == "bounded":
        return BoundedScreen.reduced(form, rank, crew)
    return BlockScreen(form.points[: len(form.ridge)].astype(np.float32))


def screen_for(problem: Problem, form: Form, plan: Plan, crew: Crew) -> Screen:
    """The planned screen for a form of a problem, built once however many threads ask."""
    if len(form.points) > len(problem.form.points):  # new points are not worth keeping a screen for
        return _build(plan, form, crew)
    with problem.memo.setdefault("lock", threading.Lock()):
        if plan not in problem.memo:
            problem.memo[plan] = _build(plan, form, crew)
    return problem.memo[plan]
