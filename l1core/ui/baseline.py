"""Whether the graph helps at all: a learner beside its plain counterpart, which uses no graph."""

from collections.abc import Callable, Hashable

import numpy as np
import streamlit as st

from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.learn.baseline import LEVEL, compare_with_baseline, logistic_baseline
from l1core.learn.kmeans_baseline import kmeans_baseline
from l1core.learn.scores import accuracy, cluster_scores
from l1core.selection.cross_validation import cross_val_predict, deal_folds
from l1core.ui import state, text
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO

Predict = Callable[[np.ndarray], np.ndarray]


def _say(scene: Scene, graph: Graph, score: float, baseline_name: str, baseline: float, measure: str) -> None:
    name = f"the {KINDS[graph.recipe.kind].title} graph" if graph.recipe else "your graph"
    sentence = f"{compare_with_baseline(name, score, baseline_name, baseline)} {measure}".strip()
    if baseline > score + LEVEL:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[:material/warning:] **{sentence}**")
            if scene["graph"] != AUTO:
                help = "Let the library choose the graph, as the command does."
                st.button("Try Auto", type="tertiary", on_click=lambda: state.change(graph=AUTO), help=help)
    else:
        text.notes([sentence])


def of_classifier(scene: Scene, graph: Graph, labels: np.ndarray, predict: Predict, key: Hashable) -> None:
    """Score on the hidden labels or, without any, by cross-validating ``predict``, which ``key`` stands for."""
    given, truth = scene.given, scene.data.y
    hidden, sizes = (given < 0) & (truth >= 0), np.bincount(given + 1)[1:]
    if not scene.has_points or np.count_nonzero(sizes) < 2:
        return
    points, name = scene.points, "logistic regression"
    if hidden.any():
        plain = scene.remember(
            "Fitting the baseline", given.tobytes(), lambda: logistic_baseline(points, given)
        )
        _say(
            scene,
            graph,
            accuracy(truth[hidden], labels[hidden]),
            name,
            accuracy(truth[hidden], plain[hidden]),
            "",
        )
    elif sizes.max() > 1:
        fold = deal_folds(given, 0)

        def score(learner: Hashable, guess: Predict) -> float:
            return scene.remember(
                "Cross-validating",
                (learner, given.tobytes()),
                lambda: accuracy(given, cross_val_predict(guess, given, fold)),
            )

        plain_score = score(name, lambda shown: logistic_baseline(points, shown))
        measure = f"Both are cross-validated on the {sizes.sum():,} labels."
        _say(scene, graph, score((graph.recipe, key), predict), name, plain_score, measure)


def of_clusters(scene: Scene, graph: Graph, labels: np.ndarray, k: int) -> None:
    if not scene.has_points or k < 2:
        return
    plain = scene.remember("Running k-means", k, lambda: kmeans_baseline(scene.points, k))
    if scene.has_classes:
        ours, theirs = (cluster_scores(scene.data.y, found).accuracy for found in (labels, plain))
        _say(scene, graph, ours, "k-means", theirs, "")
    else:
        same = cluster_scores(plain, labels).accuracy
        text.notes(
            [
                f"Without a graph, k-means groups {same:.0%} of the points in the same way; only labels can tell which is better."
            ]
        )
