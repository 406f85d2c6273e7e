"""The objects. Each is a list of surfaces that fits in the camera's view."""

import numpy as np

from l1core.data.pictures.surfaces import ball, box, lathe, tube

Model = list[np.ndarray]


def teapot() -> Model:
    body = lathe([(0, -0.5), (0.5, -0.5), (0.68, -0.2), (0.58, 0.2), (0.38, 0.36), (0.38, 0.36), (0, 0.46)])
    spout = tube([(0.45, -0.25, 0.18), (0.76, -0.15, 0.12), (0.76, 0.2, 0.08), (0.94, 0.33, 0.06)])
    handle = tube([(-0.5, 0.2, 0.07), (-0.9, 0.32, 0.07), (-0.94, -0.1, 0.07), (-0.55, -0.3, 0.07)])
    return [body, spout, handle, ball((0, 0.53, 0), 0.11)]


def mug() -> Model:
    outside = [(0, -0.58), (0.48, -0.58), (0.52, -0.5), (0.52, 0.5), (0.52, 0.58)]
    inside = [(0.42, 0.58), (0.42, 0.5), (0.42, -0.2)]
    handle = tube([(0.5, 0.32, 0.08), (0.98, 0.42, 0.08), (0.98, -0.3, 0.08), (0.5, -0.36, 0.08)])
    return [part - (0.14, 0, 0) for part in (lathe(outside + inside), handle)]


def duck() -> Model:
    body = ball((-0.03, -0.3, 0), (0.68, 0.42, 0.5))
    wings = ball((-0.1, -0.24, 0), (0.4, 0.23, 0.6))
    tail = tube([(-0.35, -0.28, 0.3), (-0.68, -0.15, 0.19), (-0.85, 0.2, 0.02)])
    head = ball((0.28, 0.38, 0), 0.34)
    beak = ball((0.66, 0.32, 0), (0.24, 0.08, 0.18))
    eyes = [ball((0.42, 0.48, side), 0.06) for side in (-0.27, 0.27)]
    return [body, wings, tail, head, beak, *eyes]


def pawn() -> Model:
    foot = [(0.55, -0.76), (0.58, -0.56), (0.4, -0.5), (0.4, -0.5)]
    stem = [(0.2, -0.25), (0.15, 0.2)]
    return [lathe(foot + stem), ball((0, 0.2, 0), (0.36, 0.07, 0.36)), ball((0, 0.57, 0), 0.3)]


def vase() -> Model:
    outside = [(0.3, -0.84), (0.3, -0.76), (0.6, -0.3), (0.6, 0.1), (0.18, 0.36), (0.2, 0.62), (0.4, 0.78)]
    inside = [(0.3, 0.8), (0.12, 0.6)]
    return [lathe(outside + inside)]


def ring() -> Model:
    angle = np.linspace(0, 2 * np.pi, 200)
    return [tube([(0.56 * np.cos(a), 0.56 * np.sin(a), 0.23) for a in angle])]


def cube() -> Model:
    return box((0, 0, 0), (0.54, 0.54, 0.54), 0.09)


def mushroom() -> Model:
    cap = lathe([(0, 0.72), (0.4, 0.7), (0.76, 0.35), (0.8, 0.1), (0.2, 0.12)])
    return [cap, lathe([(0.18, 0.15), (0.2, -0.2), (0.34, -0.7), (0, -0.78)])]


def chair() -> Model:
    seat = box((0, -0.12, 0), (0.44, 0.08, 0.44))
    back = box((-0.37, 0.5, 0), (0.07, 0.26, 0.44))
    front_legs = [
        tube([(0.34, -0.78, 0.07), (0.34, -0.15, 0.08)]) + np.array([0, 0, z]) for z in (-0.34, 0.34)
    ]
    rear_legs = [
        tube([(-0.37, -0.78, 0.07), (-0.37, 0.3, 0.07)]) + np.array([0, 0, z]) for z in (-0.34, 0.34)
    ]
    return [*seat, *back, *front_legs, *rear_legs]


def car() -> Model:
    body = box((0, -0.1, 0), (0.88, 0.2, 0.4), 0.14)
    cabin = box((-0.24, 0.22, 0), (0.44, 0.26, 0.34), 0.14)
    wheels = [ball((x, -0.3, z), (0.23, 0.23, 0.1)) for x in (-0.52, 0.52) for z in (-0.42, 0.42)]
    lamps = [ball((0.85, -0.04, z), 0.09) for z in (-0.22, 0.22)]
    return [*body, *cabin, *wheels, *lamps]
