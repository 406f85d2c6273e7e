"""The exact L1 graph beside its peers: python benchmarks/speed.py DATA_FOLDER [--shapes | --gaussian]"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from peers import PEERS, Timed, gaussian_kernel, spams_gaussian
from suite import LAMS, SPEED_SUITE, best_time, geometric_mean, heading, points, row

from l1core import LassoGraph, Recipe, lasso_graph
from l1core.lasso.design import standardise
from l1core.neighbors.search import local_widths

Cell = tuple[str, np.ndarray, float]
SAMPLED, SAMPLE = ("usps", "mnist5k"), 1500


def sets(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    yield from ((name, points(folder, name)) for name in SPEED_SUITE)
    for name in SAMPLED:
        X = points(folder, name)
        yield f"{name}, {SAMPLE:,} points", X[np.random.default_rng(0).permutation(len(X))[:SAMPLE]]


def suite(folder: Path) -> Iterator[Cell]:
    return ((name, X, lam) for name, X in sets(folder) for lam in LAMS)


def other_shapes(folder: Path) -> Iterator[Cell]:
    """Shapes that the engine was not tuned on."""
    rng, isolet = np.random.default_rng(0), points(folder, "isolet1")
    wide = rng.normal(size=(600, 40)) @ rng.normal(size=(40, 20_000)) + 3 * rng.normal(size=(600, 20_000))
    yield "very wide, 600 x 20,000", wide, 0.1
    yield "very narrow, 10,000 x 6", rng.normal(size=(10_000, 6)), 0.1
    yield "many duplicates, 6,000 x 617", isolet[rng.integers(0, len(isolet), 6000)], 0.1
    yield "200 points x 617", isolet[rng.permutation(len(isolet))[:200]], 0.1
    yield "tiny λ, digits", points(folder, "digits"), 0.001
    yield "noise, 3,000 x 100", rng.normal(size=(3000, 100)), 0.1


def objective_gap(objectives: Callable[[np.ndarray], np.ndarray], graph: LassoGraph, peer: Timed) -> float:
    """The largest difference in objective, over the nodes for which the peer had our neighbours to choose."""
    weights = graph.coefficients[peer.nodes].toarray()
    fair = ~weights[:, peer.nodes].any(axis=1) if peer.held_out else np.ones(len(weights), bool)
    ours, theirs = objectives(weights), objectives(peer.weights)
    assert (ours <= theirs + 1e-9).all(), "a peer found a lower objective"
    return float(abs(ours - theirs)[fair].max(initial=0))


def linear_objectives(Z: np.ndarray, lam: float, nodes: np.ndarray, w: np.ndarray) -> np.ndarray:
    return ((Z[nodes] - w @ Z) ** 2).sum(axis=1) / 2 + lam * abs(w).sum(axis=1)


def kernel_objectives(K: np.ndarray, lam: float, l2: float, nodes: np.ndarray, w: np.ndarray) -> np.ndarray:
    return (w * ((w @ K + l2 * w) / 2 - K[nodes]) + lam * abs(w)).sum(axis=1)


def timed_graph(X: np.ndarray, lam: float, **settings: Any) -> tuple[float, LassoGraph]:
    build = partial(lasso_graph, X, lam, **settings)
    assert build().violation <= 1e-6
    return best_time(build)


def linear(cells: Iterator[Cell]) -> Iterator[float]:
    heading("data", "λ", "l1core, s", *PEERS, "speed-up", "objectives differ by")
    for name, X, lam in cells:
        (seconds, graph), Z = timed_graph(X, lam, kernel="linear"), standardise(X)
        peers = [peer(Z, lam) for peer in PEERS.values()]
        gap = max(
            objective_gap(partial(linear_objectives, Z, lam, peer.nodes), graph, peer) for peer in peers
        )
        ratio = min(peer.seconds for peer in peers) / seconds
        row(name, lam, seconds, *(peer.seconds for peer in peers), f"{ratio:.1f}x", f"{gap:.0e}")
        yield ratio


def gaussian(folder: Path) -> Iterator[float]:
    """The default lambda and ridge, but the median width for all nodes, since SPAMS needs one kernel matrix."""
    heading("data", "λ", "l1core, s", "SPAMS best case", "speed-up", "objectives differ by")
    for name, X in sets(folder):
        sigma = float(np.median(local_widths(X)))
        recipe = Recipe(sigma=sigma).resolve(X)
        lam, l2 = float(recipe.lam), float(recipe.l2)
        (seconds, graph), peer = timed_graph(X, lam, sigma=sigma), spams_gaussian(X, sigma, lam, l2)
        gap = objective_gap(
            partial(kernel_objectives, gaussian_kernel(X, sigma), lam, l2, peer.nodes), graph, peer
        )
        row(name, lam, seconds, peer.seconds, f"{peer.seconds / seconds:.1f}x", f"{gap:.0e}")
        yield peer.seconds / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--shapes", action="store_true", help="run other shapes in place of the speed suite")
    instead.add_argument("--gaussian", action="store_true", help="use the Gaussian kernel")
    arguments = parser.parse_args()
    cells = (other_shapes if arguments.shapes else suite)(arguments.folder)
    ratios = list(gaussian(arguments.folder) if arguments.gaussian else linear(cells))
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}x the fastest peer; least {min(ratios):.1f}x.")


if __name__ == "__main__":
    main()
