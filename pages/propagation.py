"""Label propagation, iteration by iteration."""

import streamlit as st

from l1core.data.export import class_names
from l1core.figures.propagation import Watched, propagation_steps
from l1core.ui import controls, learning, runs, scripts, text
from l1core.ui.exports import export_fold, results_table
from l1core.ui.page import begin, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.stage import player

scene = begin("Label propagation", "A few labels spread along the edges until nothing changes.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "graph", "versus", "method", width=138)
    learning.label_controls(scene)
    if not controls.presenting():
        with st.popover("More", key="more", help="The start, the shading and the draw of labels."):
            controls.show(scene, "start", "regions")
            learning.more_label_controls(scene)
            tutorial_button("8-two-labels")
if not scene.has_labels:
    learning.ask_for_labels(scene, "propagation")
    st.stop()

graphs, reasons = learning.chosen_graphs(scene, scene.given)
shaded, watched = scene["regions"] and scene.grid is not None, []
for graph in graphs:
    run = runs.propagation(scene, graph)
    around = run.result.extend(runs.grid_links(scene, graph)) if shaded else None
    watched.append(Watched(describe(graph), graph.affinity, run, around))
steps = propagation_steps(scene.map, learning.used_classes(scene), scene.given, watched, scene["method"])
player(steps, "propagation", on_click=learning.labelling(scene))
notes = [note for one in watched for note in (*one.run.result.notes, *one.run.notes)]
if shaded:
    notes.append(
        "The shading is the class that a new point would get: the weighted mean of its neighbours' values."
    )
text.notes([*reasons, *notes, *learning.label_notes(scene)])

results = [one.run.result for one in watched]
columns = [{"prediction": class_names(scene.classes, r.labels), "confidence": r.confidence} for r in results]
code = scripts.classifying(
    scene,
    graphs,
    scripts.call("propagate", "graph", "given", method=scene["method"]),
)
export_fold(scene, graphs, code, {"predictions": results_table(scene, graphs, columns)})
