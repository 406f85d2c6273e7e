"""Every other feature, through the library and the command: python benchmarks/features.py DATA_FOLDER [WORD...]"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import savemat
from suite import best_time, heading, row

import l1core
from l1core.data import export
from l1core.data.projection import project
from l1core.data.reader import read_dataset
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.learn.rls import rls_path
from l1core.learn.spectral import spectral_clustering
from l1core.selection.choose import choose_graph

SIZES = (1000, 10_000)
FORMATS = {"a CSV": ".csv", "Excel": ".xlsx", "Parquet": ".parquet", "NPZ": ".npz", "MAT": ".mat"}


def tasks(file: Path) -> dict[str, Callable[[], Any]]:
    data = read_dataset(file)
    X, given, k = data.X, draw_labels(data.y, 3), len(data.classes)
    A = l1core.lasso_graph(X).affinity

    grid = {"lam": np.geomspace(0.05, 0.6, 7), "k": range(4, 25, 3)}

    def command(*arguments: Any) -> Callable[[], Any]:
        line = [Path(sys.executable).with_name("l1core"), *map(str, arguments)]
        return partial(subprocess.run, line, check=True, capture_output=True)

    return {
        **{f"read {name}": partial(read_dataset, file.with_suffix(end)) for name, end in FORMATS.items()},
        "L1 graph, defaults": partial(l1core.lasso_graph, X),
        "L1 graph, Gaussian": partial(l1core.lasso_graph, X, kernel="gaussian"),
        "kNN graph": partial(l1core.knn_graph, X),
        "ε graph": partial(l1core.epsilon_graph, X),
        "PCA": partial(project, X),
        "t-SNE": partial(project, X, "tsne"),
        "clustering": partial(spectral_clustering, A, k),
        "propagation": partial(propagate, A, given),
        "RLS along μ": partial(rls_path, X, A, given),
        'graph="auto", with labels': partial(choose_graph, X, given),
        "`GraphClassifier`": partial(l1core.GraphClassifier().fit, X, given),
        "`SpectralClustering`, finding the count": partial(l1core.SpectralClustering().fit, X),
        "sweep, 7 λ and 7 k": partial(l1core.sweep, X, data.y, grid, graphs=["l1", "knn"]),
        "edge list": partial(export.edges_csv, data, A),
        "GraphML": partial(export.graphml, data, A),
        "`l1core --help`": command("--help"),
        "`l1core graph`": command("graph", file),
        "`l1core graph --graph knn`": command("graph", file, "--graph", "knn"),
        "`l1core graph --graph epsilon`": command("graph", file, "--graph", "epsilon"),
        "`l1core cluster`": command("cluster", file, "--clusters", k),
        "`l1core propagate`": command("propagate", file.with_stem("few"), "--label", "label"),
    }


def write(file: Path, X: np.ndarray, y: np.ndarray) -> None:
    lines = (
        ",".join([*map(str, x), f"c{label}" if label >= 0 else ""])
        for x, label in zip(X.tolist(), y, strict=True)
    )
    file.write_text("\n".join([",".join([*(f"x{j}" for j in range(X.shape[1])), "label"]), *lines]))


def convert(file: Path) -> None:
    """Save a CSV beside itself in the other formats."""
    table = pd.read_csv(file)
    table.to_excel(file.with_suffix(".xlsx"), index=False)
    table.to_parquet(file.with_suffix(".parquet"))
    arrays = {"y": table.pop("label").factorize()[0], "X": table.to_numpy()}
    np.savez(file.with_suffix(".npz"), **arrays)
    savemat(file.with_suffix(".mat"), arrays)


if __name__ == "__main__":
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("letter", "mnist10k"):
            source, file = np.load(Path(sys.argv[1]) / f"{name}.npz"), Path(folder) / "all.csv"
            for size in SIZES:
                rows = np.random.default_rng(0).permutation(len(source["y"]))[:size]
                X, y = source["X"][rows], source["y"][rows].astype(int)
                write(file, X, y)
                convert(file)
                write(file.with_stem("few"), X, draw_labels(y, 3))
                for task, run in tasks(file).items():
                    if len(sys.argv) == 2 or any(word in task for word in sys.argv[2:]):
                        times.setdefault(task, []).append(best_time(run, 2, 1.0)[0])
    heading("seconds", *(f"{size:,} x {width}" for width in (16, 784) for size in SIZES))
    for task, seconds in times.items():
        row(task, *(f"{s:.2g}" for s in seconds))
