"""Other lasso solvers, each timed on a sample of nodes and scaled to the whole graph.

Each takes unit rows Z, so that the objective is |z_p - wZ|^2 / 2 + lam |w|_1, and returns the seconds, the
nodes that it solved, their weights, and the nodes that it could not use as candidates.
"""

import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import celer
import numpy as np
import spams
from sklearn.linear_model import LassoLars
from suite import best_time

THREADS = len(os.sched_getaffinity(0))
LOOP_SECONDS = 0.7
# SPAMS allocates for this many edges a point under the Gaussian kernel; none of the benchmark's needs so many.
MAX_EDGES = 512


class Timed(NamedTuple):
    seconds: float
    nodes: np.ndarray
    weights: np.ndarray
    held_out: bool = False


def _spams_batch(
    kernel: Callable[[], np.ndarray], targets: np.ndarray, lam: float, l2: float, positive: bool
) -> Timed:
    """The kernel matrix, and one batch call that codes held-out points on the rest, less its fixed cost.

    SPAMS cannot leave a point out of its own dictionary in a batch, so it cannot really build the graph thus.
    It reads only the length of a target, and allows as many edges as that has entries.
    """
    n = len(targets)
    held = np.random.default_rng(0).permutation(n)[: min(400, n // 5)]
    rest = np.setdiff1d(np.arange(n), held)
    kernel_seconds, K = best_time(kernel)
    Q, q, Y = (
        np.asfortranarray(part) for part in (K[np.ix_(rest, rest)].T, K[np.ix_(rest, held)], targets[held].T)
    )
    Q[np.diag_indices_from(Q)] += l2

    def call(count: int) -> np.ndarray:
        return spams.lasso(
            Y[:, :count], Q=Q, q=q[:, :count], lambda1=lam, mode=2, pos=positive, numThreads=THREADS
        )

    (fixed, _), (whole, codes) = best_time(lambda: call(THREADS)), best_time(lambda: call(len(held)))
    weights = np.zeros((len(held), n))
    weights[:, rest] = codes.T.toarray()
    return Timed(kernel_seconds + max(whole - fixed, 0) * n / (len(held) - THREADS), held, weights, True)


def spams_best_case(Z: np.ndarray, lam: float) -> Timed:
    return _spams_batch(lambda: Z @ Z.T, Z, lam, 0.0, False)


def gaussian_kernel(X: np.ndarray, sigma: float) -> np.ndarray:
    """One product, and then passes over a few rows at a time in all threads."""
    K = X @ X.T
    halves = K.diagonal() / 2

    def finish(start: int) -> None:
        rows = K[start : start + 16]
        rows -= halves
        rows -= halves[start : start + 16, None]
        rows /= sigma**2
        np.exp(rows, out=rows)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(finish, range(0, len(K), 16)))
    return K


def spams_gaussian(X: np.ndarray, sigma: float, lam: float, l2: float) -> Timed:
    """`spams_best_case` on raw rows under the Gaussian kernel, with a ridge and no negative weights."""
    targets = np.full((len(X), MAX_EDGES), MAX_EDGES**-0.5)
    return _spams_batch(lambda: gaussian_kernel(X, sigma), targets, lam, l2, True)


def _loop(Z: np.ndarray, solve: Callable[[int], np.ndarray]) -> Timed:
    """Solve random nodes one by one for a while."""
    order, weights = np.random.default_rng(0).permutation(len(Z)), []
    solve(order[0])
    start = time.perf_counter()
    while len(weights) < len(Z) and (len(weights) < 2 or time.perf_counter() - start < LOOP_SECONDS):
        weights.append(solve(order[len(weights)]))
    seconds = (time.perf_counter() - start) * len(Z) / len(weights)
    return Timed(seconds, order[: len(weights)], np.array(weights))


def spams_working_set(Z: np.ndarray, lam: float) -> Timed:
    """SPAMS on the support and the 100 strongest other candidates, until none violates, as EnSC does."""

    def solve(p: int) -> np.ndarray:
        w, support = np.zeros(len(Z)), np.empty(0, int)
        for _ in range(100):
            scores = np.abs(Z @ (Z[p] - w[support] @ Z[support]))
            scores[p] = scores[support] = 0
            if scores.max() <= lam * (1 + 1e-6):
                break
            members = np.union1d(support, np.argpartition(scores, -100)[-100:])
            code = spams.lasso(Z[p][:, None].copy("F"), D=Z[members].T, lambda1=lam, mode=2, numThreads=1)
            w[:] = 0
            w[members] = code.toarray()[:, 0]
            support = np.flatnonzero(w)
        return w

    return _loop(Z, solve)


def _estimator_loop(Z: np.ndarray, model: LassoLars | celer.Lasso) -> Timed:
    design = np.array(Z.T, order="F")

    def solve(p: int) -> np.ndarray:
        design[:, p] = 0
        with warnings.catch_warnings(action="ignore"):
            w = model.fit(design, Z[p]).coef_.flatten()
        design[:, p] = Z[p]
        return w

    return _loop(Z, solve)


def scikit_learn(Z: np.ndarray, lam: float) -> Timed:
    model = LassoLars(
        lam / Z.shape[1], fit_intercept=False, fit_path=False, precompute=False, max_iter=10_000
    )
    return _estimator_loop(Z, model)


def celer_loop(Z: np.ndarray, lam: float) -> Timed:
    return _estimator_loop(Z, celer.Lasso(lam / Z.shape[1], fit_intercept=False, tol=1e-8))


PEERS = {
    "SPAMS best case": spams_best_case,
    "SPAMS working set": spams_working_set,
    "scikit-learn": scikit_learn,
    "celer": celer_loop,
}
