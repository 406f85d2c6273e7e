"""The picture that fills the wait while a fresh installation compiles its solver."""

import streamlit as st

from l1core.data.wording import counted
from l1core.ui import state, transcript, warm_up
from l1core.ui.stage import chart


def await_compiler() -> None:
    if not warm_up.is_compiling():
        return
    transcript.start()
    scene, slot = state.scene(), st.empty()
    with slot.container():
        st.header("Getting ready", anchor=False)
        st.markdown(
            "The solver is being compiled for this machine. That takes under a minute, and is done only once."
        )
        if scene.has_points:
            where = scene.with_settings(projection="pca").plane
            size = f"{counted(len(scene.data), 'point')}, not yet joined. Point at one to see it."
            chart(
                [where.plot([where.truth], scene.data.name, size, legend=where.pictured_keys)],
                "first_run",
                above=12,
            )
    warm_up.await_first_screen()
    slot.empty()
