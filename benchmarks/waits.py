"""What a user waits for longest, outside the app: python benchmarks/waits.py DATA_FOLDER [PART...]"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from scipy import sparse
from sklearn.datasets import load_iris, make_classification
from suite import best_time, heading, points, row

import l1core
from l1core.data.reader import read_dataset
from l1core.learn.labels import draw_labels

Tasks = Iterator[tuple[str, Callable[[], Any]]]


def made_up_texts(texts: int, words: int, topics: int = 20) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Counts of 40 to 260 words by Zipf's law, a fifth of them in the order of the text's own topic."""
    rng, chances = np.random.default_rng(0), 1 / (np.arange(words) + 10)
    y = rng.integers(topics, size=texts)
    text = np.repeat(np.arange(texts), rng.integers(40, 260, texts))
    rank = rng.choice(words, len(text), p=chances / chances.sum())
    orders = np.array([rng.permutation(words) for _ in range(topics)])
    word = np.where(rng.random(len(text)) < 0.2, orders[y[text], rank], rank)
    return sparse.csr_matrix((np.ones(len(word)), (text, word)), (texts, words)), y


def text(folder: Path, _: Path) -> Tasks:
    posts = read_dataset(folder / "broad/text-basehock.mat")
    for name, (X, y) in (("basehock", (posts.X, posts.y)), ("made-up texts", made_up_texts(20_000, 50_000))):
        for learner in (l1core.LabelPropagation, l1core.GraphClassifier, l1core.SpectralClustering):
            title = f"`{learner.__name__}`, {name}, {X.shape[0]:,} x {X.shape[1]:,}"
            yield title, partial(learner().fit, X, draw_labels(y, 5))


def sweep(folder: Path, _: Path) -> Tasks:
    """The grid is about that of the Explore page, and the first two tables are those of in_browser.py."""
    options = {"n_informative": 8, "n_classes": 5, "class_sep": 2, "random_state": 0}
    tables = {
        f"10,000 x {columns}": make_classification(10_000, columns, n_redundant=columns // 2, **options)
        for columns in (16, 784)
    }
    letters = read_dataset(folder / "letter.npz").sample(10_000)
    for name, (X, y) in (tables | {"10,000 of letter": (letters.X, letters.y)}).items():
        radii = [l1core.Recipe("epsilon").match_edges(X, len(y) * degree // 2) for degree in (1, 200)]
        grid = {
            "lam": np.geomspace(0.03, 0.7, 7),
            "k": np.geomspace(3, 40, 7).round().astype(int),
            "epsilon": np.geomspace(radii[0].epsilon, radii[1].epsilon, 7),
        }
        yield f"sweep of 7 λ, 7 k and 7 ε, {name}", partial(l1core.sweep, X, y, grid)


def command(_: Path, scratch: Path) -> Tasks:
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target_names[iris.target]).to_csv(scratch / "iris.csv", index=False)
    for name in ("cluster", "propagate"):
        line = [Path(sys.executable).with_name("l1core"), name, scratch / "iris.csv"]
        yield f"`l1core {name}`, iris", partial(subprocess.run, line, check=True, capture_output=True)


def excel(folder: Path, scratch: Path) -> Tasks:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append([f"x{j}" for j in range(784)])
    for image in points(folder, "mnist10k").tolist():
        sheet.append(image)
    book.save(scratch / "images.xlsx")
    yield "read Excel, mnist10k, 10,000 x 784", partial(read_dataset, scratch / "images.xlsx")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (text, sweep, command, excel)}
    heading("task", "seconds")
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[2:] or parts:
            for task, run in parts[part](Path(sys.argv[1]), Path(scratch)):
                # The first run may compile.
                row(task, min(best_time(run, 1)[0], best_time(run, 5)[0]))
