"""Regularised least squares (RLS) and Laplacian RLS, linear or with a Gaussian kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from l1core._numeric.work import report
from l1core.data.arrays import as_option, as_positive
from l1core.data.compaction import Compaction, compact
from l1core.data.preparation import Preparation
from l1core.graphs.graph import as_graph
from l1core.learn.features import GaussianFeatures, gaussian_features
from l1core.learn.labels import encode_labels
from l1core.linalg import laplacian as laplacians

# With mu = "auto", the smoothness term is this many times f'L f / trace L.
SMOOTHING = 10.0
RIDGE = {"linear": 1e-3, "gaussian": 1e-5}


@dataclass(frozen=True, eq=False)
class RLS:
    """One solution. Two classes share one column, positive for the second; more have a column each.

    Attributes
    ----------
    classes : (C,) the labels.
    mu : the weight of the smoothness term; 0 is plain RLS.
    weights : (features, columns) with ``bias`` (columns,), the hyperplanes f(x) = x . weights + bias.
    compaction : makes sparse x dense, before anything else.
    features : the kernel's map, applied to x next; None for the linear version.
    values : (N, columns) f at the training points.
    loss, penalty, smoothness : the three terms of the objective, each with its weight.
    notes : plain sentences on anything unusual.
    """

    classes: np.ndarray
    mu: float
    weights: np.ndarray
    bias: np.ndarray
    compaction: Compaction
    features: GaussianFeatures | None
    values: np.ndarray
    loss: float
    penalty: float
    smoothness: float
    notes: tuple[str, ...]

    @property
    def labels(self) -> np.ndarray:
        """(N,) the class that f gives each training point, which can differ from a given label."""
        return self.classify(self.values)

    def decision(self, X: Any) -> np.ndarray:
        """Return f at new points, (new, columns)."""
        return decisions([self], X)[0]

    def classify(self, values: np.ndarray) -> np.ndarray:
        """Return the classes that rows of decision values stand for."""
        return self.classes[
            (values[:, 0] > 0).astype(int) if len(self.classes) == 2 else values.argmax(axis=1)
        ]


def preparation_for(preparation: Preparation, kernel: str = "linear", metric: str = "auto") -> Preparation:
    """Return the preparation of the points that RLS is fitted on, given that of the graph and the metric asked for.

    The hyperplanes of a table of numbers are to be straight in its own units.
    """
    straight = kernel == "linear" and preparation.only_numbers and metric != "cosine"
    return preparation.straightened() if straight else preparation


def decisions(path: Sequence[RLS], X: Any) -> np.ndarray:
    """Return f at new points for each solution of one path, (solutions, new, columns)."""
    X = path[0].compaction(X)
    Z = X if path[0].features is None else path[0].features(X)
    return np.array([Z @ fit.weights + fit.bias for fit in path])


def laplacian_rls(X: Any, graph: Any, y: Any, *, mu: float | str = "auto", **options: Any) -> RLS:
    """Return the solution at one ``mu``; the problem and the options are those of `rls_path`."""
    return rls_path(X, graph, y, mu=mu, steps=1, **options)[0]


def rls_path(
    X: Any,
    graph: Any,
    y: Any,
    *,
    mu: float | str = "auto",
    steps: int = 30,
    ridge: float | str = "auto",
    laplacian: str = "unnormalised",
    kernel: str = "linear",
    sigma: float | str = "auto",
) -> tuple[RLS, ...]:
    """Return ``steps`` closed-form solutions as the smoothness weight rises from 0 (plain RLS) to ``mu``.

    ``X`` holds the features of the nodes of ``graph``, which is a `Graph` or an affinity matrix.
    Over the l labelled points (y = -1 is unlabelled) and all N, with targets t = +1 or -1, each minimises

        (1 / l) sum (f(x_i) - t_i)^2  +  ridge |w|^2  +  (mu / N^2) f'L f

    "linear" is f = w . (x, 1), so the bias is penalised like any weight. "gaussian" is f = sum a_i k(x_i, x)
    with |w|^2 = a'K a and a kernel of width ``sigma``. The random-walk Laplacian is not symmetric; its
    smoothness is f'L_rw f weighted by degree over the mean degree, that is f'L f / mean(d).

    With ``ridge="auto"`` the linear penalty is measured on points centred and scaled to a mean squared length
    of 1, so that the data's origin and unit do not matter. A number applies to the points as they are.
    """
    graph = as_graph(graph)
    A, n = graph.affinity, graph.n_nodes
    compaction, X = compact(graph.as_coordinates(X))
    report()
    as_option("kernel", kernel, tuple(RIDGE))
    centre, unit = _standard_frame(X) if ridge == "auto" else (np.zeros(X.shape[1]), 1.0)
    ridge = RIDGE[kernel] if ridge == "auto" else as_positive("ridge", ridge)
    classes, Y = encode_labels(y, n)
    given = Y.sum(axis=1) > 0
    targets = 2 * (Y[given, 1:] if len(classes) == 2 else Y[given]) - 1
    L = _smoothness_matrix(A, laplacian)
    top = SMOOTHING * n**2 / (L.trace() or np.inf) if mu == "auto" else as_positive("mu", mu, or_zero=True)

    features = gaussian_features(X, given, sigma) if kernel == "gaussian" else None
    Z = np.column_stack([(X - centre) / unit, np.ones(n)]) if features is None else features(X)
    # The solution lies in the span of the points, which is the smaller space when they are few and wide.
    span = np.linalg.qr(Z.T).Q if Z.shape[1] > n else None
    Z = Z if span is None else Z @ span
    fit = Z[given].T @ Z[given] / len(targets) + ridge * np.eye(Z.shape[1])
    rough = Z.T @ (L @ Z) / n**2
    # One basis makes both matrices diagonal, after which each mu costs a division.
    try:
        roughness, basis = linalg.eigh(rough, fit)
    except linalg.LinAlgError:
        raise ValueError(
            f"ridge is {ridge:g}, too small for columns as large as these; raise it or scale the columns."
        ) from None
    roughness = np.maximum(roughness, 0)[:, None]
    projected = basis.T @ (Z[given].T @ targets) / len(targets)

    notes = []
    if len(classes) == 1:
        notes.append("Only one class has labels, so every point takes it.")
    if not A.nnz:
        notes.append("The graph has no edges, so μ changes nothing.")
    if features and features.sampled:
        notes.append(f"The kernel is centred on a sample of {len(features.landmarks):,} of the {n:,} points.")

    def solution(mu: float) -> RLS:
        report()
        coordinates = projected / (1 + mu * roughness)
        w = basis @ coordinates
        values = Z @ w
        loss = float(((values[given] - targets) ** 2).sum() / len(targets))
        penalty, smoothness = float(ridge * (w**2).sum()), float(mu * (roughness * coordinates**2).sum())
        w = w if span is None else span @ w
        weights = w if features else w[:-1] / unit
        bias = np.zeros(w.shape[1]) if features else w[-1] - centre @ weights
        return RLS(
            classes, mu, weights, bias, compaction, features, values, loss, penalty, smoothness, tuple(notes)
        )

    return tuple(map(solution, _rising(top, steps, roughness.max())))


def _standard_frame(X: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the points' mean and their root-mean-square distance from it."""
    centre = X.mean(axis=0)
    return centre, linalg.norm((X - centre).ravel()) / np.sqrt(len(X)) or 1.0


def _smoothness_matrix(A: sparse.csr_matrix, kind: str) -> sparse.csr_matrix:
    if kind == "random_walk":
        return laplacians.laplacian(A, "unnormalised") / (laplacians.degrees(A).mean() or 1.0)
    return laplacians.laplacian(A, kind)


def _rising(top: float, steps: int, roughest: float) -> list[float]:
    """Return 0 and then a geometric series up to ``top``, from about where the solution starts to move."""
    if steps < 2 or top == 0:
        return [top]
    lowest = top / np.clip(20 * top * roughest, 1e2, 1e6)
    return [0.0, *np.geomspace(top, lowest, steps - 1)[::-1].tolist()]
