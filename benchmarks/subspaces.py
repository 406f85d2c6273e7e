"""What the rule for clean subspaces gains where it should apply, and costs where it should not, as a Markdown table.

    python benchmarks/subspaces.py [--sets 60] [--seed 2]

Each set is drawn with its own size, width, number of classes and noise.
"""

import argparse
import warnings
from unittest.mock import patch

import numpy as np
from broad import measure
from numpy.random import Generator
from sklearn.datasets import make_blobs

from l1core import SpectralClustering
from l1core.learn.propagation import propagate

DRAWS = 4


def union(y: np.ndarray, rng: Generator) -> np.ndarray:
    """A random subspace of 2 to 13 dimensions a class, within a span that is 1.5 to 5 times as large."""
    rank = rng.integers(2, 14)
    bases = np.linalg.qr(rng.normal(size=(y.max() + 1, int(rank * rng.uniform(1.5, 5)), rank))).Q
    return embedded(np.einsum("nsr,nr->ns", bases[y], rng.normal(size=(len(y), rank))), rng)


def domes(y: np.ndarray, rng: Generator) -> np.ndarray:
    """A matte dome with its own bumps a class, in 24 x 24 pixels, under one distant light in a random direction."""
    ticks = np.linspace(-1, 1, 24)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    dome = np.sqrt(np.maximum(1 - np.sum(grid**2, axis=-1), 0))
    lights = np.column_stack([rng.normal(0, rng.uniform(0.3, 0.6), (len(y), 2)), np.ones(len(y))])
    X = np.empty((len(y), dome.size))
    for label in np.unique(y):
        bumps = np.exp(-np.sum((grid[:, :, None] - rng.uniform(-0.7, 0.7, (10, 2))) ** 2, axis=-1) / 0.08)
        slopes = np.gradient(dome + bumps @ rng.normal(0, 0.08, 10), ticks, ticks)
        normals = np.stack([*slopes, np.ones_like(dome)])
        normals *= (dome > 0) / np.linalg.norm(normals, axis=0)
        X[y == label] = np.maximum(lights[y == label] @ normals.reshape(3, -1), 0)
    return X


def clusters(y: np.ndarray, rng: Generator) -> np.ndarray:
    """Gaussian clusters that share one subspace of 3 to 54 dimensions."""
    rank = int(np.exp(rng.uniform(1.1, 4)))
    spread, seed = rng.uniform(1, 2.5) * rank**0.25, rng.integers(10_000)
    X, _ = make_blobs(np.bincount(y), rank, cluster_std=spread, shuffle=False, random_state=seed)
    return embedded(X, rng)


def surfaces(y: np.ndarray, rng: Generator) -> np.ndarray:
    """Parallel strips of a plane, bent into 200 dimensions by random waves."""
    plane = np.column_stack([rng.uniform(0, 3, len(y)), rng.normal(0.5 * y, 0.05)])
    return np.cos(plane @ rng.normal(0, rng.uniform(1, 5), (2, 200)) + rng.uniform(0, 2 * np.pi, 200))


def embedded(X: np.ndarray, rng: Generator) -> np.ndarray:
    return X @ np.linalg.qr(rng.normal(size=(rng.choice([80, 200, 500]), X.shape[1]))).Q.T


def scores(X: np.ndarray, y: np.ndarray) -> list[float]:
    """Propagation from 3 labels a class, clustering, and the mean degree."""
    model = SpectralClustering(int(y.max()) + 1).fit(X)
    few, _, clustering = measure(y, lambda given: propagate(model.graph_, given).labels, model.labels_, DRAWS)
    return [100 * few, 100 * clustering, model.affinity_matrix_.nnz / len(y)]


def scores_without_the_rule(X: np.ndarray, y: np.ndarray) -> list[float]:
    with patch("l1core.graphs.subspaces.LITTLE", 0):
        return scores(X, y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sets", type=int, default=60)
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # of graphs in several pieces
    print("| data | sets changed | without the rule | with it | largest loss |\n|---|--:|--:|--:|--:|")
    for generate in (union, domes, clusters, surfaces):
        rng, results = np.random.default_rng(arguments.seed), []
        for _ in range(arguments.sets):
            y = np.repeat(np.arange(rng.integers(2, 11)), rng.integers(40, 120))
            X = generate(y, rng)
            X = rng.normal(X, rng.choice([0, 0.01, 0.03, 0.06]) * X.std())
            results.append([scores_without_the_rule(X, y), scores(X, y)])
        before, after = np.swapaxes(results, 0, 1)
        means = (" / ".join(f"{mean:.1f}" for mean in part.mean(axis=0)) for part in (before, after))
        changed, loss = (before != after).any(axis=1).sum(), (before - after)[:, :2].max(initial=0)
        print(f"| {generate.__name__} | {changed} | {' | '.join(means)} | {loss:.1f} |", flush=True)


if __name__ == "__main__":
    main()
