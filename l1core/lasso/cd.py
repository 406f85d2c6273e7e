"""Conventional coordinate descent, the baseline: every sweep visits every edge."""

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import dot
from l1core.lasso.design import Design, is_candidate, ridge_of, similarities
from l1core.lasso.jobs import UNFINISHED, Job, run_jobs
from l1core.lasso.problem import Codes
from l1core.lasso.scan import SCORES, STEPS, Scan, allocate_scan, finish, score_outside
from l1core.lasso.support import Support, admit, shrink

# The sweeps end when no weight moves by this share of the largest. Both figures are scikit-learn's defaults.
TOLERANCE, MAX_SWEEPS = 1e-4, 1000


@hot
def _column(design: Design, p: int, u: int, w: np.ndarray, owner: np.ndarray, scan: Scan) -> int:
    """The row of ``scan.columns`` that holds K[u], which is kept while u has a weight and there is room."""
    free = 0
    for slot in range(len(owner)):
        if owner[slot] == u:
            return slot
        if owner[slot] < 0 or w[owner[slot]] == 0:
            free = slot
    owner[free] = u
    similarities(scan.columns[free], design, p, u, scan.everyone)
    return free


@hot
def _sweep(design: Design, p: int, lam: float, w: np.ndarray, owner: np.ndarray, scan: Scan) -> bool:
    """Update every weight once; return whether they have converged.

    The linear kernel keeps the residual up to date. The Gaussian one has none, and keeps all scores instead.
    """
    points, linear = design.points, not design.gaussian
    change = largest = 0.0
    for u in range(len(w)):
        z = w[u] + (dot(scan.residual, points[u]) if linear else scan.score[u])
        if (w[u] == 0 and abs(z) <= lam) or not is_candidate(design, p, u):
            continue
        new = shrink(design, z, lam) / (1 + ridge_of(design, p, u))
        step, w[u] = new - w[u], new
        change, largest = max(change, abs(step)), max(largest, abs(new))
        if step:
            kept = scan.residual if linear else scan.score
            along = points[u] if linear else scan.columns[_column(design, p, u, w, owner, scan)]
            for j in range(len(kept)):
                kept[j] -= step * along[j]
    return change <= TOLERANCE * largest


@hot
def _descend(design: Design, p: int, lam: float, s: Support, scan: Scan, job: Job) -> None:
    """Sweep from zero, and leave the largest weights in the support."""
    w, owner = scan.spare, s.member
    s.size[:], w[:], owner[:] = 0, 0.0, -1
    score_outside(design, p, s, scan)
    for _ in range(MAX_SWEEPS):
        job.tally[STEPS] += 1
        job.tally[SCORES] += len(w)
        if job.stop[0] or _sweep(design, p, lam, w, owner, scan):
            break
    # At a tiny lambda nearly every weight is still non-zero, and a Gram block for them all would be N x N.
    for _ in range(len(s.member) - 1):
        best = 0
        for u in range(len(w)):
            best = u if abs(w[u]) > abs(w[best]) else best
        if w[best] == 0:
            break
        admit(design, p, s, best, w[best])
        w[best] = 0.0


@hot
def _solve_job(design: Design, job: Job, s: Support, scan: Scan) -> None:
    for i in range(len(job.nodes)):
        if job.violation[i] == UNFINISHED:
            _descend(design, job.nodes[i], job.lam[i], s, scan, job)
            if not finish(design, job, i, s, scan):
                return


def solve(design: Design, nodes: np.ndarray, lam: np.ndarray, stop: np.ndarray) -> Codes:
    """Code ``nodes[i]`` at ``lam[i]``. Counts exact ``scores``, ``sweeps``, and final ``corrections``."""

    def work(job: Job, support: Support) -> None:
        _solve_job(design, job, support, allocate_scan(design, support))

    return run_jobs(work, ("scores", "sweeps", "corrections"), design, nodes, lam, stop)
