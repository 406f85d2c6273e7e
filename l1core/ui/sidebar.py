"""The controls that every page shares."""

from contextlib import suppress

import streamlit as st

from l1core.ui import controls, in_use, text
from l1core.ui.address import copy_link
from l1core.ui.scene import Scene
from l1core.ui.work import Stopped


def sidebar(scene: Scene, page: str) -> None:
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
    if scene.own:
        st.caption("A link carries the settings, but not uploaded or drawn data, nor its labels.")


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
