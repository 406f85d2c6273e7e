"""Using the room well: a frame around the picture, components side by side, and no node hidden under another."""

import math

import numpy as np
from scipy import sparse

from l1core._numeric.work import report
from l1core.graphs.layout.repulsion import Repulsion
from l1core.linalg.components import components_by_size

# At most this share of the frame's force comes from its square wall, and the rest from a round bowl.
WALL_SHARE = 0.25
# Beyond this half width the wall also squeezes, or components would drift apart for ever.
FREE_WIDTH, SQUEEZE = 10.0, 0.1
# The largest components are kept this many root mean square radii apart.
PARTED_COMPONENTS, CLEARANCE = 50, 3.0
# Nodes push each other aside within about this share of the spacing that an even grid would have.
ELBOW_ROOM, ELBOW_STEPS, ELBOW_MOMENTUM = 0.08, 15, 0.6


def frame(xy: np.ndarray, pressure: float, squareness: float) -> np.ndarray:
    """Return each coordinate's pull to the centre, per unit of length, that holds in an outward ``pressure``.

    The frame grows with the picture, so a stray node ends at the rim of the rest and not far beyond it.
    """
    n, squares, share = xy.shape[1], xy * xy, WALL_SHARE * squareness
    fourths = squares * squares
    second, sixth = float(squares.sum()) / n, float(np.vdot(squares, fourths)) / n
    wall = share * pressure / sixth + SQUEEZE / (sixth + FREE_WIDTH**6)
    return wall * fourths + (1 - share) * pressure / second


class Components:
    """Keeps the components of a graph from lying across each other, where repulsion alone would lock them."""

    def __init__(self, springs: sparse.csr_matrix) -> None:
        component = components_by_size(springs)
        sizes = np.bincount(component)[:PARTED_COMPONENTS]
        self.sizes = sizes[sizes > 1]
        self.members = np.argsort(component, kind="stable")[: self.sizes.sum()]
        self.starts = self.sizes.cumsum() - self.sizes
        self.yielding = self.sizes / np.add.outer(self.sizes, self.sizes)

    def part(self, xy: np.ndarray) -> None:
        """Slide apart each two that overlap. The smaller one's radius counts, so it may stay in a gap of the other."""
        if len(self.sizes) < 2:
            return
        places = xy[0, self.members] + 1j * xy[1, self.members]
        centres = np.add.reduceat(places, self.starts) / self.sizes
        radii = np.sqrt(
            np.add.reduceat(abs(places - centres.repeat(self.sizes)) ** 2, self.starts) / self.sizes
        )
        between = np.subtract.outer(centres, centres)
        overlaps = np.maximum(CLEARANCE * np.minimum.outer(radii, radii) - abs(between), 0)
        # A quarter of the way at a time, since a component may be pushed by several.
        shifts = (np.sign(between) * overlaps * self.yielding).sum(axis=1).repeat(self.sizes) / 4
        xy[0, self.members] += shifts.real
        xy[1, self.members] += shifts.imag


def uncover(xy: np.ndarray, jitter: np.ndarray) -> np.ndarray:
    """Return the positions, on another scale, with heaps of nodes spread out so that each can be seen."""
    n = xy.shape[1]
    xy = xy * (math.sqrt(n) / (ELBOW_ROOM * float(np.ptp(xy)))) + jitter
    repulsion, velocity = Repulsion(n), np.zeros_like(xy)
    for step in range(ELBOW_STEPS):
        report(step / ELBOW_STEPS)
        push, _, crowding = repulsion(xy)
        velocity = ELBOW_MOMENTUM * velocity + push / (1 + crowding)
        xy += velocity
    return xy
