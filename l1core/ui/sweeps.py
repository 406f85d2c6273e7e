"""Planning a sweep from the settings, and running it a little at a time so that the page fills in."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from l1core.data.catalogue import SHAPES, add_noise, load
from l1core.graphs.matching import match_edges
from l1core.graphs.recipe import Recipe
from l1core.lasso.threads import Progress
from l1core.learn.sweep import Sweep, plan_sweep
from l1core.learn.sweep_results import Trial
from l1core.ui import runs, scripts, state
from l1core.ui.controls import ladder
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS
from l1core.ui.work import busy, cached

# Seconds of work between redraws, and how many sweeps a visitor's page remembers.
SLICE, KEPT = 0.7, 8
# The mean degrees between which ε is swept.
DEGREES = 1, 200
_OWN = {"l1": "lam", "knn": "k", "mutual_knn": "k", "epsilon": "epsilon"}


def _radii(scene: Scene, count: int) -> list[float]:
    """From half the default ε to twice it, but within `DEGREES`: in many dimensions those are empty and full."""
    usual, n = scene.distances["epsilon"], len(scene.points)

    def bounds(_: Progress) -> list[float]:
        return [
            float(match_edges(Recipe("epsilon"), scene.points, n * degree // 2).epsilon) for degree in DEGREES
        ]

    sparse, dense = scene.remember("Measuring the radii", None, bounds)
    return ladder(np.clip(sparse, usual / 2, usual * 0.99), np.clip(dense, usual, usual * 2), count, digits=3)


def _values(scene: Scene, name: str) -> Sequence[float]:
    """Values of a parameter that span what is sensible for the data."""
    count, size, distances = scene["values"], len(scene.data.X), scene.distances
    if name == "noise":
        return np.linspace(0, 3 if scene["data"] in SHAPES else 1, count).round(2).tolist()
    if name in ("k", "labels"):
        largest = np.bincount(scene.data.y + 1)[1:].max(initial=2)
        low, high = (
            (3, min(40, size - 1)) if name == "k" else (1 + (scene["score"] == "cv"), min(20, largest - 1))
        )
        return sorted({round(value) for value in np.geomspace(min(low, max(high, 1)), max(high, 1), count)})
    if name == "epsilon":
        return _radii(scene, count)
    spans = {
        "lam": (0.03, 0.7),
        "sigma_factor": (0.25, 2.0),
        "sigma": (distances["sigma"] / 4, distances["sigma"] * 3),
        "mu": (size / 10, size * 1e4),
    }
    return ladder(*spans[name], count)


def arguments(scene: Scene) -> tuple[dict[str, Sequence[float]], dict[str, Any]]:
    """The grid and the other arguments of `l1core.sweep`, for the graphs of the comparison page."""
    kinds = list(dict.fromkeys(scene[side] for side in ("left", "middle", "right")))
    names: list[str] = []
    for swept in (scene["sweep"], scene["against"]):
        width = "sigma_factor" if scene["width"] == "local" else "sigma"
        names += {"own": [_OWN[kind] for kind in kinds if kind in _OWN], "sigma": [width], "none": []}.get(
            swept, [swept]
        )
    if "noise" in names:
        scene = scene.with_settings(noise=DEFAULTS["noise"])
    learner = scene["learner"] if scene.data.classes and scene["score"] != "label_free" else "clustering"
    options = {
        "clustering": lambda: {"n_clusters": runs.cluster_count(scene), "laplacian": scene["laplacian"]},
        "propagation": lambda: {"labels": scene.per_class, "method": scene["method"]},
        "rls": lambda: {"labels": scene.per_class} | runs.rls_options(scene),
    }[learner]()
    # What is swept is left out of the other arguments, so that loading a cell does not start a new sweep.
    unswept = scene.with_settings(match=False, **{name: DEFAULTS[name] for name in names if name in DEFAULTS})
    recipes = [unswept.recipe(kind) for kind in kinds]
    options = {name: value for name, value in options.items() if name not in names}
    common = {"graphs": recipes, "learner": learner, "score": scene["score"]}
    return {name: _values(scene, name) for name in names}, common | {"seeds": scene["seeds"]} | options


def plan(scene: Scene) -> tuple[Sweep, Hashable, list[str]]:
    """The sweep, a key for it, and the lines of a script that runs it."""
    grid, options = arguments(scene)
    code = ["X", "data.y", repr(grid)]
    base = {name: value for name, value in scene.generator.items() if name not in ("noise", "seed")}

    def noisy(level: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Noise as the Data page's slider adds it, so that a cell can be loaded."""
        if scene.is_own:
            clean = scene.with_settings(noise=0.0).data
            return add_noise(clean.X, level, scene["seed"] + seed), clean.y
        data = load(scene["data"], noise=level, seed=scene["seed"] + seed, **base)
        return data.X, data.y

    if "noise" in grid and scene.is_own:
        code.append(f"noisy=lambda level, seed: (add_noise(data.X, level, {scene['seed']} + seed), data.y)")
    elif "noise" in grid:
        again = scripts.call(
            "load", repr(scene["data"]), "noise=level", f"seed={scene['seed']} + seed", **base
        )
        code.append(f"noisy=lambda level, seed: ((noisy := {again}).X, noisy.y)")
    lines = [f"result = {scripts.call('sweep', *code, **options)}", "print(result.verdict)"]
    source = scene.with_settings(noise=0.0).source if "noise" in grid else scene.source
    sweep = plan_sweep(scene.data.X, scene.data.y, grid, noisy=noisy, **options)
    # The plan is made anew at every redraw, so its searches for neighbours are kept beside it.
    memos = cached((source, "searches", lines[0]), "Planning", lambda _: sweep.memos)
    return replace(sweep, memos=memos), (source, lines[0]), lines


def done_so_far(key: Hashable) -> dict[int, list[Trial]]:
    """The finished jobs of a sweep, by number."""
    sweeps = st.session_state.setdefault("sweeps", {})
    sweeps[key] = sweeps.pop(key, {})
    for old in list(sweeps)[:-KEPT]:
        del sweeps[old]
    return sweeps[key]


def work_a_little(sweep: Sweep, key: Hashable) -> None:
    done, jobs, until = done_so_far(key), sweep.jobs, time.monotonic() + SLICE
    with busy("Sweeping", key) as progress:
        while len(done) < len(jobs) and time.monotonic() < until:
            number = len(done)
            done[number] = sweep.run(jobs[number], lambda share: progress((len(done) + share) / len(jobs)))


def load_cell(sweep: Sweep, kind: str, at: int | list[int]) -> None:
    """Make a clicked cell's settings the app's."""
    axes = sweep.axes(next(recipe for recipe in sweep.graphs if recipe.kind == kind))
    places = at[::-1] if isinstance(at, list) else [at]
    cell = {name: values[i] for (name, values), i in zip(axes.items(), places, strict=True)}
    state.change(
        graph=kind, match=False, **{"per_class" if name == "labels" else name: v for name, v in cell.items()}
    )
    st.toast("These settings are now loaded on every page.")
