"""From eigenvectors to clusters."""

import numpy as np
from scipy import sparse

from l1core._numeric.kmeans import KMeansRun, kmeans
from l1core._numeric.work import quick_map
from l1core.graphs.graph import Graph
from l1core.learn.cuts import cut_values
from l1core.linalg.components import group_means
from l1core.linalg.laplacian import reciprocal


def in_value_order(graph: Graph) -> tuple[Graph, np.ndarray]:
    """Return the graph with its nodes in an order that depends only on their points, and that order.

    The random starts of the eigensolver and of k-means then fall on the same points, however they were sorted.
    """
    if graph.points is None:
        return graph, np.arange(graph.n_nodes)
    order = np.argsort(graph.duplicates.reordered().group, kind="stable")
    return subgraph(graph, order), order


def subgraph(graph: Graph, nodes: np.ndarray) -> Graph:
    """Return these nodes, with their points and the edges between them."""
    points = None if graph.points is None else graph.points[nodes]
    return Graph(graph.affinity[nodes][:, nodes], points, preparation=graph.preparation)


def shared_by_copies(graph: Graph, core: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Give equal points of the core the mean of their rows of (N, m) eigenvectors, so that no cut parts them."""
    if not graph.duplicates.any:
        return vectors
    return group_means(vectors, core, graph.duplicates.group) * core[:, None]


def embed(vectors: np.ndarray, kind: str) -> np.ndarray:
    """Return the rows that k-means is given: under the symmetric Laplacian, scaled to length 1."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors * reciprocal(lengths)[:, None] if kind == "symmetric" else vectors


def best_kmeans(
    A: sparse.csr_matrix,
    core: np.ndarray,
    vectors: np.ndarray,
    values: np.ndarray,
    k: int,
    kind: str,
    seed: int,
) -> tuple[np.ndarray, KMeansRun]:
    """Return the embedding, and its k-means run, that does better on the cut that this Laplacian relaxes.

    Where no gap follows eigenvalue k, the first k eigenvectors are an arbitrary pick, and some only run along
    one long cluster. A diffusion map, with weights exp(-e / (2 e_k)), lets the next ones have a say.
    """
    weights = np.exp(-values / (2 * max(values[k - 1], 1e-12)))
    embeddings = [embed(vectors[:, :k], kind)]
    if (weights[k:] > 0.05).any():
        embeddings.append(embed(vectors * weights, kind))
    runs = quick_map(lambda embedding: kmeans(embedding[core], k, seed), embeddings, 5 * k * k * len(core))
    inner = A if core.all() else A[core][:, core]
    cuts = [cut_values(inner, run.labels[-1]) for run in runs]
    best = np.argmin([cut.ratio if kind == "unnormalised" else cut.normalised for cut in cuts])
    return embeddings[best], runs[best]


def spare_eigenpairs(k: int) -> int:
    """How many eigenpairs beyond k the diffusion map is given by default."""
    return max(4, k)
