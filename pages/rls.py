"""RLS against Laplacian RLS, as the weight of the graph rises."""

from typing import Any

import numpy as np
import streamlit as st

from l1core.data.dataset import UNLABELLED
from l1core.figures.rls import Fitted, rls_steps
from l1core.learn.rls import laplacian_rls
from l1core.ui import baseline, controls, learning, maps, runs, scripts, text
from l1core.ui.exports import export_fold, prediction_columns, results_of, rows_table
from l1core.ui.new_rows import new_rows_fold
from l1core.ui.page import begin, require_points, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.selection import under_the_picture
from l1core.ui.stage import player

scene = begin("Laplacian RLS", "The unlabelled points move the boundary that a few labels would draw.")
require_points(scene)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "graph", "versus", "boundary", width=138)
    learning.label_controls(scene)
    if not controls.presenting():
        with st.popover("More", key="more", help="The ridge, the Laplacian and the draw of labels."):
            controls.show(scene, "ridge", "smoother")
            controls.back_to_defaults(scene, "ridge")
            if scene.grid is None and len(set(scene.given) - {UNLABELLED}) > 2:
                controls.show(scene, "focus")
            learning.more_label_controls(scene)
            tutorial_button("7-hyperplane")
if not scene.has_labels:
    learning.ask_for_labels(scene, "rls")
    st.stop()

graphs, reasons = learning.chosen_graphs(scene, scene.given)
paths = [runs.rls(scene, graph) for graph in graphs]
fits = []
for graph, path in zip(graphs, paths, strict=True):
    grid = None if scene.grid is None else runs.rls_preparation(scene, graph)(scene.grid)
    fits.append(Fitted(describe(graph), maps.of(scene, graph), path, runs.rls_points(scene, graph), grid))
player(
    rls_steps(scene.named_classes, scene.given, fits, scene["focus"]),
    "rls",
    above=14.7,
    on_click=learning.labelling(scene),
)
first, fit, options = graphs[0], paths[0][-1], runs.rls_options(scene)
baseline.of_classifier(
    scene,
    first,
    fit.labels,
    lambda shown: laplacian_rls(fits[0].points, first, shown, **options).labels,
    str(options),
    {"plain RLS": lambda shown: laplacian_rls(fits[0].points, first, shown, **options | {"mu": 0.0}).labels},
)
notes = ["Points have the colour of Laplacian RLS's prediction."]
if scene["boundary"] == "linear":
    notes.append("Where no line parts the classes, try the curved boundary.")
if scene.grid is None and scene.dimensions != 3:
    notes.append(
        "Seen edge-on, the two boundaries are the axes, so each point's side of both is exact; other directions are hidden."
    )
text.notes([*reasons, *notes, *learning.label_notes(scene)])
# As in the library, given labels are kept, even where the boundary leaves one on the wrong side.
kept = [np.where(scene.given == UNLABELLED, path[-1].labels, scene.given) for path in paths]
columns = results_of(scene, graphs, lambda i: prediction_columns(scene, graphs[i], kept[i]))
under_the_picture(scene, columns)


def classes_of(X: Any) -> dict[str, Any]:
    values = fit.decision(runs.rls_preparation(scene, first)(X))
    return prediction_columns(scene, first, fit.classify(values), X)


new_rows_fold(scene, classes_of, (first.recipe, str(options)))
straight = scripts.call(
    "preparation_for", "graph.preparation", kernel=scene["boundary"], metric=scene["metric"]
)
learner = scripts.call("laplacian_rls", f"{straight}(X)", "graph", "given", **options)
export_fold(
    scene, graphs, scripts.classifying(scene, graphs, learner), {"predictions": rows_table(scene, columns)}
)
