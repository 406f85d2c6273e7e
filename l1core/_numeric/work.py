"""Long work: its threads, its progress, and stopping it.

A caller says once, with `running`, how work is to run. The code below it marks its parts with `stage`, and
calls `parallel_map` or `report`; nothing is passed down.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it is limited too)
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[float], Any]

CELLS_PER_RUN = 200_000


class Cancelled(Exception):
    """Raised in the caller when its ``cancel`` event is set."""


class _Context(NamedTuple):
    report: Progress = lambda _: None
    threads: int | None = None
    client: Any = None


_context = ContextVar("l1core", default=_Context())  # noqa: B039  (a tuple cannot change)
_lock = threading.Lock()
_blas_limits: list[int] = []
_blas_originals: list[int] = []


@cache
def core_count() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()


def thread_count() -> int:
    return _context.get().threads or core_count()


def current_client() -> Any:
    return _context.get().client


def report(share: float = 0.0) -> None:
    """Say that this share of the present stage is done. This is where work stops, if it has been told to."""
    _context.get().report(share)


@contextmanager
def _changed(**changes: Any) -> Iterator[None]:
    token = _context.set(_context.get()._replace(**changes))
    try:
        yield
    finally:
        _context.reset(token)


def stage(start: float, end: float, of: float = 1) -> Any:
    """Return a context whose work counts as the part from ``start / of`` to ``end / of`` of the whole."""
    outer = _context.get().report
    return _changed(report=lambda share: outer((start + (end - start) * share) / of))


@contextmanager
def running(
    *,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    threads: int | None = None,
    client: Any = None,
) -> Iterator[None]:
    """Set how the library's work in this block runs. Blocks nest, and other threads are not affected.

    Parameters
    ----------
    progress : called in this thread with the share done, which never falls. An exception from it stops the work.
    cancel : an event that any thread can set, to raise `Cancelled` here.
    threads : the most threads to use; by default one a core. The limit on BLAS holds for the whole process.
    client : a Dask client on which to solve L1 graphs.
    """
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise ValueError(f"threads must be a whole number from 1 up, not {threads!r}.")
    outer, done = _context.get(), 0.0

    def tell(share: float) -> None:
        nonlocal done
        if cancel is not None and cancel.is_set():
            raise Cancelled("The work was cancelled.")
        done = max(done, float(share))
        outer.report(done)
        if progress is not None:
            progress(done)

    threads = threads or thread_count()
    blas = _limit_blas(threads) if threads < (os.cpu_count() or 1) else nullcontext()
    with blas, _changed(report=tell, threads=threads, client=outer.client if client is None else client):
        tell(0.0)
        yield
        tell(1.0)


@cache
def _blas() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def _limit_blas(threads: int) -> Iterator[None]:
    """The setting is process-wide, so the lowest of several callers' limits holds, and the last restores it."""

    def update(change: Callable[[int], None]) -> None:
        with _lock:
            if not _blas_limits:
                _blas_originals[:] = [library.num_threads for library in _blas()]
            before = min(_blas_limits, default=None)
            change(threads)
            if min(_blas_limits, default=None) != before:
                for library, original in zip(_blas(), _blas_originals, strict=True):
                    library.set_num_threads(min([original, *_blas_limits]))

    update(_blas_limits.append)
    try:
        yield
    finally:
        update(_blas_limits.remove)


def serial_blas() -> Any:
    """Return a context, or decorator, that holds BLAS to one thread."""
    return _limit_blas(1)


@cache
def _idle(process: int, threads: int) -> list[ThreadPoolExecutor]:
    """The waiting pools of a size. A forked process has none of its parent's threads, and makes its own."""
    return []


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    """A pool for the caller alone. One that finishes its work is kept, since starting threads takes a millisecond."""
    threads, serial = thread_count(), (_Context(threads=1),)
    idle = _idle(os.getpid(), threads)
    with _lock:
        pool = idle.pop() if idle else ThreadPoolExecutor(threads, initializer=_context.set, initargs=serial)
    yield pool
    idle.append(pool)


def stop_flag() -> np.ndarray:
    """A flag for compiled code, which polls ``stop[0]`` and returns early once it is set."""
    return np.zeros(1, np.bool_)


def parallel_map(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    stop: np.ndarray | None = None,
    share_done: Callable[[], Any] | None = None,
) -> list[Result]:
    """Return ``work(job)`` for each job, in order, reporting the share of jobs done or else ``share_done()``.

    If a job or a report raises, jobs not yet begun are dropped, and the `stop_flag` is set for the others.
    """
    report()
    with serial_blas(), _pool() as pool:
        futures = [pool.submit(work, job) for job in jobs]
        pending = set(futures)
        try:
            while pending:
                done, pending = wait(pending, timeout=0.1, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
                report(share_done() if share_done else 1 - len(pending) / len(futures))
        except BaseException:
            if stop is not None:
                stop[0] = True
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in futures]


def split_rows(work: Callable[[int, int], Result], shape: tuple[int, ...], grain: int = 1) -> list[Result]:
    """Return ``work(start, end)`` for runs of an array's rows, in threads if it is large enough to gain.

    This is for one quick pass, which is not interrupted.
    """
    rows, runs = shape[0], min(thread_count(), shape[0], math.prod(shape) // CELLS_PER_RUN)
    if runs < 2:
        return [work(0, rows)]
    size = -(-rows // (runs * grain)) * grain
    first, *others = ((start, min(start + size, rows)) for start in range(0, rows, size))
    with _pool() as pool:
        futures = [pool.submit(work, *run) for run in others]
        return [work(*first), *(future.result() for future in futures)]


def quick_map(work: Callable[[Job], Result], jobs: Sequence[Job], cost: int) -> list[Result]:
    """Return ``work(job)`` for a few quick jobs of about ``cost`` steps each, as `split_rows` runs them."""
    report()
    runs = split_rows(lambda start, end: [work(job) for job in jobs[start:end]], (len(jobs), cost))
    return [result for run in runs for result in run]
