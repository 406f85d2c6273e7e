"""The vector loops that all solvers share, and the exact entries of K."""

import math
from typing import NamedTuple

import numpy as np

from l1core.data.twins import key_probe
from l1core.lasso.jit import hot, inlined
from l1core.lasso.threads import Crew
from l1core.lasso.vectors import Vector, add_product, aligned, fill, lanes, less, load, store, summed, zeros

NO_SELF = -1.0
# Rows read side by side: as many as a prefetcher follows.
STREAMS = 12


class Form(NamedTuple):
    """The problems of all nodes, as compiled code sees them.

    Node p minimises ``w'(K + diag(ridge))w / 2 - K[p].w + lam |w|_1`` over the first ``len(ridge)`` rows of
    ``points``, the candidates; any further rows are new points to be coded. K is the dot product where
    ``gamma[p]`` is 0 (rows have length 1, or 0) and otherwise ``exp(-gamma[p] |x - z|^2)``.
    A row may stand for several twins, so p can be its own candidate, with ``own_ridge[p]`` as its ridge;
    where that is `NO_SELF`, w[p] = 0.
    """

    points: np.ndarray
    gamma: np.ndarray
    ridge: np.ndarray
    own_ridge: np.ndarray
    positive: bool


@hot
def is_candidate(form: Form, p: int, u: int) -> bool:
    return u != p or form.own_ridge[p] != NO_SELF


@hot
def ridge_of(form: Form, p: int, u: int) -> float:
    return form.own_ridge[p] if u == p else form.ridge[u]


@hot
def pull(form: Form, score: float) -> float:
    """What is compared with lambda to decide whether a zero weight should move."""
    return score if form.positive else abs(score)


@hot
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def squared_distance(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - b[i]) * (a[i] - b[i])
    return total


@inlined
def _add_term(total: Vector, x: Vector, y: Vector, apart: bool) -> Vector:
    gap = less(x, y)
    return add_product(total, gap, gap) if apart else add_product(total, x, y)


@inlined
def _compare(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray, apart: bool) -> None:
    """Products or, if ``apart``, squared distances: four rows at a time, to share the loads of the vector."""
    step, last = lanes(vector), len(index) - 1
    whole = len(vector) & -step
    for i in range(0, len(index), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a, b, c, d = rows[index[i]], rows[index[j]], rows[index[k]], rows[index[m]]
        va = vb = vc = vd = zeros(vector)
        for at in range(0, whole, step):
            x = load(vector, at)
            va, vb = _add_term(va, x, load(a, at), apart), _add_term(vb, x, load(b, at), apart)
            vc, vd = _add_term(vc, x, load(c, at), apart), _add_term(vd, x, load(d, at), apart)
        sa, sb, sc, sd = summed(va), summed(vb), summed(vc), summed(vd)
        for at in range(whole, len(vector)):
            y = vector[at]
            if apart:
                sa, sb, sc, sd = (
                    sa + (y - a[at]) ** 2,
                    sb + (y - b[at]) ** 2,
                    sc + (y - c[at]) ** 2,
                    sd + (y - d[at]) ** 2,
                )
            else:
                sa, sb, sc, sd = sa + y * a[at], sb + y * b[at], sc + y * c[at], sd + y * d[at]
        out[m], out[k], out[j], out[i] = sd, sc, sb, sa


@hot
def dots(out: np.ndarray, vector: np.ndarray, rows: np.ndarray, index: np.ndarray) -> None:
    """``out[i] = rows[index[i]] . vector``"""
    _compare(out, vector, rows, index, False)


@inlined
def subtract_rows(out: np.ndarray, rows: np.ndarray, index: np.ndarray, weights: np.ndarray) -> None:
    """``out -= weights @ rows[index, :len(out)]``, for ``out``, ``rows`` and ``weights`` of one type.

    Four vectors of the sum stay in registers while several rows go by.
    """
    step = lanes(out)
    wide, narrow = len(out) & -(4 * step), len(out) & -step
    for first in range(0, len(index), STREAMS):
        last = min(first + STREAMS, len(index))
        for k in range(0, wide, 4 * step):
            a, b, c, d = load(out, k), load(out, k + step), load(out, k + 2 * step), load(out, k + 3 * step)
            for i in range(first, last):
                row, w = rows[np.uint32(index[np.uint32(i)])], fill(-weights[np.uint32(i)])
                a, b = add_product(a, w, load(row, k)), add_product(b, w, load(row, k + step))
                c, d = add_product(c, w, load(row, k + 2 * step)), add_product(d, w, load(row, k + 3 * step))
            store(out, k, a)
            store(out, k + step, b)
            store(out, k + 2 * step, c)
            store(out, k + 3 * step, d)
        for k in range(wide, narrow, step):
            a = load(out, k)
            for i in range(first, last):
                a = add_product(
                    a, fill(-weights[np.uint32(i)]), load(rows[np.uint32(index[np.uint32(i)])], k)
                )
            store(out, k, a)
        for k in range(narrow, len(out)):
            for i in range(first, last):
                out[k] -= weights[i] * rows[index[i], k]


@hot
def copy(out: np.ndarray, source: np.ndarray) -> None:
    """``out[:len(source)] = source``; numba's slice assignment allocates."""
    for i in range(len(source)):
        out[i] = source[i]


@inlined
def similarity(form: Form, p: int, u: int, v: int) -> float:
    """K[u, v] in node p's problem."""
    if form.gamma[p] == 0:
        return dot(form.points[u], form.points[v])
    return math.exp(-form.gamma[p] * squared_distance(form.points[u], form.points[v]))


@inlined
def gaussians(out: np.ndarray, form: Form, p: int, u: int, index: np.ndarray) -> None:
    _compare(out, form.points[u], form.points, index, True)
    for i in range(len(index)):
        out[i] = math.exp(-form.gamma[p] * out[i])


@hot
def similarities(out: np.ndarray, form: Form, p: int, u: int, index: np.ndarray) -> None:
    """K[u, index] in node p's problem."""
    if form.gamma[p] == 0:
        dots(out, form.points[u], form.points, index)
    else:
        gaussians(out, form, p, u, index)


@hot
def residual(out: np.ndarray, form: Form, p: int, support: np.ndarray, weights: np.ndarray) -> None:
    """What is left of point p under the linear kernel."""
    copy(out, form.points[p])
    subtract_rows(out, form.points, support, weights)


@hot
def exact_scores(
    out: np.ndarray,
    form: Form,
    p: int,
    support: np.ndarray,
    weights: np.ndarray,
    index: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """``K[p, index] - weights @ K[support, index]``: the scores, less the ridge's share.

    ``scratch`` is as long as a point.
    """
    if form.gamma[p] == 0:
        residual(scratch, form, p, support, weights)
        dots(out, scratch, form.points, index)
    else:
        for i in range(len(index)):
            score = similarity(form, p, p, index[i])
            for a in range(len(support)):
                score -= weights[a] * similarity(form, p, support[a], index[i])
            out[i] = score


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


def standardise_and_key(X: np.ndarray, crew: Crew) -> tuple[np.ndarray, np.ndarray]:
    """`standardise`, and the rows' keys for `find_twins`, taken while each row is in the cache."""
    out, probe, keys = aligned(X.shape, float), key_probe(X.shape[1]), np.empty(len(X))
    crew.share(lambda start, end: _standardise(X[start:end], out[start:end], probe, keys[start:end]), X.shape)
    return out, keys


def standardise(X: np.ndarray) -> np.ndarray:
    """Give each row mean 0 and length 1, so that dot products are correlations. Constant rows become 0."""
    return standardise_and_key(X, Crew(threads=1))[0]
