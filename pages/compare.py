"""Three graphs on one layout."""

from dataclasses import replace

import numpy as np
import streamlit as st

from l1core.figures.graphs import degree_plots, graph_plot, percent, unshared
from l1core.figures.rebuild import lasso_summary
from l1core.graphs.diagnostics import Diagnostics, complaints
from l1core.graphs.kinds import KINDS
from l1core.ui import controls, scripts, state, text
from l1core.ui.exports import export_fold
from l1core.ui.page import begin, choose_point, explain_missing_point, go
from l1core.ui.preparation import summary
from l1core.ui.scene import describe
from l1core.ui.stage import chart

scene = begin(
    "Compare graphs", "Click a point for its neighbours. Drag to zoom, and double-click to zoom out."
)
data, where, point = scene.data, scene.map, scene.point
sides = "left", "middle", "right"
kinds = [scene[side] for side in sides] if scene.has_points else ["own"]
for column, side in zip(st.columns(3), sides, strict=True):
    with column:
        controls.show(scene, side, label_visibility="collapsed")
explain_missing_point(scene, "none is chosen")

built, refused = {}, {}
for kind in kinds:
    try:
        built[kind] = scene.graph(kind)
    except ValueError as error:
        refused[kind] = where.plot(
            [where.truth], f"{KINDS[kind].title} graph", "not built", warning=str(error)
        )
found = {kind: scene.diagnostics(graph) for kind, graph in built.items()}

plots = dict(refused)
for kind, graph in built.items():
    others = [other.affinity for other in built.values() if other is not graph and scene["only"]]
    plot = graph_plot(
        where,
        unshared(graph.affinity, others),
        found[kind],
        describe(graph),
        point=point,
        cross=scene["cross"],
    )
    plots[kind] = replace(plot, warning=" ".join(complaints(graph, found[kind], data.ids)))
chart([plots[kind] for kind in kinds], "graphs", above=16, on_click=choose_point)

with st.container(horizontal=True, vertical_alignment="center"):
    controls.show(scene, "cross", "only")
    if point is not None:
        st.space("stretch")
        if st.button("Why these edges?", type="primary", help="See this point's lasso from the inside."):
            go("lasso")
        st.button(
            "Deselect", on_click=lambda: state.change(point="auto"), help="Show all points alike again."
        )
text.notes([summary(scene.preparation), *scene.preparation.notes] if scene.has_points else data.notes)


def share(measured: Diagnostics, value: float | None) -> str:
    if not measured.edges:
        return "no edges"
    if not scene.has_classes:
        return "one class" if data.classes else "no labels"
    return "no edge joins two labels" if value is None else percent(value)


if built:
    names, measures = [describe(graph) for graph in built.values()], list(found.values())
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
    export_fold(
        scene,
        list(built.values()),
        scripts.for_each(list(built.values()), "found = diagnose(graph, data.y)", report),
    )
