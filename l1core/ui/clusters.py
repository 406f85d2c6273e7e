"""The Clustering page's answers to "how many are there?" and "what is each?"."""

from html import escape

import numpy as np
import streamlit as st

from l1core.figures import style
from l1core.figures.thumbnails import of_pixels
from l1core.graphs.graph import Graph
from l1core.learn.descriptions import Description, describe_clusters
from l1core.ui import controls, runs, text
from l1core.ui.cards import picture
from l1core.ui.scene import Scene


def counts_fold(scene: Scene) -> None:
    if fold := controls.open_fold("How many clusters are there?", "counts", scene.own is not None):
        counts = runs.cluster_counts(scene, with_stability=True)
        with fold:
            text.notes([counts.reason])
            text.table(
                {
                    "Clusters": [count.n_clusters for count in counts.counts],
                    "Support": [
                        "–" if np.isnan(count.support) else f"{count.support:.0%}" for count in counts.counts
                    ],
                    "Stability": [
                        "–" if np.isnan(count.stability) else f"{count.stability:.2f}"
                        for count in counts.counts
                    ],
                }
            )
            st.caption(
                "These are found on the automatic graph. Support is relative to the best count. Stability is the "
                "agreement (adjusted Rand index) with the clusters found without a random fifth of the points: "
                "1 is the same, and 0 is chance."
            )


def _row(scene: Scene, cluster: Description) -> list[str]:
    data, c = scene.data, cluster.cluster
    traits = "<br>".join(escape(str(trait)) for trait in cluster.traits)
    typical = escape(", ".join(data.ids[list(cluster.typical)]))
    if cluster.mean_image is not None:
        mean = cluster.mean_image
        traits = (
            f'<img src="{of_pixels(data, (mean - mean.min()) / (np.ptp(mean) or 1))}" alt="the mean image">'
        )
        typical = " ".join(picture(data, row) for row in cluster.typical)
    return [f"{style.mark(c)} {c + 1}", f"{cluster.size:,}", traits or "–", typical]


def descriptions_fold(scene: Scene, graph: Graph, labels: np.ndarray) -> None:
    if fold := controls.open_fold("What is each cluster?", "descriptions", scene.own is not None):
        data = scene.data
        found = scene.remember(
            "Describing the clusters",
            (graph.recipe, labels.tobytes()),
            lambda: describe_clusters(
                graph, labels, data.X, names=data.features, image_shape=data.image_shape
            ),
        )
        with fold:
            if found.warning:
                st.warning(text.literal(found.warning))
            heads = [
                "Cluster",
                "Rows",
                "Mean image" if data.image_shape else "What sets it apart",
                "Most typical",
            ]
            text.html_table(heads, [_row(scene, cluster) for cluster in found.clusters], words=True)
