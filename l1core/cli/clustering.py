"""What ``cluster`` does once it has a graph: the clusters, the plausible counts, and what sets each cluster apart."""

import argparse
from typing import Any

import numpy as np

from l1core.cli.arguments import GRAPH_OPTIONS, given
from l1core.data.dataset import UNLABELLED, Dataset
from l1core.data.export import class_names
from l1core.data.wording import counted
from l1core.graphs.graph import Graph
from l1core.learn.cluster_count import count_clusters
from l1core.learn.clusters import find_clusters, predict_clusters
from l1core.learn.descriptions import describe_clusters


def cluster_file(
    args: argparse.Namespace, data: Dataset, graph: Graph, new: Dataset | None
) -> tuple[dict[str, Any], list[str]]:
    """Return the columns of results, for the ``new`` rows if there are any, and sentences for the user."""
    k, sentences = args.clusters, []
    if k == "auto":
        counts = count_clusters(graph)
        k, sentences = counts.best, [f"{counts.reason} --clusters sets another count.", str(counts)]
    use_points = args.graph == "auto" and not given(args, GRAPH_OPTIONS)
    result = find_clusters(graph, k, use_points=use_points, seed=args.seed)
    sentences += result.notes
    found = describe_clusters(graph, result.labels, data.X, names=data.features, image_shape=data.image_shape)
    if args.describe:
        sentences.append(found.text(data.ids))
    elif found.warning:
        sentences.append(found.warning)

    if new is None:
        known = {"label": class_names(data.classes, data.y)} if data.classes else {}
        return {**known, "cluster": result.labels}, sentences
    clusters = predict_clusters(graph, result.labels, new.X)
    if unreached := int(np.sum(clusters == UNLABELLED)):
        sentences.append(f"No edge reaches {counted(unreached, 'new row')}, whose cluster is left blank.")
    return {"cluster": np.where(clusters == UNLABELLED, "", clusters.astype(str))}, sentences
