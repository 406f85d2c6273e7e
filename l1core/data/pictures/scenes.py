"""Sets of pictures with known classes. The generators are called like those of `l1core.data.shapes`."""

from functools import cache

import numpy as np
from numpy.random import Generator

from l1core._numeric.work import report
from l1core.data.pictures import camera, models
from l1core.data.shapes import Points, on_circle, spread

# Each lit object, and the angle by which it is turned to show its best side.
LIT = {
    "teapot": (models.teapot, 0.0),
    "mug": (models.mug, 0.0),
    "duck": (models.duck, -0.3),
    "pawn": (models.pawn, 0.0),
    "vase": (models.vase, 0.0),
    "ring": (models.ring, 0.4),
    "cube": (models.cube, 0.65),
    "mushroom": (models.mushroom, 0.0),
}
# These look different from every side.
TURNING = {
    "teapot": models.teapot,
    "mug": models.mug,
    "duck": models.duck,
    "chair": models.chair,
    "car": models.car,
}

# The lamps stand in a circle of this radius, this far in front of the wall.
LAMPS, LAMP_RADIUS, LAMP_DISTANCE = 6, 1.1, 0.68
# The wall reflects this share of what the objects do.
WALL = 0.6
# The light that comes from all round, as a share of a lamp's at its brightest.
AMBIENT = 0.05


def objects(size: int, noise: float, rng: Generator) -> Points:
    """Matte objects on a wall, under six lamps that are dimmed at random for each picture.

    Light adds up, so the pictures of one object are weighted sums of the same six pictures: a subspace. The lamps
    change a picture more than the object does, so near pictures share their lighting.
    """
    y, _ = spread(size, (1,) * len(LIT), rng)
    # Under this Dirichlet distribution two or three lamps give most of the light.
    powers = rng.dirichlet(np.full(LAMPS, 0.5), size)
    X = np.vstack([powers[y == label] @ _under_each_lamp(name) for label, name in enumerate(LIT)])
    X /= X.max(axis=1, keepdims=True)
    return rng.normal(X, noise), y


def turntable(size: int, noise: float, rng: Generator) -> Points:
    """Matte objects that make one turn in equal steps under a fixed light, so that the pictures of each form a ring."""
    y, _ = spread(size, (1,) * len(TURNING), rng)
    light = np.array([-0.4, 0.6, 0.7])
    X = np.empty((size, camera.SIDE**2))
    for label, model in enumerate(TURNING.values()):
        # Standing off the axis keeps an object's front and back from looking alike.
        solid = camera.solid([0.87 * surface + (0, 0, 0.2) for surface in model()])
        rows = np.flatnonzero(y == label)
        turns = 2 * np.pi * (np.arange(len(rows)) + rng.random()) / len(rows)
        for row, turn in zip(rows, turns, strict=True):
            report(row / size)
            normal = camera.view(solid, turn)
            X[row] = camera.pixels(0.2 * normal.any(axis=1) + 0.8 * np.maximum(normal @ light, 0))
    return rng.normal(X, noise), y


@cache
def _under_each_lamp(name: str) -> np.ndarray:
    """An object's picture under each lamp alone. It is lit as a shallow relief, which casts no shadow."""
    model, turn = LIT[name]
    normal = camera.view(camera.solid(model()), turn)
    wall = ~normal.any(axis=1)
    normal[wall] = 0, 0, 1
    lamps = LAMP_RADIUS * on_circle(2 * np.pi * (np.arange(LAMPS) + 0.5) / LAMPS)
    aside = lamps[:, None] - camera.ray_positions()
    towards = np.dstack([aside, np.full(aside.shape[:2], LAMP_DISTANCE)])
    distance = np.linalg.norm(towards, axis=2)
    # Lambert's cosine law, and the inverse square law.
    cosine = np.maximum(np.einsum("lrk,rk->lr", towards, normal), 0) / distance
    return camera.pixels(np.where(wall, WALL, 1) * (AMBIENT + cosine * (LAMP_DISTANCE / distance) ** 2))
