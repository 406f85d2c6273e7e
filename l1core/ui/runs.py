"""The learners, run on a scene's graphs with its settings, and cached."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.preparation import Preparation
from l1core.graphs.graph import Graph
from l1core.learn.cuts import minimum_cut
from l1core.learn.iteration import PropagationRun, watch_propagation
from l1core.learn.rls import RLS, preparation_for, rls_path
from l1core.learn.spectral import Clustering, spectral_clustering
from l1core.selection.choose import Choice, choose_graph
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, SETTINGS

# The exact minimum cut is cubic, so it is shown up to this many points.
CUT_POINTS = 600
EIGENVALUES = 12


def choice(scene: Scene, given: np.ndarray | None) -> Choice:
    key = None if given is None else given.tobytes()
    return scene.remember(
        "Choosing a graph", key, lambda: choose_graph(scene.data.X, given, **scene.preparing)
    )


def clustering(
    scene: Scene, graph: Graph, k: int, laplacian: str = "symmetric", assign: str = "kmeans"
) -> Clustering:
    options: dict[str, Any] = {"laplacian": laplacian, "assign": assign}
    key = graph.recipe, k, laplacian, assign
    return scene.remember("Clustering", key, lambda: spectral_clustering(graph, k, **options))


def first_graph(scene: Scene, given: np.ndarray | None) -> Graph:
    """The graph that the learners' pages are set to."""
    return (
        choice(scene, given).graph
        if scene["graph"] == AUTO and scene.has_points
        else scene.graph(scene["graph"])
    )


def cluster_count(scene: Scene) -> int:
    """The setting; by default the number of classes or, without two, the eigengap's choice."""
    count, size = scene["clusters"], len(scene.data.y)
    if count == AUTO and scene.has_classes:
        count = len(scene.data.classes)
    elif count == AUTO:
        count = clustering(scene, first_graph(scene, None), min(EIGENVALUES - 4, size)).suggested_k
    return int(np.clip(count, 2, min(size, (SETTINGS["clusters"].span or (0, 0))[1])))


def splits(scene: Scene, graph: Graph) -> dict[str, np.ndarray]:
    """The exact minimum cut and the two relaxed balanced cuts of a small graph; none for a large one."""
    if graph.n_nodes > CUT_POINTS:
        return {}
    return {
        "Minimum cut": scene.remember("Cutting", graph.recipe, lambda: minimum_cut(graph.affinity)[0]),
        "Ratio cut": clustering(scene, graph, 2, "unnormalised", "sign").labels,
        "Normalised cut": clustering(scene, graph, 2, "symmetric", "sign").labels,
    }


def propagation(scene: Scene, graph: Graph) -> PropagationRun:
    given, method = scene.given, scene["method"]
    start = int(given[given >= 0].min()) if scene["start"] == "first" else scene["start"]
    key = graph.recipe, given.tobytes(), method, start
    return scene.remember(
        "Propagating",
        key,
        lambda: watch_propagation(graph, given, method, start=start),
    )


def grid_links(scene: Scene, graph: Graph) -> sparse.csr_matrix:
    return scene.remember("Shading the plane", graph.recipe, lambda: graph.link(scene.grid))


def rls_options(scene: Scene) -> dict[str, Any]:
    return {
        "mu": scene["mu"],
        "ridge": scene["ridge"],
        "laplacian": scene["smoother"],
        "kernel": scene["boundary"],
    }


def rls_preparation(scene: Scene, graph: Graph) -> Preparation:
    assert graph.preparation
    return preparation_for(graph.preparation, scene["boundary"], scene["metric"])


def rls_points(scene: Scene, graph: Graph) -> Any:
    """The points as Laplacian RLS sees them."""
    preparation = rls_preparation(scene, graph)
    return scene.remember(
        "Preparing for RLS", (graph.recipe, scene["boundary"]), lambda: preparation(scene.data.X)
    )


def rls(scene: Scene, graph: Graph) -> tuple[RLS, ...]:
    options: dict[str, Any] = rls_options(scene) | {"steps": 25 if graph.n_nodes <= 5000 else 10}
    key = graph.recipe, scene.given.tobytes(), *options.values()
    return scene.remember(
        "Solving along μ", key, lambda: rls_path(rls_points(scene, graph), graph, scene.given, **options)
    )
