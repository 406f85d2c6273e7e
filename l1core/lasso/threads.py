"""Running independent jobs on all cores, with progress and cancellation."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], None]

CELLS_PER_RUN = 200_000

_lock = threading.Lock()
_holders: list[Any] = []


class Cancelled(Exception):
    """Raised in the caller when its ``cancel`` event is set during a solve."""


def core_count() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _idle(process: int, threads: int) -> list[ThreadPoolExecutor]:
    """The waiting pools of a size. A forked process has none of its parent's threads, and makes its own."""
    return []


@contextmanager
def _pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool for the caller alone. One that finishes its work is kept, since starting threads takes a millisecond."""
    idle = _idle(os.getpid(), threads)
    with _lock:
        pool = idle.pop() if idle else ThreadPoolExecutor(threads)
    yield pool
    idle.append(pool)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread. The setting is process-wide, so the last of several callers restores it."""
    with _lock:
        _holders.append(_holders[0] if _holders else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()


@dataclass(frozen=True, eq=False)
class Crew:
    """The threads of one solve, and the caller's view of them.

    ``progress`` is called in the caller's thread with the share done; an exception from it stops the work.
    Kernels poll ``stop[0]`` between nodes, and leave at once when it is set.
    """

    threads: int = field(default_factory=core_count)
    progress: Progress | None = None
    cancel: threading.Event | None = None
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.bool_))

    def report(self, share: float) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled("The solve was cancelled.")
        if self.progress is not None:
            self.progress(share)

    def between(self, start: float, end: float) -> "Crew":
        """The same crew, for a stage that covers ``start`` to ``end`` of the whole."""
        return replace(self, progress=lambda share: self.report(start + (end - start) * share))

    def share(self, work: Callable[[int, int], Any], shape: tuple[int, ...], grain: int = 1) -> None:
        """Call ``work(start, end)`` on runs of an array's rows, in threads if it is large enough to gain.

        This is for one quick pass: nothing is reported, and it cannot be cancelled.
        """
        rows, runs = shape[0], min(self.threads, shape[0], math.prod(shape) // CELLS_PER_RUN)
        if runs < 2:
            work(0, rows)
            return
        size = -(-rows // (runs * grain)) * grain
        first, *others = ((start, min(start + size, rows)) for start in range(0, rows, size))
        with _pool(self.threads) as pool:
            futures = [pool.submit(work, *run) for run in others]
            work(*first)
            for future in futures:
                future.result()

    def each(self, work: Callable[[Job], Result], jobs: Sequence[Job], cost: int) -> list[Result]:
        """Return ``work(job)`` for a few quick jobs of about ``cost`` steps each, as `share` runs them."""
        results: list[Any] = [None] * len(jobs)

        def some(start: int, end: int) -> None:
            results[start:end] = [work(job) for job in jobs[start:end]]

        self.share(some, (len(jobs), cost))
        return results

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Return ``work(job)`` for each job, in order."""
        self.report(0.0)
        with serial_blas(), _pool(self.threads) as pool:
            futures = [pool.submit(work, job) for job in jobs]
            pending = set(futures)
            try:
                while pending:
                    done, pending = wait(pending, timeout=0.1, return_when=FIRST_EXCEPTION)
                    for future in done:
                        future.result()
                    self.report(1 - len(pending) / len(futures))
            except BaseException:
                self.stop[0] = True
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]
