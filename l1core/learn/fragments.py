"""Setting aside the tiny parts of a graph, which would each use up a cluster, and placing them afterwards."""

import numpy as np

from l1core.data.dataset import UNLABELLED
from l1core.graphs.graph import Graph
from l1core.learn.propagation import Prediction, harmonic
from l1core.linalg.components import components_by_size
from l1core.linalg.eigen import Spectrum, lowest_eigenpairs
from l1core.linalg.laplacian import degrees
from l1core.neighbors.search import nearest


def least_size(n: int, k: int) -> float:
    """The fewest points in one of k clusters: the smaller of m / 20 and sqrt(m) / 2 for m = n / k.

    One point is never a cluster, and from m = 20 nor is a pair.
    """
    m = n / k
    return max(3 if m >= 20 else 2, min(m / 20, np.sqrt(m) / 2))


def core_spectrum(graph: Graph, k: int, extra: int, kind: str) -> tuple[np.ndarray, np.ndarray, Spectrum]:
    """Return the points outside fragments, their components and the spectrum of the graph among them.

    A fragment has fewer points than `least_size`. It is a component, or hangs by so little that one of the first
    k eigenvectors is spent on it.
    """
    A, n, d, component = graph.affinity, graph.n_nodes, degrees(graph.affinity), graph.components
    least, sizes = least_size(n, k), np.bincount(component)[component]

    def among(core: np.ndarray) -> tuple[np.ndarray, np.ndarray, Spectrum]:
        inner = A if core.all() else A[core][:, core]
        parts = component if inner is A else components_by_size(inner)
        return core, parts, lowest_eigenpairs(inner, k + extra, kind, parts)

    # A point that is very faintly joined has entries in the eigenvectors that are lost in rounding.
    core = (sizes >= least) & (d > 1e-14 * np.median(d))
    # A graph that is mostly fragments, or would keep under two points a cluster, has nothing better to offer.
    enough = max(2 * k, n / 2)
    core, parts, spectrum = among(core if core.sum() >= enough else np.ones(n, bool))
    # Nor has one whose large parts are so tightly knit that any split of them would be arbitrary.
    if spectrum.values[k - 1] > spectrum.scale / 2 and (~core & (sizes > 1) & (sizes < least)).any():
        return among(core | (sizes > 1))
    for _ in range(3 if n <= 10_000 else 1):
        dangling = _dangling(spectrum.vectors[:, parts.max() + 1 : k], least)
        if not dangling.any() or (~dangling).sum() < enough:
            break
        core[np.flatnonzero(core)[dangling]] = False
        core, parts, spectrum = among(core)
    return core, parts, spectrum


def _dangling(vectors: np.ndarray, least: float) -> np.ndarray:
    """Mark the points of any eigenvector that has nearly all its weight on fewer than ``least`` of them."""
    weight = vectors**2
    peak = weight > 0.01 * weight.max(axis=0)
    localised = (peak.sum(axis=0) < least) & ((weight * peak).sum(axis=0) > 0.9)
    return peak[:, localised].any(axis=1)


def place_the_rest(graph: Graph, labels: np.ndarray) -> np.ndarray:
    """Give each remaining point the cluster that its edges lead to, or else place its component whole."""
    placed = labels != UNLABELLED
    if placed.all():
        return labels
    clusters, points = np.arange(labels.max() + 1), graph.points
    values, _ = harmonic(graph.affinity, placed, 1.0 * (labels[:, None] == clusters), graph.components)
    labels = Prediction(clusters, values).labels
    placed = labels != UNLABELLED
    if points is None or placed.all():
        return np.where(placed, labels, np.bincount(labels[placed]).argmin())
    distance, index = (found[:, 0] for found in nearest(points[placed], 1, points[~placed]))
    order = np.argsort(distance, kind="stable")
    _, component = np.unique(graph.components[~placed], return_inverse=True)
    closest = order[np.unique(component[order], return_index=True)[1]]
    labels[~placed] = labels[placed][index[closest]][component]
    return labels
