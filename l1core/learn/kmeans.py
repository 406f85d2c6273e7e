"""k-means on a spectral embedding, keeping every iteration."""

from dataclasses import dataclass

import numpy as np

from l1core.lasso.jit import kernel

STARTS, MAX_ITERATIONS = 10, 100
# The starts are compared on a sample of 3 k^2 points, within these bounds; the best goes on with them all.
TRIAL_POINTS = 600, 6000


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
    columns = np.ascontiguousarray(points.T)
    trial = columns if n <= size else columns.take(rng.choice(n, size, replace=False), axis=1)
    draws = rng.random((STARTS, k, 2 + int(np.log(k))))
    run = min((_lloyd(trial, _seeds(trial, draw)) for draw in draws), key=lambda run: run[2][-1])
    centres, labels, inertia = run if trial is columns else _lloyd(columns, run[0][-1])
    first = np.full(k, n)
    np.minimum.at(first, labels[-1], np.arange(n))
    order = np.argsort(first, kind="stable")
    ending = (
        f"k-means stopped at its cap of {MAX_ITERATIONS} iterations."
        if len(labels) == MAX_ITERATIONS
        else f"k-means ended at iteration {len(labels)}, when no point changed cluster."
    )
    return KMeansRun(centres[:, order], np.argsort(order)[labels], inertia, ending)


def _lloyd(columns: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    steps: list[tuple[np.ndarray, np.ndarray, float]] = []
    while len(steps) < MAX_ITERATIONS and (len(steps) < 2 or (steps[-1][1] != steps[-2][1]).any()):
        labels, inertia, moved = _assign_and_move(columns, centres, centres @ columns)
        steps.append((centres, labels, inertia))
        centres = moved
    all_centres, all_labels, all_inertia = map(np.array, zip(*steps, strict=True))
    return all_centres, all_labels, all_inertia + np.vdot(columns, columns)


@kernel
def _assign_and_move(
    columns: np.ndarray, centres: np.ndarray, products: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray]:
    """Return the nearest centres, the inertia less the points' squared lengths, and the clusters' means."""
    m, n = columns.shape
    labels, least = np.zeros(n, np.int64), np.full(n, np.inf)
    for c in range(len(centres)):
        length = (centres[c] ** 2).sum()
        for i in range(n):
            distance = length - 2 * products[c, i]
            labels[i] = c if distance < least[i] else labels[i]
            least[i] = min(distance, least[i])
    sums, sizes = np.zeros_like(centres), np.zeros(len(centres))
    for i in range(n):
        sizes[labels[i]] += 1
        for j in range(m):
            sums[labels[i], j] += columns[j, i]
    for c in range(len(centres)):
        sums[c] = sums[c] / sizes[c] if sizes[c] else centres[c]
    return labels, least.sum(), sums


@kernel
def _seeds(columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """For each centre, draw a few points in proportion to their squared distance and keep the best."""
    m, n = columns.shape
    centres, nearest = np.empty((len(draws), m)), np.full(n, np.inf)
    for c in range(len(draws)):
        cumulative = np.cumsum(nearest if c else np.ones(n))
        best, least = nearest, np.inf
        for draw in draws[c, : draws.shape[1] if c else 1]:
            point = min(np.searchsorted(cumulative, draw * cumulative[-1]), n - 1)
            distances = np.zeros(n)
            for j in range(m):
                coordinate = columns[j, point]
                for i in range(n):
                    distances[i] += (columns[j, i] - coordinate) ** 2
            distances = np.minimum(distances, nearest)
            total = distances.sum()
            if total < least:
                best, least, centres[c] = distances, total, columns[:, point]
        nearest = best
    return centres
