"""What the two solvers without pruning share: arrays over all candidates, and an exact finish."""

from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core.lasso.design import Design, exact_scores, is_candidate, magnitude
from l1core.lasso.jobs import Job, keep
from l1core.lasso.support import Support, admit, kkt_violation, solve_support, tolerance

# Places in a job's tally. A step is one sweep of `cd`, or one knot of LARS.
SCORES, STEPS, CORRECTIONS = range(3)


class Scan(NamedTuple):
    """Scratch space by candidate."""

    everyone: np.ndarray  # 0, 1, 2...
    lengths: np.ndarray  # of the points in the kernel's feature space, or bounds on them
    score: np.ndarray
    spare: np.ndarray
    columns: np.ndarray  # rows of K, one for each place in the support
    residual: np.ndarray  # as long as a point


def allocate_scan(design: Design, support: Support) -> Scan:
    n = len(design.ridge)
    columns, residual = np.empty((len(support.member), n)), np.empty(design.points.shape[1])
    return Scan(np.arange(n, dtype=np.int32), np.ones(n), np.empty(n), np.empty(n), columns, residual)


@hot
def score_outside(design: Design, p: int, s: Support, scan: Scan) -> tuple[int, float]:
    """Score the candidates that have no weight (the others get 0); return the strongest and its magnitude."""
    support = s.member[: s.size[0]]
    exact_scores(scan.score, design, p, support, s.weight, scan.everyone, scan.residual)
    for u in support:
        scan.score[u] = 0.0
    if p < len(scan.score) and not is_candidate(design, p, p):
        scan.score[p] = 0.0
    best, top = -1, 0.0
    for u in range(len(scan.score)):
        if magnitude(design, scan.score[u]) > top:
            best, top = u, magnitude(design, scan.score[u])
    return best, top


@hot
def finish(design: Design, job: Job, i: int, s: Support, scan: Scan) -> bool:
    """Solve the support exactly and admit the worst violator until there is none, and keep that as answer i.

    Return False if stopped or out of room.
    """
    p, lam = job.nodes[i], job.lam[i]
    allowed = 50 * len(s.member)  # only rounding can make this loop cycle
    while not job.stop[0]:
        solve_support(design, s, lam)
        best, top = score_outside(design, p, s, scan)
        job.tally[SCORES] += len(scan.score)
        if top <= lam + 2 * tolerance(s, lam) or not allowed:
            job.violation[i] = kkt_violation(s, lam, top)
            keep(job.rows, i, s)
            return True
        if not admit(design, p, s, best, 0.0):
            break
        job.tally[CORRECTIONS] += 1
        allowed -= 1
    return False
