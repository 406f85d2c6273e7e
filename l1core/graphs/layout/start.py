"""Where the nodes start: a reference, given or made from the graph, and the guide that is smoothed from it."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from l1core._numeric.work import report
from l1core.linalg.components import components_by_size, means_by_group
from l1core.linalg.laplacian import degrees, reciprocal, rescaled
from l1core.linalg.sparse_kernels import arrays, conjugate_gradients

PIVOTS = 12
# The guide is the reference times (L + shift)^-1, so many times over, for the springs' Laplacian L.
SMOOTHINGS, LEAST_SHIFT, MOST_SHIFT = 4, 3e-4, 0.05
# A solve that stops at either of these has smoothed enough for a start.
TOLERANCE, MOST_ITERATIONS = 1e-4, 75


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


def own_reference(springs: sparse.csr_matrix) -> np.ndarray:
    """Unfold each component by its nodes' hops from a few pivots, and give it a place of its own."""
    component = components_by_size(springs)
    sizes = np.bincount(component)
    starts = sizes.cumsum() - sizes
    hops, nearest = np.empty((len(component), PIVOTS)), np.full(len(component), np.inf)
    for pivot in range(PIVOTS):
        report(pivot / PIVOTS)
        farthest = np.lexsort((-nearest, component))[starts]
        hops[:, pivot] = csgraph.dijkstra(springs, indices=farthest, unweighted=True, min_only=True)
        nearest = np.minimum(nearest, hops[:, pivot])
    squares = hops**2 - (hops**2).mean(axis=1, keepdims=True)
    squares -= means_by_group(squares, component)[component]
    xy = np.zeros((len(component), 2))
    for members in np.split(np.argsort(component, kind="stable"), starts[1:])[: (sizes > 2).sum()]:
        report(1.0)
        xy[members] = np.linalg.svd(squares[members], full_matrices=False)[0][:, :2] * len(members) / 2
    # A sunflower spiral, with the largest component in the middle.
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(len(sizes))
    radius = 2 * np.sqrt(starts)
    return xy + (radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]))[component]


def make_guide(springs: sparse.csr_matrix, reference: np.ndarray) -> np.ndarray:
    """Return the reference smoothed over the graph, as float32 of shape (2, N).

    A group's nodes then start together, near their mean place in the reference. Unlike eigenvectors, which smooth in
    the same way, the result cannot flip or trade places when the graph changes a little.
    """
    A = springs.astype(float)
    degree, component = degrees(A), components_by_size(A)
    places = _standardised(reference / (np.abs(reference).max() or 1))
    for done in range(SMOOTHINGS):
        report(done / SMOOTHINGS)
        # The shift follows the roughness that is left, so that the slow loops of a long ring are smoothed out too.
        within = places - means_by_group(places, component)[component]
        roughness = np.vdot(within, degree[:, None] * within - A @ within) / (np.vdot(within, within) or 1)
        scale = (degree + np.clip(2 * roughness, LEAST_SHIFT, MOST_SHIFT)) ** -0.5
        system, right = arrays(rescaled(A, scale, scale)), scale[:, None] * (places - places.mean(axis=0))
        places = scale[:, None] * conjugate_gradients(system, right, TOLERANCE, MOST_ITERATIONS)[0]
    return _standardised(places).T.astype(np.float32, order="C")


def _standardised(places: np.ndarray) -> np.ndarray:
    """Centre points of the plane, at a typical radius of 1 and with the outliers drawn in."""
    places = places - np.median(places, axis=0)
    radii = np.hypot(*places.T)
    if not radii.any():
        return places
    drawn_in = np.arcsinh(radii / max(np.median(radii[radii > 0]), 1e-12 * radii.max()))
    return places * (drawn_in * reciprocal(radii))[:, None]
