"""What ``cluster`` does once it has a graph: the clusters, the plausible counts, and what sets each cluster apart."""

import argparse

import numpy as np

from l1core.data.dataset import UNLABELLED, Dataset
from l1core.data.export import class_names, results_csv
from l1core.data.wording import counted
from l1core.graphs.graph import Graph
from l1core.learn.cluster_count import count_clusters
from l1core.learn.clusters import find_clusters, predict_clusters
from l1core.learn.descriptions import describe_clusters


def cluster_file(
    args: argparse.Namespace, data: Dataset, graph: Graph, new: Dataset | None, *, use_points: bool
) -> tuple[bytes, list[str]]:
    """Return the table of results, for the ``new`` rows if there are any, and sentences for the user."""
    k, sentences = args.clusters, []
    if k == "auto":
        counts = count_clusters(graph)
        k, sentences = counts.best, [f"{counts.reason} --clusters sets another count.", str(counts)]
    result = find_clusters(graph, k, use_points=use_points, seed=args.seed)
    sentences += result.notes
    found = describe_clusters(graph, result.labels, data.X, names=data.features, image_shape=data.image_shape)
    if args.describe:
        sentences.append(found.text(data.ids))
    elif found.warning:
        sentences.append(found.warning)

    if new is None:
        given = {"label": class_names(data.classes, data.y)} if data.classes else {}
        return results_csv(data, {**given, "cluster": result.labels}), sentences
    clusters = predict_clusters(graph, result.labels, new.X)
    if unreached := int(np.sum(clusters == UNLABELLED)):
        sentences.append(f"No edge reaches {counted(unreached, 'new row')}, whose cluster is left blank.")
    return results_csv(
        new, {"cluster": np.where(clusters == UNLABELLED, "", clusters.astype(str))}
    ), sentences
