"""The default graph and its layout beside openTSNE and UMAP, as a Markdown table.

    python benchmarks/layout.py DATA_FOLDER [--suite quality|broad] [--no-peers]

Purity is the share of a point's 5 nearest in the picture that are of its class. Our time covers the preparation,
the graph, the principal components and the layout. Everyone runs with default settings on all cores, once compiled.
Movement is how far a point goes on average when λ rises by 3%, as a percentage of the picture's width.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from broad import by_hand, load
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.neighbors import NearestNeighbors
from suite import best_time, geometric_mean, heading, points, row

from l1core import Recipe, graph_layout
from l1core.data.projection import project

QUALITY_SUITE = ("digits", "coil20", "orl32", "yaleb32", "usps", "mnist5k", "isolet1", "pendigits")
# A set's name, its table as we get it and as the peers do, and its classes.
Case = tuple[str, Any, Any, np.ndarray]


def quality_suite(folder: Path) -> Iterator[Case]:
    for name in QUALITY_SUITE:
        y = load_digits().target if name == "digits" else np.load(folder / f"{name}.npz")["y"]
        rows = np.random.default_rng(0).permutation(len(y))[:2500]
        X = points(folder, name)[rows]
        yield name, X, X, y[rows]


def broad_suite(folder: Path) -> Iterator[Case]:
    for path in sorted((folder / "broad").iterdir()):
        X, y = load(path)
        Z = by_hand(X)
        yield path.stem, X, Z.toarray() if sparse.issparse(Z) else Z, y


def purity(xy: np.ndarray, y: np.ndarray) -> float:
    nearest = NearestNeighbors(n_neighbors=5).fit(xy).kneighbors(return_distance=False)
    return 100 * float(np.mean(y[nearest] == y[:, None]))


def ours(X: Any) -> np.ndarray:
    graph = Recipe().build(X)
    return graph_layout(graph, init=project(graph.points))


def movement(X: Any) -> float:
    graph = Recipe().build(X)
    nearby, init = Recipe(lam=1.03 * graph.recipe.lam).build(X), project(graph.points)
    distances = np.linalg.norm(graph_layout(nearby, init=init) - graph_layout(graph, init=init), axis=1)
    return 100 * float(distances.mean()) / 2


def open_tsne(X: np.ndarray) -> np.ndarray:
    from openTSNE import TSNE

    return np.asarray(TSNE(n_jobs=-1, random_state=0).fit(X))


def umap(X: np.ndarray) -> np.ndarray:
    from umap import UMAP

    return UMAP().fit_transform(X)  # a seed would hold it to one thread


SUITES = {"quality": quality_suite, "broad": broad_suite}
PEERS: dict[str, Callable[[Any], np.ndarray]] = {"openTSNE": open_tsne, "UMAP": umap}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suite", choices=SUITES, default="quality")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # of small sets, and graphs in several pieces
    contenders = {"l1core": ours} | ({} if arguments.no_peers else PEERS)
    for draw in contenders.values():
        draw(points(arguments.folder, "digits")[:300])
    heading("set", *(f"{name}, {unit}" for unit in ("purity", "s") for name in contenders), "movement")
    purities, times, movements = [], [], []
    for name, X, Z, y in SUITES[arguments.suite](arguments.folder):
        runs = [
            best_time(partial(draw, X if draw is ours else Z), enough=1.0) for draw in contenders.values()
        ]
        purities.append([purity(xy, y) for _, xy in runs])
        times.append([seconds for seconds, _ in runs])
        movements.append(movement(X))
        row(name, *purities[-1], *times[-1], movements[-1])
    row(
        "**mean**",
        *np.mean(purities, axis=0),
        *map(geometric_mean, zip(*times, strict=True)),
        np.mean(movements),
    )
    if not arguments.no_peers:
        gain = np.mean([own - max(peers) for own, *peers in purities])
        speed = geometric_mean(min(peers) / own for own, *peers in times)
        print(
            f"\nBeside the better peer on each set: {gain:+.1f} points of purity, {speed:.1f} times as fast."
        )


if __name__ == "__main__":
    main()
