"""Label propagation, iteration by iteration."""

import streamlit as st

from l1core.figures.propagation import Watched, propagation_steps
from l1core.learn.propagation import propagate
from l1core.ui import baseline, controls, learning, maps, runs, scripts, text
from l1core.ui.exports import export_fold, prediction_columns, results_of, rows_table
from l1core.ui.new_rows import new_rows_fold
from l1core.ui.page import begin, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.selection import under_the_picture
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
    watched.append(Watched(describe(graph), maps.of(scene, graph), graph.affinity, run, around))
steps = propagation_steps(scene.named_classes, scene.given, watched, scene["method"])
player(steps, "propagation", above=14.7, on_click=learning.labelling(scene))
results, method = [one.run.result for one in watched], scene["method"]
baseline.of_classifier(
    scene, graphs[0], results[0].labels, lambda shown: propagate(graphs[0], shown, method).labels, method
)
notes = [note for one in watched for note in (*one.run.result.notes, *one.run.notes)]
if shaded:
    notes.append(
        "The shading is the class that a new point would get: the weighted mean of its neighbours' values."
    )
text.notes([*reasons, *notes, *learning.label_notes(scene)])
columns = results_of(scene, graphs, lambda i: prediction_columns(scene, graphs[i], results[i].labels))
under_the_picture(scene, columns)

new_rows_fold(
    scene,
    lambda X: prediction_columns(scene, graphs[0], results[0].extend(graphs[0].link(X)).labels, X),
    (graphs[0].recipe, method),
)
code = scripts.classifying(
    scene,
    graphs,
    scripts.call("propagate", "graph", "given", method=scene["method"]),
)
export_fold(scene, graphs, code, {"predictions": rows_table(scene, columns)})
