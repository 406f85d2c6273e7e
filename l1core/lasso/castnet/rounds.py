"""One node: rounds over the must set and then the could set, with edges admitted one at a time."""

from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot
from l1core._numeric.loops import dot
from l1core.lasso.castnet.intervals import (
    ADMITTED,
    BUCKETS,
    EDGE,
    EXACT,
    ROUNDS,
    SELF,
    SEQUENTIAL,
    Workspace,
    follow_weights,
    forget,
    screen,
)
from l1core.lasso.design import Design, exact_scores, is_candidate, magnitude, ridge_of
from l1core.lasso.jobs import UNFINISHED, Job, Rows, allocate_rows, keep
from l1core.lasso.support import Support, admit, kkt_violation, shrink, solve_support, tolerance

# Only rounding can make a phase this long.
MAX_ROUNDS = 1000
# The list is screened again in runs of this many, since each admission dates the bounds that made it.
RUN = 32


class Log(NamedTuple):
    """Room for the first rounds (by candidate), and for the weights at the start and after each admission."""

    must: np.ndarray
    lo: np.ndarray
    hi: np.ndarray
    score: np.ndarray
    stamp: np.ndarray
    verdict: np.ndarray
    travel: np.ndarray
    weights: Rows


def allocate_log(n: int, rounds: int, states: int, room: int) -> Log:
    lo, hi, score, stamp = np.empty((4, rounds, n))
    must, verdict = np.empty(rounds, np.bool_), np.empty((rounds, n), np.int8)
    return Log(must, lo, hi, score, stamp, verdict, np.empty(states), allocate_rows(states, room))


@hot
def _sort(design: Design, known: Workspace, count: int) -> None:
    """Bucket the list by the middle of each interval, strongest first, so that fewer edges come and go."""
    key, starts, top = known.centre, known.starts, 1e-300
    for i in range(count):
        u = known.listed[i]
        key[i] = max(magnitude(design, known.lo[u] + known.hi[u]), 0.0)
        top = max(top, key[i])
    starts[:] = 0
    for i in range(count):
        known.stale[i] = int((BUCKETS - 1) * (1 - key[i] / top))
        starts[known.stale[i] + 1] += 1
    for bucket in range(BUCKETS):
        starts[bucket + 1] += starts[bucket]
    for i in range(count):
        known.ordered[starts[known.stale[i]]] = known.listed[i]
        starts[known.stale[i]] += 1


@hot
def _resolve(design: Design, p: int, lam: float, s: Support, known: Workspace, log: Log, state: int) -> None:
    solve_support(design, s, lam)
    follow_weights(design, p, s, known)
    if state < len(log.travel):
        log.travel[state] = known.travel[0]
        keep(log.weights, state, s)


@hot
def _round(
    design: Design, p: int, lam: float, must: bool, s: Support, known: Workspace, log: Log, job: Job
) -> bool:
    """Screen all candidates, and try each listed one in turn; False if stopped or out of room."""
    verdict, tally, count = known.verdict, job.tally, 0
    verdict[:] = SEQUENTIAL
    if p < len(verdict) and not is_candidate(design, p, p):
        verdict[p] = SELF
    for u in s.member[: s.size[0]]:
        verdict[u] = EDGE
    for u in range(len(verdict)):
        known.listed[np.uint32(count)] = u
        count += verdict[u] == SEQUENTIAL
    bar, listed_at, scored = lam + 2 * tolerance(s, lam), known.travel[0], 0
    count = screen(design, p, bar, must, s, known, known.listed[:count], job)
    _sort(design, known, count)
    for start in range(0, count, RUN):
        run = known.ordered[start : min(start + RUN, count)]
        if known.travel[0] > listed_at:
            run = run[: screen(design, p, bar, must, s, known, run, job)]
        for i in range(len(run)):
            u = known.listed[scored] = run[i]
            scored += 1
            if design.gaussian:
                support = s.member[: s.size[0]]
                exact_scores(known.score[u:], design, p, support, s.weight, run[i : i + 1], known.residual)
            else:
                known.score[u] = dot(known.residual, design.points[u])
            since = known.travel[0] - known.stamp[u]
            known.lo[u], known.hi[u] = known.lo[u] - since, known.hi[u] + since
            known.stamp[u] = known.travel[0]
            verdict[u] = ADMITTED if magnitude(design, known.score[u]) > bar else EXACT
            tally[verdict[u]] += 1
            if verdict[u] == ADMITTED:
                weight = shrink(design, known.score[u], lam) / (1 + ridge_of(design, p, u))
                if job.stop[0] or not admit(design, p, s, u, weight):
                    return False
                _resolve(design, p, lam, s, known, log, tally[ADMITTED])
    if tally[ROUNDS] < len(log.must):
        _record(log, tally[ROUNDS], must, known)
    tally[ROUNDS] += 1
    for u in known.listed[:scored]:
        known.lo[u] = known.hi[u] = known.score[u]
    return not job.stop[0]


@hot
def _record(log: Log, at: int, must: bool, known: Workspace) -> None:
    log.must[at] = must
    for u in range(len(known.lo)):
        log.lo[at, u], log.hi[at, u], log.score[at, u] = known.lo[u], known.hi[u], known.score[u]
        log.stamp[at, u], log.verdict[at, u] = known.stamp[u], known.verdict[u]


@hot
def solve_node(design: Design, p: int, lam: float, s: Support, known: Workspace, log: Log, job: Job) -> float:
    """Go from the weights in ``s`` to the optimum, and return the violation that the intervals certify."""
    forget(design, p, known)
    _resolve(design, p, lam, s, known, log, job.tally[ADMITTED])
    for phase in range(2):
        for _ in range(MAX_ROUNDS):
            admitted = job.tally[ADMITTED]
            if not _round(design, p, lam, phase == 0, s, known, log, job):
                return UNFINISHED
            if job.tally[ADMITTED] == admitted:
                break
    for u in s.member[: s.size[0]]:
        known.verdict[u] = SELF
    strongest = 0.0
    for u in range(len(known.lo)):
        if known.verdict[u] != SELF:
            since = known.travel[0] - known.stamp[u]
            strongest = max(strongest, max(known.hi[u], magnitude(design, known.lo[u])) + since)
    return kkt_violation(s, lam, strongest)
