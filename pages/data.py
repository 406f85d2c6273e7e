"""Choose, upload or draw the points, and see what was assumed about them."""

import streamlit as st

from l1core.data.catalogue import SHAPES, TABLES
from l1core.data.wording import counted
from l1core.figures.graphs import backdrop
from l1core.ui import controls, sketch, state, text
from l1core.ui.exports import download, results_table
from l1core.ui.learning import label_notes
from l1core.ui.page import begin
from l1core.ui.preparation import preparation_controls, preparation_table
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
            if scene.has_points:
                reseed = {"seed": (scene["seed"] + 1) % 10_000}
                st.button("Resample", on_click=state.change, kwargs=reseed, help="Go on to the next seed.")

data = scene.data
with form:
    if scene.own and len(data) < len(scene.whole):
        st.info("The app works on a sample. For every row, use the command line: `l1core --help`.")
    if scene["data"] == "drawn":
        download(
            "Points (CSV)",
            results_table(scene, [], lambda _: {}),
            "drawing.csv",
            "Each point's class, x and y.",
        )

if source == "draw":
    with picture:
        sketch.board(scene)
    st.stop()

# These controls come before all that depends on them, so that a treatment that fails can be taken back.
if scene.has_points:
    st.subheader("How the columns are prepared", anchor=False)
    preparation_controls(scene)
    preparation_table(scene)

with form:
    if scene.dimensions >= 3:
        controls.show(scene, "turn" if scene.dimensions == 3 else "projection")
with picture:
    where = scene.map
    if scene.has_points:
        size = f"{counted(len(data), 'point')} · {counted(len(data.features), 'column')}"
    else:
        size = f"{counted(len(data), 'node')} · {counted(scene.graph('').n_edges, 'edge')}"
    classes = {0: "no classes", 1: "1 class"}.get(len(data.classes), f"{len(data.classes):,} classes")
    edges = () if scene.has_points else backdrop(where, scene.graph("").affinity, 0.7)[0]
    plot = where.plot([where.truth], data.name, f"{size} · {classes}", legend=where.truth_keys, edges=edges)
    chart([plot], "preview", above=17 + 1.5 * min(len(data.notes), 5))
    text.notes([*data.notes, *label_notes(scene)])
