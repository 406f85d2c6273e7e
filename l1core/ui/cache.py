"""Results that all visitors share: each is computed once, in a thread of its own, and kept in bounded memory."""

import pickle
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from l1core._numeric.work import running

CACHE_BYTES = 768 << 20
# Results hold copies of visitors' data, so they last no longer than it does.
HOURS = 24
# What an entry is taken to cost besides its value, for the objects that a pickle understates.
OVERHEAD = 256 << 10
# Seconds that a job goes on with nobody waiting. A page that is redrawn comes back for it within this time.
GRACE = 0.7


class Abandoned(Exception):
    """Ends a job that nobody waits for."""


@dataclass
class Job:
    """A computation under way. ``share`` is its progress, and ``linger`` adds seconds to its `GRACE`."""

    future: Future[Any] = field(default_factory=Future)
    linger: float = 0.0
    share: float = 0.0
    waiting: int = 0
    left_at: float = 0.0

    def report(self, share: float) -> None:
        self.share = share
        if share < 1 and not self.waiting and time.monotonic() > self.left_at + GRACE + self.linger:
            raise Abandoned


# Keys include a digest of the data, so only the same data finds the same result.
_results: TTLCache[Hashable, tuple[Any, int]] = TTLCache(
    CACHE_BYTES, HOURS * 3600, getsizeof=lambda entry: entry[1]
)
_jobs: dict[Hashable, Job] = {}
_lock = threading.Lock()


def size_of(value: Any) -> int:
    """The bytes that a value holds; out-of-band pickling counts its arrays without copying them."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(buffer.raw().nbytes for buffer in buffers)


def expire() -> None:
    with _lock:
        _results.expire()


def forget(digest: str) -> None:
    """Drop every result whose key holds this digest."""
    with _lock:
        for key in [key for key in _results if digest in repr(key)]:
            _results.pop(key, None)


def _run(key: Hashable, job: Job, compute: Callable[[], Any], keep: bool) -> None:
    try:
        try:
            with running(progress=job.report):
                result = compute()
            if keep and (size := size_of(result) + OVERHEAD) <= CACHE_BYTES:
                with _lock:
                    _results[key] = result, size
        finally:
            with _lock:
                del _jobs[key]
    except Exception as error:
        job.future.set_exception(error)
    else:
        job.future.set_result(result)


@contextmanager
def job_for(
    key: Hashable, compute: Callable[[], Any], keep: bool = True, linger: float = 0.0
) -> Iterator[Job]:
    """The job that gives ``key``'s result: finished, under way or newly started. It is wanted while held."""
    with _lock:
        job = _jobs.get(key) or Job(linger=linger)
        if entry := _results.get(key):
            job = Job()
            job.future.set_result(entry[0])
        job.waiting += 1
        if not job.future.done() and key not in _jobs:
            _jobs[key] = job
            threading.Thread(target=_run, args=(key, job, compute, keep), daemon=True).start()
    try:
        yield job
    finally:
        with _lock:
            job.left_at = time.monotonic()
            job.waiting -= 1
