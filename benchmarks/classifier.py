"""`GraphClassifier` beside its peers, and how well it knows its own mistakes, as Markdown tables.

    python benchmarks/classifier.py DATA_FOLDER [--suites broad quality made-up] [--parts accuracy advice] [--sets]

The folder is that of accuracy.py, with the files of broad.py in its subfolder ``broad``. The peers get the columns
as a careful user would prepare them, and the quality suite's pixels as they are.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import accuracy
import broad
import graphlearning as gl
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import LabelSpreading

from l1core import GraphClassifier
from l1core.learn.blend import NodeFeatures, classify, node_features
from l1core.learn.propagation import propagate
from l1core.selection.choose import choose_graph

# So many more labels a class are asked for, and this share of the labels is flipped.
MORE_LABELS, FLIPPED = 4, 0.05


def made_up() -> dict[str, tuple[Any, np.ndarray]]:
    """Sets that each break one assumption. None of them was used in choosing the defaults."""
    rng = np.random.default_rng(7)
    cloud, mixing = rng.normal(size=(900, 12)), rng.normal(size=(12, 12))
    roll, along = datasets.make_swiss_roll(900, noise=0.3, random_state=7)
    topics, topic = rng.dirichlet(np.full(600, 0.3), 4), rng.integers(4, size=900)
    counts = np.array([rng.multinomial(40, 0.3 * topics[k] + 0.7 * topics.mean(axis=0)) for k in topic])
    answers = np.where(rng.random((900, 10)) < 0.35, topic[:, None], rng.integers(4, size=(900, 10)))
    return {
        "two useful columns": (cloud, (cloud[:, 0] + cloud[:, 1] > 0).astype(int)),
        "exclusive or": (cloud[:, :3], (cloud[:, 0] * cloud[:, 1] > 0).astype(int)),
        "stretched clouds": ((cloud + 3 * np.eye(12)[topic]) @ mixing, topic),
        "heavy tails": (rng.standard_t(2, (900, 8)) + 3 * np.eye(8)[topic], topic),
        "swiss roll": (roll, np.digitize(along, np.quantile(along, [0.25, 0.5, 0.75]))),
        "rare class": datasets.make_blobs([800, 80, 30], 8, center_box=(-2, 2), random_state=7),
        "80 classes": datasets.make_blobs(2000, 20, centers=80, cluster_std=4, random_state=7),
        "short texts": (sparse.csr_matrix(counts), topic),
        "survey": (pd.DataFrame(np.array(list("abcd"))[answers]), topic),
    }


def suite(name: str, folder: Path) -> Iterator[tuple[str, Any, np.ndarray]]:
    if name == "broad":
        yield from ((path.stem, *broad.load(path)) for path in sorted((folder / "broad").iterdir()))
    elif name == "quality":
        yield from ((member, *accuracy.load(member, folder)) for member in accuracy.GROUPS["quality"])
    else:
        yield from ((member, *data) for member, data in made_up().items())


def right(labels: np.ndarray, y: np.ndarray, given: np.ndarray) -> float:
    return float(np.mean((labels == y)[given < 0]))


def accuracies(X: Any, Z: Any, y: np.ndarray, draws: int) -> dict[str, list[float]]:
    """Each contender's accuracy at each number of labels, and how far the mean confidence is from ours."""
    W, spreading = accuracy.peer_graph(Z), LabelSpreading("knn", n_neighbors=10, alpha=0.99, max_iter=1000)
    laplace, poisson = gl.ssl.laplace(W), gl.ssl.poisson(W, solver="gradient_descent")
    peers: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "logistic regression": lambda given: (
            LogisticRegression(max_iter=1000).fit(Z[given >= 0], given[given >= 0]).predict(Z)
        ),
        "LabelSpreading": lambda given: spreading.fit(Z, given).transduction_,
        "GraphLearning, Laplace": lambda given: accuracy.peer_labels(laplace, given),
        "GraphLearning, Poisson": lambda given: accuracy.peer_labels(poisson, given),
    }
    means = []
    for per_class in broad.LABELS_PER_CLASS:
        scores = []
        for given in broad.label_draws(y, per_class, draws):
            model = GraphClassifier().fit(X, given)
            labels = {
                "GraphClassifier": model.transduction_,
                "LabelPropagation": propagate(model.graph_, given).labels,
                **{name: peer(given) for name, peer in peers.items()},
            }
            scores.append({name: right(found, y, given) for name, found in labels.items()})
            scores[-1]["confidence error"] = model.result_.accuracy - scores[-1]["GraphClassifier"]
        means.append(pd.DataFrame(scores).mean().abs())
    return {name: [mean[name] for mean in means] for name in means[0].index}


def after_asking(features: NodeFeatures, y: np.ndarray, given: np.ndarray, batch: int) -> float:
    """The accuracy once the rows that the classifier asks for, a batch at a time, have been labelled."""
    given = given.copy()
    for _ in range(MORE_LABELS * (y.max() + 1) // batch):
        rows = classify(features, given).label_next(batch)
        given[rows] = y[rows]
    return right(classify(features, given).labels, y, given)


def advice(X: Any, y: np.ndarray, draws: int) -> dict[str, list[float]]:
    """The accuracy after more labels, starting from 1 and from 3 a class, and the share of flipped labels found."""
    features, classes = node_features(choose_graph(X).graph), y.max() + 1
    rng, means = np.random.default_rng(0), []
    batches = {"one at a time": 1, "in 4 batches": classes, "in 1 batch": MORE_LABELS * classes}
    for per_class in (1, 3):
        scores = []
        for given in broad.label_draws(y, per_class, draws):
            scores.append({name: after_asking(features, y, given, size) for name, size in batches.items()})
            rows = rng.permutation(np.flatnonzero(given < 0))[: MORE_LABELS * classes]
            given[rows] = y[rows]
            scores[-1]["random rows"] = right(classify(features, given).labels, y, given)
        means.append(pd.DataFrame(scores).mean())
    found = []
    for _ in range(draws):
        flipped, given = rng.permutation(len(y))[: round(FLIPPED * len(y))], y.copy()
        given[flipped] = (y[flipped] + rng.integers(1, classes, len(flipped))) % classes
        suspects = np.argsort(-classify(features, given).doubt)[: len(flipped)]
        found.append(np.isin(suspects, flipped).mean())
    return {name: [mean[name] for mean in means] for name in means[0].index} | {
        "flips found": [np.mean(found)]
    }


def print_table(title: str, rows: dict[str, dict[str, list[float]]], each_set: bool) -> None:
    names, columns = list(rows), list(next(iter(rows.values())))
    groups = {name: [name] for name in names} if each_set or title != "broad" else {}
    if title == "broad":
        for name in names:
            groups.setdefault(name.split("-")[0], []).append(name)
        groups |= {"odd places": names[::2], "even places": names[1::2]}
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for group, members in (groups | {"**mean**": names}).items():
        means = (np.mean([rows[name][column] for name in members], axis=0) for column in columns)
        cells = (" / ".join(f"{100 * value:.1f}" for value in mean) for mean in means)
        print(f"| {group} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    suites, parts = ["broad", "quality", "made-up"], ["accuracy", "advice"]
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", choices=suites, default=suites)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--draws", type=int, default=8)
    parser.add_argument("--sets", action="store_true", help="show each set of the broad suite")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers warn of graphs in several pieces
    for name in arguments.suites if "accuracy" in arguments.parts else []:
        rows = {
            member: accuracies(X, X if name == "quality" else broad.by_hand(X), y, arguments.draws)
            for member, X, y in suite(name, arguments.folder)
        }
        print_table(name, rows, arguments.sets)
    if "advice" in arguments.parts:
        # The gene sets have so few rows that asking would use up whole classes.
        rows = {
            member: advice(X, y, arguments.draws)
            for member, X, y in suite("broad", arguments.folder)
            if not member.startswith("gene")
        }
        print_table("broad", rows, arguments.sets)


if __name__ == "__main__":
    main()
