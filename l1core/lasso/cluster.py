"""Solving the pruned solver's chunks on a Dask cluster."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from l1core.lasso.kernels import Form
from l1core.lasso.problem import Problem
from l1core.lasso.pruned.chunks import Chunk, solve_chunk
from l1core.lasso.pruned.screens import Plan, screen_for
from l1core.lasso.threads import Crew, serial_blas

# Chunks are bundled into about this many tasks a thread: enough to balance, and few enough to schedule.
TASKS_PER_THREAD = 16


class _Parcel:
    """The problem as an opaque value, which Dask neither searches for futures nor takes apart."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def __call__(self) -> "_Parcel":
        return self


def _solve_bundle(jobs: list[tuple[np.ndarray, np.ndarray]], parcel: _Parcel, plan: Plan) -> list[Chunk]:
    crew = Crew(threads=1)
    with serial_blas():
        screen = screen_for(parcel.problem, parcel.problem.form, plan, crew)
        return [solve_chunk(parcel.problem.form, screen, *job, crew.stop) for job in jobs]


def solve_on_cluster(
    client: Any,
    problem: Problem,
    form: Form,
    plan: Plan,
    jobs: list[tuple[np.ndarray, np.ndarray]],
    crew: Crew,
) -> list[Chunk]:
    """Return each job's chunk. A worker fetches the data once and builds its own screen.

    The data is a task's result and not scattered, because the scheduler can run a task again when the
    workers that held its result have died.
    """
    from distributed import as_completed

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        parcel = client.submit(_Parcel(replace(problem, form=form, memo={})), pure=False)
    size = max(1, len(jobs) // (TASKS_PER_THREAD * max(1, sum(client.nthreads().values()))))
    bundles = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    futures = client.map(_solve_bundle, bundles, parcel=parcel, plan=plan, pure=False)
    try:
        for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
            if future.status == "error":
                future.result()
            crew.report(done / len(futures))
        return [chunk for bundle in client.gather(futures) for chunk in bundle]
    finally:
        client.cancel([*futures, parcel])
