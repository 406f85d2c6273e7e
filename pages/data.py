"""Choose, upload or draw the points, and see what was assumed about them."""

import streamlit as st

from l1core.data.catalogue import SHAPES, TABLES
from l1core.data.wording import counted
from l1core.ui import controls, sketch, state, text
from l1core.ui.exports import download, results_table
from l1core.ui.learning import label_notes
from l1core.ui.page import begin
from l1core.ui.stage import chart
from l1core.ui.upload import upload_form

scene = begin("Data", "Pick a built-in set in the sidebar, or bring your own.")
form, picture = st.columns([2, 3], gap="medium")

source = scene["source"]

with form:
    controls.show(scene, "source")
    if source == "upload":
        upload_form(scene)
    elif source == "draw":
        sketch.brush_controls(scene)
    else:
        if scene.own:
            controls.show(scene, "limit", "noise")
        else:
            st.markdown((SHAPES.get(scene["data"]) or TABLES[scene["data"]]).description)
            controls.show(scene, "size", "noise", "outliers")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.show(scene, "seed")
            reseed = {"seed": (scene["seed"] + 1) % 10_000}
            st.button("Resample", on_click=state.change, kwargs=reseed, help="Go on to the next seed.")

data = scene.data
size, columns = data.X.shape
with form:
    if source != "draw":
        with st.container(horizontal=True):
            controls.show(scene, "scale")
            if columns > 3:
                controls.show(scene, "projection")
        if columns == 3:
            controls.show(scene, "turn")
        text.notes([scene.scaling_note, *label_notes(scene)])
        if scene.own and size < len(scene.whole.y):
            st.info("The app works on a sample. For every row, use the command line: `l1core --help`.")
    if scene["data"] == "drawn":
        table = results_table(scene, [], [])
        download("Points (CSV)", table, "drawing.csv", "Each point's class, x and y.")

with picture:
    if source == "draw":
        sketch.board(scene)
    else:
        where = scene.map
        classes = {0: "no classes", 1: "1 class"}.get(len(data.classes), f"{len(data.classes):,} classes")
        subtitle = f"{counted(size, 'point')} · {counted(columns, 'column')} · {classes}"
        chart(
            [where.plot([where.truth], data.name, subtitle, legend=where.truth_keys)],
            "preview",
            above=10 + 1.5 * min(len(data.notes), 7),
        )
        text.notes(data.notes)
