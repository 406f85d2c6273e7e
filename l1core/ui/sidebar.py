"""The controls that every page shares."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from l1core.ui import controls, in_use, state, text
from l1core.ui.address import copy_link
from l1core.ui.opening import project_of
from l1core.ui.project import SUFFIX, write_project
from l1core.ui.saved_page import saved_page
from l1core.ui.scene import Scene
from l1core.ui.server import PAGES
from l1core.ui.settings import OPENINGS
from l1core.ui.transcript import Part
from l1core.ui.work import Stopped


def sidebar(scene: Scene, page: str, shown: list[Part]) -> None:
    """``shown`` is the page's transcript, which is whole by the time that it is saved."""
    controls.show(scene, "data")
    with st.container(), suppress(ValueError, Stopped):
        text.notes(_changes_to_own_data(scene))
    with st.container():
        controls.lesson_controls(scene)
        if page == "rls":
            controls.show(scene, "mu")
    with st.container():
        if scene.has_points and page != "label":  # That page chooses its own graph.
            _graph_controls(scene)
    with st.container(horizontal=True, vertical_alignment="center"):
        copy_link()
        controls.show(scene, "present")
    if not controls.presenting():
        _save_buttons(scene, page, shown)
    if scene.own:
        st.caption("A link carries only the settings. A project also holds your data and its labels.")
    elif state.tab().untouched and page in OPENINGS:
        st.caption("This page shows its own example until you change a setting.")


def _save_buttons(scene: Scene, page: str, shown: list[Part]) -> None:
    tab, project = state.tab(), project_of(scene, page)
    stem = Path(scene.whole.name).stem if scene.own else scene["data"]
    saves = {
        "Save page": (
            lambda: saved_page(f"{PAGES[project.page]} · {stem}", shown, tab.rows),
            f"{stem}-{project.page}.html",
            "text/html",
            "One HTML file that works offline, with the player and what hovering shows of each row.",
        ),
        "Save project": (
            lambda: write_project(project),
            f"{stem}{SUFFIX}",
            "application/zip",  # The server would spend seconds on compressing any other type.
            "The data, settings and labels in one file. Open it on the Data page, or with `l1core FILE`.",
        ),
    }
    with st.container(horizontal=True, key="saves"):
        for label, (content, name, kind, help) in saves.items():
            st.download_button(label, content, name, kind, help=help, on_click="ignore", width="stretch")


def _graph_controls(scene: Scene) -> None:
    with st.container(), suppress(ValueError, Stopped):
        controls.show(scene, "lam", scene.sigma_name, "k", "epsilon", "match")
        if scene["match"] and {"knn", "mutual_knn"} <= scene.kinds:
            st.caption(f"The mutual kNN graph needs k = {scene.recipe('mutual_knn').k} for as many edges.")
    controls.back_to_defaults(scene, "lam", "sigma", "sigma_factor", "k", "epsilon", "l2", "mu")
    if not controls.presenting():
        with st.expander("More graph settings", key="more_graph_settings"):
            controls.show(scene, "width", "weighted", "kernel", "signs", "l2", "weights")


def _changes_to_own_data(scene: Scene) -> list[str]:
    if scene.own is None:
        return []
    sentences, used = [], len(scene.data.y)
    if used < len(scene.whole.y):
        sentences.append(f"Pages and exports use a random {used:,} of the {len(scene.whole.y):,} rows.")
    if noise := in_use.value(scene, "noise"):
        sentences.append(f"Noise of {noise:g} is added on the Data page.")
    return sentences
