"""Waiting for a computation on a page: progress that can be stopped, and errors in words."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from typing import TypeVar

import streamlit as st

from l1core.ui.cache import Abandoned, Job, job_for
from l1core.ui.text import literal

Result = TypeVar("Result")
# Seconds of waiting before the page says what it waits for, and between its reports after that.
PATIENCE, PULSE = 0.5, 0.1

_compiled: set[str] = set()
_page = threading.local()


class Stopped(Exception):
    """The visitor has stopped a computation that the page needs."""


@contextmanager
def progress_slot() -> Iterator[None]:
    """Set aside this run's place for progress. Outside it, and in other threads, work is awaited in silence."""
    _page.slot, _page.waits = st.container(key="busy").empty(), 0
    try:
        yield
    finally:
        del _page.slot


def _watch(job: Job, key: Hashable, label: str) -> None:
    """Show a job until it ends. Moving a control raises out of here, and leaves the job to itself."""
    _page.waits += 1
    box = _page.slot.container()
    first_time = "" if label in _compiled else " The first run also compiles code, which can take a minute."
    box.markdown(f"{label}…{first_time}")
    bar = box.empty()
    box.button(
        "Stop",
        key=f"stop{_page.waits}",
        on_click=lambda: st.session_state.update(stopped=key),
        help="Abandon this computation.",
    )
    while not wait([job.future], PULSE).done:
        bar.progress(min(job.share, 1.0))
    _page.slot.empty()


def cached(key: Hashable, label: str, compute: Callable[[], Result], keep: bool = True) -> Result:
    """Return ``compute()``, remembered under ``key``. Results are shared, so must not be changed."""
    on_page = hasattr(_page, "slot")
    if on_page and st.session_state.get("stopped") == key:
        raise Stopped(label)
    while True:
        # A job may give up just as it is asked for again.
        with suppress(Abandoned), job_for(key, compute, keep) as job:
            if on_page and not wait([job.future], PATIENCE).done:
                _watch(job, key, label)
            result = job.future.result()
            _compiled.add(label)
            return result


@contextmanager
def errors_in_words() -> Iterator[None]:
    """Show the library's refusals as they are, and keep any other failure's traceback to the log."""
    try:
        yield
    except Stopped as stopped:
        st.info(f"You stopped this step: {stopped}. Change a setting, or resume.")
        st.button("Resume", on_click=lambda: st.session_state.pop("stopped"), help="Start the work again.")
    except ValueError as error:
        logging.getLogger("l1core").debug("Refused", exc_info=True)
        st.error(literal(str(error)))
    except Exception:
        logging.getLogger("l1core").exception("A page failed")
        st.error(
            "Something went wrong with these settings. Your data is safe; the server's log has the details."
        )
