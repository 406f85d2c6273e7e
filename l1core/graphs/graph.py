"""The value that every learner takes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_points
from l1core.data.duplicates import Duplicates, find_duplicates
from l1core.data.preparation import Preparation
from l1core.data.preparation.fitted import Prepared
from l1core.graphs.points import find_empty
from l1core.linalg.components import components_by_size

if TYPE_CHECKING:
    from l1core.graphs.lasso_graph import LassoGraph
    from l1core.graphs.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Graph:
    """Weighted edges between N nodes. `Recipe.build` makes one from points, and ``Graph(A)`` from any affinity.

    Attributes
    ----------
    affinity : CSR, N x N: a checked copy of a symmetric, non-negative matrix, without its diagonal.
    points : (N, M) the nodes' coordinates, an array or CSR, or None.
    recipe : how it was built, with every "auto" resolved; None if it was made elsewhere.
    preparation : the `Preparation` that made the points from a table, or None.
    linker : a function from new rows of that table to their (new, N) affinities, or None.
    lasso : an L1 graph's signed coefficients and certificate, or None.

    >>> Graph([[0, 2, 0], [2, 0, 0], [0, 0, 7]]).components
    array([0, 0, 1])
    """

    affinity: sparse.csr_matrix
    points: Any = field(default=None, repr=False)
    recipe: "Recipe | None" = None
    preparation: Preparation | None = field(default=None, repr=False)
    linker: Callable[[Any], sparse.csr_matrix] | None = field(default=None, repr=False)
    lasso: "LassoGraph | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "affinity", as_affinity(self.affinity))
        if self.points is not None:
            object.__setattr__(self, "points", self.as_coordinates(self.points))

    @property
    def n_nodes(self) -> int:
        return self.affinity.shape[0]

    @property
    def n_edges(self) -> int:
        return self.affinity.nnz // 2

    @property
    def notes(self) -> tuple[str, ...]:
        """Plain sentences on what the preparation filled in or left out."""
        return self.preparation.notes if self.preparation else ()

    @cached_property
    def empty(self) -> np.ndarray:
        """(N,) the nodes that have no edge because the cosine finds nothing in them to compare."""
        return find_empty(self.points, self.preparation) if self.preparation else np.zeros(self.n_nodes, bool)

    @cached_property
    def components(self) -> np.ndarray:
        """(N,) each node's connected component, numbered from the largest."""
        return components_by_size(self.affinity)

    @cached_property
    def duplicates(self) -> Duplicates:
        """The nodes grouped by equal points. Without points, each stands alone."""
        return find_duplicates(np.arange(self.n_nodes)[:, None] if self.points is None else self.points)

    def as_coordinates(self, X: Any) -> Any:
        """Return ``X`` as points, checked to be one for each node."""
        X = as_points(X, min_points=1)
        if X.shape[0] != self.n_nodes:
            raise ValueError(f"The graph has {self.n_nodes:,} nodes, but there are {X.shape[0]:,} points.")
        return X

    def link(self, X: Any) -> sparse.csr_matrix:
        """The (new, N) affinities from new, unprepared rows to the nodes, by the graph's own rule."""
        if self.linker is None:
            raise ValueError("This graph has no rule for new points; give it a linker.")
        return self.linker(X)

    def place(self, X: Any) -> tuple[sparse.csr_matrix, Any]:
        """Return `link` of new rows, and their prepared points or, if the graph has no preparation, None."""
        if self.preparation is None:
            return self.link(X), None
        points = self.preparation(X)
        return self.link(Prepared(points) if self.recipe else X), points


def as_graph(graph: Any, points: Any = None) -> Graph:
    """Return a learner's argument as a `Graph`: it may be one, a `LassoGraph`, or a bare affinity matrix."""
    if isinstance(graph, Graph) and points is None:
        return graph
    return Graph(getattr(graph, "affinity", graph), points)


def looks_like_distances(matrix: Any) -> bool:
    """Whether a square matrix joins nearly all pairs, with a zero diagonal and its largest values between groups.

    Once the rows' and columns' means are taken off, groups give affinities large positive eigenvalues, and distances
    large negative ones.

    >>> line = np.arange(6.0)[:, None]
    >>> looks_like_distances(abs(line - line.T)), looks_like_distances(1 / (1 + abs(line - line.T)) - np.eye(6))
    (True, False)
    """
    A = sparse.csr_matrix(matrix, dtype=float)
    nodes = np.random.default_rng(0).permutation(A.shape[0])[:300]
    A, n = A[nodes][:, nodes].toarray(), len(nodes)
    if n < 4 or A.diagonal().max() > 1e-6 * A.max() or np.count_nonzero(A) < 0.8 * n * (n - 1):
        return False
    A = A / A.max()
    np.fill_diagonal(A, A.sum(axis=1) / (n - 1))
    values = np.linalg.eigvalsh(A - A.mean(axis=0) - A.mean(axis=1, keepdims=True) + A.mean())
    return bool(-values[0] > 1.5 * values[-1] + 1e-9)


def as_links(weights: Any, n_points: int | None = None) -> sparse.csr_matrix:
    """Return a copy of finite, non-negative similarities to ``n_points`` points as float64 CSR."""
    if np.ndim(weights) != 2:
        raise ValueError(f"An affinity matrix has two dimensions, but this one has {np.ndim(weights)}.")
    links = sparse.csr_matrix(weights, dtype=float, copy=True)
    if n_points is not None and links.shape[1] != n_points:
        raise ValueError(
            f"The affinities have {links.shape[1]:,} columns; give one for each of the {n_points:,} points."
        )
    links.sum_duplicates()
    if not np.isfinite(links.data).all():
        raise ValueError("The affinity matrix holds NaN or infinite values; use 0 where there is no edge.")
    if (links.data < 0).any():
        raise ValueError(
            f"Negative values (down to {links.data.min():.3g}) cannot be affinities; "
            "clip them at 0 or take absolute values."
        )
    # A subnormal weight has lost its digits, and its reciprocal overflows.
    links.data[links.data < np.finfo(float).tiny] = 0
    links.eliminate_zeros()
    return links


def as_affinity(affinity: Any) -> sparse.csr_matrix:
    """Return a copy of a square, symmetric, non-negative matrix as float64 CSR, without its diagonal."""
    A = as_links(affinity)
    rows, columns = A.shape
    if rows != columns or rows == 0:
        raise ValueError(
            f"An affinity matrix must be square, with a row for each point, but this is {rows} x {columns}."
        )
    if A.diagonal().any():
        A = A - sparse.diags(A.diagonal(), format="csr")
    mirror = A.T.tocsr()
    alike = np.array_equal(A.indptr, mirror.indptr) and np.array_equal(A.indices, mirror.indices)
    skew = np.abs(A.data - mirror.data if alike else (A - mirror).data).max(initial=0)
    # The tolerance lets through the rounding of a matrix that was computed in float32.
    if skew > 1e-5 * A.data.max(initial=0):
        raise ValueError(
            "The affinity matrix is not symmetric; average it with its transpose: (A + A.T) / 2."
        )
    return (A + mirror) / 2 if skew else A
