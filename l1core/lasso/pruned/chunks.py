"""Sharing the nodes out in chunks that do not depend on the number of threads."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from l1core.lasso.design import Design
from l1core.lasso.problem import MAX_DENSE_SUPPORT, Codes, TooDense
from l1core.lasso.pruned.rounds import Batch

CHUNK = 128
# Up to this many nodes, the order hardly matters; beyond, they are sorted by their products with a few.
CACHED_NODES, PIVOTS = 6000, 16
# This many nodes of a chunk may need too many neighbours, and be left unsolved, before the whole is refused.
MAX_CROWDED = 8


class Screen(Protocol):
    """A way of finding each node's strongest candidates. ``capacity`` is the support to make room for at first."""

    @property
    def capacity(self) -> int: ...

    def solve(self, design: Design, batch: Batch, active: int, members: int) -> np.ndarray:
        """Fill in the batch's answers with working sets of this size, and return their states."""


class Chunk(NamedTuple):
    """The answers for some nodes: entry (i, step) of ``start`` and ``length`` locates one in the flat arrays."""

    start: np.ndarray
    length: np.ndarray
    violation: np.ndarray
    candidate: np.ndarray
    weight: np.ndarray
    screens: int
    admissions: int


def solve_chunk(
    design: Design, screen: Screen, nodes: np.ndarray, lams: np.ndarray, stop: np.ndarray
) -> Chunk:
    """Solve some nodes; when one outgrows its working set, the rest are given a larger one."""
    n, room = len(design.ridge), screen.capacity
    start, count, violation = np.zeros(lams.shape, int), np.full(lams.shape, -1), np.zeros(lams.shape)
    index, weight, screens, admissions = np.empty(0, np.int32), np.empty(0), 0, 0
    # The rank bounds the support of a linear problem without a ridge. Nothing bounds that of the others.
    limit = MAX_DENSE_SUPPORT if design.gaussian or design.ridge[0] else n
    crowded = np.zeros(len(nodes), bool)
    while not stop[0] and len(todo := np.flatnonzero((count[:, -1] < 0) & ~crowded)):
        active = min(room, limit, n)
        # At the limit, nodes go one at a time, which tells those that outgrow it.
        last_try = active == limit < n
        todo = todo[:1] if last_try else todo
        shape = lams[todo].shape
        size = active * shape[0] * shape[1]
        places = np.zeros(shape, int), np.full(shape, -1), np.zeros(shape)
        entries = np.empty(size, np.int32), np.empty(size), np.zeros(1, int)
        batch = Batch(nodes[todo], lams[todo], *places, *entries, stop, np.zeros(n, np.bool_))
        states = screen.solve(design, batch, active, min(3 * room + 32, 2 * n))
        start[todo], count[todo], violation[todo] = batch.start + len(index), batch.length, batch.violation
        index = np.concatenate([index, batch.candidate[: batch.used[0]]])
        weight = np.concatenate([weight, batch.weight[: batch.used[0]]])
        screens, admissions = screens + states["screens"].sum(), admissions + states["admissions"].sum()
        if last_try:
            crowded[todo] = count[todo, -1] < 0
        else:
            room *= 4
        if crowded.sum() > MAX_CROWDED:
            raise TooDense
    return Chunk(start, count, violation, index, weight, int(screens), int(admissions))


def chunks_of(design: Design, nodes: np.ndarray) -> list[np.ndarray]:
    """Places in ``nodes``, a chunk at a time. Alike nodes go together, as they read the same memory."""
    order = np.arange(len(nodes))
    if len(nodes) > CACHED_NODES and design.points.shape[1] > PIVOTS:
        pivots = design.points[np.random.default_rng(0).choice(nodes, PIVOTS)]
        order = KDTree((design.points @ pivots.T)[nodes], leafsize=32, compact_nodes=False).indices
    # An even number of equal chunks keeps a second core busy on a few hundred nodes.
    return np.array_split(order, min(len(nodes), 2 * -(-len(nodes) // (2 * CHUNK))))


def assemble(chunks: list[Chunk], places: list[np.ndarray], candidates: int) -> list[Codes]:
    """Join the chunks into one answer for each lambda. Work is counted for the whole series."""
    offsets = np.cumsum([0] + [len(chunk.candidate) for chunk in chunks])
    start = np.concatenate([chunk.start + offset for chunk, offset in zip(chunks, offsets, strict=False)])
    count, violation, index, weight = (np.concatenate([chunk[k] for chunk in chunks]) for k in range(1, 5))
    back = np.argsort(np.concatenate(places))
    start, crowded, count = start[back], count[back] < 0, np.maximum(count[back], 0)
    work = {"screens": sum(c.screens for c in chunks), "admissions": sum(c.admissions for c in chunks)}
    answers = []
    for step in range(count.shape[1]):
        pointers = np.concatenate([[0], np.cumsum(count[:, step])])
        entries = np.repeat(start[:, step] - pointers[:-1], count[:, step]) + np.arange(pointers[-1])
        weights = sparse.csr_matrix(
            (weight[entries], index[entries], pointers), shape=(len(count), candidates)
        )
        answers.append(Codes(weights, float(violation[:, step].max()), work, crowded[:, step]))
    return answers
