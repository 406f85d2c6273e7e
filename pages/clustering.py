"""Spectral clustering, step by step."""

from typing import Any

import streamlit as st

from l1core.figures.spectral import SpectralStory, cuts_step
from l1core.figures.timeline import side_by_side
from l1core.learn.clusters import predict_clusters
from l1core.ui import baseline, controls, in_use, learning, maps, runs, scripts, text
from l1core.ui.clusters import counts_fold, descriptions_fold
from l1core.ui.exports import export_fold, results_of, rows_table
from l1core.ui.new_rows import new_rows_fold
from l1core.ui.page import begin, tutorial_button
from l1core.ui.scene import describe
from l1core.ui.selection import under_the_picture
from l1core.ui.settings import AUTO
from l1core.ui.stage import player

scene = begin("Spectral clustering", "From a graph to its clusters, by the eigenvectors of its Laplacian.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "graph", "versus", "clusters", "laplacian", "assign", width=142)
    tutorial_button("1-sigma")

graphs, reasons = learning.chosen_graphs(scene, None)
k = runs.cluster_count(scene)
options = {"laplacian": scene["laplacian"], "assign": in_use.value(scene, "assign")}
# As in the library, only the automatic choice may give way to k-means on the points.
options["use_points"] = scene["graph"] == AUTO and scene["versus"] == "none"
results = [runs.clustering(scene, graph, k, **options) for graph in graphs]
stories = [
    SpectralStory(maps.of(scene, graph), describe(graph), graph.affinity, scene["laplacian"], result).steps()
    for graph, result in zip(graphs, results, strict=True)
]
names = [describe(graph).split(" · ")[0] for graph in graphs]
first, *rest = side_by_side(names, stories)
cuts = [
    cuts_step(maps.of(scene, graph), name, graph.affinity, splits)
    for name, graph in zip(names, graphs, strict=True)
    if (splits := runs.splits(scene, graph))
]
player([first, *cuts, *rest], "clustering", above=14.7)
if results[0].assignment != "points":  # Otherwise these are k-means' own clusters, as a note says.
    baseline.of_clusters(scene, graphs[0], results[0].labels, k)
text.notes([*reasons, *(note for result in results for note in result.notes)])
columns = results_of(scene, graphs, lambda i: {"cluster": results[i].labels + 1})
under_the_picture(scene, columns)
counts_fold(scene)
descriptions_fold(scene, graphs[0], results[0].labels)


def clusters_of(X: Any) -> dict[str, Any]:
    found = predict_clusters(graphs[0], results[0].labels, X)
    return {"cluster": [str(c + 1) if c >= 0 else "" for c in found]}


new_rows_fold(scene, clusters_of, (graphs[0].recipe, results[0].labels.tobytes()))

lines = [
    f"result = {scripts.call('find_clusters', 'graph.affinity', str(k), 'points=graph.points', **options)}",
    "print(name, f'cut = {result.cuts.cut:,.4g}')",
]
if scene.has_classes:
    lines.append("print(f'accuracy {cluster_scores(data.y, result.labels).accuracy:.1%}')")
export_fold(scene, graphs, scripts.for_each(graphs, *lines), {"clusters": rows_table(scene, columns)})
