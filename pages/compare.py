"""Three graphs side by side."""

from dataclasses import replace

import numpy as np
import streamlit as st

from l1core.figures.graphs import degree_plots, graph_plot, neighbour_strip, percent, unshared
from l1core.figures.rebuild import lasso_summary
from l1core.graphs.diagnostics import Diagnostics, complaints
from l1core.graphs.kinds import KINDS
from l1core.ui import colours, controls, maps, scripts, text
from l1core.ui.exports import export_fold, results_of, rows_table
from l1core.ui.neighbours import example_point, neighbours_table
from l1core.ui.page import begin, choose_point, explain_missing_point
from l1core.ui.preparation import summary
from l1core.ui.scene import describe
from l1core.ui.selection import under_the_picture
from l1core.ui.stage import chart

WHY = (
    "Near pictures share a light, not an object, so kNN and ε mix the objects; "
    "the lasso joins pictures that rebuild each other."
)

scene = begin("Compare graphs", "Point at a dot to see its row, and click it for its edges in each graph.")
data, point = scene.data, scene.point
with st.container():
    if scene["data"] == "objects" and not scene["lesson"]:
        st.markdown(f"{text.said(WHY)} :primary[**Move λ and watch.**]")
sides = "left", "middle", "right"
kinds = [scene[side] for side in sides] if scene.has_points else ["own"]
for column, side in zip(st.columns(3), sides, strict=True):
    with column:
        controls.show(scene, side, label_visibility="collapsed")
explain_missing_point(scene, "none is chosen")

built, plots = {}, {}
for kind in kinds:
    try:
        built[kind] = scene.graph(kind)
    except ValueError as error:
        title = f"{KINDS[kind].title} graph"
        plots[kind] = scene.plane.plot([scene.plane.truth], title, "not built", warning=str(error))
graphs = list(built.values())
found = {kind: scene.diagnostics(graph) for kind, graph in built.items()}
example = example_point(scene) if point is None and data.image_shape else point

for (kind, graph), colouring in zip(built.items(), colours.colourings(scene, graphs), strict=True):
    where, others = maps.of(scene, graph), [other.affinity for other in graphs if other is not graph]
    plot = graph_plot(
        where,
        unshared(graph.affinity, others if scene["only"] else []),
        found[kind],
        describe(graph),
        point=point,
        cross=scene["cross"],
        colouring=colouring,
        others=[] if scene["only"] else others,
    )
    strip = (
        neighbour_strip(where, graph.affinity, example) if data.image_shape and example is not None else ()
    )
    plots[kind] = replace(plot, strip=strip, warning=" ".join(complaints(graph, found[kind], data.ids)))
chart([plots[kind] for kind in kinds], "graphs", above=13.2, on_click=choose_point)

measures = list(found.values())
results = results_of(scene, graphs, lambda i: {"degree": measures[i].degrees}, name_first=True)
note = "Each row of pictures is one point, then its closest neighbours." if data.image_shape else ""
under_the_picture(scene, results, "colour", "cross", "only", note=note)
with st.container():
    if point is not None:
        neighbours_table(scene, graphs, point)
text.notes([summary(scene.preparation), *scene.preparation.notes] if scene.has_points else data.notes)


def share(measured: Diagnostics, value: float | None) -> str:
    if not measured.edges:
        return "no edges"
    if not scene.has_classes:
        return "one class" if data.classes else "no labels"
    return "no edge joins two labels" if value is None else percent(value)


if built:
    names = [describe(graph) for graph in graphs]
    table = {
        "Graph": names,
        "Edges": [f"{d.edges:,}" for d in measures],
        "Mean degree": [f"{np.mean(d.degrees):.1f}" for d in measures],
        "Components": [f"{d.components:,}" for d in measures],
        "Isolated points": [f"{len(d.isolated):,}" for d in measures],
        "Weight within classes": [share(d, d.within_class) for d in measures],
        "Edges within classes": [share(d, d.edges_within_class) for d in measures],
    }
    text.table(table)
    chart(degree_plots(list(built), names, [d.degrees for d in measures]), "degrees", height=14)
    if "l1" in built and (lasso := built["l1"].lasso):
        st.caption(lasso_summary(lasso))
    report = "print(name, f'{found.edges:,} edges', found.components, 'components', found.within_class)"
    code = scripts.for_each(graphs, "found = diagnose(graph, data.y)", report)
    export_fold(scene, graphs, code, {"points": rows_table(scene, results)})
