"""Sharing nodes out among threads and gathering their rows, for Castnet, LARS and `cd`."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.jit import hot
from l1core._numeric.loops import copy
from l1core._numeric.work import parallel_map
from l1core.lasso.design import Design
from l1core.lasso.problem import Codes
from l1core.lasso.support import Support, allocate_support

# In place of a violation: the node was stopped, outgrew its room, or has not been reached.
UNFINISHED = -1.0
ROOMS = (64, 128, 256, 512, 1024, 2048)


class Rows(NamedTuple):
    """Sparse rows that compiled code can write in any order: row i has ``length[i]`` entries."""

    length: np.ndarray
    column: np.ndarray
    weight: np.ndarray


class Job(NamedTuple):
    """The nodes that one thread solves in a row. ``tally`` holds the solver's counts."""

    nodes: np.ndarray
    lam: np.ndarray
    violation: np.ndarray
    tally: np.ndarray
    stop: np.ndarray


class PartialCodes(Codes):
    """An answer that the stop flag may have cut short; only the ``finished`` nodes have weights."""

    finished: np.ndarray


def allocate_rows(count: int, room: int) -> Rows:
    return Rows(np.zeros(count, np.int64), np.empty((count, room), np.int32), np.empty((count, room)))


@hot
def keep(rows: Rows, i: int, s: Support) -> None:
    k = rows.length[i] = s.size[0]
    copy(rows.column[i], s.member[:k])
    copy(rows.weight[i], s.weight[:k])


def as_matrix(rows: Rows, candidates: int) -> sparse.csr_matrix:
    used = np.arange(rows.column.shape[1]) < rows.length[:, None]
    entries = rows.weight[used], rows.column[used], np.r_[0, np.cumsum(rows.length)]
    matrix = sparse.csr_matrix(entries, shape=(len(used), candidates))
    matrix.eliminate_zeros()
    return matrix.sorted_indices()


def growing_supports() -> Iterator[Support]:
    """Ever larger supports, for starting a node again when it has outgrown the last."""
    yield from map(allocate_support, ROOMS)
    raise ValueError(
        f"A solution needs more than {ROOMS[-1]:,} non-zero weights, which is no longer sparse; raise lam."
    )


def run_jobs(
    work: Callable[[Job, Rows, Support], None],
    counts: Sequence[str],
    design: Design,
    nodes: np.ndarray,
    lam: np.ndarray,
    stop: np.ndarray,
    parts: Sequence[np.ndarray] = (),
) -> PartialCodes:
    """Solve each part (positions in ``nodes``) on one thread; by default, enough parts to keep all busy.

    ``work`` solves a job's unfinished nodes, and returns early at one that needs a larger support.
    """

    def run(job: Job) -> sparse.csr_matrix:
        rows = allocate_rows(len(job.nodes), 0)
        for support in growing_supports():
            more = allocate_rows(len(job.nodes), len(support.member) - rows.column.shape[1])
            rows = Rows(rows.length, *map(np.hstack, zip(rows[1:], more[1:], strict=True)))
            if not job.stop[0]:
                work(job, rows, support)
            if job.stop[0] or UNFINISHED not in job.violation:
                break
        rows.length[job.violation == UNFINISHED] = 0
        return as_matrix(rows, len(design.ridge))

    parts = parts or np.array_split(np.arange(len(nodes)), min(len(nodes), 64))
    # The spare counts keep two threads' tallies off one cache line.
    violation, tallies = np.full(len(nodes), UNFINISHED), np.zeros((len(parts), len(counts) + 8), np.int64)
    shares = np.split(violation, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
    jobs = [
        Job(nodes[part].astype(np.int64), lam[part], share, tally, stop)
        for part, share, tally in zip(parts, shares, tallies, strict=True)
    ]
    back = np.argsort(np.concatenate(parts))
    weights = sparse.vstack(
        parallel_map(run, jobs, stop, lambda: np.mean(violation != UNFINISHED)), format="csr"
    )[back]
    totals = dict(zip(counts, tallies.sum(axis=0).tolist(), strict=False))
    attempt = PartialCodes(weights, float(violation.max()), totals)
    attempt.finished = violation[back] != UNFINISHED
    return attempt
