"""Where the points are drawn: wide data by the layout of a graph, unless a projection is asked for."""

import hashlib

import numpy as np

from l1core.figures.points import Map
from l1core.graphs.graph import Graph
from l1core.graphs.layout import graph_layout
from l1core.ui import runs
from l1core.ui.scene import Scene, kind_of

LAYOUTS = ("layout", "shared")
TRUST = "In a layout, trust which points lie together, but not the sizes of groups or the gaps between them."


def draws_layouts(scene: Scene) -> bool:
    return not scene.has_points or (scene.dimensions > 3 and scene["projection"] in LAYOUTS)


def shared(scene: Scene) -> Map:
    """One picture for every graph, which no slider moves. As a layout it is the automatic graph's."""
    if not draws_layouts(scene):
        return scene.plane
    name = "layout of the automatic graph" if scene.has_points else "layout of the graph"
    return _laid_out(scene, runs.chosen_graph(scene), name, "shared")


def of(scene: Scene, graph: Graph) -> Map:
    """The picture in which a graph is drawn."""
    if scene.has_points and draws_layouts(scene) and scene["projection"] == "layout":
        return _laid_out(scene, graph, "the graph's own layout", kind_of(graph))
    return shared(scene)


def _laid_out(scene: Scene, graph: Graph, name: str, family: str) -> Map:
    # Every layout starts from the same positions, so the picture depends on the settings and not on past moves.
    reference = scene.projected("pca") if scene.has_points else None
    xy = scene.remember("Laying out the graph", graph.recipe, lambda: graph_layout(graph, init=reference))
    digest = hashlib.sha1(repr((scene.source, family)).encode()).hexdigest()[:12]
    return Map(scene.data, xy, name, digest)


def positions(where: Map) -> dict[str, np.ndarray]:
    """Columns for an export."""
    return {f"position {axis}": values for axis, values in zip("xy", where.xy.T, strict=True)}


def caveat(scene: Scene) -> str:
    """What the picture can and cannot be trusted for; empty if it shows the points as they are."""
    if draws_layouts(scene):
        return TRUST
    if scene.dimensions <= 2:
        return ""
    if scene.dimensions > 3 and scene["projection"] == "tsne":
        return "t-SNE keeps near points near; the sizes of groups and the gaps between them mean little."
    return "In this flat view, points that are far apart really are, but those that look near need not be."
