"""The exact L1 graph beside its peers: python benchmarks/speed.py DATA_FOLDER [--shapes]"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from peers import PEERS, Timed
from suite import LAMS, SPEED_SUITE, best_time, geometric_mean, heading, points, row

from l1core import lasso_graph
from l1core.lasso.design import standardise

Cell = tuple[str, np.ndarray, float]


def suite(folder: Path) -> Iterator[Cell]:
    return ((name, points(folder, name), lam) for name in SPEED_SUITE for lam in LAMS)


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


def objective_gap(Z: np.ndarray, lam: float, ours: np.ndarray, peer: Timed) -> float:
    """The largest difference in objective, over the nodes for which the peer had our neighbours to choose."""
    fair = ~ours[:, peer.nodes].any(axis=1) if peer.held_out else np.ones(len(ours), bool)
    values = [
        ((Z[peer.nodes] - w @ Z) ** 2).sum(axis=1) / 2 + lam * abs(w).sum(axis=1)
        for w in (ours, peer.weights)
    ]
    assert (values[0] <= values[1] + 1e-9).all(), "a peer found a lower objective"
    return float(abs(values[0] - values[1])[fair].max(initial=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shapes", action="store_true", help="run other shapes in place of the speed suite")
    arguments, ratios = parser.parse_args(), []
    heading("data", "λ", "l1core, s", *PEERS, "speed-up", "objectives differ by")
    for name, X, lam in (other_shapes if arguments.shapes else suite)(arguments.folder):
        build = partial(lasso_graph, X, lam, kernel="linear")
        assert build().violation <= 1e-6
        seconds, graph = best_time(build)
        Z = standardise(X)
        peers = [peer(Z, lam) for peer in PEERS.values()]
        gap = max(objective_gap(Z, lam, graph.coefficients[peer.nodes].toarray(), peer) for peer in peers)
        ratios.append(min(peer.seconds for peer in peers) / seconds)
        row(name, lam, seconds, *(peer.seconds for peer in peers), f"{ratios[-1]:.1f}x", f"{gap:.0e}")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}x the fastest peer; least {min(ratios):.1f}x.")


if __name__ == "__main__":
    main()
