"""Accuracy of the default learners on the kinds of data that users bring, as a Markdown table.

    python benchmarks/broad.py DATA_FOLDER/broad [--draws 8] [--peers]

A file is named KIND-NAME. NPZ and MAT files hold ``X`` and ``y``; a CSV file has a last column ``class``. The
learners get each table as it is, and are not told its kind.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import io, sparse
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from l1core import LabelPropagation, SpectralClustering
from l1core.learn.scores import cluster_scores

LABELS_PER_CLASS = (3, 10)


def load(path: Path) -> tuple[Any, np.ndarray]:
    if path.suffix == ".csv":
        X = pd.read_csv(path)
        y = X.pop("class")
    else:
        arrays = io.loadmat(path) if path.suffix == ".mat" else np.load(path)
        X, y = arrays["X"].astype(float), arrays["y"].ravel()
    return X, np.unique(y, return_inverse=True)[1]


def label_draws(y: np.ndarray, per_class: int, draws: int) -> Iterator[np.ndarray]:
    """Yield the labels with all hidden but ``per_class`` of each class, and never over half of it."""
    for seed in range(draws):
        order = np.random.default_rng(seed).permutation(len(y))
        members = [order[y[order] == label] for label in np.unique(y)]
        shown = np.concatenate([rows[: min(per_class, len(rows) // 2)] for rows in members])
        yield np.where(np.isin(np.arange(len(y)), shown), y, -1)


def by_hand(X: Any) -> Any:
    """What a careful user would give the peers: z-scored numbers, 0/1 columns for categories, tf-idf for counts."""
    if sparse.issparse(X):
        return TfidfTransformer(sublinear_tf=True).fit_transform(X)
    table = pd.get_dummies(pd.DataFrame(X)).to_numpy(float)
    return np.where(np.isin(table, (0, 1)).all(axis=0), table, scale(table))


def measure(
    y: np.ndarray, classify: Callable[..., np.ndarray], clusters: np.ndarray, draws: int
) -> list[float]:
    """Return the accuracy on the unlabelled points at each number of labels, and that of the clusters."""
    propagation = [
        np.mean([(classify(given) == y)[given < 0].mean() for given in label_draws(y, per_class, draws)])
        for per_class in LABELS_PER_CLASS
    ]
    return [*propagation, cluster_scores(y, clusters).accuracy]


def ours(X: Any, y: np.ndarray, draws: int) -> list[float]:
    clusters = SpectralClustering(int(y.max()) + 1).fit_predict(X)
    return measure(y, lambda given: LabelPropagation().fit(X, given).transduction_, clusters, draws)


def peers(X: Any, y: np.ndarray, draws: int) -> list[float]:
    Z = by_hand(X)

    def classify(given: np.ndarray) -> np.ndarray:
        return LogisticRegression(max_iter=1000).fit(Z[given >= 0], given[given >= 0]).predict(Z)

    return measure(y, classify, KMeans(int(y.max()) + 1, n_init=10, random_state=0).fit_predict(Z), draws)


def print_row(name: str, scores: Any) -> None:
    print(f"| {name} | {' | '.join(f'{100 * score:.1f}' for score in scores)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=8)
    parser.add_argument("--peers", action="store_true", help="run logistic regression and k-means instead")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # of graphs in several pieces
    contender, scores = peers if arguments.peers else ours, {}
    print("| set | 3 labels | 10 labels | clustering |\n|---|--:|--:|--:|")
    for path in sorted(arguments.folder.iterdir()):
        scores[path.stem] = contender(*load(path), arguments.draws)
        print_row(path.stem, scores[path.stem])
    table = pd.DataFrame(scores).T
    for kind, means in table.groupby(lambda name: name.split("-")[0]).mean().iterrows():
        print_row(f"**{kind}**", means)
    print_row("**odd places**", table[::2].mean())
    print_row("**even places**", table[1::2].mean())
    print_row("**all**", table.mean())


if __name__ == "__main__":
    main()
