"""RLS and Laplacian RLS on one plot, as the weight of the graph rises."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from l1core.data.wording import rounded
from l1core.figures import style
from l1core.figures.plot import Key, Plot, Step
from l1core.figures.points import Map, class_keys, class_marker
from l1core.figures.propagation import GIVEN_KEY, hidden_accuracy
from l1core.figures.timeline import joined
from l1core.learn.rls import RLS, decisions

PLAIN, SMOOTH = style.GREY, style.ALERT
KEYS = (Key("RLS", PLAIN, "╍"), Key("Laplacian RLS", SMOOTH), GIVEN_KEY)
TERMS = {
    "loss": ("fit", style.GREEN, "solid"),
    "penalty": ("ridge", style.COLOURS[6], "dash"),
    "smoothness": ("graph", style.PINK, "dot"),
}
MOST_BOUNDARIES = 6
# A view gives the traces and layout for a solution's number, and says how to read them.
View = tuple[Callable[[int], tuple[list[dict[str, Any]], dict[str, Any]]], str]


@dataclass(frozen=True, eq=False)
class Fitted:
    """A path of solutions on a named graph, its map, the points as the learner saw them, and `Map.grid` likewise."""

    name: str
    where: Map
    path: Sequence[RLS]
    points: np.ndarray
    grid: np.ndarray | None = None


def _lead(values: np.ndarray, column: int) -> np.ndarray:
    """How far a class is ahead of all others, which is zero on its boundary."""
    return (
        values[:, 0] if values.shape[1] == 1 else values[:, column] - np.delete(values, column, 1).max(axis=1)
    )


def _points(where: Map, given: np.ndarray, labels: np.ndarray) -> list[dict[str, Any]]:
    rows = np.flatnonzero(given >= 0)
    return [where.by_class(labels, 0.75), where.outlined(rows, given[rows], 7 if len(rows) < 100 else 1)]


def _in_the_plane(where: Map, given: np.ndarray, fitted: Fitted, grid: np.ndarray) -> View:
    values = decisions(fitted.path, grid)

    def boundary(i: int, colour: str, dash: str) -> list[dict[str, Any]]:
        zero = {"contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"}, "autocontour": False}
        leads = (_lead(values[i], c).astype(np.float32) for c in range(min(values.shape[2], MOST_BOUNDARIES)))
        return [
            where.over_grid("contour", z, line={"color": colour, "width": 2.5, "dash": dash}, **zero)
            for z in leads
        ]

    plain = boundary(0, PLAIN, "dash")
    return lambda i: (
        [*plain, *boundary(i, SMOOTH, "solid"), *_points(where, given, fitted.path[i].labels)],
        where.layout,
    ), ""


def _in_space(where: Map, given: np.ndarray, fitted: Fitted) -> View:
    centre = fitted.points.mean(axis=0)
    reach = float(np.linalg.norm(fitted.points - centre, axis=1).max()) or 1.0
    xyz = dict(zip("xyz", np.ascontiguousarray((fitted.points - centre).T / reach, np.float32), strict=True))
    side = {
        "range": [-1.3, 1.3],
        "showticklabels": False,
        "title": {"text": ""},
        "gridcolor": style.FAINT,
        "showspikes": False,
        "zeroline": False,
        "dtick": 0.43,
    }
    # Look almost along the last plane, so that the points on both sides of it show.
    normal, along, _ = np.linalg.svd(fitted.path[-1].weights.T).Vh
    eye = 1.35 * along + 0.35 * normal + [0, 0, 0.3]
    scene = {f"{name}axis": side for name in "xyz"} | {
        "aspectmode": "cube",
        "camera": {"eye": dict(zip("xyz", eye, strict=True))},
    }
    layout = style.layout({}, {}, scene=scene, uirevision=where.space)

    # WebGL draws no outline to speak of, so each given label gets a ring of its own.
    rings = {name: values[given >= 0] for name, values in xyz.items()} | {
        "type": "scatter3d",
        "mode": "markers",
        "marker": {"symbol": "circle-open", "size": 11, "color": style.INK},
        "hoverinfo": "skip",
    }

    def plane(fit: RLS, colour: str) -> dict[str, Any]:
        normal = fit.weights[:, 0]
        foot = -normal * (centre @ normal + fit.bias[0]) / (reach * (normal @ normal) or 1.0)
        corners = (
            foot + 0.8 * np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) @ np.linalg.svd(normal[None]).Vh[1:]
        )
        mesh = {
            "type": "mesh3d",
            "i": [0, 0],
            "j": [1, 2],
            "k": [2, 3],
            "color": colour,
            "opacity": 0.35,
            "hoverinfo": "skip",
        }
        return mesh | dict(zip("xyz", corners.T, strict=True))

    def frame(i: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        labels = np.where(given >= 0, given, fitted.path[i].labels)
        symbols = np.where(labels == fitted.path[i].classes[0], "circle", "square").tolist()
        marker = class_marker(labels) | {
            "symbol": symbols,
            "size": np.where(given >= 0, 16, 8),
            "line": {"width": 0},
        }
        cloud = {
            "type": "scatter3d",
            "mode": "markers",
            "marker": marker,
            "text": where.hover,
            "hoverinfo": "text",
        }
        return [
            cloud | xyz | {"meta": "points"},
            rings,
            plane(fitted.path[0], PLAIN),
            plane(fitted.path[i], SMOOTH),
        ], layout

    return frame, "drag to turn"


def _along_the_normals(
    where: Map, given: np.ndarray, fitted: Fitted, classes: Sequence[str], focus: int
) -> View:
    """Each point at its signed distances from the two boundaries, so that its side of both is exact."""
    present = fitted.path[0].classes.tolist()
    column, many = present.index(focus) if focus in present else 0, len(present) > 2
    flat = fitted.path[0].features is None and not many

    def distances(fit: RLS) -> np.ndarray:
        return _lead(fit.values, column) / (np.linalg.norm(fit.weights) or 1.0 if flat else 1.0)

    what = "distance from the hyperplane" if flat else "score"
    what = f"lead of class {style.literal(classes[present[column]][:20])}" if many else what
    x, y = (
        style.axis(f"{name}: {what}", showgrid=False, zerolinewidth=2.5, zerolinecolor=c, rangemode="tozero")
        for name, c in (("LapRLS", SMOOTH), ("RLS", PLAIN))
    )
    layout, plain, rows = (
        style.layout(x, y),
        distances(fitted.path[0]).astype(np.float32),
        np.flatnonzero(given >= 0),
    )

    def frame(i: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        across = distances(fitted.path[i]).astype(np.float32)
        everyone, labelled = _points(where, given, fitted.path[i].labels)
        return [
            everyone | {"x": across, "y": plain},
            labelled | {"x": across[rows], "y": plain[rows]},
        ], layout

    return frame, "seen edge-on"


def _view(given: np.ndarray, fitted: Fitted, classes: Sequence[str], focus: int) -> View:
    where, first = fitted.where, fitted.path[0]
    if fitted.grid is not None:
        return _in_the_plane(where, given, fitted, fitted.grid)
    in_space = isinstance(fitted.points, np.ndarray) and fitted.points.shape[1] == 3
    if in_space and first.features is None and len(first.classes) == 2:
        return _in_space(where, given, fitted)
    return _along_the_normals(where, given, fitted, classes, focus)


def rls_steps(
    classes: Sequence[str], given: np.ndarray, fits: Sequence[Fitted], focus: int = 0
) -> list[Step]:
    """One step a value of μ. With many classes in many dimensions, the boundary shown is that of ``focus``."""
    views = [_view(given, fitted, classes, focus) for fitted in fits]
    names, path = [fitted.name.split(" · ")[0] for fitted in fits], fits[0].path
    mus = np.array([fit.mu for fit in path])
    curves = [
        style.line(mus[1:], np.array([getattr(fit, term) for fit in path[1:]]), colour, name, dash=dash)
        for term, (name, colour, dash) in TERMS.items()
    ]
    term_keys = tuple(
        Key(f"{name} term", colour, {"solid": "━", "dash": "╍", "dot": "┈"}[dash])
        for name, colour, dash in TERMS.values()
    )
    layout = style.layout(style.axis("μ", type="log", dtick=1), style.axis(rangemode="tozero"))
    keys, steps = (*class_keys(classes), *KEYS), []
    for i in range(max(len(fitted.path) for fitted in fits)):
        plots, sums = [], []
        for fitted, (frame, hint) in zip(fits, views, strict=True):
            where, at = fitted.where, min(i, len(fitted.path) - 1)
            fit, (traces, shape) = fitted.path[at], frame(at)
            now, before = (
                hidden_accuracy(where, given, solution.labels) for solution in (fit, fitted.path[0])
            )
            subtitle = " · ".join(filter(None, (now and f"{now} (RLS: {before.split()[0]})", hint)))
            space = where.space if shape is where.layout else ""
            plots.append(
                Plot(traces, shape, fitted.name, subtitle, keys, space=space, warning=" ".join(fit.notes))
            )
            if where.family and len(fits) == 1:
                plots.append(where.plot(_points(where, given, fit.labels), "The predictions", "on the graph"))
            sums.append(f"{fit.loss:.2g} + {fit.penalty:.2g} + {fit.smoothness:.2g} at μ = {rounded(fit.mu)}")
        fit = path[min(i, len(path) - 1)]
        marks = style.dots(
            [fit.mu] * 3, [getattr(fit, term) for term in TERMS], [c for _, c, _ in TERMS.values()], 10
        )
        plots.append(Plot([*curves, marks], layout, "The objective's three terms", fits[0].name, term_keys))
        stage, sentence = (
            "Raising μ",
            "Each frame is a closed-form solution at a larger μ, not an iteration: the graph pushes the boundary off its edges.",
        )
        if i == 0:
            stage, sentence = (
                "Plain RLS",
                "At μ = 0 only the labelled points count, so the two boundaries coincide.",
            )
        elif i == len(path) - 1:
            stage, sentence = (
                "Laplacian RLS",
                "The timeline ends at the chosen μ; each of its frames is a closed-form solution along the way.",
            )
        formula = f"‖f − y‖²/l + γ‖w‖² + μ fᵀLf/N² = {joined(names, sums, '; &ensp;')}"
        steps.append(Step(plots, stage, sentence, formula))
    return steps
