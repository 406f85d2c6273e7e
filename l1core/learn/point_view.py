"""What the points say about a partition of their graph."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from l1core._numeric.kmeans import kmeans
from l1core.data.arrays import row_squares
from l1core.data.axes import principal_components
from l1core.graphs.graph import Graph
from l1core.learn.cuts import modularity
from l1core.linalg.components import means_by_group
from l1core.linalg.laplacian import degrees, reciprocal
from l1core.neighbors.search import unit_of

# The points are seen through so many principal components, and silhouettes measured on so many of them.
COMPONENTS, SAMPLE = 50, 1000
# A cell holds at least this share of the edges' weight, and at most this share of its own leaves it.
CELL_SIZE, CELL_LEAK = 0.01, 0.25


@dataclass(frozen=True, eq=False)
class PointView:
    """The points of a ``graph`` that has them."""

    graph: Graph

    @cached_property
    def components(self) -> np.ndarray:
        """The points' leading principal components, in a unit that keeps their squares in range."""
        X, copies = self.graph.points, self.graph.duplicates
        Z = principal_components(X / unit_of(X), COMPONENTS)
        spread = np.ptp(Z, axis=0)
        return Z[copies.first[copies.group]][:, spread >= 1e-9 * spread.max()]

    @cached_property
    def has_cells(self) -> bool:
        """Whether the points are a table with a column, such as a category, whose rarer values few edges leave.

        The graph then has a gap wherever that column changes, whether or not a cluster ends there.
        """
        preparation, X, A = self.graph.preparation, self.graph.points, self.graph.affinity
        if preparation is None or not preparation.mixed:
            return False
        usual = 0 if sparse.issparse(X) else np.median(X, axis=0)
        rarer = sparse.csr_matrix(usual != X, dtype=float)
        rarer = rarer[:, 2 * rarer.getnnz(axis=0) <= X.shape[0]]
        volume, inside = rarer.T @ degrees(A), np.ravel(rarer.multiply(A @ rarer).sum(axis=0))
        return bool(np.any((volume > CELL_SIZE * A.sum()) & (inside > (1 - CELL_LEAK) * volume)))

    def second_opinion(self, labels: np.ndarray, seed: int) -> np.ndarray | None:
        """If the graph `has_cells`, return the clusters of k-means if they beat ``labels`` in most merits."""
        if not labels.any() or not self.has_cells:
            return None
        rival = kmeans(self.components, int(labels.max()) + 1, seed).labels[-1]
        ours, theirs = self._merits(labels), self._merits(rival)
        # k-means may spend a cluster on a few far rows, which wins on the points but has next to no modularity.
        return rival if np.sum(theirs > ours + 1e-9) >= 2 and theirs[-1] > ours[-1] / 2 else None

    def _merits(self, labels: np.ndarray) -> np.ndarray:
        """The share of the points' variance that some clusters explain, their silhouette and their modularity."""
        Z = self.components
        explained = np.bincount(labels) @ row_squares(means_by_group(Z, labels)) / row_squares(Z).sum()
        return np.array([explained, self.silhouette(labels), modularity(self.graph.affinity, labels)])

    def silhouette(self, labels: np.ndarray) -> float:
        """The mean of (b - a) / max(a, b) over a sample, for a point's mean distance a to its cluster and b to the next."""
        labels = np.unique(labels[self._sample], return_inverse=True)[1]
        if not labels.any():
            return 0.0
        sizes, rows = np.bincount(labels)[labels], np.arange(len(labels))
        distance = means_by_group(self._distances, labels)
        own = distance[labels, rows] * sizes * reciprocal(sizes - 1)
        distance[labels, rows] = np.inf
        other = distance.min(axis=0)
        return float(np.mean((other - own) * reciprocal(np.maximum(own, other)) * (sizes > 1)))

    @cached_property
    def _sample(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(self.graph.n_nodes)[:SAMPLE]

    @cached_property
    def _distances(self) -> np.ndarray:
        """Between the sample's rows of Z + PZ + P²Z with P = D⁻¹A, which has less noise than the components Z.

        Where there are cells, smoothing would only draw each cell together.
        """
        A, Z = self.graph.affinity, self.components
        if not self.has_cells:
            P = sparse.diags(reciprocal(degrees(A))) @ A
            Z = Z + P @ (Z + P @ Z)
        return cdist(Z[self._sample], Z[self._sample])
