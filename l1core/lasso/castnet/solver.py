"""All nodes: k-means++ groups on threads, and within a group the order of nodes and their warm starts."""

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.kmeans import kmeans
from l1core._numeric.work import serial_blas
from l1core.data.arrays import as_count
from l1core.lasso.castnet.intervals import COUNTS, Workspace, allocate_workspace, sketch_of
from l1core.lasso.castnet.rounds import Log, allocate_log, solve_node
from l1core.lasso.design import Design
from l1core.lasso.jobs import UNFINISHED, Job, keep, run_jobs
from l1core.lasso.problem import Codes
from l1core.lasso.support import Support, admit


def group_points(points: np.ndarray, groups: int) -> list[np.ndarray]:
    """Split the rows into at most so many groups by k-means from k-means++ seeds, largest first."""
    labels = kmeans(points, min(groups, len(points))).labels[-1]
    parts = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(parts, key=len, reverse=True)


@hot
def _solve_group(
    design: Design, job: Job, s: Support, known: Workspace, log: Log, place: np.ndarray, norms: np.ndarray
) -> None:
    """Solve the unfinished node of largest L1 norm, and hand W[p, u] on as W[u, p], until none is left.

    ``place`` is the row of each candidate that takes warm starts, or -1. A finished row's norm is -1.
    """
    rows = job.rows
    while True:
        i, top = -1, -1.0
        for j in range(len(norms)):
            if norms[j] > top:
                i, top = j, norms[j]
        if i < 0:
            return
        p, s.size[:] = job.nodes[i], 0
        for a in range(rows.length[i]):
            admit(design, p, s, rows.column[i, a], rows.weight[i, a])
        job.violation[i] = solve_node(design, p, job.lam[i], s, known, log, job)
        if job.violation[i] == UNFINISHED:
            return
        keep(rows, i, s)
        norms[i] = -1.0
        for a in range(s.size[0] if p < len(place) else 0):
            j = place[s.member[a]]
            if j >= 0 and norms[j] >= 0 and rows.length[j] < len(s.member):
                rows.column[j, rows.length[j]], rows.weight[j, rows.length[j]] = p, s.weight[a]
                rows.length[j] += 1
                norms[j] += abs(s.weight[a])


def solve(
    design: Design,
    nodes: np.ndarray,
    lam: np.ndarray,
    stop: np.ndarray,
    *,
    rank: int | None = None,
    groups: int = 8,
    warm_start: bool = True,
) -> Codes:
    """Code each of the distinct ``nodes[i]`` at ``lam[i]``. No option changes the optimum.

    ``rank`` is m, the number of singular directions. Each of the ``groups`` runs on one thread. Without
    ``warm_start`` a group's nodes start from zero, in the order given.

    Every visit to a candidate is counted once: pruned by the ``sequential`` bound or by the SVD or distance
    ``bound``, ``passed`` over in phase 1, rejected by its ``exact`` score, or ``admitted``. ``scores`` is
    the work in full scores' worth, where each of the SVD ``intervals`` costs m / M and a distance costs 1.
    """
    with serial_blas():
        sketch = sketch_of(design, rank)
        parts = group_points(sketch.heads[nodes], as_count("groups", groups))

    def work(job: Job, support: Support) -> None:
        """Go on with a group from wherever it was left."""
        rows, place = job.rows, np.full(len(design.points), -1)
        if warm_start:
            place[job.nodes] = np.arange(len(job.nodes))
        norms = np.abs(rows.weight).sum(axis=1, where=np.arange(len(support.member)) < rows.length[:, None])
        norms[job.violation != UNFINISHED] = -1
        known, log = allocate_workspace(design, sketch), allocate_log(0, 0, 0, 0)
        _solve_group(design, job, support, known, log, place[: len(design.ridge)], norms)

    codes = run_jobs(work, COUNTS, design, nodes, lam, stop, parts)
    assert codes.finished is not None
    counts, share = codes.work, sketch.heads.shape[1] / design.points.shape[1]
    bounding = codes.finished.sum() * len(design.ridge) if design.gaussian else counts["intervals"] * share
    counts["scores"] = counts["exact"] + counts["admitted"] + int(bounding)
    return codes
