"""Default clustering beside k-means, scikit-learn, HDBSCAN and GraphLearning, as Markdown tables.

    python benchmarks/clustering.py DATA_FOLDER [--suites broad quality made-up] [--each]

With the number of classes given, the score is the accuracy under the best matching of clusters to classes. Without
it, the score is the adjusted Rand index. The peers get the columns as `broad.by_hand` prepares them, except on the
quality suite and the made-up numbers, whose columns share a unit.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import accuracy
import broad
import graphlearning as gl
import numpy as np
import pandas as pd
from scipy.sparse.linalg import ArpackNoConvergence
from sklearn import cluster, datasets, metrics
from suite import heading, row

from l1core import SpectralClustering
from l1core.learn.kmeans_baseline import kmeans_baseline
from l1core.learn.scores import cluster_scores
from l1core.learn.spectral import spectral_clustering

# The group that it is reported in, its name, X, y, and X for the peers.
Case = tuple[str, str, Any, np.ndarray, Any]
SILHOUETTE_COUNTS = range(2, 21)


def broad_suite(folder: Path) -> Iterator[Case]:
    for path in sorted((folder / "broad").iterdir()):
        X, y = broad.load(path)
        yield path.stem.split("-")[0], path.stem, X, y, broad.by_hand(X)


def quality_suite(folder: Path) -> Iterator[Case]:
    for name in accuracy.GROUPS["quality"]:
        X, y = accuracy.load(name, folder)
        yield name, name, X, y, X


def made_up_suite(_: Path) -> Iterator[Case]:
    """Ten sets of each kind, of random sizes."""
    for seed in range(2000, 2010):
        rng = np.random.default_rng(seed)
        n, width, k = rng.integers(200, 1500), rng.choice([2, 5, 10, 30]), rng.integers(2, 25)
        sizes = 12 + rng.multinomial(n, rng.dirichlet(np.full(k, 5)))
        shape = datasets.make_moons if seed % 2 else datasets.make_circles
        cloud = rng.normal(size=(n, width)) if seed % 2 else rng.random((n, width))
        numbers = {
            "blobs": datasets.make_blobs(sizes, width, cluster_std=0.6 * width**0.5, random_state=seed),
            "moons and circles": shape(
                n, noise=0.06, random_state=seed, **({} if seed % 2 else {"factor": 0.5})
            ),
            "one cloud": (cloud * rng.uniform(1, 2, width), np.zeros(n, int)),
        }
        for kind, (X, y) in numbers.items():
            yield kind, f"{kind} {seed}", X, y, X
        X, y = mixed_table(rng, n, 2 + seed % 4)
        yield "mixed tables", f"mixed table {seed}", X, y, broad.by_hand(X)


def mixed_table(rng: np.random.Generator, n: int, k: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Five numbers in different units, two categories that depend on the class, and two that do not."""
    y = rng.choice(k, n, p=rng.dirichlet(np.full(k, 10)))
    numbers = (2 * rng.normal(size=(k, 5))[y] + rng.normal(size=(n, 5))) * [1, 5, 10, 100, 1000]
    table = pd.DataFrame(numbers, columns=list("abcde"))
    for column, group in zip("fghi", (y, y, 0 * y, 0 * y), strict=True):
        chances = rng.dirichlet(np.ones(3), k)[group]
        table[column] = np.array(list("xyz"))[rng.multinomial(1, chances).argmax(axis=1)]
    return table, y


def graphlearning_clusters(Z: Any, k: int) -> np.ndarray:
    """GraphLearning's spectral clustering, or one cluster if its eigensolver fails."""
    np.random.seed(0)  # it takes no seed
    try:
        return gl.clustering.spectral(accuracy.peer_graph(Z), k).fit_predict()
    except ArpackNoConvergence:
        return np.zeros(Z.shape[0], int)


def count_given(X: Any, y: np.ndarray, Z: Any) -> dict[str, float]:
    k = int(y.max()) + 1
    model = SpectralClustering(k).fit(X)
    clusters = {
        "l1core": model.labels_,
        "its graph alone": spectral_clustering(model.graph_, k).labels,
        "k-means on its points": kmeans_baseline(model.graph_.points, k),
        "k-means": kmeans_baseline(Z, k),
        "scikit-learn": cluster.SpectralClustering(
            k, affinity="nearest_neighbors", random_state=0
        ).fit_predict(Z),
        "GraphLearning": graphlearning_clusters(Z, k),
    }
    return {name: 100 * cluster_scores(y, labels).accuracy for name, labels in clusters.items()}


def count_unknown(X: Any, y: np.ndarray, Z: Any) -> dict[str, float]:
    distances = metrics.pairwise_distances(Z)
    clusters = {
        "l1core": SpectralClustering().fit_predict(X),
        "k-means by silhouette": max(
            (kmeans_baseline(Z, k) for k in SILHOUETTE_COUNTS),
            key=lambda labels: metrics.silhouette_score(distances, labels, metric="precomputed"),
        ),
        "HDBSCAN": cluster.HDBSCAN(metric="precomputed").fit_predict(distances),
    }
    return {name: metrics.adjusted_rand_score(y, labels) for name, labels in clusters.items()}


def print_table(title: str, scores: dict[tuple[str, str], dict[str, float]], digits: int, each: bool) -> None:
    table = pd.DataFrame(scores).T
    rows = dict(table.groupby(level=int(each), sort=False).mean().iterrows())
    if title.startswith("broad"):
        rows |= {"odd places": table[::2].mean(), "even places": table[1::2].mean()}
    heading(title, *table.columns)
    for name, means in (rows | {"**mean**": table.mean()}).items():
        row(name, *(f"{mean:.{digits}f}" for mean in means))


SUITES = {"broad": broad_suite, "quality": quality_suite, "made-up": made_up_suite}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--each", action="store_true", help="a row for each set, not each kind")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # every contender warns of disconnected graphs
    for suite in arguments.suites:
        cases = {(group, name): data for group, name, *data in SUITES[suite](arguments.folder)}
        given = {case: count_given(*data) for case, data in cases.items() if data[1].any()}
        print_table(f"{suite}: accuracy, count given", given, 1, arguments.each)
        unknown = {case: count_unknown(*data) for case, data in cases.items()}
        print_table(f"{suite}: ARI, count unknown", unknown, 3, arguments.each)


if __name__ == "__main__":
    main()
