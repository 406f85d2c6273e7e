"""What the classifier knows of each node before it sees a label: a few blocks of features."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import stage
from l1core.data.arrays import row_squares, unit_rows
from l1core.data.duplicates import Duplicates
from l1core.graphs.graph import Graph, as_graph
from l1core.graphs.recipe import Recipe
from l1core.learn.blend.coordinates import (
    KERNEL_COLUMNS,
    LANDMARKS,
    Components,
    LaplaceKernel,
    fit_components,
    fit_kernel,
)
from l1core.linalg.eigen import lowest_eigenpairs
from l1core.linalg.laplacian import degrees, reciprocal, rescaled

# Each block's share of the kernel, before the labels have their say. The last two need no graph.
SHARES = {"graph": 4, "whitened graph": 3, "smoothed": 2, "linear": 3, "curved": 3}
# A graph gives this many eigenvectors, besides one for each of at most so many components.
EIGENVECTORS, PARTS = 60, 40
# An eigenvalue is raised by this share of the largest one used, so that 0 has a finite weight.
SHIFT = 0.01
# So many principal components are smoothed over the graph.
SMOOTHED = 10
# The columns' spreads are measured on so many points.
SPREAD_SAMPLE = 2000
# The second graph joins points by the cosine between their whitened components.
SECOND_GRAPH = Recipe("knn", sigma_factor=0.5, scale="none", metric="cosine")


@dataclass(frozen=True, eq=False)
class PointMap:
    """The map from prepared points to the blocks that need no graph, before those are centred and scaled."""

    components: Components
    kernel: LaplaceKernel

    def __call__(self, coordinates: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "linear": self.components.whitened(coordinates, softness=3).astype(np.float32),
            "curved": self.kernel(_kernel_input(self.components, coordinates)),
        }


@dataclass(frozen=True, eq=False)
class NodeFeatures:
    """The features of a graph's nodes. Each block is centred, and has a mean squared row length of 1.

    Attributes
    ----------
    values : (N, D) float32, the blocks side by side.
    blocks : each block's columns in ``values``, by its name in `SHARES`.
    graph : the affinity and the points, without how they were made.
    walk : P = D^-1 A.
    eigenvalues : the lowest of the graph's random-walk Laplacian.
    covered : (N,) the nodes that have features. Without points, those in the smallest components have none.
    empty : (N,) the rows with nothing in them to compare.
    order : (N,) the nodes, shuffled in a way that the order of the rows does not change; copies come last.
    group : (N,) a number that nodes share if they are copies of one point, and the graph was built from the points.
    spreads : the standard deviations of the points' columns, if the points are an array.
    """

    values: np.ndarray = field(repr=False)
    blocks: dict[str, slice]
    graph: Graph = field(repr=False)
    walk: sparse.csr_matrix = field(repr=False)
    eigenvalues: np.ndarray = field(repr=False)
    covered: np.ndarray = field(repr=False)
    empty: np.ndarray = field(repr=False)
    order: np.ndarray = field(repr=False)
    group: np.ndarray = field(repr=False)
    spreads: np.ndarray | None = field(repr=False)
    point_map: PointMap | None = field(repr=False)
    frames: dict[str, tuple[np.ndarray, float]] = field(repr=False)

    def of_new(self, walk: sparse.csr_matrix, points: Any = None) -> np.ndarray:
        """Return the features of new nodes: their neighbours' mean, except in the blocks that their points give."""
        values = walk.astype(np.float32) @ self.values
        if self.point_map and points is not None:
            for name, block in self.point_map(self.point_map.components.coordinates(points)).items():
                centre, size = self.frames[name]
                values[:, self.blocks[name]] = (block - centre) / size
        return values


def node_features(graph: Any) -> NodeFeatures:
    """Compute the features of a `Graph`, with or without points, or of an affinity matrix."""
    given = as_graph(graph)
    graph = Graph(given.affinity, given.points)
    distinct, X = graph.duplicates.reordered(), graph.points
    order = np.lexsort((distinct.group, distinct.rank))
    group = distinct.group if given.recipe else np.arange(graph.n_nodes)
    walk = random_walk(graph.affinity)
    with stage(0, 0.3):
        eigenvalues, spectral, covered = _spectral_block(graph)
    blocks, point_map, spreads = {"graph": spectral}, None, None
    if X is not None and len(distinct.first) > 1:
        with stage(0.3, 1):
            point_map, from_points = _point_blocks(X, distinct, walk)
        blocks, covered = blocks | from_points, np.ones(graph.n_nodes, bool)
        if not sparse.issparse(X):
            unit = point_map.components.unit
            spreads = unit * np.std(X[order[:SPREAD_SAMPLE]] / unit, axis=0)
    frames = {name: _standardise(block) for name, block in blocks.items()}
    ends = np.cumsum([0, *(block.shape[1] for block in blocks.values())]).tolist()
    columns = dict(zip(blocks, map(slice, ends, ends[1:]), strict=True))
    values = np.hstack(list(blocks.values()))
    return NodeFeatures(
        values,
        columns,
        graph,
        walk,
        eigenvalues,
        covered,
        given.empty,
        order,
        group,
        spreads,
        point_map,
        frames,
    )


def _point_blocks(
    X: Any, distinct: Duplicates, walk: sparse.csr_matrix
) -> tuple[PointMap, dict[str, np.ndarray]]:
    """Return the blocks that need the points, and the map that gives those of them that need nothing else."""
    with stage(0, 0.2):
        components = fit_components(X, distinct.first)
        coordinates = components.coordinates(X)
    with stage(0.2, 0.7):
        # Spreading the distinct points' rows keeps copies equal to the last bit.
        second = SECOND_GRAPH.build(
            components.whitened(coordinates[distinct.first], softness=1)[distinct.group]
        )
        second = Graph(second.affinity)  # lets go of its points
    with stage(0.7, 1):
        spectral = _spectral_block(second)[1]
    leading = coordinates @ components.rotation[:, :SMOOTHED]
    smoothed = unit_rows(leading + walk @ (leading + walk @ leading)).astype(np.float32)
    landmarks = _kernel_input(components, coordinates[distinct.first[:LANDMARKS]])
    point_map = PointMap(components, fit_kernel(landmarks))
    return point_map, {"whitened graph": spectral, "smoothed": smoothed, **point_map(coordinates)}


def random_walk(links: sparse.csr_matrix) -> sparse.csr_matrix:
    """Scale each row that has an edge to sum to 1."""
    return rescaled(links, reciprocal(degrees(links)), np.ones(links.shape[1]))


def _kernel_input(components: Components, coordinates: np.ndarray) -> np.ndarray:
    if coordinates.shape[1] <= KERNEL_COLUMNS:
        return coordinates
    return coordinates @ components.rotation[:, :KERNEL_COLUMNS]


def _spectral_block(graph: Graph) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the lowest eigenvalues, the eigenvectors weighted by their smoothness, and the nodes that these cover.

    The weight 1 / sqrt(eigenvalue) makes ridge regression penalise f'L f. The next eigenvector's weight is taken off
    all of them, so that it does not matter on which side of the cut one falls.
    """
    sizes = np.bincount(graph.components)
    # Components of equal size are kept or left together, whatever the order of the rows.
    covered = sizes[graph.components] > (sizes[PARTS] if len(sizes) > PARTS else 1)
    if not covered.any():
        return np.zeros(1), np.zeros((graph.n_nodes, 1), np.float32), covered
    component = graph.components[covered]
    A = graph.affinity[covered][:, covered]
    spectrum = lowest_eigenpairs(A, EIGENVECTORS + component.max() + 1, "random_walk", component)
    weights = (spectrum.values + SHIFT * spectrum.values[-1] + 1e-12) ** -0.5
    vectors = spectrum.vectors * (weights - weights[-1])
    block = np.zeros((graph.n_nodes, len(weights)), np.float32)
    block[covered] = unit_rows((vectors - vectors.mean(axis=0)).round(12))
    left_out = np.count_nonzero(sizes[component.max() + 1 :] > 1)
    return np.append(np.zeros(left_out), spectrum.values), block, covered


def _standardise(block: np.ndarray) -> tuple[np.ndarray, float]:
    """Centre a block in place, and scale it to a mean squared row length of 1. Return the centre and the divisor."""
    centre = block.mean(axis=0, dtype=float)
    block -= centre
    size = float(np.sqrt(row_squares(block).mean())) or 1.0
    block /= size
    return centre, size
