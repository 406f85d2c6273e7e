"""Widgets that only reflect a value, and report what the visitor does to them.

Streamlit keeps a value for every widget, in the server and again in the browser. None of that is trusted here:
when what a widget should show is not what it last reported, it is replaced by a new widget. Reports are
collected at the start of a run, not in callbacks, which are lost when the next run interrupts them.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from l1core.data.wording import rounded

OnChange = Callable[[Any], None]


@dataclass
class _Mirror:
    """The widget on show under some name: what it holds, and all else that it was built from."""

    held: Any
    shape: Any
    on_change: OnChange
    extra_rung: Any = None
    on_every_page: bool = False
    serial: str = field(default_factory=lambda: secrets.token_hex(4))


def _mirrors() -> dict[str, _Mirror]:
    return st.session_state.setdefault("mirrors", {})


def collect() -> None:
    """Pass on every change that the visitor has made since the last run."""
    for name, mirror in list(_mirrors().items()):
        if (key := f"{name}-{mirror.serial}") not in st.session_state:
            if not mirror.on_every_page:  # It has left the page, and must not hold on to that page's data.
                _mirrors().pop(name, None)
        elif (value := st.session_state[key]) != mirror.held:
            mirror.on_change(value)
            mirror.held = value


def _mirror(name: str, value: Any, shape: Any, on_change: OnChange) -> _Mirror:
    mirror = _mirrors().get(name)
    if mirror is None or (mirror.held, mirror.shape) != (value, shape):
        mirror = _mirrors()[name] = _Mirror(value, shape, on_change, extra_rung=value)
    mirror.on_change = on_change
    return mirror


def _key(name: str, value: Any, shape: Any, on_change: OnChange) -> str:
    return f"{name}-{_mirror(name, value, shape, on_change).serial}"


def select(
    name: str, label: str, value: Any, on_change: OnChange, options: Mapping[Any, str], **looks: Any
) -> None:
    key = _key(name, value, options, on_change)
    st.selectbox(label, list(options), list(options).index(value), options.__getitem__, key=key, **looks)


def segments(
    name: str, label: str, value: Any, on_change: OnChange, options: Mapping[Any, str], **looks: Any
) -> None:
    looks |= {"key": _key(name, value, options, on_change), "format_func": options.__getitem__}
    st.segmented_control(label, list(options), default=value, required=True, **looks)


def several(
    name: str, label: str, value: list[str], on_change: OnChange, options: Sequence[str], **looks: Any
) -> None:
    st.multiselect(label, options, value, key=_key(name, value, options, on_change), **looks)


def toggle(name: str, label: str, value: bool, on_change: OnChange, **looks: Any) -> None:
    st.toggle(label, value, key=_key(name, value, None, on_change), **looks)


def number(
    name: str, label: str, value: int | None, on_change: OnChange, span: tuple[int, int | None], **looks: Any
) -> None:
    st.number_input(label, *span, value, key=_key(name, value, span, on_change), **looks)


def text(name: str, label: str, value: str, on_change: OnChange, **looks: Any) -> None:
    st.text_input(label, value, key=_key(name, value, None, on_change), **looks)


def slider(
    name: str, label: str, value: float, on_change: OnChange, rungs: Sequence[float], **looks: Any
) -> None:
    """A slider over ``rungs`` and the value that it began with, which may lie between them."""
    mirror = _mirror(name, value, list(rungs), on_change)
    # Two rungs that print alike cannot be told apart, and the value takes precedence.
    options = sorted({rounded(rung): rung for rung in (*rungs, mirror.extra_rung)}.values())
    st.select_slider(label, options, value, rounded, key=f"{name}-{mirror.serial}", **looks)


def component(
    name: str, kind: str, data: Any, on_report: OnChange, on_every_page: bool = False, **parts: Any
) -> None:
    """Mount a component of ours. ``on_report`` gets what its script passes to ``setStateValue("report", ...)``.

    Streamlit forgets a component's state when the page changes; one ``on_every_page`` is still listened to.
    """

    def reported(state: Mapping[str, Any]) -> None:
        if state.get("report"):
            on_report(state["report"])

    mirror = _mirrors().setdefault(name, _Mirror(None, None, reported, on_every_page=on_every_page))
    mirror.on_change = reported
    mount = st.components.v2.component(f"l1core_{kind}", isolate_styles=False, **parts)
    mount(key=f"{name}-{mirror.serial}", data=data, on_report_change=lambda: None)


def events(name: str, kind: str, data: dict[str, Any], on_event: OnChange, **parts: Any) -> None:
    """Mount a component that sends events through report.js. ``on_event`` gets each once, in order."""
    handled = st.session_state.setdefault("handled", {})

    def reported(pending: list[dict[str, Any]]) -> None:
        for event in pending:
            if event["number"] > handled.get(name, 0):
                on_event(event)
                handled[name] = event["number"]

    component(name, kind, data | {"handled": handled.get(name, 0)}, reported, **parts)
