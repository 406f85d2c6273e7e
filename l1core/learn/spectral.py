"""Spectral clustering, with every stage kept for watching."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from l1core._numeric.kmeans import KMeansRun
from l1core.data.dataset import UNLABELLED
from l1core.data.wording import counted
from l1core.graphs.graph import Graph, as_graph
from l1core.learn.cluster_count import count_clusters
from l1core.learn.cuts import Cuts, cut_values
from l1core.learn.embedding import best_kmeans, embed, in_value_order, shared_by_copies, spare_eigenpairs
from l1core.learn.fragments import core_spectrum, place_the_rest

# With over FEW_CLUSTERS clusters, the most numbers in their eigenvectors.
FEW_CLUSTERS, MAX_CELLS = 100, 10_000_000


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters, and the stages that led to them.

    Attributes
    ----------
    labels : (N,) each point's cluster, numbered from 0.
    core : (N,) the points that were embedded; the rest lie in fragments, and joined a cluster afterwards.
    components : the number of components among those.
    eigenvalues : (m,) the lowest of the core's Laplacian, rising.
    eigenvectors : (N, m) the matching columns; 0 outside the core.
    embedding : (N, k) the first k eigenvectors or, if that gave a lighter cut, (N, m) all of them, fading as
        their eigenvalues rise. Under the symmetric Laplacian its rows have unit length.
    assignment : how the clusters were read off: "kmeans", "sign" or "components"; or "points", if
        `find_clusters` preferred k-means on the points to these stages.
    kmeans : for "kmeans", its iterations on ``embedding[core]``; the last labels are ``labels[core]``.
    cuts : the costs of the partition.
    notes : plain sentences on anything unusual.
    graph : the edges and points that were clustered.
    """

    labels: np.ndarray
    core: np.ndarray
    components: int
    eigenvalues: np.ndarray
    eigenvectors: np.ndarray
    embedding: np.ndarray
    assignment: str
    kmeans: KMeansRun | None
    cuts: Cuts
    notes: tuple[str, ...]
    graph: Graph = field(repr=False)

    @property
    def n_clusters(self) -> int:
        return len(np.unique(self.labels))

    @cached_property
    def suggested_k(self) -> int:
        """The number of clusters that `count_clusters` finds in the graph, however many were asked for."""
        return count_clusters(self.graph, trials=0).best

    @property
    def eigengap_k(self) -> int:
        """The k of at least 2 after which the eigenvalues found make their widest jump.

        Jumps are measured between fourth roots, since eigenvalues grow as squares within one long cluster.
        """
        jumps = np.diff(self.eigenvalues**0.25)[1:]
        return int(jumps.argmax()) + 2 if jumps.any() else len(self.eigenvalues)

    @property
    def eigengap(self) -> float:
        """The rise from eigenvalue number ``eigengap_k`` to the next."""
        return float(np.diff(self.eigenvalues)[self.eigengap_k - 1 :][:1].sum())


def spectral_clustering(
    graph: Any,
    n_clusters: int,
    *,
    laplacian: str = "symmetric",
    assign: str = "kmeans",
    extra: int | None = None,
    points: Any = None,
    seed: int = 0,
) -> Clustering:
    """Cluster a graph by the lowest eigenvectors of its Laplacian.

    Components come first: with at least ``n_clusters`` of them none is split, whatever the seed. Fragments
    (tiny components, and tiny parts that hang by a thread) are set aside so as not to use up the clusters.

    Parameters
    ----------
    graph : a `Graph`, or an affinity matrix.
    laplacian : "symmetric" or "random_walk", which relax the normalised cut, or "unnormalised" (ratio cut).
    assign : "kmeans" on the embedding or, for two clusters, "sign": split the second eigenvector at zero.
    extra : how many eigenpairs to find beyond ``n_clusters``; by default as many again, and at least 4. They
        show the eigengap, and give k-means a second embedding to try. 0 is the textbook method, and quicker.
    points : (N, M) coordinates for a bare matrix. Where the points are known, equal ones share a cluster, a
        part with no edge to any cluster joins the nearest one instead of the smallest, and the clusters do not
        depend on the order of the rows.

    >>> spectral_clustering(np.kron(np.eye(2), np.ones((3, 3))), 2).labels
    array([0, 0, 0, 1, 1, 1])
    """
    graph = as_graph(graph, points)
    check_cluster_count(n_clusters, graph.n_nodes)
    if assign != "kmeans" and (assign, n_clusters) != ("sign", 2):
        raise ValueError(f"assign is {assign!r}; give 'kmeans' or, for two clusters only, 'sign'.")
    ordered, order = in_value_order(graph)
    found = _restore_order(_cluster(ordered, n_clusters, laplacian, assign, extra, seed), order)
    return replace(found, graph=replace(graph, linker=None, lasso=None))


def check_cluster_count(n_clusters: Any, n: int) -> None:
    """Refuse a number of clusters that ``n`` points cannot have, or that would fill the memory."""
    most = min(n, max(FEW_CLUSTERS, MAX_CELLS // n))
    if not isinstance(n_clusters, int | np.integer) or not 1 <= n_clusters <= most:
        raise ValueError(
            f"n_clusters is {n_clusters}; with {counted(n, 'point')}, ask for 1 to {most:,} clusters."
        )


def by_first_row(labels: np.ndarray, count: int) -> np.ndarray:
    """Return the clusters 0 to ``count`` - 1 in the order in which they first appear."""
    first = np.full(count, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.argsort(first, kind="stable")


def _restore_order(found: Clustering, order: np.ndarray) -> Clustering:
    """Put back the rows that were taken in this order, and number the clusters by their first row."""
    back, run = np.argsort(order), found.kmeans
    labels = found.labels[back]
    clusters = by_first_row(labels, labels.max() + 1 if run is None else run.centres.shape[1])
    number = np.argsort(clusters)
    if run is not None:
        steps = run.labels[:, np.argsort(order[found.core])]
        run = replace(run, centres=run.centres[:, clusters], labels=number[steps])
    rows = {name: getattr(found, name)[back] for name in ("core", "eigenvectors", "embedding")}
    return replace(found, labels=number[labels], kmeans=run, **rows)


def _cluster(
    graph: Graph, n_clusters: int, laplacian: str, assign: str, extra: int | None, seed: int
) -> Clustering:
    A, n, duplicates, notes = graph.affinity, graph.n_nodes, graph.duplicates, []
    k = min(int(n_clusters), len(duplicates.first))
    if k < n_clusters:
        notes.append(f"With only {counted(k, 'distinct point')}, there cannot be {n_clusters} clusters.")

    extra = spare_eigenpairs(k) if extra is None else extra
    core, component, spectrum = core_spectrum(graph, k, extra, laplacian)
    vectors = np.zeros((n, len(spectrum.values)))
    vectors[core] = spectrum.vectors
    shared = shared_by_copies(graph, core, vectors)
    embedding = embed(shared[:, :k], laplacian)

    labels, run, parts = np.full(n, UNLABELLED), None, int(component.max()) + 1
    if parts >= k:
        assign, labels[core] = "components", np.where(component < k, component, UNLABELLED)
        if parts > 1:
            notes.append(_components_note(parts, k))
    elif assign == "sign":
        labels[core] = embedding[core, 1] > 0
    else:
        embedding, run = best_kmeans(A, core, shared, spectrum.values, k, laplacian, seed)
        if embedding.shape[1] > k:
            notes.append(
                f"No clear gap follows eigenvalue {k}, and k-means found a lighter cut on "
                f"{embedding.shape[1]} eigenvectors, faded as their eigenvalues rise, than on the first {k}."
            )
        labels[core] = run.labels[-1]
    labels = place_the_rest(graph, labels)[duplicates.first[duplicates.group]]

    if (found := int(np.count_nonzero(np.bincount(labels)))) < k:
        notes.append(f"The eigenvectors tell apart only {counted(found, 'group')} of points, not {k}.")
    if aside := int(n - core.sum()):
        notes.append(
            f"Fragments too small to be clusters hold {counted(aside, 'point')}, which the eigenvectors "
            "leave out and which joined a cluster afterwards."
        )
    if parts < k < len(spectrum.values) and spectrum.values[k] < 1e-12 * spectrum.scale:
        notes.append(
            f"Some edges are so faint that the graph all but falls into more than {k} parts, and which of "
            "them become clusters is arbitrary; a wider σ would join them."
        )
    if parts < k and not spectrum.converged:
        notes.append("The eigenvectors are approximate: the solver reached its cap on work.")
    cuts = cut_values(A, labels)
    return Clustering(
        labels, core, parts, spectrum.values, vectors, embedding, assign, run, cuts, tuple(notes), graph
    )


def _components_note(parts: int, k: int) -> str:
    if parts == k:
        return f"The graph falls into exactly {k} components, so they are the clusters."
    return (
        f"The graph has {parts:,} components, more than the {counted(k, 'cluster')} asked for. Any grouping "
        "of them cuts no edge, so none is split: the largest start the clusters, and the others join whole."
    )
