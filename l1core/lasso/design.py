"""The lasso problems as compiled code sees them, and the exact entries of K."""

import math
from typing import NamedTuple

import numpy as np

from l1core._numeric.jit import hot, inlined
from l1core._numeric.loops import copy, decay, dot, dots, squared_distance, squared_distances, subtract_rows
from l1core._numeric.vectors import aligned
from l1core._numeric.work import split_rows
from l1core.data.duplicates import key_probe

NO_SELF = -1.0


class Design(NamedTuple):
    """The problems of all nodes, as compiled code sees them.

    Node p minimises ``w'(K + diag(ridge))w / 2 - K[p].w + lam |w|_1`` over the first ``len(ridge)`` rows of
    ``points``, the candidates; any further rows are new points to be coded. K is ``exp(-gamma[p] |x - z|^2)`` if
    ``gaussian``, and otherwise the dot product (rows have length 1, or 0).
    A row may stand for several duplicates, so p can be its own candidate, with ``own_ridge[p]`` as its ridge;
    where that is `NO_SELF`, w[p] = 0.
    """

    points: np.ndarray
    gamma: np.ndarray
    ridge: np.ndarray
    own_ridge: np.ndarray
    positive: bool
    gaussian: bool


@hot
def is_candidate(design: Design, p: int, u: int) -> bool:
    return u != p or design.own_ridge[p] != NO_SELF


@hot
def ridge_of(design: Design, p: int, u: int) -> float:
    return design.own_ridge[p] if u == p else design.ridge[u]


@hot
def magnitude(design: Design, score: float) -> float:
    """|score|, or the score itself if weights are non-negative. A zero weight moves if this passes lambda."""
    return score if design.positive else abs(score)


@inlined
def similarity(design: Design, p: int, u: int, v: int) -> float:
    """K[u, v] in node p's problem."""
    if not design.gaussian:
        return dot(design.points[u], design.points[v])
    return math.exp(-design.gamma[p] * squared_distance(design.points[u], design.points[v]))


@hot
def similarities(out: np.ndarray, design: Design, p: int, u: int, index: np.ndarray) -> None:
    """K[u, index] in node p's problem."""
    if not design.gaussian:
        dots(out, design.points[u], design.points, index)
    else:
        squared_distances(out, design.points[u], design.points, index)
        decay(out[: len(index)], design.gamma[p])


def kernel_rows(design: Design, p: int, nodes: np.ndarray | list[int], columns: np.ndarray) -> np.ndarray:
    """K[nodes, columns] in node p's problem."""
    block, index = np.empty((len(nodes), len(columns))), columns.astype(np.int32)
    for out, u in zip(block, nodes, strict=True):
        similarities(out, design, p, int(u), index)
    return block


@hot
def residual(out: np.ndarray, design: Design, p: int, support: np.ndarray, weights: np.ndarray) -> None:
    """What is left of point p under the linear kernel."""
    copy(out, design.points[p])
    subtract_rows(out, design.points, support, weights)


@hot
def exact_scores(
    out: np.ndarray,
    design: Design,
    p: int,
    support: np.ndarray,
    weights: np.ndarray,
    index: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """``K[p, index] - weights @ K[support, index]``: the scores without the ridge's share.

    ``scratch`` is as long as a point.
    """
    if not design.gaussian:
        residual(scratch, design, p, support, weights)
        dots(out, scratch, design.points, index)
    else:
        similarities(out, design, p, p, index)
        for i in range(len(index)):
            for a in range(len(support)):
                out[i] -= weights[a] * similarity(design, p, support[a], index[i])


@hot
def _standardise(X: np.ndarray, out: np.ndarray, probe: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(X)):
        x, row = X[i], out[i]
        first = x[0]
        total = spread = square = key = 0.0
        for k in range(len(x)):
            row[k] = x[k] - first  # exactly zero for a constant row, which subtracting the mean is not
            total += row[k]
            spread += abs(row[k])
        mean, shrink = total / len(x), 1 / spread if spread > 1e-300 else 0.0
        for k in range(len(x)):
            row[k] = (row[k] - mean) * shrink
            square += row[k] * row[k]
        stretch = 1 / math.sqrt(square) if shrink else 0.0
        for k in range(len(x)):
            row[k] *= stretch
            key += row[k] * probe[k]
        keys[i] = key


def standardise_and_key(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`standardise`, and the rows' keys for `find_duplicates`, taken while each row is in the cache."""
    out, probe, keys = aligned(X.shape, float), key_probe(X.shape[1]), np.empty(len(X))
    split_rows(lambda start, end: _standardise(X[start:end], out[start:end], probe, keys[start:end]), X.shape)
    return out, keys


def standardise(X: np.ndarray) -> np.ndarray:
    """Give each row mean 0 and length 1, so that dot products are correlations. Constant rows become 0."""
    return standardise_and_key(X)[0]
