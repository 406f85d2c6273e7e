"""Moving the nodes until the pulls and pushes on them balance.

Positions are float32 of shape (2, N), in the units of t-SNE's kernel q = 1 / (1 + d²). Nothing here is random, and
every force is continuous in the weights, so similar graphs take similar courses.
"""

import math

import numpy as np
from scipy import sparse

from l1core._numeric.work import report
from l1core.graphs.layout.packing import Components, frame
from l1core.graphs.layout.repulsion import Repulsion
from l1core.graphs.layout.springs import Attraction

# The steps in which groups gather, the picture unfolds, and it comes to rest.
GATHERING, UNFOLDING, RESTING = 50, 180, 40
# While groups gather, the picture is held at this root mean square radius.
GATHERED_RADIUS = 2.0
# Attraction counts so many times more than in plain t-SNE. At the end this leaves room between groups.
FIRST_EXAGGERATION, MOST_EXAGGERATION, LAST_EXAGGERATION = 4.0, 100.0, 2.0
# The strengths of the far-reaching push that spaces groups evenly, and of the pull towards the guide.
SPACING, TETHER = 0.3, 0.15
MOMENTUM, LONGEST_STEP = 0.85, 3.0
# A node without edges moves as if it had springs of this strength.
LEAST_STIFFNESS = 0.05
GROW = 0.6
BEAR = 2.0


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
        strongest = min(strongest * math.exp(min(max(pressure / 2, -0.2), 0.2)), MOST_EXAGGERATION)

    weakest = min(LAST_EXAGGERATION, strongest / BEAR)
    for step in range(UNFOLDING + RESTING):
        report((GATHERING + step) / steps)
        unfolded, rate = min(step / UNFOLDING, 1.0), min(1 - (step - UNFOLDING) / RESTING, 1.0)
        if unfolded < 0.5:
            components.part(nodes.xy)
        pressure = nodes.move(strongest * (weakest / strongest) ** unfolded, squareness=unfolded, rate=rate)
        # Node by node the picture would grow too slowly, and rings would buckle for want of room.
        nodes.xy *= 1 + rate * min(max(GROW * pressure, -0.05), 0.05)
    return nodes.xy


class _Nodes:
    """The nodes' positions and velocities, and the forces on them."""

    def __init__(self, springs: sparse.csr_matrix, guide: np.ndarray) -> None:
        self.n = springs.shape[0]
        self.xy, self.velocity = guide.copy(), np.zeros_like(guide)
        self.guide = guide / self.radius()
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

        force = exaggeration * pull + near_push * (n / float(crowding.sum())) + spacing
        force += (tether * radius) * self.guide - (inward + tether) * xy
        # Dividing by its own stiffness gives a hub and a leaf each the step that suits it.
        stiffness = exaggeration * (pull_stiffness + LEAST_STIFFNESS) + (5 * inward + tether)
        self.velocity = (MOMENTUM * self.velocity + rate * force / stiffness).clip(
            -LONGEST_STEP, LONGEST_STEP
        )
        pressure = float(np.vdot(force, xy)) / n
        xy += self.velocity
        return pressure
