"""Label propagation one step at a time, for watching."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from l1core.data.wording import counted
from l1core.graphs.graph import as_graph
from l1core.learn.propagation import (
    Prediction,
    Propagation,
    held_labels,
    poisson_shares,
    poisson_source,
    propagate,
    shares,
)
from l1core.linalg.components import group_means
from l1core.linalg.laplacian import degrees, reciprocal, rescaled
from l1core.linalg.sparse_kernels import arrays, iterate

# Every iteration up to 10, then ten round numbers in each decade up to 100,000.
SCHEDULE = (*range(1, 11), *(m * 10**e for e in range(4) for m in (12, 15, 20, 25, 30, 40, 50, 60, 80, 100)))
# A run ends when no value is further than this share of the largest from its limit ...
TOLERANCE = 1e-3
# ... or when it has used this many multiply-adds.
BUDGET = 2e8
ONE_CLASS = (
    "In a component whose labels are all of one class, Poisson's sources cancel and every point takes that "
    "class. The frames show it spreading there by y ← Py."
)


@dataclass(frozen=True, eq=False)
class PropagationRun:
    """At most 52 frames of the iteration: the start, some iterations, and last the closed-form limit.

    Attributes
    ----------
    result : the limit, as `propagate` returns it.
    iterations : (T,) the iteration that each frame shows; 0 for the start and inf for the limit.
    labels : (T, N) each point's class, or -1 while nothing has arrived.
    confidence : (T, N) as in the result, but fainter while a point's values are short of their limit.
    change : (T,) the Euclidean change made by that one iteration; NaN for the start and 0 for the limit.
    distance : (T,) the Euclidean distance from the limit.
    converged : whether the iteration came within the tolerance of the limit.
    ending : why the iteration ended.
    notes : plain sentences on the frames.
    """

    result: Propagation
    iterations: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray
    change: np.ndarray
    distance: np.ndarray
    converged: bool
    ending: str
    notes: tuple[str, ...] = ()


def watch_propagation(
    graph: Any, y: Any, method: str = "auto", *, start: str | int = "zeros", seed: int = 0, points: Any = None
) -> PropagationRun:
    """Iterate y <- P y ("auto", "harmonic"), y <- P'y ("transposed") or F <- P F + D^-1 B ("poisson").

    ``start`` sets the unlabelled points at first: "zeros", "random" (a class each, by ``seed``) or a label.
    The run is judged by its distance from the limit, since a slow run changes little while still far off.
    ``graph`` and ``points`` are as in `propagate`.
    """
    graph = as_graph(graph, points)
    A, result, (classes, Y, _) = graph.affinity, propagate(graph, y, method), held_labels(graph, y)
    limit, given, reached = result.values, Y.sum(axis=1) > 0, result.probabilities.any(axis=1)
    free = reached & ~given
    d, component = degrees(A), graph.components
    present = group_means(Y, given, component) > 0
    values = _start(start, classes, len(Y), seed) * free[:, None]
    # Where a component has one class, Poisson's sources cancel and F stays 0, so y <- P y is shown there.
    one_class = (present.sum(axis=1, keepdims=True) == 1) & (method == "poisson")
    if method == "poisson":
        T = rescaled(A, reciprocal(d) * ~(given & one_class[:, 0]), np.ones(len(d)))
        B = np.where(one_class, Y, poisson_source(Y, component) * reciprocal(d)[:, None])
        # The iteration keeps d'F as it is, and the limit has d'F = 0.
        centred = (values - group_means(values, d, component)) * np.abs(limit).mean()
        values = np.where(one_class, values * present + Y, centred)
        limit = np.where(one_class, present, limit)
    else:
        # Empty rows of T, with the labels in B, reset the labelled points at every step.
        sides = (free, reciprocal(d)) if method == "transposed" else (free * reciprocal(d), np.ones(len(d)))
        T, B, values = rescaled(A, *sides), Y, values + Y

    def frame(iteration: int, values: np.ndarray, change: float) -> tuple[Any, ...]:
        arrived = values.any(axis=1)
        probabilities = shares(values)
        if method == "poisson" and arrived.any():
            probabilities[arrived] = poisson_shares(values[arrived], present[arrived])
        probabilities[given] = Y[given]
        now = Prediction(classes, probabilities)
        size, final_size = np.abs(values).sum(axis=1), np.abs(limit).sum(axis=1)
        strength = np.where(given, 1, np.minimum(size, final_size) * reciprocal(final_size))
        return iteration, now.labels, now.confidence * strength, change, linalg.norm((values - limit).ravel())

    frames, done, converged, step = [frame(0, values, np.nan)], 0, False, arrays(T)
    for iteration in SCHEDULE:
        # A block narrower than four columns costs as much as one of four.
        if converged or (done >= 10 and iteration * (T.nnz + len(Y)) * max(len(classes), 4) > BUDGET):
            break
        before = iterate(step, B, values, iteration - done - 1)
        values = iterate(step, B, before, 1)
        frames.append(frame(done := iteration, values, linalg.norm((values - before).ravel())))
        converged = bool(np.abs(values - limit).max() <= TOLERANCE * np.abs(limit).max())
    frames.append((np.inf, result.labels, result.confidence, 0.0, 0.0))
    ending = (
        f"After {counted(done, 'iteration')} every value was within {TOLERANCE:.1%} of the closed-form limit."
        if converged
        else f"The values had not converged after {done:,} iterations, so the last frame jumps to the "
        "closed-form limit."
    )
    iterations, labels, confidence, changes, distance = map(np.array, zip(*frames, strict=True))
    notes = (ONE_CLASS,) if one_class.any() else ()
    return PropagationRun(result, iterations, labels, confidence, changes, distance, converged, ending, notes)


def _start(start: str | int, classes: np.ndarray, n: int, seed: int) -> np.ndarray:
    if start == "zeros":
        return np.zeros((n, len(classes)))
    if start == "random":
        return np.eye(len(classes))[np.random.default_rng(seed).integers(len(classes), size=n)]
    if start not in classes.tolist():
        raise ValueError(f"start is {start!r}; give 'zeros', 'random' or a label among {classes.tolist()}.")
    return np.tile(classes == start, (n, 1)).astype(float)
