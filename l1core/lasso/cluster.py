"""Solving the pruned solver's chunks on a Dask cluster."""

import time
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from l1core._numeric.work import report, running, serial_blas, stop_flag
from l1core.lasso.design import Design
from l1core.lasso.jobs import Answers
from l1core.lasso.problem import Problem
from l1core.lasso.pruned.chunks import solve_chunk
from l1core.lasso.pruned.screens import Plan, screen_for

# Chunks are bundled into about this many tasks a thread: enough to balance, and few enough to schedule.
TASKS_PER_THREAD = 16


class _Parcel:
    """The problem as an opaque value, which Dask neither searches for futures nor takes apart."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def __call__(self) -> "_Parcel":
        return self


def _solve_bundle(jobs: list[tuple[np.ndarray, np.ndarray]], parcel: _Parcel, plan: Plan) -> list[Answers]:
    with running(threads=1), serial_blas():
        screen = screen_for(parcel.problem, parcel.problem.design, plan)
        return [solve_chunk(parcel.problem.design, screen, *job, stop_flag()) for job in jobs]


def solve_on_cluster(
    client: Any, problem: Problem, design: Design, plan: Plan, jobs: list[tuple[np.ndarray, np.ndarray]]
) -> list[Answers]:
    """Return each job's answers. A worker fetches the data once and builds its own screen.

    The data is a task's result and not scattered, because the scheduler can run a task again when the
    workers that held its result have died.
    """
    threads = sum(client.nthreads().values())
    if not threads:
        raise ValueError(
            "The Dask cluster has no workers; start some, or call client.wait_for_workers(1) first."
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        parcel = client.submit(_Parcel(replace(problem, design=design, memo={})), pure=False)
    size = max(1, len(jobs) // (TASKS_PER_THREAD * threads))
    bundles = [jobs[start : start + size] for start in range(0, len(jobs), size)]
    futures = client.map(_solve_bundle, bundles, parcel=parcel, plan=plan, pure=False)
    try:
        # Dask's own waiting would neither report nor stop while no task ends. Gathering raises a task's error.
        while (statuses := Counter(future.status for future in futures))["pending"] and not statuses["error"]:
            report(statuses["finished"] / len(futures))
            time.sleep(0.01)
        return [chunk for bundle in client.gather(futures) for chunk in bundle]
    finally:
        client.cancel([*futures, parcel])
