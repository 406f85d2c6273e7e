"""The learners, run on a scene's graphs with its settings, and cached."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.preparation import Preparation
from l1core.graphs.graph import Graph
from l1core.learn.blend import Classification, NodeFeatures, classify, node_features
from l1core.learn.blend.classification import CalibratedPrediction
from l1core.learn.cluster_count import ClusterCounts, count_clusters
from l1core.learn.clusters import find_clusters
from l1core.learn.cuts import minimum_cut
from l1core.learn.iteration import PropagationRun, watch_propagation
from l1core.learn.rls import RLS, preparation_for, rls_path
from l1core.learn.spectral import Clustering
from l1core.selection.choose import Choice, choose_graph
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, SETTINGS

# The exact minimum cut is cubic, so it is shown up to this many points.
CUT_POINTS = 600


def choice(scene: Scene, given: np.ndarray | None) -> Choice:
    key = None if given is None else given.tobytes()
    return scene.remember(
        "Choosing a graph", key, lambda: choose_graph(scene.data.X, given, **scene.preparing)
    )


def clustering(
    scene: Scene,
    graph: Graph,
    k: int,
    laplacian: str = "symmetric",
    assign: str = "kmeans",
    use_points: bool = False,
) -> Clustering:
    options: dict[str, Any] = {"laplacian": laplacian, "assign": assign, "use_points": use_points}
    return scene.remember(
        "Clustering", (graph.recipe, k, *options.values()), lambda: find_clusters(graph, k, **options)
    )


def chosen_graph(scene: Scene, given: np.ndarray | None = None) -> Graph:
    """The graph that the library would choose, or the visitor's own."""
    return choice(scene, given).graph if scene.has_points else scene.graph("")


def first_graph(scene: Scene, given: np.ndarray | None) -> Graph:
    """The graph that the learners' pages are set to."""
    return chosen_graph(scene, given) if scene["graph"] == AUTO else scene.graph(scene["graph"])


def cluster_counts(scene: Scene, with_stability: bool = False) -> ClusterCounts:
    """The library's counts, on the graph that it chooses, so that they do not jump as a slider moves."""
    graph = chosen_graph(scene)
    options: dict[str, Any] = {} if with_stability else {"trials": 0}
    return scene.remember(
        "Counting the clusters", (graph.recipe, with_stability), lambda: count_clusters(graph, **options)
    )


def cluster_count(scene: Scene) -> int:
    """The setting; by default the number of classes or, without two, the library's count."""
    count = scene["clusters"]
    if count == AUTO:
        count = len(scene.data.classes) if scene.has_classes else cluster_counts(scene).best
    return int(min(count, len(scene.data), (SETTINGS["clusters"].span or (0, 0))[1]))


def features(scene: Scene, graph: Graph) -> NodeFeatures:
    return scene.remember("Describing the points by the graph", graph.recipe, lambda: node_features(graph))


def classification(scene: Scene, graph: Graph) -> Classification:
    """Not kept, since each holds all the features and the next label replaces it."""
    described, given = features(scene, graph), scene.given
    return scene.remember(
        "Classifying", (graph.recipe, given.tobytes()), lambda: classify(described, given), keep=False
    )


def extended(scene: Scene, graph: Graph, new: Any) -> CalibratedPrediction:
    """The graph classifier's answer for new rows."""
    return classification(scene, graph).extend(*graph.place(new))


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


def preparation_of(graph: Graph) -> Preparation:
    assert graph.preparation
    return graph.preparation


def rls_preparation(scene: Scene, graph: Graph) -> Preparation:
    return preparation_for(preparation_of(graph), scene["boundary"], scene["metric"])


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
