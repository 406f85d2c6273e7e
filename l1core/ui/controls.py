"""The control of each setting. It shows the value in use, and changes the setting only when it is moved."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from l1core.ui import in_use, state, widgets
from l1core.ui.lessons import lesson_of
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, DEFAULTS, OWN_DATA, SETTINGS
from l1core.ui.work import Stopped

# What stays on show when presenting without a lesson.
_PANELS = ("left", "middle", "right")
BASICS = ("data", "lam", "sigma", "sigma_factor", "k", "epsilon", "graph", "versus", "view", "mu", *_PANELS)
_SEGMENTED = ("width", "view", "along", "source", "brush")


def presenting() -> bool:
    return state.current()["present"]


def _of_lesson(scene: Scene) -> list[str]:
    """The controls that the lesson names. Either σ stands for the one in use, and the clicks for their pen."""
    lesson = lesson_of(scene.settings)
    stands_for = {"sigma": scene.sigma_name, "sigma_factor": scene.sigma_name, "clicks": "pen"}
    names = dict.fromkeys(stands_for.get(name, name) for name in (lesson.controls if lesson else []))
    return [
        name
        for name in names
        if name not in ("present", "lesson", "step", "file", "columns", "column", "classes")
    ]


def lesson_controls(scene: Scene) -> None:
    """Draw the lesson's controls in one place, whichever page or fold they usually stand in."""
    if names := _of_lesson(scene):
        with st.container(border=True):
            for name in names:
                _draw(scene, name)


def show(scene: Scene, *names: str, **looks: Any) -> None:
    """Draw controls, unless presenting hides them or they stand among the lesson's."""
    elsewhere = _of_lesson(scene)
    for name in names:
        wanted = not scene["present"] or name == "present" or (name in BASICS and not scene["lesson"])
        if wanted and name not in elsewhere:
            _draw(scene, name, **looks)


def _draw(scene: Scene, name: str, **looks: Any) -> None:
    setting = SETTINGS[name]
    try:
        if (value := in_use.value(scene, name)) is None:
            return
        fixed, widget = in_use.is_fixed(scene, name), _widget(scene, name)
    except (ValueError, Stopped):  # The page says why, and the other controls lead out of it.
        return
    automatic = scene[name] == AUTO and value != AUTO and not fixed and name not in ("pen", "point")
    label = f"{setting.label} (auto)" if automatic else setting.label
    widget(
        name,
        label,
        value,
        lambda new: state.change(**{name: new}),
        help=setting.help,
        disabled=fixed,
        **looks,
    )


def _widget(scene: Scene, name: str) -> Callable[..., None]:
    if isinstance(DEFAULTS[name], bool):
        return widgets.toggle
    if (options := in_use.options(scene, name)) is not None:
        if name == "data":
            owned = {kind for kind in OWN_DATA for own in state.tab().visitor.owned(kind) if own.data}
            options = {key: text for key, text in options.items() if key not in OWN_DATA or key in owned}
        return partial(widgets.segments if name in _SEGMENTED else widgets.select, options=options)
    if rungs := in_use.rungs(scene, name):
        return partial(widgets.slider, rungs=rungs)
    return partial(widgets.number, span=in_use.span(scene, name))


def open_fold(label: str, key: str, expanded: bool = False) -> Any:
    """Draw a fold, and return it if it is open, so that its content is computed only then. Presenting hides it."""
    if presenting():
        return None
    fold = st.expander(label, expanded, key=key, on_change="rerun")
    return fold if fold.open else None


def back_to_defaults(scene: Scene, *names: str) -> None:
    """Offer to return these settings to their defaults or, in a lesson, to the lesson's values."""
    lesson = lesson_of(scene.settings)
    start = {name: (lesson.settings if lesson else DEFAULTS)[name] for name in names}
    # The container keeps its place when empty, so that what follows it is not built anew.
    with st.container():
        if not scene["present"] and any(scene[name] != start[name] for name in names):
            st.button(
                "Back to the lesson's values" if lesson else "Back to defaults",
                key=f"reset_{names[0]}",
                type="tertiary",
                icon=":material/restart_alt:",
                help="Return these controls to where they began.",
                on_click=lambda: state.change(**start),
            )
