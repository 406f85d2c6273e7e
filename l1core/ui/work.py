"""Running computations: a cache of bounded size, progress that can be stopped, and errors in words."""

import logging
import pickle
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from l1core.lasso.threads import Progress
from l1core.ui.text import literal

Result = TypeVar("Result")
CACHE_BYTES = 768 << 20
# Seconds of work after which a progress bar appears.
PATIENCE = 0.6


def _size(value: Any) -> int:
    """The bytes that a value holds; out-of-band pickling counts its arrays without copying them."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(buffer.raw().nbytes for buffer in buffers) + (256 << 10)


# Shared by all visitors. Keys include a digest of the data, so only the same data finds the same result.
_cache: LRUCache[Hashable, tuple[Any, int]] = LRUCache(CACHE_BYTES, getsizeof=lambda entry: entry[1])
_lock = threading.Lock()
_warm: set[str] = set()
_run = threading.local()


def reserve_slot() -> None:
    """Set aside this run's place for progress."""
    _run.slot, _run.busy, _run.jobs = st.container(key="busy").empty(), False, 0


@contextmanager
def busy(label: str, key: Hashable) -> Iterator[Progress]:
    """Say what is going on, and yield a progress callback. Moving any control abandons the work."""
    if get_script_run_ctx(suppress_warning=True) is None or _run.busy:
        yield lambda _: None
        return
    if st.session_state.get("stopped") == key:
        box = _run.slot.container()
        box.info(f"You stopped this step: {label[0].lower()}{label[1:]}. Change a setting, or resume.")
        box.button("Resume", on_click=lambda: st.session_state.pop("stopped"), help="Start the work again.")
        st.stop()
    first_time = "" if label in _warm else " The first run also compiles code, which can take a minute."
    started, box, bar = time.monotonic(), _run.slot.container(), None

    def progress(share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > started + PATIENCE:
            bar, _run.jobs = box.empty(), _run.jobs + 1
            stop = {
                "on_click": lambda: st.session_state.update(stopped=key),
                "help": "Abandon this computation.",
            }
            box.button("Stop", key=f"stop{_run.jobs}", **stop)
        if bar is not None:
            bar.progress(min(share, 1.0))

    _run.busy = True
    try:
        with box.spinner(f"{label}…{first_time}"):
            yield progress
        _warm.add(label)
    finally:
        _run.busy = False
        _run.slot.empty()


def cached(key: Hashable, label: str, compute: Callable[[Progress], Result]) -> Result:
    """Return ``compute(progress)``, remembered under ``key``. Results are shared, so must not be changed."""
    with _lock:
        entry = _cache.get(key)
    if entry is None:
        with busy(label, key) as progress:
            result = compute(progress)
        entry = result, _size(result)
        with _lock, suppress(ValueError):  # larger than the whole cache
            _cache[key] = entry
    return entry[0]


@contextmanager
def errors_in_words() -> Iterator[None]:
    """Show the library's refusals as they are, and keep any other failure's traceback to the log."""
    try:
        yield
    except ValueError as error:
        logging.getLogger("l1core").debug("Refused", exc_info=True)
        st.error(literal(str(error)))
    except Exception:
        logging.getLogger("l1core").exception("A page failed")
        st.error(
            "Something went wrong with these settings. Your data is safe; the server's log has the details."
        )
