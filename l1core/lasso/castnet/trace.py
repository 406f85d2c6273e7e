"""One node solved by Castnet from zero, with every round kept."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from l1core._numeric.work import stop_flag
from l1core.lasso.castnet.intervals import (
    ADMITTED,
    COUNTS,
    EDGE,
    EXACT,
    ROUNDS,
    allocate_workspace,
    sketch_of,
)
from l1core.lasso.castnet.rounds import Log, allocate_log, solve_node
from l1core.lasso.design import Design
from l1core.lasso.jobs import UNFINISHED, allocate_job, as_matrix, flattened, growing_supports
from l1core.lasso.support import Support


@dataclass(frozen=True, eq=False)
class Trace:
    """What Castnet knew about each candidate in each round. Arrays are rounds x candidates unless marked.

    Attributes
    ----------
    lam, rank : lambda, and m (0 under the Gaussian kernel, whose ``bound`` is by distance).
    phase : (rounds,) 1 over the must set, 2 over the could set.
    verdict : what decided the candidate, as an index into `VERDICTS`.
    lo, hi : the interval that the bounds gave; NaN for an edge and for the node itself.
    score : the exact score where one was computed, and otherwise NaN.
    weights : CSR, the weights at the start and after each admission. The last row is the answer.
    moment : the row of ``weights`` at which the interval and score hold.
    """

    lam: float
    rank: int
    phase: np.ndarray
    verdict: np.ndarray
    lo: np.ndarray
    hi: np.ndarray
    score: np.ndarray
    weights: sparse.csr_matrix
    moment: np.ndarray


def trace_node(design: Design, p: int, lam: float, rank: int | None = None) -> Trace:
    """Solve node p twice: to learn how much room the record needs, and then to fill it."""
    n, sketch = len(design.ridge), sketch_of(design, rank)
    known = allocate_workspace(design, sketch)

    def run(support: Support, rounds: int, states: int) -> tuple[float, np.ndarray, Log]:
        job, support.size[:] = allocate_job(np.array([p]), np.array([lam]), len(COUNTS), stop_flag()), 0
        log = allocate_log(n, rounds, states, len(support.member))
        return solve_node(design, p, lam, support, known, log, job), job.tally, log

    for support in growing_supports():
        violation, tally, _ = run(support, 0, 0)
        if violation != UNFINISHED:
            break
    log = run(support, tally[ROUNDS], tally[ADMITTED] + 1)[2]
    visited = log.verdict < EDGE
    return Trace(
        lam,
        0 if design.gaussian else sketch.heads.shape[1],
        np.where(log.must, 1, 2),
        log.verdict,
        np.where(visited, log.lo, np.nan),
        np.where(visited, log.hi, np.nan),
        np.where(visited & (log.verdict >= EXACT), log.score, np.nan),
        as_matrix([flattened(log.weights)], n),
        np.searchsorted(log.travel, log.stamp),
    )
