"""What each control shows: the value that the computation uses, and the range that suits the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.catalogue import SHAPES
from l1core.data.dataset import UNLABELLED
from l1core.data.sketch import CLASSES
from l1core.learn.rls import RIDGE
from l1core.ui import colours, runs
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, MAX_POINTS, SETTINGS, TRUE_LABEL

_NEED_POINTS = {
    *("limit", "noise", "seed", "scale", "metric", "projection", "turn", "left", "middle", "right", "only"),
    *(
        "lam",
        "width",
        "sigma",
        "sigma_factor",
        "k",
        "epsilon",
        "match",
        "kernel",
        "signs",
        "l2",
        "weights",
        "weighted",
    ),
    *("graph", "versus", "mu", "regions"),
}


def ladder(low: float, high: float, count: int = 60, digits: int = 2) -> list[float]:
    """Round numbers that rise by even ratios from ``low`` to ``high``."""
    return sorted({float(f"{value:.{digits}g}") for value in np.geomspace(low, high, count)})


def _steps(high: float, count: int) -> list[float]:
    return np.linspace(0, high, count).round(2).tolist()


def lowest_lam(scene: Scene, usual: float) -> float:
    """Where a range of λ starts: at ``usual``, unless the data is so clean that its automatic λ is lower."""
    automatic = value(scene.with_settings(lam=AUTO), "lam")
    return max(automatic / 3, 1e-4) if scene.kernel == "linear" and automatic < usual else usual


def value(scene: Scene, name: str) -> Any:
    """A setting as it is used: a number for "auto", and within what the data allows. None if it is not used."""
    if name in _NEED_POINTS and not scene.has_points:
        return None
    match name:
        case "lam" | "l2" if scene[name] == AUTO:
            return getattr(scene.with_settings(lam=AUTO).resolved("l1"), name)
        case "sigma" if scene[name] == AUTO:
            return scene.distances[name]
        case "ridge" if scene[name] == AUTO:
            return RIDGE[scene["boundary"]]
        case "k":
            return scene.recipe(scene.neighbour_kind).k
        case "epsilon":
            return scene.resolved("epsilon").epsilon
        case "size":
            return None if scene.own else len(scene.data.y)
        case "noise" if sparse.issparse(scene.data.X):
            return None
        case "noise" if scene[name] == AUTO:
            return 1.0 if scene["data"] in SHAPES else 0.0
        case "point":
            return (scene.point or 0) + 1
        case "rank":
            return min(scene[name], *scene.points.shape)
        case "colour":
            return colours.chosen(scene)
        case "clusters":
            return runs.cluster_count(scene)
        case "assign":
            return scene[name] if runs.cluster_count(scene) == 2 else "kmeans"
        case "per_class":
            return scene.per_class if scene.data.classes else None
        case "mu" if scene[name] == AUTO:
            return runs.rls(scene, runs.first_graph(scene, scene.given))[-1].mu if scene.has_labels else None
        case "pen" | "focus":
            choices = options(scene, name) or {}
            return scene[name] if scene[name] in choices else next(iter(choices), None)
        case "score" if not scene.can_be_scored:
            return "label_free"
        case "learner" if value(scene, "score") == "label_free":
            return "clustering"
        case "cross" | "regions" if is_fixed(scene, name):
            return False
    return scene[name]


def is_fixed(scene: Scene, name: str) -> bool:
    """Whether the data or another setting leaves no choice."""
    match name:
        case "k" | "epsilon":
            return scene["match"]
        case "assign":
            return runs.cluster_count(scene) != 2
        case "cross":
            return not scene.has_classes
        case "regions":
            return scene.grid is None
        case "score":
            return not scene.can_be_scored
        case "learner":
            return value(scene, "score") == "label_free"
    return False


def options(scene: Scene, name: str) -> dict[Any, str] | None:
    """The choices of a setting that is picked from a list."""
    match name:
        case "pen":
            reveal = (
                {TRUE_LABEL: "gives its true label"}
                if scene.data.classes and not scene.partly_labelled
                else {}
            )
            give = {c: f"labels it {text}" for c, text in enumerate(scene.classes)}
            return reveal | give | {UNLABELLED: "removes its label"}
        case "focus":
            return {c: scene.classes[c] for c in np.unique(scene.given[scene.given >= 0]).tolist()}
        case "colour":
            return colours.options(scene)
        case "brush":
            return dict(enumerate(CLASSES)) | {UNLABELLED: "None"}
    return SETTINGS[name].options


def rungs(scene: Scene, name: str) -> Sequence[float] | None:
    """The stops of a setting that has a slider."""
    match name:
        case "size":
            shape = SHAPES.get(scene["data"])
            most = min(MAX_POINTS, shape.max_size) if shape else len(scene.with_settings(size=AUTO).data.y)
            return [*(int(size) for size in ladder(20, most, 38) if size < most), most]
        case "noise":
            return _steps(4 if scene["data"] in SHAPES else 2, 41)
        case "lam":
            return ladder(lowest_lam(scene, 0.01), 1)
        case "sigma":
            return ladder(scene.distances["sigma"] / 10, scene.distances["sigma"] * 8)
        case "k":
            return [k for k in (*range(1, 31), *range(35, 101, 5)) if k <= max(2, scene.most_neighbours)]
        case "epsilon":
            # Most of the slider is spent round the default, where the graph changes; its end joins everything.
            usual, extent = scene.distances["epsilon"], scene.distances["extent"]
            return [*ladder(usual / 5, min(2.5 * usual, extent)), *ladder(2 * usual, extent, 6)]
        case "rank":
            return range(1, max(2, min(*scene.points.shape, 200)) + 1)
        case "mu":
            return ladder(len(scene.data.y) / 100, len(scene.data.y) * 1e5)
    return _FIXED_RUNGS.get(name)


_FIXED_RUNGS: dict[str, Sequence[float]] = {
    "outliers": _steps(0.3, 31),
    "limit": [100, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, MAX_POINTS],
    "turn": range(0, 181, 5),
    "sigma_factor": ladder(0.1, 3, 45),
    "l2": [0.0, *ladder(0.01, 2, 20)],
    "ridge": ladder(1e-6, 10, 36),
    "spray": range(1, 41),
    "spread": _steps(1, 21)[1:],
}


def span(scene: Scene, name: str) -> tuple[int, int]:
    """The ends of a setting that is typed as a whole number."""
    low, high = SETTINGS[name].span or (0, 0)
    return int(low), int(min(high, len(scene.data.y)) if name in ("point", "clusters") else high)
