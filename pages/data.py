"""Choose, upload or draw the points, and see what was assumed about them."""

import streamlit as st

from l1core.data.catalogue import SHAPES, TABLES
from l1core.data.wording import counted
from l1core.figures.graphs import backdrop
from l1core.ui import colours, controls, maps, runs, sketch, state, text
from l1core.ui.exports import download, rows_table
from l1core.ui.learning import label_notes
from l1core.ui.page import begin
from l1core.ui.preparation import preparation_controls, preparation_table
from l1core.ui.selection import under_the_picture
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
            rows_table(scene, dict),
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

with picture:
    where = maps.shared(scene)
    if scene.has_points:
        size = f"{counted(len(data), 'point')} · {counted(len(data.features), 'column')}"
    else:
        size = f"{counted(len(data), 'node')} · {counted(scene.graph('').n_edges, 'edge')}"
    classes = {0: "no classes", 1: "1 class"}.get(len(data.classes), f"{len(data.classes):,} classes")
    edges = () if scene.has_points else backdrop(where, scene.graph("").affinity, 0.7)[0]
    points, keys = where.truth, where.pictured_keys
    if colours.chosen(scene) != "class" and (
        colouring := colours.colourings(scene, [runs.chosen_graph(scene)])[0]
    ):
        points, keys = where.markers(colouring.marker), colouring.keys
    plot = where.plot([points], data.name, f"{size} · {classes}", legend=keys, edges=edges)
    chart([plot], "preview", above=17 + 1.5 * min(len(data.notes), 5))
    under_the_picture(scene, lambda: maps.positions(where), "colour")
    text.notes([*data.notes, *label_notes(scene)])
