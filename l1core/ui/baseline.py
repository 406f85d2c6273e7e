"""Whether the graph helps at all: a learner beside its plain counterpart, which uses no graph."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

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
            st.markdown(f":orange[:material/warning:] **{text.said(sentence)}**")
            if scene["graph"] != AUTO:
                help = "Let the library choose the graph, as the command does."
                st.button("Try Auto", type="tertiary", on_click=lambda: state.change(graph=AUTO), help=help)
    else:
        text.notes([sentence])


def of_classifier(
    scene: Scene,
    graph: Graph,
    labels: np.ndarray,
    predict: Predict,
    key: Hashable,
    rivals: Mapping[str, Predict] | None = None,
) -> None:
    """Set a learner against the best of logistic regression and any other ``rivals`` that use no graph.

    The score is on the hidden labels or, without any, by cross-validating ``predict``, which ``key`` stands for.
    """
    given, truth = scene.given, scene.data.y
    hidden, sizes = (given < 0) & (truth >= 0), np.bincount(given + 1)[1:]
    if not scene.has_points or np.count_nonzero(sizes) < 2:
        return
    if not hidden.any() and sizes.max() < 2:
        return

    def score(learner: Hashable, guess: Predict) -> float:
        def measure() -> float:
            if hidden.any():
                return accuracy(truth[hidden], guess(given)[hidden])
            return accuracy(given, cross_val_predict(guess, given, deal_folds(given, 0)))

        return scene.remember("Scoring with and without the graph", (learner, given.tobytes()), measure)

    plain = {"logistic regression": score("logistic", partial(logistic_baseline, scene.points))}
    plain |= {name: score((name, graph.recipe, key), guess) for name, guess in (rivals or {}).items()}
    best = max(plain, key=plain.__getitem__)
    if hidden.any():
        _say(scene, graph, accuracy(truth[hidden], labels[hidden]), best, plain[best], "")
    else:
        measure = f"Both are cross-validated on the {sizes.sum():,} labels."
        _say(scene, graph, score((graph.recipe, key), predict), best, plain[best], measure)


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
