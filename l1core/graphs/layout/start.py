"""Where the nodes start."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from l1core._numeric.work import report
from l1core.linalg.components import components_by_size, means_by_group

PIVOTS = 12
JITTER = 0.01


def as_reference(init: Any, n: int) -> np.ndarray:
    """Return ``init`` as floats, or raise ValueError unless it is a finite position for each of ``n`` nodes."""
    try:
        reference = np.asarray(init).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise ValueError(f"init must be an array of real numbers: {error}.") from error
    if reference.shape != (n, 2):
        raise ValueError(f"init must have shape ({n}, 2), a position for each node, not {reference.shape}.")
    if not np.isfinite(reference).all():
        raise ValueError("init holds NaN or infinite values.")
    return reference


def own_reference(springs: sparse.csr_matrix, rng: np.random.Generator) -> np.ndarray:
    """Unfold each component by its nodes' hops from a few pivots, and give it a place of its own."""
    component = components_by_size(springs)
    sizes = np.bincount(component)
    starts = sizes.cumsum() - sizes
    hops, nearest = np.empty((len(component), PIVOTS)), np.full(len(component), np.inf)
    for pivot in range(PIVOTS):
        report()
        farthest = np.lexsort((-nearest, component))[starts]
        hops[:, pivot] = csgraph.dijkstra(springs, indices=farthest, unweighted=True, min_only=True)
        nearest = np.minimum(nearest, hops[:, pivot])
    squares = hops**2 - (hops**2).mean(axis=1, keepdims=True)
    squares -= means_by_group(squares, component)[component]
    xy = np.zeros((len(component), 2))
    for members in np.split(np.argsort(component, kind="stable"), starts[1:])[: (sizes > 1).sum()]:
        xy[members] = np.linalg.svd(squares[members], full_matrices=False)[0][:, :2] * len(members) / 2
    # A sunflower spiral, with the largest component in the middle.
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(len(sizes))
    radius = 2 * np.sqrt(starts)
    return xy + (radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]))[component]


def starting_positions(reference: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Centre the reference at a typical radius of 1, draw its outliers in, and part nodes that coincide."""
    xy = reference / (np.abs(reference).max() or 1)
    xy -= np.median(xy, axis=0)
    radius = np.hypot(*xy.T)
    if (away := radius > 0).any():
        xy[away] *= (np.arcsinh(radius[away] / np.median(radius[away])) / radius[away])[:, None]
    return xy + rng.normal(scale=JITTER, size=xy.shape)
