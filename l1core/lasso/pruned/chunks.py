"""Sharing the nodes out in chunks that do not depend on the number of threads."""

from typing import Protocol

import numpy as np
from scipy.spatial import KDTree

from l1core.lasso.design import Design
from l1core.lasso.jobs import UNFINISHED, Answers, allocate_rows, flattened, widened
from l1core.lasso.problem import MAX_DENSE_SUPPORT, TooDense
from l1core.lasso.pruned.rounds import Batch, allocate_scratch

CHUNK = 128
# Up to this many nodes, or in a plane, the order hardly matters.
CACHED_NODES = 6000
# Wide points are sorted by their products with so many of them.
PIVOTS = 16
# This many nodes of a chunk may need too many neighbours, and be left unsolved, before the whole is refused.
MAX_CROWDED = 8


class Screen(Protocol):
    """A way of finding each node's strongest candidates. ``capacity`` is the support to make room for at first."""

    @property
    def capacity(self) -> int: ...

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        """Fill in the batch's answers with working sets of this size, and return their states."""


def solve_chunk(
    design: Design, screen: Screen, nodes: np.ndarray, lams: np.ndarray, stop: np.ndarray
) -> Answers:
    """Solve some nodes; when one outgrows its working set, the rest are given a larger one."""
    n, room = len(design.ridge), screen.capacity
    rows, violation = allocate_rows(lams.size, 0), np.full(lams.shape, UNFINISHED)
    scratch, work = allocate_scratch(n), {"screens": 0, "admissions": 0}
    # The rank bounds the support of a linear problem without a ridge. Nothing bounds that of the others.
    limit = MAX_DENSE_SUPPORT if design.gaussian or design.ridge[0] else n
    crowded = np.zeros(len(nodes), bool)
    while not stop[0] and len(todo := np.flatnonzero((violation[:, -1] == UNFINISHED) & ~crowded)):
        active = min(room, limit, n)
        # At the limit, nodes go one at a time, which tells those that outgrow it.
        last_try = active == limit < n
        todo, rows = todo[:1] if last_try else todo, widened(rows, active)
        batch = Batch(nodes, lams, todo, violation, rows, stop, scratch)
        states = screen.solve(design, batch, active, min(3 * room + 32, 2 * n))
        for name in work:
            work[name] += int(states[name].sum())
        if last_try:
            crowded[todo] = violation[todo, -1] == UNFINISHED
        else:
            room *= 4
        if crowded.sum() > MAX_CROWDED:
            raise TooDense
    return Answers(flattened(rows), violation, work)


def chunks_of(design: Design, nodes: np.ndarray) -> list[np.ndarray]:
    """Places in ``nodes``, a chunk at a time. Alike nodes go together, as they read the same memory."""
    order, places = np.arange(len(nodes)), design.points
    if len(nodes) > CACHED_NODES and places.shape[1] > 2:
        if places.shape[1] > PIVOTS:
            places = places @ places[np.random.default_rng(0).choice(nodes, PIVOTS)].T
        order = KDTree(places[nodes], leafsize=32, compact_nodes=False, balanced_tree=False).indices
    # An even number of equal chunks keeps a second core busy on a few hundred nodes.
    return np.array_split(order, min(len(nodes), 2 * -(-len(nodes) // (2 * CHUNK))))
