"""Conventional coordinate descent, the baseline: every sweep visits every edge."""

import numpy as np

from l1core.lasso.jit import hot
from l1core.lasso.jobs import UNFINISHED, Attempt, Job, Rows, chunks, keep, run_jobs
from l1core.lasso.kernels import Form, dot, is_candidate, ridge_of, similarities
from l1core.lasso.scan import SCORES, STEPS, Scan, allocate_scan, finish, score_outside
from l1core.lasso.support import Support, admit, shrink
from l1core.lasso.threads import Crew

# The sweeps end when no weight moves by this share of the largest. Both figures are scikit-learn's defaults.
SETTLED, MAX_SWEEPS = 1e-4, 1000


@hot
def _column(form: Form, p: int, u: int, w: np.ndarray, owner: np.ndarray, scan: Scan) -> int:
    """The row of ``scan.columns`` that holds K[u], which is kept while u has a weight and there is room."""
    free = 0
    for slot in range(len(owner)):
        if owner[slot] == u:
            return slot
        if owner[slot] < 0 or w[owner[slot]] == 0:
            free = slot
    owner[free] = u
    similarities(scan.columns[free], form, p, u, scan.everyone)
    return free


@hot
def _sweep(form: Form, p: int, lam: float, w: np.ndarray, owner: np.ndarray, scan: Scan) -> bool:
    """Update every weight once; return whether they have settled.

    The linear kernel keeps the residual up to date. The Gaussian one has none, and keeps all scores instead.
    """
    points, linear = form.points, form.gamma[p] == 0
    change = largest = 0.0
    for u in range(len(w)):
        z = w[u] + (dot(scan.residual, points[u]) if linear else scan.score[u])
        if (w[u] == 0 and abs(z) <= lam) or not is_candidate(form, p, u):
            continue
        new = shrink(form, z, lam) / (1 + ridge_of(form, p, u))
        step, w[u] = new - w[u], new
        change, largest = max(change, abs(step)), max(largest, abs(new))
        if step:
            kept = scan.residual if linear else scan.score
            along = points[u] if linear else scan.columns[_column(form, p, u, w, owner, scan)]
            for j in range(len(kept)):
                kept[j] -= step * along[j]
    return change <= SETTLED * largest


@hot
def _descend(form: Form, p: int, lam: float, s: Support, scan: Scan, job: Job) -> None:
    """Sweep from zero, and leave the largest weights in the support."""
    w, owner = scan.spare, s.member
    s.size[:], w[:], owner[:] = 0, 0.0, -1
    score_outside(form, p, s, scan)
    for _ in range(MAX_SWEEPS):
        job.tally[STEPS] += 1
        job.tally[SCORES] += len(w)
        if job.stop[0] or _sweep(form, p, lam, w, owner, scan):
            break
    # At a tiny lambda nearly every weight is still non-zero, and a Gram block for them all would be N x N.
    for _ in range(len(s.member) - 1):
        best = 0
        for u in range(len(w)):
            best = u if abs(w[u]) > abs(w[best]) else best
        if w[best] == 0:
            break
        admit(form, p, s, best, w[best])
        w[best] = 0.0


@hot
def _solve_job(form: Form, job: Job, rows: Rows, s: Support, scan: Scan) -> None:
    for i in range(len(job.nodes)):
        if job.violation[i] == UNFINISHED:
            _descend(form, job.nodes[i], job.lam[i], s, scan, job)
            job.violation[i] = finish(form, job.nodes[i], job.lam[i], s, scan, job)
            if job.violation[i] == UNFINISHED:
                return
            keep(rows, i, s)


def solve(form: Form, nodes: np.ndarray, lam: np.ndarray, crew: Crew) -> Attempt:
    """Code ``nodes[i]`` at ``lam[i]``. Counts exact ``scores``, ``sweeps``, and final ``corrections``."""

    def work(job: Job, rows: Rows, support: Support) -> None:
        _solve_job(form, job, rows, support, allocate_scan(form, support))

    return run_jobs(work, chunks(len(nodes)), ("scores", "sweeps", "corrections"), form, nodes, lam, crew)
