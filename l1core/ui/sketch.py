"""The Data page's drawing board."""

from dataclasses import replace

import numpy as np
import streamlit as st

from l1core.data.sketch import sketched
from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.plot import Plot
from l1core.figures.points import class_keys, class_marker
from l1core.ui import controls, state
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS
from l1core.ui.stage import Click, chart
from l1core.ui.store import Own, Stroke

BOARD = 10, 8
# The distance between the dabs of a stroke.
SPACING = 0.5


def _drawing() -> Own:
    return next(iter(state.tab().visitor.owned("drawn")), Own("drawn"))


def _dabs(strokes: tuple[Stroke, ...]) -> list[tuple[float, float, int, int, float]]:
    return [dab for stroke in strokes for dab in stroke]


def drawing_of(old: Own, strokes: tuple[Stroke, ...]) -> Own:
    """A drawing with these strokes. It has data once it has two points."""
    data, code = sketched(_dabs(strokes)), f"sketched({_dabs(strokes)!r})"
    return replace(
        old, strokes=strokes, code=code, rows_key=old.handle, data=data if len(data) >= 2 else None
    )


def _redraw(strokes: tuple[Stroke, ...]) -> None:
    visitor, drawing = state.tab().visitor, drawing_of(_drawing(), strokes)
    # The next stroke's points must not inherit the labels of those taken back.
    count = len(drawing.data) if drawing.data else 0
    visitor.set_labels(drawing, {row: name for row, name in visitor.labels(drawing).items() if row < count})
    if drawing.data:
        state.adopt(drawing)
        return
    visitor.keep(drawing)
    if state.current()["data"] == "drawn":
        state.change(data=DEFAULTS["data"])


def _along(path: np.ndarray) -> list[list[float]]:
    """Evenly spaced places on a path of (x, y) rows; one for a click."""
    travelled = np.r_[0, np.cumsum(np.hypot(*np.diff(path, axis=0).T))]
    stops = np.linspace(0, travelled[-1], round(travelled[-1] / SPACING) + 1)
    return np.column_stack([np.interp(stops, travelled, side) for side in path.T]).round(3).tolist()


def brush_controls(scene: Scene) -> None:
    controls.show(scene, "brush", "spray", "spread")
    strokes = _drawing().strokes
    with st.container(horizontal=True):
        st.button(
            "Undo",
            on_click=lambda: _redraw(_drawing().strokes[:-1]),
            disabled=not strokes,
            help="Take back the last stroke.",
        )
        st.button("Clear", on_click=_redraw, args=((),), disabled=not strokes, help="Start again.")


def board(scene: Scene) -> None:
    def spray(click: Click) -> None:
        if "path" in click:
            places = _along(np.clip(click["path"], 0, BOARD))
            stroke = tuple((x, y, scene["brush"], scene["spray"], scene["spread"]) for x, y in places)
            _redraw((*_drawing().strokes, stroke))

    data = sketched(_dabs(_drawing().strokes))
    marker = class_marker(data.y)
    points = style.dots(data.X[:, 0], data.X[:, 1], marker.pop("color"), **marker)
    x, y = (style.axis(range=[0, end], fixedrange=True, zeroline=False, constrain="domain") for end in BOARD)
    layout = style.layout(x, y | {"scaleanchor": "x"}, meta={"sketch": True}, dragmode=False)
    keys = class_keys(data.classes, "no label" if (data.y < 0).any() else "")
    plot = Plot(
        [points], layout, "Click or drag to spray points", f"{counted(len(data.y), 'point')} so far", keys
    )
    chart([plot], "board", above=9, on_click=spray)
