"""Small graphs built without the library, for testing the learners on."""

import numpy as np
from scipy import linalg, sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph


def path(weights):
    return sparse.diags([weights, weights], offsets=[1, -1], dtype=float).tocsr()


def cliques(*sizes):
    return linalg.block_diag(*(1 - np.eye(size) for size in sizes))


def gaussian(X, g):
    return np.exp(-g * cdist(X, X, "sqeuclidean")) - np.eye(len(X))


def neighbours(X, k=10, g=0.0):
    A = sparse.csr_array(kneighbors_graph(X, k, mode="distance"))
    A.data = np.exp(-g * A.data**2)
    return A.maximum(A.T)


def random_graph(n, seed, density=0.3):
    """A connected graph with random weights."""
    rng = np.random.default_rng(seed)
    A = np.triu(rng.random((n, n)) * (rng.random((n, n)) < density), 1)
    return A + A.T + path(np.ones(n - 1)).toarray()


def labelled(n, labels):
    """Return n labels, all -1 but those of the {point: label} given."""
    y = np.full(n, -1)
    y[list(labels)] = list(labels.values())
    return y


def few_labels(truth, per_class, seed=0):
    """Hide all but a few random labels of each class."""
    rng = np.random.default_rng(seed)
    kept = [rng.choice(np.flatnonzero(truth == c), per_class, replace=False) for c in np.unique(truth)]
    return labelled(len(truth), {point: truth[point] for point in np.concatenate(kept)})
