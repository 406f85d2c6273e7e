"""Clustering without a graph, to show whether a graph helps."""

from typing import Any

import numpy as np

from l1core._numeric.kmeans import STARTS


def kmeans_baseline(points: Any, n_clusters: int, seed: int = 0) -> np.ndarray:
    """Return the clusters that plain k-means finds among prepared points, an array or CSR.

    >>> clusters = kmeans_baseline(np.array([[0.0], [1.0], [10.0]]), 2)
    >>> (clusters == clusters[0]).tolist()
    [True, True, False]
    """
    from sklearn.cluster import KMeans  # Slow to import, and seldom needed.

    return KMeans(n_clusters, n_init=STARTS, random_state=seed).fit_predict(points).astype(np.int64)
