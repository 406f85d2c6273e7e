"""k-means, keeping every iteration."""

from dataclasses import dataclass

import numpy as np

from l1core._numeric.jit import hot, kernel
from l1core._numeric.loops import copy
from l1core._numeric.vectors import add_product, fill, load, store, zeros

STARTS, MAX_ITERATIONS = 10, 100
# The starts are compared on a sample of 3 k^2 points, within these bounds; the best goes on with them all.
TRIAL_POINTS = 600, 6000
# Points in two vectors, and in a run that stays in the cache while all centres go by.
BLOCK, RUN = 16, 128


@dataclass(frozen=True, eq=False)
class KMeansRun:
    """The iterations of the best of several starts. Clusters are numbered by their first point at the end.

    Attributes
    ----------
    centres : (T, k, m) the centres at each iteration; the first are k-means++ seeds, refined on a sample if
        the points are many.
    labels : (T, N) each point's nearest centre at each iteration.
    inertia : (T,) the sum of squared distances to those centres.
    ending : why the run ended.
    """

    centres: np.ndarray
    labels: np.ndarray
    inertia: np.ndarray
    ending: str


def kmeans(points: np.ndarray, k: int, seed: int = 0) -> KMeansRun:
    """Run Lloyd's algorithm from several greedy k-means++ starts, and return the tightest run."""
    rng = np.random.default_rng(seed)
    n, size = len(points), max(np.clip(3 * k * k, *TRIAL_POINTS), k)
    trial = points if n <= size else points[rng.choice(n, size, replace=False)]
    draws = rng.random((STARTS, k, 2 + int(np.log(k))))
    start, end = _best_start(*_layouts(trial), draws)
    centres, labels, inertia = _lloyd(*_layouts(points), start if trial is points else end)
    first = np.full(k, n)
    np.minimum.at(first, labels[-1], np.arange(n))
    order = np.argsort(first, kind="stable")
    ending = (
        f"k-means stopped at its cap of {MAX_ITERATIONS} iterations."
        if len(labels) == MAX_ITERATIONS
        else f"k-means ended at iteration {len(labels)}, when no point changed cluster."
    )
    return KMeansRun(centres[:, order], np.argsort(order)[np.array(labels)], inertia, ending)


def _layouts(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points by rows, and as (block, coordinate, point) with the last block filled up with zeros."""
    padded = np.zeros((-(-len(points) // BLOCK) * BLOCK, points.shape[1]))
    padded[: len(points)] = points
    blocks = padded.reshape(-1, BLOCK, points.shape[1]).transpose(0, 2, 1)
    return padded[: len(points)], np.ascontiguousarray(blocks)


@hot
def _squared_distances(out: np.ndarray, blocks: np.ndarray, centre: np.ndarray) -> None:
    for b in range(len(blocks)):
        block, low, high = blocks[b], zeros(out), zeros(out)
        for j in range(len(centre)):
            at = fill(centre[j])
            one, other = load(block, j * BLOCK) - at, load(block, j * BLOCK + 8) - at
            low, high = add_product(low, one, one), add_product(high, other, other)
        store(out, b * BLOCK, low)
        store(out, b * BLOCK + 8, high)


@hot
def _assign(labels: np.ndarray, blocks: np.ndarray, centres: np.ndarray, scratch: np.ndarray) -> float:
    """Set each point's nearest centre, a cached run of points at a time, and return the inertia."""
    inertia, distances = 0.0, scratch[0]
    for first in range(0, len(labels), RUN):
        own = labels[first : first + RUN]
        least = scratch[1, : len(own)]
        least[:] = 1e300
        for c in range(len(centres)):
            _squared_distances(distances, blocks[first // BLOCK : (first + RUN) // BLOCK], centres[c])
            for i in range(len(own)):
                own[i] = c if distances[i] < least[i] else own[i]
                least[i] = distances[i] if distances[i] < least[i] else least[i]
        for i in range(len(own)):
            inertia += least[i]
    return inertia


@kernel
def _lloyd(
    rows: np.ndarray, blocks: np.ndarray, centres: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
    """Return the centres, labels and inertia of each iteration. Only points that move change the sums."""
    (n, m), k = rows.shape, len(centres)
    history, labels, inertia = np.empty((MAX_ITERATIONS, k, m)), [np.full(n, -1)], np.empty(MAX_ITERATIONS)
    sums, sizes, scratch = np.zeros((k + 1, m)), np.zeros(k + 1), np.empty((2, RUN))
    centres, moved = centres.copy(), True
    while moved and len(labels) <= MAX_ITERATIONS:
        before, now, moved = labels[-1], np.zeros(n, np.int64), False
        inertia[len(labels) - 1] = _assign(now, blocks, centres, scratch)
        copy(history[len(labels) - 1].ravel(), centres.ravel())
        labels.append(now)
        for i in range(n):
            if now[i] != before[i]:
                sizes[now[i]], sizes[before[i]], moved = sizes[now[i]] + 1, sizes[before[i]] - 1, True
                for j in range(m):
                    sums[now[i], j] += rows[i, j]
                    sums[before[i], j] -= rows[i, j]
        for c in range(k):
            for j in range(m if sizes[c] else 0):
                centres[c, j] = sums[c, j] / sizes[c]
    return history[: len(labels) - 1], labels[1:], inertia[: len(labels) - 1]


@hot
def _capped_sum(values: np.ndarray, caps: np.ndarray) -> float:
    """Lower each value to its cap, and return the total."""
    total = 0.0
    for i in range(len(caps)):
        values[i] = values[i] if values[i] < caps[i] else caps[i]
        total += values[i]
    return total


@kernel
def _seeds(rows: np.ndarray, blocks: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """For each centre, draw a few points in proportion to their squared distance and keep the best."""
    (n, m), size = rows.shape, len(blocks) * BLOCK
    centres, nearest = np.empty((len(draws), m)), np.full(size, 1e300)
    best, distances = np.empty(size), np.empty(size)
    for c in range(len(draws)):
        cumulative, least = np.cumsum(nearest[:n] if c else np.ones(n)), np.inf
        for draw in draws[c, : draws.shape[1] if c else 1]:
            point = rows[min(np.searchsorted(cumulative, draw * cumulative[-1]), n - 1)]
            _squared_distances(distances, blocks, point)
            total = _capped_sum(distances, nearest[:n])
            if total < least:
                best, distances, least = distances, best, total
                copy(centres[c], point)
        nearest, best = best, nearest
    return centres


@kernel
def _best_start(rows: np.ndarray, blocks: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last centres of the tightest run."""
    start, end, least = rows, rows, np.inf
    for draw in draws:
        centres, _, inertia = _lloyd(rows, blocks, _seeds(rows, blocks, draw))
        if inertia[-1] < least:
            start, end, least = centres[0], centres[-1], inertia[-1]
    return start, end
