"""The controls that every page shares."""

import numpy as np
import streamlit as st

from l1core.data.catalogue import SHAPES
from l1core.ui import controls, state
from l1core.ui.controls import ladder, shown
from l1core.ui.lessons import lesson_of
from l1core.ui.links import write_link
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, OWN_DATA, SETTINGS
from l1core.ui.stage import static

DATA_SLIDERS = ("size", "noise", "outliers", "turn")
_LINK = '<div class="l1-link"><button title="A link that restores every setting and the step.">Copy link</button><input readonly hidden aria-label="Link"></div>'  # noqa: E501


def data_controls(on_data_page: bool) -> None:
    """The choice of data, and any of the Data page's sliders that the lesson asks for."""
    options = SETTINGS["data"].options or {}
    controls.select("data", [key for key in options if key not in OWN_DATA or key in state.own_data()])
    own, limit = state.own_data().get(state.current()["data"]), state.current()["limit"]
    if own is not None and len(own.X) > limit:
        st.caption(f"Pages and exports use a random {limit:,} of the {len(own.X):,} rows.")
    lesson = lesson_of(state.current())
    if lesson and not on_data_page:
        for name in lesson.controls:
            if name in DATA_SLIDERS:
                data_slider(Scene(state.current(), state.own_data()), name)


def data_slider(scene: Scene, name: str) -> None:
    """One of `DATA_SLIDERS`, with a range that suits the data."""
    shape = scene["data"] in SHAPES
    if name == "noise":
        rungs = np.linspace(0, 4 if shape else 2, 41).round(2).tolist()
        controls.slider(name, rungs, float(shape) if scene[name] == AUTO else None)
    elif name == "size":
        controls.slider(name, [int(size) for size in ladder(20, 20_000, 31)], len(scene.data.X))
    else:
        controls.slider(
            name, range(0, 181, 5) if name == "turn" else np.linspace(0, 0.3, 31).round(2).tolist()
        )


def graph_controls(scene: Scene) -> None:
    distances, matched = scene.distances, scene["match"]
    controls.slider("lam", ladder(0.01, 1), scene.value("lam"))
    if scene["width"] == "local":
        controls.slider("sigma_factor", ladder(0.1, 3, 45))
    else:
        controls.slider(
            "sigma", ladder(distances["sigma"] / 10, distances["sigma"] * 8), scene.value("sigma")
        )
    most = max(2, min(len(scene.data.X) - 1, 100))
    rungs = [k for k in (*range(1, 31), *range(35, 101, 5)) if k <= most]
    controls.slider("k", rungs, scene.recipe("knn").k if matched else None, disabled=matched)
    # Most of the slider is spent round the default, where the graph changes; its end joins everything.
    usual = distances["epsilon"]
    rungs = [
        *ladder(usual / 5, min(2.5 * usual, distances["extent"])),
        *ladder(2 * usual, distances["extent"], 6),
    ]
    radius = float(scene.recipe("epsilon").epsilon) if matched else scene.value("epsilon")
    controls.slider("epsilon", rungs, radius, disabled=matched)
    controls.toggle("match")
    controls.back_to_defaults("lam", "sigma", "sigma_factor", "k", "epsilon", "l2")
    lesson = lesson_of(scene.settings)
    if shown("width", "weighted", "kernel", "signs", "l2", "weights"):
        with st.expander("More graph settings", expanded=bool(lesson and "kernel" in lesson.controls)):
            controls.segments("width")
            controls.toggle("weighted")
            controls.select("kernel")
            controls.select("signs")
            controls.slider("l2", [0.0, *ladder(0.01, 2, 20)], scene.value("l2"))
            controls.select("weights")


def sharing() -> None:
    settings = state.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        link = st.components.v2.component(
            "l1core_link", html=_LINK, js=static("link.js"), isolate_styles=False
        )
        link(key="link", data=write_link(settings, everything=True), width=95)
        controls.toggle("present")
    if settings["data"] in OWN_DATA:
        st.caption("A link carries the settings, but not uploaded or drawn data.")
