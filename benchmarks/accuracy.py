"""Accuracy of the default learners beside scikit-learn and GraphLearning, as Markdown tables.

    python benchmarks/accuracy.py DATA_FOLDER [--draws 10] [--groups quality tables unbalanced other]

The folder holds NAME.npz files with points ``X`` and classes ``y``. Propagation sees 3 labels a class and is
scored on the other points; clustering sees none, and is scored under the best matching to the classes.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import graphlearning as gl
import numpy as np
from sklearn import cluster, datasets, semi_supervised
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from l1core import LabelPropagation, Recipe, SpectralClustering
from l1core.data import catalogue
from l1core.learn.propagation import propagate
from l1core.learn.scores import cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.selection.choose import NEIGHBOURS

Labelled = tuple[np.ndarray, np.ndarray]
MAX_POINTS, LABELS_PER_CLASS = 2500, 3
GROUPS = {
    "quality": ["digits", "coil20", "orl32", "yaleb32", "usps", "mnist5k", "isolet1", "pendigits"],
    "tables": ["iris", "wine", "cancer", *catalogue.SHAPES],
    "unbalanced": [
        f"{name}, unbalanced" for name in ("digits", "usps", "isolet1", "iris", "cancer", "rings")
    ],
    "other": [
        "letter",
        "mnist10k",
        *(f"{name}, noisy" for name in ("coil20", "yaleb32", "usps")),
        *(f"make_{kind} {width}" for kind in ("classification", "blobs") for width in (12, 100)),
    ],
}


def load(name: str, folder: Path) -> Labelled:
    """Return a named set. "unbalanced" thins the classes to 10:1; "noisy" replaces 30% of the pixels."""
    rng = np.random.default_rng(1)
    base, _, change = name.partition(", ")
    if change:
        X, y = load(base, folder)
        if change == "noisy":
            return np.where(rng.random(X.shape) < 0.3, rng.uniform(X.min(), X.max(), X.shape), X), y
        kept = rng.random(len(y)) < rng.permutation(np.geomspace(1, 0.1, y.max() + 1))[y]
        return X[kept], y[kept]
    if name.startswith("make_"):
        kind, width = name.split()[0], int(name.split()[1])
        if kind == "make_blobs":
            return datasets.make_blobs(1000, width, centers=6, cluster_std=3 * width**0.25, random_state=1)
        shape = {"n_informative": width // 3, "n_classes": 4, "n_clusters_per_class": 1, "class_sep": 1.5}
        return datasets.make_classification(1000, width, **shape, random_state=1)
    if name in catalogue.SHAPES | catalogue.TABLES:
        data = catalogue.load(name)
        return data.X, data.y
    with np.load(folder / f"{name}.npz") as file:
        X, y = file["X"], file["y"]
    rows = rng.permutation(len(y))[:MAX_POINTS]
    return X[rows].astype(float), y[rows].astype(int)


def label_draws(y: np.ndarray, draws: int) -> Iterator[np.ndarray]:
    """Yield the labels with all but a few of each class hidden."""
    for seed in range(draws):
        order = np.random.default_rng(seed).permutation(len(y))
        shown = np.concatenate([order[y[order] == c][:LABELS_PER_CLASS] for c in np.unique(y)])
        yield np.where(np.isin(np.arange(len(y)), shown), y, -1)


def peer_graph(X: np.ndarray) -> Any:
    """Return GraphLearning's usual graph, from exact neighbours instead of its approximate ones."""
    distance, index = NearestNeighbors(n_neighbors=11).fit(X).kneighbors(X)
    return gl.weightmatrix.knn(None, 10, knn_data=(index, distance + 1e-12))


def peer_labels(learner: Any, given: np.ndarray) -> np.ndarray:
    """Run one of GraphLearning's semi-supervised learners."""
    return learner.fit_predict(np.flatnonzero(given >= 0), given[given >= 0])


def measure(X: np.ndarray, y: np.ndarray, draws: int) -> tuple[dict[str, float], dict[str, float]]:
    """Return each contender's accuracy in propagation, and in clustering."""
    k, W, Z = int(y.max()) + 1, peer_graph(X), scale(X)
    l1, knn = Recipe("l1").build(X), NEIGHBOURS.build(X)
    spreading = semi_supervised.LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=1000)
    spectral = cluster.SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    propagators: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "auto": lambda given: LabelPropagation().fit(X, given).transduction_,
        "L1": lambda given: propagate(l1.affinity, given).labels,
        "kNN": lambda given: propagate(knn.affinity, given).labels,
        "scikit-learn": lambda given: spreading.fit(X, given).transduction_,
        "scikit-learn, z-scored": lambda given: spreading.fit(Z, given).transduction_,
        "GraphLearning, Laplace": lambda given: peer_labels(gl.ssl.laplace(W), given),
        "GraphLearning, Poisson": lambda given: peer_labels(
            gl.ssl.poisson(W, solver="gradient_descent"), given
        ),
    }
    np.random.seed(0)  # GraphLearning takes no seed
    clusters = {
        "auto": SpectralClustering(k).fit_predict(X),
        "L1": spectral_clustering(l1.affinity, k, points=l1.points).labels,
        "kNN": spectral_clustering(knn.affinity, k, points=knn.points).labels,
        "scikit-learn": spectral.fit_predict(X),
        "scikit-learn, z-scored": spectral.fit_predict(Z),
        "GraphLearning": gl.clustering.spectral(W, k).fit_predict(),
    }
    propagation = {
        name: float(np.mean([(run(given) == y)[given < 0].mean() for given in label_draws(y, draws)]))
        for name, run in propagators.items()
    }
    return propagation, {name: cluster_scores(y, labels).accuracy for name, labels in clusters.items()}


def print_table(title: str, rows: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(rows.values())))
    means = {column: np.mean([row[column] for row in rows.values()]) for column in columns}
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, row in (rows | {"**mean**": means}).items():
        print(f"| {name} | {' | '.join(f'{100 * row[column]:.1f}' for column in columns)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # every contender warns of disconnected graphs
    for group in arguments.groups:
        results = {name: measure(*load(name, arguments.folder), arguments.draws) for name in GROUPS[group]}
        for column, task in enumerate(("propagation", "clustering")):
            print_table(f"{group}: {task}", {name: pair[column] for name, pair in results.items()})


if __name__ == "__main__":
    main()
