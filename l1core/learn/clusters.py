"""Clusters by default: how many, which, and where new rows belong."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import row_peaks
from l1core.data.dataset import UNLABELLED
from l1core.data.duplicates import find_duplicates
from l1core.graphs.graph import Graph, as_graph, as_links
from l1core.learn.cluster_count import count_clusters
from l1core.learn.cuts import cut_values
from l1core.learn.embedding import in_value_order
from l1core.learn.point_view import PointView
from l1core.learn.spectral import Clustering, by_first_row, spectral_clustering

BY_POINTS = (
    "The graph has gaps where a category or another column of few values changes. k-means on the points "
    "fitted better than the graph's lightest cut, so its clusters are given."
)


def find_clusters(
    graph: Any, n_clusters: Any = "auto", *, use_points: bool = True, seed: int = 0, **options: Any
) -> Clustering:
    """Cluster a `Graph` or an affinity matrix as `spectral_clustering` does, which takes the other options.

    "auto" is the best count of `count_clusters`, or 2 with ``assign="sign"``. With ``use_points``, a table whose
    categories cut its graph into cells gets the clusters of k-means on its points, if those are better.

    >>> find_clusters(np.kron(np.eye(2), np.ones((3, 3)))).labels
    array([0, 0, 0, 1, 1, 1])
    """
    graph, notes, by_sign = as_graph(graph), [], options.get("assign") == "sign"
    if isinstance(n_clusters, str) and n_clusters == "auto":
        if by_sign:
            n_clusters = 2
        else:
            counts = count_clusters(graph, trials=0)
            n_clusters, notes = counts.best, [counts.reason]
    found = spectral_clustering(graph, n_clusters, seed=seed, **options)
    if use_points and not by_sign and graph.preparation and graph.preparation.mixed:
        ordered, order = in_value_order(graph)
        if (rival := PointView(ordered).second_opinion(found.labels[order], seed)) is not None:
            labels = rival[np.argsort(order)]
            labels = np.argsort(by_first_row(labels, labels.max() + 1))[labels]
            cuts = cut_values(graph.affinity, labels)
            found = replace(
                found, labels=labels, assignment="points", kmeans=None, cuts=cuts, notes=(BY_POINTS,)
            )
    return replace(found, notes=(*notes, *found.notes))


def extend_clusters(labels: np.ndarray, links: Any) -> np.ndarray:
    """Give each new node the cluster to which its (new, N) affinities sum highest, or -1 if it has none.

    >>> extend_clusters(np.array([0, 0, 1]), [[2, 2, 3], [0, 1, 2], [0, 0, 0]])
    array([ 0,  1, -1])
    """
    members = sparse.csr_matrix((np.ones(len(labels)), (np.arange(len(labels)), labels)))
    votes = (as_links(links, len(labels)) @ members).toarray()
    return np.where(votes.any(axis=1), votes.argmax(axis=1), UNLABELLED)


def predict_clusters(graph: Graph, labels: np.ndarray, X: Any) -> np.ndarray:
    """Return the clusters of new, unprepared rows, by their links to the graph; -1 for a row with none.

    A row that repeats the node to which it is most strongly linked gets that node's cluster.
    """
    links, points = graph.place(X)
    clusters = extend_clusters(labels, links)
    if points is None or graph.points is None:
        return clusters
    strongest = _strongest(links)
    pairs = [points, graph.points[strongest]]
    stacked = sparse.vstack(pairs, format="csr") if sparse.issparse(graph.points) else np.vstack(pairs)
    new, known = np.split(find_duplicates(stacked).group, 2)
    return np.where((new == known) & (clusters != UNLABELLED), labels[strongest], clusters)


def _strongest(links: sparse.csr_matrix) -> np.ndarray:
    """The first column with each row's largest link; SciPy's ``argmax`` loops over the rows in Python."""
    entries, columns = links.tocoo(), np.full(links.shape[0], links.shape[1] - 1)
    largest = entries.data == row_peaks(links)[entries.row]
    np.minimum.at(columns, entries.row[largest], entries.col[largest])
    return columns
