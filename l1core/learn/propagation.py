"""Label propagation in closed form, and its rule for new points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from l1core.data.arrays import as_option
from l1core.data.dataset import UNLABELLED
from l1core.data.wording import counted
from l1core.graphs.graph import Graph, as_graph, as_links
from l1core.graphs.weights import DUPLICATE_LINKS
from l1core.learn.labels import encode_labels
from l1core.linalg.components import components_by_size, group_means
from l1core.linalg.laplacian import degrees, reciprocal
from l1core.linalg.systems import solve_grounded

METHODS = ("auto", "harmonic", "transposed", "poisson")
# Harmonic values are flat below this share of the variance that they would have if all were 0 or 1.
FLAT = 0.2
# A class's background level is the value that all but this share of the points exceed.
BACKGROUND = 0.02


@dataclass(frozen=True, eq=False)
class Prediction:
    """A class for each point.

    Attributes
    ----------
    classes : (C,) the label of each column.
    probabilities : (N, C) each class's share at each point; a row of zeros where there is no class.
    """

    classes: np.ndarray
    probabilities: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        """(N,) the class with the largest share, or -1 where no label reaches."""
        if not len(self.classes):
            return np.full(len(self.probabilities), UNLABELLED)
        best = self.classes[self.probabilities.argmax(axis=1)]
        return np.where(self.probabilities.any(axis=1), best, UNLABELLED)

    @property
    def confidence(self) -> np.ndarray:
        """(N,) the lead of the largest share over the next: 0 is a tie and 1 is certain."""
        ranked = np.sort(self.probabilities, axis=1)
        return ranked[:, -1] - (ranked[:, -2] if len(self.classes) > 1 else 0)


@dataclass(frozen=True, eq=False)
class Propagation(Prediction):
    """The limit of label propagation. Given labels are kept, with a share of 1.

    Attributes
    ----------
    values : (N, C) the solution of the method's linear system, from which the shares come.
    notes : plain sentences on anything unusual.
    """

    values: np.ndarray
    notes: tuple[str, ...]

    def extend(self, links: Any) -> Prediction:
        """Classify new points from their (new, N) affinities: y(x) = sum A(x, x_i) y_i / sum A(x, x_i)."""
        return Prediction(self.classes, shares(as_links(links, len(self.values)) @ self.probabilities))


def propagate(graph: Any, y: Any, method: str = "auto", *, points: Any = None) -> Propagation:
    """Spread integer labels (-1 is unlabelled) over a graph, by solving for the limit of the iteration.

    With P = D^-1 A and Y the given labels, one 0/1 column a class, ``method`` is one of

    - "harmonic": the limit of y <- P y with the given labels held, L_uu^-1 A_ul Y_l;
    - "auto": the same values, levelled before the classes are read off if they have come out flat;
    - "transposed": the limit of y <- P'y with the given labels held, D_u L_uu^-1 A_ul D_l^-1 Y_l;
    - "poisson": L F = B with d'F = 0, where B is Y_l less its mean on the labelled points and 0 elsewhere.

    ``graph`` is a `Graph`, or an affinity matrix with optional (N, M) ``points``. Where the points are known,
    the copies of a much-repeated row act as one point: see `held_labels`.

    >>> propagate([[0, 1, 0], [1, 0, 4], [0, 4, 0]], [0, -1, 1]).probabilities[1]
    array([0.2, 0.8])
    """
    as_option("method", method, METHODS)
    graph = as_graph(graph, points)
    classes, Y, pooled = held_labels(graph, y)
    A, given, component = graph.affinity, Y.sum(axis=1) > 0, graph.components
    if method == "poisson":
        values, probabilities, converged = _poisson(A, Y)
    elif method == "transposed":
        d = degrees(A)[:, None]
        values, converged = harmonic(A, given, Y * reciprocal(d), component)
        values = np.where(given[:, None], Y, values * d)
        probabilities = shares(values)
    else:
        values, converged = harmonic(A, given, Y, component)
        probabilities = shares(values)
    probabilities[given] = Y[given]
    notes = []
    if method == "auto" and _level(probabilities, given, component):
        notes.append(
            "The labels are so few that the values came out nearly flat, so each class's background level "
            "was taken off before the classes were compared."
        )
    if pooled.any():
        probabilities[pooled] = group_means(probabilities, pooled, graph.duplicates.group)[pooled]
    notes += unreached_notes(int((~probabilities.any(axis=1)).sum()))
    if len(classes) == 1:
        notes.append("Only one class has labels, so every point that they reach takes it.")
    if not converged:
        notes.append("The result is approximate: the weights are too uneven to solve a graph this large.")
    return Propagation(classes, probabilities, values, tuple(notes))


def unreached_notes(count: int) -> tuple[str, ...]:
    """A sentence on the points that no label reaches, if there are any."""
    if not count:
        return ()
    return (
        f"No label reaches {counted(count, 'point')}, left without a class; "
        "label a point in each part of the graph, or join the parts with more edges.",
    )


def held_labels(graph: Graph, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the classes, the (N, C) labels to hold fixed, and a mask of the unlabelled copies of much-repeated rows.

    A sparse graph joins such a row to only a few of its copies, so a label on another row can be nearer than one
    on its own. These rows therefore hold the mean of the labels on their copies, and share their results.
    """
    classes, Y = encode_labels(y, graph.n_nodes)
    given, group = Y.sum(axis=1) > 0, graph.duplicates.group
    pooled = (graph.duplicates.copies[group] > DUPLICATE_LINKS) & ~given
    if pooled.any():
        Y[pooled] = group_means(Y, given, group)[pooled]
    return classes, Y, pooled


def shares(values: np.ndarray) -> np.ndarray:
    """Scale the positive part of each row to sum to 1; a row with none stays 0."""
    values = np.maximum(values, 0)
    return values * reciprocal(values.sum(axis=1, keepdims=True))


def harmonic(
    A: sparse.csr_matrix, fixed: np.ndarray, values: np.ndarray, component: np.ndarray | None = None
) -> tuple[np.ndarray, bool]:
    """Keep the ``fixed`` rows of ``values`` and make each other row the weighted mean of its neighbours'.

    Rows with no path to a fixed one are 0. Also return whether the solver converged.
    ``component`` is `components_by_size`, if it is at hand.
    """
    component = components_by_size(A) if component is None else component
    free = np.isin(component, component[fixed]) & ~fixed
    result = values * fixed[:, None]
    rows = A[free]
    result[free], converged = solve_grounded(rows[:, free], rows @ fixed.astype(float), rows @ result)
    return result, converged


def _level(probabilities: np.ndarray, given: np.ndarray, component: np.ndarray) -> bool:
    """Level the shares in place in each component where they are flat, and say whether there was one.

    A random walk among few labels forgets where it began, so every point gets nearly the same values and the
    best-joined label takes all. The classes then lie in how far each value rises above its background. That
    is a low quantile, because the mean would force the classes to be of equal size.
    """
    levelled, large = False, np.flatnonzero(np.bincount(component, ~given) >= 1 / BACKGROUND)
    for part in np.intersect1d(component[given], large):
        rows = np.flatnonzero((component == part) & ~given)
        values = probabilities[rows]
        mean, variance = values.mean(axis=0), values.var(axis=0)
        rise = shares((values - np.quantile(values, BACKGROUND, axis=0)) * reciprocal(variance**0.25))
        # The lower bound keeps the solver's rounding from being magnified.
        if 1e-14 < variance.sum() < FLAT * mean @ (1 - mean):
            probabilities[rows] = np.where(rise.any(axis=1, keepdims=True), rise, values)
            levelled = True
    return levelled


def poisson_source(Y: np.ndarray, component: np.ndarray) -> np.ndarray:
    """Return the labels less their mean in each component, so that L F = B has a solution."""
    given = Y.sum(axis=1) > 0
    return Y - given[:, None] * group_means(Y, given, component)


def _poisson(A: sparse.csr_matrix, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    # A source behind a link of weight w lifts F by 1 / w, which would drown all else. So the equation is
    # solved without the faintest links, and the parts that this leaves unlabelled follow their neighbours.
    strong = A.copy()
    strong.data[strong.data < 1e-10 * strong.data.max(initial=0)] = 0
    strong.eliminate_zeros()
    d, component = degrees(strong), components_by_size(strong)
    present = group_means(Y, Y.sum(axis=1) > 0, component) > 0
    reached = present.sum(axis=1) > 0
    # F is known only up to a constant in each component: hold its best-joined node at 0, then centre it.
    by_degree = np.argsort(-d, kind="stable")
    free = reached.copy()
    free[by_degree[np.unique(component[by_degree], return_index=True)[1]]] = False
    F, rows = np.zeros(Y.shape), strong[free]
    F[free], converged = solve_grounded(
        rows[:, free], rows @ (1.0 - free), poisson_source(Y, component)[free]
    )
    F -= group_means(F, d, component)
    probabilities = np.zeros(Y.shape)
    probabilities[reached] = poisson_shares(F[reached], present[reached])
    probabilities, extended = harmonic(A, reached, probabilities)
    return F, shares(probabilities), converged and extended


def poisson_shares(F: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Turn signed scores into shares: a softmax over the classes present, in units of the typical score."""
    typical = np.abs(F).max(axis=1).mean() or 1.0
    return softmax(np.where(present, 3 * F / typical, -np.inf), axis=1)
