"""Choose, upload or draw the points, and see what was assumed about them."""

import streamlit as st

from l1core.data.catalogue import SHAPES, TABLES
from l1core.ui import controls, sketch, state, text
from l1core.ui.page import begin
from l1core.ui.sidebar import data_slider
from l1core.ui.stage import chart
from l1core.ui.upload import upload_form

scene = begin("Data", "Pick a built-in set in the sidebar, or bring your own.")
form, picture = st.columns([2, 3], gap="medium")

with form:
    source = st.segmented_control(
        "Source",
        ["Adjust", "Upload", "Draw"],
        default="Adjust",
        required=True,
        key="source",
        persist_state="session",
        help="Adjust the current data, upload a file, or draw points with the mouse.",
    )
    if source == "Upload":
        upload_form()
    elif source == "Draw":
        brush = sketch.brush_controls()
    else:
        if scene.is_own:
            controls.slider("limit", [100, 500, 1000, 2000, 5000, 10_000, 20_000])
        else:
            st.markdown((SHAPES.get(scene["data"]) or TABLES[scene["data"]]).description)
        if scene["data"] in SHAPES:
            data_slider(scene, "size")
        data_slider(scene, "noise")
        if not scene.is_own:
            data_slider(scene, "outliers")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.number("seed")
            reseed = {"seed": (scene["seed"] + 1) % 10_000}
            st.button("Resample", on_click=state.change, kwargs=reseed, help="Go on to the next seed.")

data = scene.data
size, columns = data.X.shape
with form:
    if source != "Draw":
        with st.container(horizontal=True):
            controls.select("scale")
            if columns > 3:
                controls.select("projection")
        if columns == 3:
            data_slider(scene, "turn")
        text.notes([scene.scaling_note])
        if scene.is_own and size < len(scene.own[scene["data"]].X):
            st.info("The app works on a sample. For every row, use the command line: `l1core --help`.")

with picture:
    if source == "Draw":
        sketch.board(brush)
    else:
        where = scene.map
        subtitle = f"{size:,} points · {columns:,} columns · {len(data.classes) or 'no'} classes"
        chart(
            [where.plot([where.truth], data.name, subtitle, legend=where.truth_keys)],
            "preview",
            above=10 + 1.5 * min(len(data.notes), 7),
        )
        text.notes(data.notes)
