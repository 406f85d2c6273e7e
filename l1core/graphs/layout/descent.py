"""Moving the nodes until the pulls and pushes on them balance.

Positions are float32 of shape (2, N), in the units of t-SNE's kernel q = 1 / (1 + d²). Nothing here is random, and
the number of steps is fixed, so similar graphs take similar courses.
"""

import math

import numpy as np
from scipy import sparse

from l1core._numeric.work import report
from l1core.graphs.layout.packing import Components, frame
from l1core.graphs.layout.repulsion import Repulsion
from l1core.graphs.layout.springs import Attraction

# The steps in which groups gather, the picture unfolds, and it comes to rest.
GATHERING, UNFOLDING, RESTING = 40, 150, 40
# While groups gather, the picture is held at this root mean square radius.
GATHERED_RADIUS = 2.0
# Attraction counts so many times more than in plain t-SNE. At the end this leaves room between groups.
FIRST_EXAGGERATION, MOST_EXAGGERATION, LAST_EXAGGERATION = 4.0, 60.0, 1.8
# The strengths of the far-reaching push that spaces groups evenly, and of the pull towards the guide.
SPACING, TETHER = 0.65, 0.2
MOMENTUM, LONGEST_STEP = 0.8, 3.0
# Stretched springs go slack, and a node's step is sized as if it had at least this stiffness.
LEAST_STIFFNESS = 0.05
# t-SNE divides its push by the mean sum of q. Without this floor, nodes that have no edges would never stop.
LEAST_CROWDING = 0.1
# In one step, pressure changes the exaggeration and the picture's size by at most these shares.
MOST_TIGHTENING, MOST_GROWTH = 0.2, 0.05


def descend(springs: sparse.csr_matrix, guide: np.ndarray) -> np.ndarray:
    """Return the positions at which the nodes come to rest, starting from the guide and loosely tied to it."""
    nodes, components = _Nodes(springs, guide), Components(springs)
    steps = GATHERING + UNFOLDING + RESTING

    # Exaggerate attraction as much as the graph bears without shrinking: little for a tangle, much for thin rings.
    strongest = FIRST_EXAGGERATION
    for step in range(GATHERING):
        report(step / steps)
        components.part(nodes.xy)
        nodes.xy *= GATHERED_RADIUS / nodes.radius()
        pressure = nodes.move(strongest, squareness=0.0, rate=1.0)
        strongest = min(strongest * _response(pressure, MOST_TIGHTENING), MOST_EXAGGERATION)

    weakest = min(LAST_EXAGGERATION, strongest / 2)
    for step in range(UNFOLDING + RESTING):
        report((GATHERING + step) / steps)
        unfolded, rate = min(step / UNFOLDING, 1.0), min(1 - (step - UNFOLDING) / RESTING, 1.0)
        if unfolded < 0.5:
            components.part(nodes.xy)
        pressure = nodes.move(strongest * (weakest / strongest) ** unfolded, squareness=unfolded, rate=rate)
        # Node by node the picture would grow too slowly, and rings would buckle for want of room.
        nodes.xy *= _response(rate * pressure, MOST_GROWTH)
    return nodes.xy


def _response(pressure: float, limit: float) -> float:
    """A factor that is above 1 under an outward pressure, and below it under an inward one."""
    return 1 + min(max(pressure / 2, -limit), limit)


class _Nodes:
    """The nodes' positions and velocities, and the forces on them."""

    def __init__(self, springs: sparse.csr_matrix, guide: np.ndarray) -> None:
        self.n = springs.shape[0]
        self.xy, self.velocity = guide.copy(), np.zeros_like(guide)
        self.guide = guide / self.radius()
        # Isolated nodes would otherwise outrun the rest, and crowd it into the middle.
        self.least_stiffness = np.where(np.diff(springs.indptr), LEAST_STIFFNESS, 1).astype(np.float32)
        self.attraction, self.repulsion = Attraction(springs), Repulsion(self.n)

    def radius(self) -> float:
        return math.sqrt(np.vdot(self.xy, self.xy) / self.n)

    def move(self, exaggeration: float, squareness: float, rate: float) -> float:
        """Take a step. Return the pressure, the mean of force · position, which is positive if they would spread."""
        xy, n = self.xy, self.n
        xy -= xy.sum(axis=1, keepdims=True) / n
        pull, pull_stiffness = self.attraction(xy)
        near_push, far_push, crowding = self.repulsion(xy)
        radius, spacing = self.radius(), far_push * (SPACING / n)
        inward = frame(xy, float(np.vdot(spacing, xy)) / n, squareness)
        tether = TETHER / (1 + radius**2)

        force = exaggeration * pull + near_push / (float(crowding.sum()) / n + LEAST_CROWDING) + spacing
        force += (tether * radius) * self.guide - (inward + tether) * xy
        # Dividing by its own stiffness gives a hub and a leaf each the step that suits it. The wall's
        # pull grows as the fifth power.
        stiffness = exaggeration * (pull_stiffness + self.least_stiffness) + (5 * inward + tether)
        self.velocity = (MOMENTUM * self.velocity + rate * force / stiffness).clip(
            -LONGEST_STEP, LONGEST_STEP
        )
        pressure = float(np.vdot(force, xy)) / n
        xy += self.velocity
        return pressure
