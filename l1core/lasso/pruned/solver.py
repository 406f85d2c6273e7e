"""Choosing a screen, and sharing the nodes out in chunks that do not depend on the number of threads."""

import threading
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from l1core.lasso.kernels import Form
from l1core.lasso.problem import Codes, Problem
from l1core.lasso.pruned.blocks import BlockScreen
from l1core.lasso.pruned.nearby import NearbyScreen
from l1core.lasso.pruned.rounds import Batch
from l1core.lasso.pruned.stored import StoredScreen, entry_error
from l1core.lasso.threads import Crew

Screen = StoredScreen | BlockScreen | NearbyScreen

# Bytes that an N x N float32 matrix may take: enough for 11,585 points.
MEMORY = 512 << 20
CHUNK = 128
# Up to this many nodes, the order hardly matters; beyond, they are sorted by their products with a few.
CACHED_NODES, PIVOTS = 3000, 16
MAX_DENSE_SUPPORT = 1000


class Chunk(NamedTuple):
    """The answers for some nodes: entry (i, step) of ``start`` and ``length`` locates one in the flat arrays."""

    start: np.ndarray
    length: np.ndarray
    violation: np.ndarray
    candidate: np.ndarray
    weight: np.ndarray
    screens: int
    admissions: int


def choose_screen(form: Form, lam: float, memory: int) -> str:
    """Name the screen that suits the data's shape and the smallest lambda."""
    n, columns = len(form.ridge), form.points.shape[1]
    storable = 4 * n * n <= memory and len(form.points) == n
    if form.gamma[0]:
        return "stored" if storable and columns > 4 and 1e-4 + entry_error(form) < lam / 20 else "nearby"
    if storable and columns > 32 and entry_error(form) < lam / 20:
        return "stored"
    return "bounded" if columns > 200 and n > 8192 and lam > 0.1 else "blocks"


def _build_screen(name: str, form: Form, crew: Crew) -> Screen:
    if name == "stored":
        return StoredScreen.build(form, crew)
    if name == "nearby":
        return NearbyScreen.build(form)
    return BlockScreen.build(form, 128 if name == "bounded" else None, crew)


def screen_for(problem: Problem, name: str, crew: Crew) -> Screen:
    """The named screen of a problem, built once however many threads ask."""
    with problem.memo.setdefault("lock", threading.Lock()):
        if name not in problem.memo:
            problem.memo[name] = _build_screen(name, problem.form, crew)
    return problem.memo[name]


def solve_chunk(form: Form, screen: Screen, nodes: np.ndarray, lams: np.ndarray, stop: np.ndarray) -> Chunk:
    """Solve some nodes; when one outgrows its working set, the rest are given a larger one."""
    n, room = len(form.ridge), screen.capacity
    start, count, violation = np.zeros(lams.shape, int), np.full(lams.shape, -1), np.zeros(lams.shape)
    index, weight, screens, admissions = np.empty(0, np.int32), np.empty(0), 0, 0
    # The rank bounds the support of a linear problem without a ridge. Nothing bounds that of the others.
    limit = MAX_DENSE_SUPPORT if form.gamma[0] or form.ridge[0] else n
    while not stop[0] and len(todo := np.flatnonzero(count[:, -1] < 0)):
        if room >= 4 * limit and limit < n:
            raise ValueError(
                f"A point needs more than {limit:,} neighbours at these settings, which is no longer a "
                "sparse graph; raise lam, or lower sigma or l2."
            )
        active, shape = min(room, limit, n), lams[todo].shape
        size = active * shape[0] * shape[1]
        results = (
            np.zeros(shape, int),
            np.full(shape, -1),
            np.zeros(shape),
            np.empty(size, np.int32),
            np.empty(size),
        )
        batch = Batch(nodes[todo], lams[todo], *results, np.zeros(1, int), stop, np.zeros(n, np.bool_))
        states = screen.solve(form, batch, active, min(3 * room + 32, 2 * n))
        start[todo], count[todo], violation[todo] = batch.start + len(index), batch.length, batch.violation
        index = np.concatenate([index, batch.candidate[: batch.used[0]]])
        weight = np.concatenate([weight, batch.weight[: batch.used[0]]])
        screens, admissions = screens + states["screens"].sum(), admissions + states["admissions"].sum()
        room *= 4
    return Chunk(start, count, violation, index, weight, int(screens), int(admissions))


def chunks_of(form: Form, nodes: np.ndarray) -> list[np.ndarray]:
    """Places in ``nodes``, a chunk at a time. Alike nodes go together, as they read the same memory."""
    order = np.arange(len(nodes))
    if len(nodes) > CACHED_NODES and form.points.shape[1] > PIVOTS:
        pivots = form.points[np.random.default_rng(0).choice(nodes, PIVOTS)]
        order = KDTree((form.points @ pivots.T)[nodes], leafsize=8).indices
    return np.split(order, range(CHUNK, len(nodes), CHUNK))


def assemble(chunks: list[Chunk], places: list[np.ndarray], candidates: int) -> list[Codes]:
    """Join the chunks into one answer for each lambda. Work is counted for the whole series."""
    offsets = np.cumsum([0] + [len(chunk.candidate) for chunk in chunks])
    start = np.concatenate([chunk.start + offset for chunk, offset in zip(chunks, offsets, strict=False)])
    count, violation, index, weight = (np.concatenate([chunk[k] for chunk in chunks]) for k in range(1, 5))
    back = np.argsort(np.concatenate(places))
    start, count = start[back], count[back]
    work = {"screens": sum(c.screens for c in chunks), "admissions": sum(c.admissions for c in chunks)}
    answers = []
    for step in range(count.shape[1]):
        pointers = np.concatenate([[0], np.cumsum(count[:, step])])
        entries = np.repeat(start[:, step] - pointers[:-1], count[:, step]) + np.arange(pointers[-1])
        weights = sparse.csr_matrix(
            (weight[entries], index[entries], pointers), shape=(len(count), candidates)
        )
        weights.eliminate_zeros()
        weights.sort_indices()
        answers.append(Codes(weights, float(violation[:, step].max()), work))
    return answers
