"""From surfaces to grey pictures. The camera sees the square from -1 to 1, along parallel rays."""

from typing import NamedTuple

import numpy as np

from l1core.data.pictures.surfaces import normals

# A picture is SIDE x SIDE pixels, each the mean of FINE x FINE rays.
SIDE, FINE = 32, 2
RAYS = SIDE * FINE
# The camera looks down by this angle.
TILT = np.radians(20)


class Solid(NamedTuple):
    """The points (3, P) of an object's surfaces, and their normals (P, 3)."""

    points: np.ndarray
    normals: np.ndarray


def solid(surfaces: list[np.ndarray]) -> Solid:
    points = np.vstack([surface.reshape(-1, 3) for surface in surfaces])
    return Solid(points.T.copy(), np.vstack([normals(surface).reshape(-1, 3) for surface in surfaces]))


def view(solid: Solid, turn: float) -> np.ndarray:
    """Return the normal (RAYS², 3) where each ray first meets the solid, turned by this angle; 0 where it misses."""
    rotation = _rotation(turn)
    x, y, z = rotation @ solid.points
    ray = _cell(-y) * RAYS + _cell(x)
    front = np.full(RAYS**2, -np.inf)
    np.maximum.at(front, ray, z)
    met = np.flatnonzero(z == front[ray])
    seen = np.zeros((RAYS**2, 3))
    seen[ray[met]] = solid.normals[met] @ rotation.T
    # The side that is seen faces the camera.
    return seen * np.sign(seen[:, 2:])


def ray_positions() -> np.ndarray:
    """The x and y of each ray, row by row from the top left."""
    centres = (2 * np.arange(RAYS) + 1) / RAYS - 1
    return np.stack(np.meshgrid(centres, -centres), axis=-1).reshape(-1, 2)


def pixels(brightness: np.ndarray) -> np.ndarray:
    """Average the brightness of the rays (..., RAYS²) into pictures (..., SIDE²)."""
    blocks = brightness.reshape(-1, SIDE, FINE, SIDE, FINE)
    return blocks.mean(axis=2).mean(axis=3).reshape(*brightness.shape[:-1], SIDE**2)


def _rotation(turn: float) -> np.ndarray:
    spin = [[np.cos(turn), 0, np.sin(turn)], [0, 1, 0], [-np.sin(turn), 0, np.cos(turn)]]
    tilt = [[1, 0, 0], [0, np.cos(TILT), -np.sin(TILT)], [0, np.sin(TILT), np.cos(TILT)]]
    return np.array(tilt) @ np.array(spin)


def _cell(position: np.ndarray) -> np.ndarray:
    return np.clip((position + 1) * (RAYS / 2), 0, RAYS - 1).astype(np.intp)
