"""Gathering the rows that any solver writes, and sharing nodes out among threads for all but the default."""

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


class Answers(NamedTuple):
    """What one thread found for its nodes: a violation and a `flattened` row for each of their lambdas."""

    rows: Rows
    violation: np.ndarray
    work: dict[str, int]


class Job(NamedTuple):
    """The nodes that one thread solves in a row. ``tally`` holds the solver's counts."""

    nodes: np.ndarray
    lam: np.ndarray
    violation: np.ndarray
    rows: Rows
    tally: np.ndarray
    stop: np.ndarray


def allocate_rows(count: int, room: int) -> Rows:
    return Rows(np.zeros(count, np.int64), np.empty((count, room), np.int32), np.empty((count, room)))


def allocate_job(nodes: np.ndarray, lam: np.ndarray, counts: int, stop: np.ndarray) -> Job:
    # The spare counts keep two threads' tallies off one cache line.
    violation, tally = np.full(len(nodes), UNFINISHED), np.zeros(counts + 8, np.int64)
    return Job(nodes.astype(np.int64), lam, violation, allocate_rows(len(nodes), 0), tally, stop)


def widened(rows: Rows, room: int) -> Rows:
    wider, old = allocate_rows(len(rows.length), room), rows.column.shape[1]
    wider.length[:], wider.column[:, :old], wider.weight[:, :old] = rows
    return wider


def flattened(rows: Rows) -> Rows:
    """The rows end to end, without their spare room."""
    used = np.arange(rows.column.shape[1]) < rows.length[:, None]
    return Rows(rows.length, rows.column[used], rows.weight[used])


@hot
def keep(rows: Rows, i: int, s: Support) -> None:
    k = rows.length[i] = s.size[0]
    copy(rows.column[i], s.member[:k])
    copy(rows.weight[i], s.weight[:k])


def as_matrix(parts: Sequence[Rows], candidates: int) -> sparse.csr_matrix:
    """Stack `flattened` rows."""
    length, column, weight = map(np.concatenate, zip(*parts, strict=True))
    matrix = sparse.csr_matrix((weight, column, np.r_[0, np.cumsum(length)]), shape=(len(length), candidates))
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def gather(answers: Sequence[Answers], parts: Sequence[np.ndarray], candidates: int) -> list[Codes]:
    """Join the answers for these positions among the nodes, a lambda at a time. Work is counted for all."""
    rows, violations, counts = zip(*answers, strict=True)
    matrix, back = as_matrix(rows, candidates), np.argsort(np.concatenate(parts))
    by_step = np.concatenate(violations).reshape(len(back), -1)[back].T
    work = {name: sum(count[name] for count in counts) for name in counts[0]}
    in_order = len(by_step) == 1 and (np.diff(back) == 1).all()
    return [
        Codes(
            matrix if in_order else matrix[back * len(by_step) + step],
            float(violation.max(initial=0)),
            work,
            violation != UNFINISHED,
        )
        for step, violation in enumerate(by_step)
    ]


def growing_supports() -> Iterator[Support]:
    """Ever larger supports, for starting a node again when it has outgrown the last."""
    yield from map(allocate_support, ROOMS)
    raise ValueError(
        f"A solution needs more than {ROOMS[-1]:,} non-zero weights, which is no longer sparse; raise lam."
    )


def run_jobs(
    work: Callable[[Job, Support], None],
    counts: Sequence[str],
    design: Design,
    nodes: np.ndarray,
    lam: np.ndarray,
    stop: np.ndarray,
    parts: Sequence[np.ndarray] = (),
) -> Codes:
    """Solve each part (positions in ``nodes``) on one thread; by default, enough parts to keep all busy.

    ``work`` solves a job's unfinished nodes, and returns early at one that needs a larger support.
    """

    def run(job: Job) -> Answers:
        for support in growing_supports():
            job = job._replace(rows=widened(job.rows, len(support.member)))
            if not stop[0]:
                work(job, support)
            if stop[0] or UNFINISHED not in job.violation:
                break
        job.rows.length[job.violation == UNFINISHED] = 0
        return Answers(
            flattened(job.rows), job.violation, dict(zip(counts, job.tally.tolist(), strict=False))
        )

    parts = parts or np.array_split(np.arange(len(nodes)), min(len(nodes), 64))
    jobs = [allocate_job(nodes[part], lam[part], len(counts), stop) for part in parts]
    answers = parallel_map(
        run, jobs, stop, lambda: np.mean(np.concatenate([job.violation for job in jobs]) != UNFINISHED)
    )
    return gather(answers, parts, len(design.ridge))[0]
