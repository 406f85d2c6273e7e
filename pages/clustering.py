"""Spectral clustering, step by step."""

import streamlit as st

from l1core.figures.spectral import SpectralStory, cuts_step
from l1core.figures.timeline import side_by_side
from l1core.ui import controls, in_use, learning, runs, scripts, text
from l1core.ui.exports import export_fold, results_table
from l1core.ui.page import begin, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.stage import player

scene = begin("Spectral clustering", "From a graph to its clusters, by the eigenvectors of its Laplacian.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "graph", "versus", "clusters", "laplacian", "assign", width=142)
    tutorial_button("1-sigma")

graphs, reasons = learning.chosen_graphs(scene, None)
k = runs.cluster_count(scene)
options = {"laplacian": scene["laplacian"], "assign": in_use.value(scene, "assign")}
results = [runs.clustering(scene, graph, k, **options) for graph in graphs]
stories = [
    SpectralStory(scene.map, describe(graph), graph.affinity, scene["laplacian"], result).steps()
    for graph, result in zip(graphs, results, strict=True)
]
names = [describe(graph).split(" · ")[0] for graph in graphs]
first, *rest = side_by_side(names, stories)
cuts = [
    cuts_step(scene.map, name, graph.affinity, splits)
    for name, graph in zip(names, graphs, strict=True)
    if (splits := runs.splits(scene, graph))
]
player([first, *cuts, *rest], "clustering")
text.notes([*reasons, *(note for result in results for note in result.notes)])

lines = [
    f"result = {scripts.call('spectral_clustering', 'graph.affinity', str(k), 'points=graph.points', **options)}",
    "print(name, f'cut = {result.cuts.cut:,.4g}')",
]
if scene.has_classes:
    lines.append("print(f'accuracy {cluster_scores(data.y, result.labels).accuracy:.1%}')")
table = results_table(scene, graphs, [{"cluster": result.labels + 1} for result in results])
export_fold(scene, graphs, scripts.for_each(graphs, *lines), {"clusters": table})
