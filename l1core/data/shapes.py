"""Generated point sets with known classes.

Each generator takes the number of points, the standard deviation of the Gaussian noise and a random
generator, and returns the points (N, M) with their class numbers (N,), class after class.
"""

import numpy as np
from numpy.random import Generator

Points = tuple[np.ndarray, np.ndarray]


def moons(size: int, noise: float, rng: Generator) -> Points:
    """Two interleaved half circles of radius 1."""
    y, along = spread(size, (1, 1), rng)
    arc = on_circle(np.pi * along)
    X = np.where(y[:, None] == 0, arc, (1.0, 0.5) - arc)
    return rng.normal(X, noise), y


def circles(size: int, noise: float, rng: Generator) -> Points:
    """A circle of radius 0.5 inside one of radius 1."""
    y, along = spread(size, (3, 2), rng)
    return rng.normal((1 - y[:, None] / 2) * on_circle(2 * np.pi * along), noise), y


def spirals(size: int, noise: float, rng: Generator) -> Points:
    """Two arms of a turn and a quarter each, with points equally dense along them."""
    y, along = spread(size, (1, 1), rng)
    # Arc length grows as the square of the angle.
    turns = np.sqrt(0.25**2 + along * (1.5**2 - 0.25**2))
    return rng.normal(turns[:, None] * on_circle(2 * np.pi * turns + np.pi * y), noise), y


def blobs(size: int, noise: float, rng: Generator) -> Points:
    """A wide sparse Gaussian cloud, a middling one and a tight dense one; ``noise`` is the widest spread."""
    y, _ = spread(size, (3, 3, 4), rng)
    centres = np.array([[-3.0, 0.0], [2.4, 1.6], [2.0, -1.4]])
    spreads = np.array([1.0, 0.45, 0.18])
    return rng.normal(centres[y], noise * spreads[y, None]), y


def rings(size: int, noise: float, rng: Generator) -> Points:
    """Perpendicular rings of radius 3 in space, linked like a chain, their centres 3 apart."""
    y, along = spread(size, (322, 278), rng)
    u, v = 3 * on_circle(2 * np.pi * along).T
    return rng.normal(np.column_stack([u + 3 * y, v * (1 - y), v * y]), noise), y


def clouds(size: int, noise: float, rng: Generator) -> Points:
    """Two separate oblong clouds, several times as long as a Gaussian similarity with g = 0.2 reaches."""
    y, along = spread(size, (1, 1), rng)
    X = np.column_stack([14 * along + 3 * y, 9.0 * y + np.sin(np.pi * along) * (2 * y - 1)])
    return rng.normal(X, noise), y


def bands(size: int, noise: float, rng: Generator) -> Points:
    """Two long parallel bands in the positive quadrant, so that no dot product is negative."""
    y, along = spread(size, (56, 54), rng)
    X = np.outer(along, (16, 4)) + np.outer(y, (5, 6)) + np.array([13, 9])
    return np.abs(rng.normal(X, noise)), y


def subspaces(size: int, noise: float, rng: Generator) -> Points:
    """Five 6-dimensional subspaces through the origin of a 40-dimensional space.

    They share a span of 12 dimensions and so lie at small angles: a point's nearest neighbour is often in
    another subspace, while the few points that rebuild it are in its own.
    """
    count, rank, span, width = 5, 6, 12, 40
    y, _ = spread(size, (1,) * count, rng)
    bases = np.linalg.qr(rng.normal(size=(count, span, rank))).Q
    embedding = np.linalg.qr(rng.normal(size=(width, span))).Q
    X = np.einsum("nsr,nr->ns", bases[y], rng.normal(size=(size, rank))) @ embedding.T
    return rng.normal(X, noise), y


def spread(size: int, shares: tuple[int, ...], rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's class, in the given shares, and its position in [0, 1) within the class.

    One point falls in each equal stretch, because independent draws leave gaps that break a thin shape.
    """
    counts = np.diff(np.round(size * np.cumsum((0, *shares)) / sum(shares))).astype(int)
    along = np.concatenate([(np.arange(count) + rng.random(count)) / count for count in counts])
    return np.repeat(np.arange(len(shares)), counts), along


def on_circle(angle: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angle), np.sin(angle)])
