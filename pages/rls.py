"""RLS against Laplacian RLS, as the weight of the graph rises."""

import streamlit as st

from l1core.data.export import class_names
from l1core.figures.rls import Fitted, rls_steps
from l1core.ui import controls, learning, runs, scripts, text
from l1core.ui.exports import export_fold, results_table
from l1core.ui.page import begin, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.stage import player

scene = begin("Laplacian RLS", "The unlabelled points move the boundary that a few labels would draw.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    learning.graph_choice()
    controls.select("boundary", width=150)
    on_click = learning.label_controls(scene)
    more = (
        st.popover("More", help="μ, the ridge, the Laplacian and the draw of labels.")
        if controls.shown()
        else st.sidebar
    )
learning.require_labels(scene, "unlabelled", on_click)

graphs, reasons = learning.chosen_graphs(scene, scene.given)
paths = [runs.rls(scene, graph) for graph in graphs]
with more:
    size = len(scene.data.X)
    controls.slider("mu", controls.ladder(size / 100, size * 1e5), paths[0][-1].mu)
    controls.slider("ridge", controls.ladder(1e-6, 10, 36), scene.value("ridge"))
    controls.back_to_defaults("mu", "ridge")
    controls.select("smoother")
    if scene.grid is None and len(paths[0][0].classes) > 2:
        controls.pick("focus", {int(c): scene.classes[c] for c in paths[0][0].classes})
    if controls.shown():
        learning.more_label_controls(scene)
    tutorial_button("7-hyperplane")

fits = [
    Fitted(describe(graph), path, graph.points, None if scene.grid is None else graph.scaling(scene.grid))
    for graph, path in zip(graphs, paths, strict=True)
]
player(
    rls_steps(scene.map, learning.used_classes(scene), scene.given, fits, scene["focus"]),
    "rls",
    on_click=on_click,
)
curve = " Where no line parts the classes, try the curved boundary." * (scene["boundary"] == "linear")
edge_on = "Seen edge-on, the two boundaries are the axes, so each point's side of both is exact; other directions are hidden."
text.notes(
    [
        *reasons,
        "Points have the colour of Laplacian RLS's prediction." + curve,
        edge_on * (scene.data.X.shape[1] > 3),
    ]
)

columns = [{"prediction": class_names(scene.classes, path[-1].labels)} for path in paths]
learner = scripts.call("laplacian_rls", "graph.points", "graph.affinity", "given", **runs.rls_options(scene))
export_fold(
    scene,
    graphs,
    scripts.classifying(scene, graphs, learner),
    {"predictions": results_table(scene, graphs, columns)},
)
