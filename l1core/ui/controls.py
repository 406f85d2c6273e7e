"""Widgets bound to settings. Each returns the setting's value, also when presenting hides the widget."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import streamlit as st

from l1core.ui import state
from l1core.ui.lessons import lesson_of
from l1core.ui.settings import AUTO, DEFAULTS, SETTINGS

# What stays on show when presenting without a lesson.
BASICS = (
    "data",
    "lam",
    "sigma",
    "sigma_factor",
    "k",
    "epsilon",
    "graph",
    "versus",
    "view",
    "left",
    "middle",
    "right",
)


def shown(*names: str) -> bool:
    """Whether any of these controls is on show; with no names, whether all are."""
    settings = state.current()
    lesson = lesson_of(settings)
    return not settings["present"] or bool({*names} & {"present", *(lesson.controls if lesson else BASICS)})


def _bind(name: str, widget: Callable[..., Any], value: Any = None, **options: Any) -> Any:
    """Draw a widget that shows ``value`` (or else the setting) and writes to the setting."""
    setting, actual, key = SETTINGS[name], state.current()[name], f"set_{name}"
    if shown(name):
        value = actual if value is None else value
        if st.session_state.get(key) != value:
            st.session_state[key] = value
        label = setting.label + " (auto)" * (actual == AUTO and widget == st.select_slider)
        options = {
            "help": setting.help,
            "on_change": lambda: state.change(**{name: st.session_state[key]}),
        } | options
        widget(label, key=key, **options)
    return actual


def select(name: str, among: Iterable[str] | None = None, **options: Any) -> str:
    labels = SETTINGS[name].options or {}
    return _bind(name, st.selectbox, options=list(among or labels), format_func=labels.get, **options)


def pick(name: str, labels: dict[int, str]) -> int:
    """A choice among numbered things that the data names."""
    value = state.current()[name] if state.current()[name] in labels else next(iter(labels))
    return _bind(name, st.selectbox, value, options=list(labels), format_func=labels.get)


def segments(name: str, **options: Any) -> str:
    labels = SETTINGS[name].options or {}
    return _bind(
        name, st.segmented_control, options=list(labels), format_func=labels.get, required=True, **options
    )


def toggle(name: str, **options: Any) -> bool:
    return _bind(name, st.toggle, **options)


def number(name: str, value: int | None = None, most: int | None = None, **options: Any) -> Any:
    """A whole number in a box. ``value`` is what to show where the setting is "auto" or above ``most``."""
    low, high = SETTINGS[name].span or (0, 0)
    high = high if most is None else max(low, min(high, most))
    within = min(state.current()[name] if value is None else value, high)
    return _bind(name, st.number_input, within, min_value=low, max_value=high, **options)


def slider(name: str, rungs: Sequence[float], value: float | None = None, **options: Any) -> Any:
    """A slider over ``rungs`` and the current value, which for "auto" is ``value``."""
    value = state.current()[name] if value is None else value
    # Two rungs that print alike cannot be told apart, and the current value takes precedence.
    labels = {_short(rung): rung for rung in (*rungs, value)}
    return _bind(
        name, st.select_slider, value, options=sorted(labels.values()), format_func=_short, **options
    )


def _short(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.3g}"


def ladder(low: float, high: float, count: int = 60, digits: int = 2) -> list[float]:
    """Round numbers that rise by even ratios from ``low`` to ``high``."""
    return sorted({float(f"{value:.{digits}g}") for value in np.geomspace(low, high, count)})


def back_to_defaults(*names: str) -> None:
    if shown(*names) and any(state.current()[name] != DEFAULTS[name] for name in names):
        st.button(
            "Back to defaults",
            key=f"auto_{names[0]}",
            type="tertiary",
            icon=":material/restart_alt:",
            help="Return these sliders to where they began.",
            on_click=lambda: state.change(**{name: DEFAULTS[name] for name in names}),
        )
