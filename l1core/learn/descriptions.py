"""What each cluster is: its traits, its mean image and its most typical rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from l1core.data.arrays import as_dense, as_table, row_squares
from l1core.data.preparation import fit_preparation
from l1core.data.wording import counted
from l1core.graphs.graph import Graph, as_graph
from l1core.learn.small_tree import tree_skill
from l1core.learn.traits import Features, Trait, column_title, features_of, find_traits
from l1core.linalg.components import means_by_group
from l1core.linalg.laplacian import degrees

# A column explains the clusters alone if it tells them apart this well, and no other column half as well.
ALONE = 0.85
# So many of the numbers that follow the clusters most closely are tried, on so many rows of each cluster.
TRIED_COLUMNS, TRIED_ROWS = 5, 1000


@dataclass(frozen=True, eq=False)
class Description:
    """One ``cluster`` of ``size`` rows.

    Attributes
    ----------
    typical : row numbers, the most typical first: the distinct points nearest to the cluster's mean or, in a graph
        without points, the nodes with the most weight inside the cluster.
    traits : what sets it apart, the strongest first.
    mean_image : the mean of its rows, if they are images.
    """

    cluster: int
    size: int
    typical: np.ndarray
    traits: tuple[Trait, ...]
    mean_image: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Descriptions:
    """The `Description` of each of the ``clusters``, and the ``lone_column`` that alone explains them, or None."""

    clusters: tuple[Description, ...]
    lone_column: Any = None

    @property
    def warning(self) -> str:
        """A sentence on the lone column, or ""."""
        if self.lone_column is None:
            return ""
        name = self.lone_column
        return (
            f"The clusters follow {column_title(name) if isinstance(name, int) else repr(name)} alone: no "
            "other column tells them apart half as well. If that is not what you want to group by, leave it out."
        )

    def text(self, ids: Any = None) -> str:
        """Return a few lines on each cluster, and any warning. Rows go by their ``ids``, or by number from 0."""
        lines = []
        for found in self.clusters:
            typical = found.typical if ids is None else np.asarray(ids)[found.typical]
            lines.append(f"Cluster {found.cluster}: {counted(found.size, 'row')}")
            lines += [f"  {trait}" for trait in found.traits]
            lines.append(f"  most typical: {', '.join(map(str, typical))}")
        return "\n".join([*lines, self.warning]).rstrip()

    def __str__(self) -> str:
        return self.text()


def describe_clusters(
    graph: Any,
    labels: Any,
    X: Any = None,
    *,
    names: Sequence[Any] | None = None,
    image_shape: tuple[int, ...] | None = None,
    traits: int = 5,
    typical: int = 5,
) -> Descriptions:
    """Describe the clusters of a graph's nodes, each with at most so many ``traits`` and ``typical`` rows.

    Parameters
    ----------
    labels : (N,) each node's cluster, a whole number.
    X : the table that the graph was built from. Without it there are only typical rows.
    names : the names of its columns, if it is not a DataFrame.
    image_shape : if each row is an image, its shape. The mean image then takes the place of the traits.

    >>> X = [[1, 7], [2, 8], [3, 9], [11, 7], [12, 8], [13, 9]]
    >>> found = describe_clusters(Graph(np.ones((6, 6)), X), [0, 0, 0, 1, 1, 1], X, names=["age", "shoe"])
    >>> print(found.clusters[1].traits[0], found.clusters[1].typical, found.lone_column)
    high age (12 against 2) [4 3 5] age
    """
    graph, labels = as_graph(graph), np.asarray(labels)
    if labels.shape != (graph.n_nodes,) or labels.dtype.kind not in "iu":
        raise ValueError(f"Give each of the {counted(graph.n_nodes, 'node')} a cluster, as a whole number.")
    numbers, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    found: list[tuple[Trait, ...]] = [()] * len(numbers)
    images, lone_column = [None] * len(numbers), None
    if X is not None:
        table = as_table(X, 1)
        if table.shape[0] != graph.n_nodes:
            raise ValueError(
                f"X has {counted(table.shape[0], 'row')}; give the {graph.n_nodes:,} that were clustered."
            )
        if image_shape is not None:
            images = list(_mean_images(table, clusters, image_shape))
        else:
            parts = _features(graph, table, names)
            found, lone_column = find_traits(parts, clusters, traits), _lone_column(parts, clusters)
    rows = _typical_rows(graph, clusters, typical)
    return Descriptions(
        tuple(map(Description, numbers.tolist(), sizes.tolist(), rows, found, images)), lone_column
    )


def _features(graph: Graph, table: Any, names: Sequence[Any] | None) -> list[Features]:
    preparation = graph.preparation or fit_preparation(table)[0]
    table = preparation.match(table)
    if names is not None and len(names) != table.shape[1]:
        raise ValueError(f"There are {counted(len(names), 'name')} for {counted(table.shape[1], 'column')}.")
    return list(features_of(table, preparation, preparation.plan.names if names is None else names))


def _mean_images(table: Any, clusters: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if np.prod(shape) != table.shape[1]:
        raise ValueError(f"Rows of {counted(table.shape[1], 'number')} are not images of shape {shape}.")
    return as_dense(means_by_group(table, clusters)).reshape(-1, *shape)


def _typical_rows(graph: Graph, clusters: np.ndarray, most: int) -> list[np.ndarray]:
    found = []
    for cluster in range(clusters.max() + 1):
        rows = np.flatnonzero(clusters == cluster)
        if graph.points is None:
            remoteness = -degrees(graph.affinity[rows][:, rows])
        else:
            remoteness = _from_their_mean(graph.points[rows])
            remoteness[graph.empty[rows]] = np.inf
        ranked = rows[np.argsort(remoteness, kind="stable")]
        distinct = np.unique(graph.duplicates.group[ranked], return_index=True)[1]
        found.append(ranked[np.sort(distinct)[:most]])
    return found


def _from_their_mean(points: Any) -> np.ndarray:
    """The squared distances to the mean, less a constant if the points are sparse."""
    mean = np.ravel(points.mean(axis=0))
    if isinstance(points, np.ndarray):
        return row_squares(points - mean)
    return row_squares(points) - 2 * (points @ mean)


def _lone_column(parts: list[Features], clusters: np.ndarray) -> Any:
    """Return the column that tells the clusters apart when no other does, or None."""
    if not clusters.any() or len({column for part in parts for column, _, _ in part.labels}) < 2:
        return None
    order = np.random.default_rng(0).permutation(len(clusters))
    rows = np.concatenate([order[clusters[order] == c][:TRIED_ROWS] for c in range(clusters.max() + 1)])
    skills: list[tuple[float, Any]] = [(0.0, None)]
    for part in parts:
        if len(columns := {column for column, _, _ in part.labels}) == 1:
            skills.append((_skill(part.values[rows], clusters[rows]), columns.pop()))
        elif columns:
            for j in np.argsort(-np.sum(part.contrasts(clusters)[2] ** 2, axis=0))[:TRIED_COLUMNS]:
                skills.append((_skill(part.values[:, [j]][rows], clusters[rows]), part.labels[j][0]))
    (best, column), (second, _) = sorted(skills, key=lambda skill: -skill[0])[:2]
    return column if best >= ALONE and second < best / 2 else None


def _skill(values: Any, clusters: np.ndarray) -> float:
    """A cluster takes one range of a number, but may gather several categories."""
    count = int(clusters.max()) + 1
    return tree_skill(values, clusters, count if isinstance(values, np.ndarray) else 4 * count)
