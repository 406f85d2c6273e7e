"""The Data page's drawing board."""

import streamlit as st

from l1core.data.sketch import CLASSES, sketched
from l1core.figures import style
from l1core.figures.plot import Plot
from l1core.figures.points import class_keys, class_marker
from l1core.ui import state
from l1core.ui.settings import DEFAULTS
from l1core.ui.stage import Click, chart

Brush = tuple[int, int, float]


def _set(dabs: list[tuple[float, float, int, int, float]]) -> None:
    st.session_state["dabs"] = dabs
    data = sketched(dabs)
    if len(data.X) >= 2:
        state.adopt("drawn", data, f"sketched({dabs!r})")
    elif state.own_data().pop("drawn", None) and state.current()["data"] == "drawn":
        state.change(data=DEFAULTS["data"])


def brush_controls() -> Brush:
    dabs, names = st.session_state.get("dabs", []), dict(enumerate(CLASSES)) | {-1: "None"}
    label = st.segmented_control(
        "Class",
        list(names),
        default=0,
        required=True,
        format_func=names.__getitem__,
        help="The class of the next points.",
    )
    count = st.slider("Points a click", 1, 40, 12, help="How many points each click sprays.")
    spread = st.slider("Spread", 0.05, 1.0, 0.25, help="How far the sprayed points scatter.")
    with st.container(horizontal=True):
        st.button(
            "Undo", on_click=_set, args=(dabs[:-1],), disabled=not dabs, help="Take back the last click."
        )
        st.button("Clear", on_click=_set, args=([],), disabled=not dabs, help="Start again.")
    return label, count, spread


def board(brush: Brush) -> None:
    dabs = st.session_state.get("dabs", [])
    data = sketched(dabs)

    def spray(click: Click) -> None:
        if "x" in click:
            _set([*st.session_state.get("dabs", []), (round(click["x"], 3), round(click["y"], 3), *brush)])

    marker = class_marker(data.y)
    points = style.dots(data.X[:, 0], data.X[:, 1], marker.pop("color"), **marker)
    x, y = (style.axis(range=[0, end], fixedrange=True, zeroline=False) for end in (10, 8))
    layout = style.layout(x, y | {"scaleanchor": "x"}, meta="sketch", dragmode=False)
    keys = class_keys(data.classes, "no label" * bool((data.y < 0).any()))
    chart(
        [Plot([points], layout, "Click to spray points", f"{len(data.X):,} so far", keys)],
        "board",
        above=9,
        on_click=spray,
    )
