"""Time clustering and propagation on a given graph, beside scikit-learn and GraphLearning.

    python benchmarks/learners.py DATA_FOLDER [--cases digits "mnist 70,000"] [--cap 120]

All contenders get the same 10-nearest-neighbour affinity matrix and 3 labels a class. Each runs in a fresh
process, after a warm-up, and is stopped at the cap; a time is the best of the runs that fit in two seconds.
"""

import argparse
import multiprocessing
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import graphlearning as gl
import numpy as np
from accuracy import Labelled, label_draws, load, peer_labels
from sklearn import cluster, decomposition, semi_supervised
from suite import large_set

from l1core import knn_graph
from l1core.data import catalogue
from l1core.learn.propagation import propagate
from l1core.learn.scores import cluster_scores
from l1core.learn.spectral import spectral_clustering

CASES = ("spirals 400", "digits", "mnist5k", "spirals 70,000", "mnist 70,000")


def spread(A: Any, given: np.ndarray) -> np.ndarray:
    model = semi_supervised.LabelSpreading(lambda *_: A, alpha=0.99, max_iter=1000)
    return model.fit(np.zeros((len(given), 1)), given).transduction_


def sklearn_clusters(A: Any, k: int, solver: str) -> np.ndarray:
    return cluster.spectral_clustering(A, n_clusters=k, eigen_solver=solver, random_state=0)


CONTENDERS: dict[tuple[str, str], Any] = {
    ("clustering", "l1core"): lambda A, k: spectral_clustering(A, k).labels,
    ("clustering", "l1core, extra=0"): lambda A, k: spectral_clustering(A, k, extra=0).labels,
    ("clustering", "scikit-learn, ARPACK"): partial(sklearn_clusters, solver="arpack"),
    ("clustering", "scikit-learn, LOBPCG"): partial(sklearn_clusters, solver="lobpcg"),
    ("clustering", "GraphLearning"): lambda A, k: gl.clustering.spectral(A, k).fit_predict(),
    ("propagation", "l1core"): lambda A, given: propagate(A, given).labels,
    ("propagation", "scikit-learn"): spread,
    ("propagation", "GraphLearning, Laplace"): lambda A, given: peer_labels(gl.ssl.laplace(A), given),
}


def points(case: str, folder: Path) -> Labelled:
    """The large image set is mnist10k with six one-pixel shifts, reduced to 50 principal components."""
    if case.startswith("spirals"):
        data = catalogue.load("spirals", size=int(case.split()[1].replace(",", "")), noise=1.5)
        return data.X, data.y
    if case != "mnist 70,000":
        return load(case, folder)
    X, y = large_set(folder), np.load(folder / "mnist10k.npz")["y"].astype(int)
    return decomposition.PCA(50, random_state=0).fit_transform(X), np.resize(y, len(X))


def run(task: str, name: str, A: Any, y: np.ndarray, seconds: float) -> tuple[float, float]:
    """Return a contender's best time, and its accuracy."""
    warnings.simplefilter("ignore")
    given = next(label_draws(y, 1))
    times: list[float] = []
    while not times or sum(times) < seconds:
        start = time.perf_counter()
        labels = CONTENDERS[task, name](A, int(y.max()) + 1 if task == "clustering" else given)
        times.append(time.perf_counter() - start)
    score = cluster_scores(y, labels).accuracy if task == "clustering" else (labels == y)[given < 0].mean()
    return min(times), score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--cap", type=float, default=120, help="seconds allowed to each contender")
    arguments = parser.parse_args()
    digits = catalogue.load("digits")
    warm_up = knn_graph(digits.X), digits.y, 0.0
    print("| graph | task | contender | seconds | accuracy |\n|---|---|---|--:|--:|")
    for case in arguments.cases:
        X, y = points(case, arguments.folder)
        A = knn_graph(X, sigma_factor=0.5)
        for contender in CONTENDERS:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(run, (*contender, *warm_up))
                try:
                    seconds, score = pool.apply_async(run, (*contender, A, y, 2.0)).get(arguments.cap)
                    result = f"{seconds:.3f} | {100 * score:.1f}"
                except multiprocessing.TimeoutError:
                    result = f"over {arguments.cap:g} | "
            print(f"| {case} | {' | '.join(contender)} | {result} |", flush=True)


if __name__ == "__main__":
    main()
