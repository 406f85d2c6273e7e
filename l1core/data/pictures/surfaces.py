"""Curved surfaces as fine grids of points, each an array (U, V, 3). x is to the right, y up and z towards the viewer."""

from collections.abc import Sequence

import numpy as np

# Neighbouring points are at most about this far apart, so that every ray of the camera meets one.
STEP = 0.02

Corners = Sequence[Sequence[float]]


def lathe(profile: Corners) -> np.ndarray:
    """Turn a profile of (radius, y) corners about the vertical axis."""
    radius, y = _curve(profile).T[:, :, None]
    angle = _angles(radius.max())
    return np.stack(np.broadcast_arrays(radius * np.cos(angle), y, radius * np.sin(angle)), axis=-1)


def tube(path: Corners) -> np.ndarray:
    """Sweep a circle along a path of (x, y, radius) corners."""
    x, y, radius = _curve(path).T[:, :, None]
    heading = np.arctan2(np.gradient(y, axis=0), np.gradient(x, axis=0))
    angle = _angles(radius.max())
    aside = radius * np.cos(angle)
    return np.stack(
        [x - aside * np.sin(heading), y + aside * np.cos(heading), radius * np.sin(angle)], axis=-1
    )


def ball(centre: Sequence[float], radii: Sequence[float] | float) -> np.ndarray:
    """An ellipsoid."""
    around = _angles(np.max(radii))
    down = around[: len(around) // 2 + 1, None]
    x, y, z = np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)
    return np.add(centre, np.multiply(radii, np.stack(np.broadcast_arrays(x, y, z), axis=-1)))


def box(centre: Sequence[float], half_sides: Sequence[float], rounding: float = 0.06) -> list[np.ndarray]:
    """The six faces of a box whose edges are rounded with this radius."""
    ticks = [np.linspace(-half, half, int(2 * half / STEP) + 2) for half in half_sides]
    core, faces = np.subtract(half_sides, rounding), []
    for axis, half in enumerate(half_sides):
        for end in (-half, half):
            flat = np.stack(np.meshgrid(*ticks[:axis], end, *ticks[axis + 1 :]), axis=-1).squeeze()
            nearest = np.clip(flat, -core, core)
            outwards = (flat - nearest) / np.linalg.norm(flat - nearest, axis=-1, keepdims=True)
            faces.append(centre + nearest + rounding * outwards)
    return faces


def normals(surface: np.ndarray) -> np.ndarray:
    """The unit normal at each point, on either side of the surface; 0 at a pole."""
    across = np.cross(np.gradient(surface, axis=0), np.gradient(surface, axis=1))
    return across / np.maximum(np.linalg.norm(across, axis=-1, keepdims=True), 1e-12)


def _curve(corners: Corners) -> np.ndarray:
    """Round the corners off by Chaikin's rule, and return evenly spaced points. A repeated corner stays sharp."""
    points = np.array(corners, float)
    for _ in range(4):
        cuts = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], axis=1) / 4
        points = np.vstack([points[0], *cuts, points[-1]])
    length = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    even = np.linspace(0, length[-1], int(length[-1] / STEP) + 2)
    return np.column_stack([np.interp(even, length, column) for column in points.T])


def _angles(radius: float) -> np.ndarray:
    return np.linspace(0, 2 * np.pi, 2 * int(np.pi * radius / STEP) + 9)
