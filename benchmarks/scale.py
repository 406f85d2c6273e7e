"""Large graphs, sweeps and the cluster: python benchmarks/scale.py DATA_FOLDER [PART...]"""

import argparse
import resource
from functools import partial
from pathlib import Path

import numpy as np
from suite import SPEED_SUITE, best_time, heading, large_set, points, row

from l1core import lasso_graph, lasso_graphs
from l1core.data.catalogue import load


def product(X: np.ndarray) -> None:
    """X X' in float32 at the cost of the symmetric routine: one triangle, in tiles that are not kept."""
    Z, tile = X.astype(np.float32), np.empty((2000, 2000), np.float32)
    for i in range(0, len(Z), 2000):
        for j in range(i, len(Z), 2000):
            np.matmul(Z[i : i + 2000], Z[j : j + 2000].T, out=tile)


def large(folder: Path) -> None:
    X = large_set(folder)
    lasso_graph(X[:9000], 0.25, kernel="linear", memory=0)
    seconds, graph = best_time(partial(lasso_graph, X, 0.25, kernel="linear"), 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    floor, _ = best_time(partial(product, X), 1)
    heading("70,000 x 784, λ = 0.25", "one float32 X X', s", "ratio", "peak GB beyond the input", "violation")
    row(f"{seconds:.1f} s", floor, seconds / floor, (peak - X.nbytes) / 1e9, f"{graph.violation:.0e}")


def local(_: Path) -> None:
    heading("100,000 points, Gaussian kernel, defaults", "seconds", "edges a point", "violation")
    sets = {name: load(name, size=100_000).X for name in ("moons", "blobs", "rings")}
    for name, X in (sets | {"uniform cube": np.random.default_rng(0).random((100_000, 3))}).items():
        lasso_graph(X[:100], kernel="gaussian")
        seconds, graph = best_time(partial(lasso_graph, X, kernel="gaussian"))
        row(f"{name}, {X.shape[1]}-D", seconds, graph.coefficients.nnz / len(X), f"{graph.violation:.0e}")


def dense(folder: Path) -> None:
    """Wide points. Noise is the worst case: all its points are about equally near, and each gets many edges."""
    heading("Gaussian kernel, defaults", "seconds", "edges a point", "violation")
    noise = np.random.default_rng(0).normal(size=(10_000, 784))
    for name, X in (("mnist10k", points(folder, "mnist10k")), ("noise", noise[:1000]), ("noise", noise)):
        lasso_graph(X[:100], kernel="gaussian")
        seconds, graph = best_time(partial(lasso_graph, X, kernel="gaussian"), enough=5)
        row(f"{name}, {len(X):,} x 784", seconds, graph.coefficients.nnz / len(X), f"{graph.violation:.0e}")


def sweeps(folder: Path) -> None:
    heading("20 values of λ from 0.5 to 0.03", "sweep, s", "one solve at 0.03, s", "ratio")
    for name in SPEED_SUITE:
        X = points(folder, name)
        cold, _ = best_time(partial(lasso_graph, X, 0.03, kernel="linear"))
        seconds, _ = best_time(partial(lasso_graphs, X, np.geomspace(0.5, 0.03, 20), kernel="linear"))
        row(name, seconds, cold, seconds / cold)


def cluster(folder: Path) -> None:
    from distributed import Client

    heading("λ = 0.25", "two threads, s", "two Dask workers, s", "largest difference")
    X = large_set(folder)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        lasso_graph(X[:9000], 0.25, kernel="linear", memory=0, client=client)
        for size in (17_500, 35_000):
            build = partial(lasso_graph, X[:size], 0.25, kernel="linear")
            (here, ours), (there, theirs) = best_time(build, 1), best_time(partial(build, client=client), 1)
            row(f"{size:,} x 784", here, there, f"{abs(ours.coefficients - theirs.coefficients).max():.0e}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, local, dense, sweeps, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"any of {', '.join(parts)}")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.folder)
