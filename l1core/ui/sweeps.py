"""Planning a sweep from the settings, and running it behind the page, which fills in."""

from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import streamlit as st

from l1core._numeric.work import stage
from l1core.data.catalogue import SHAPES, add_noise, load
from l1core.data.dataset import UNLABELLED
from l1core.data.wording import counted
from l1core.graphs.kinds import KINDS
from l1core.graphs.recipe import Recipe
from l1core.selection.sweep import Sweep
from l1core.selection.sweep_results import CONDITIONS, Trial
from l1core.ui import in_use, runs, scripts, state
from l1core.ui.cache import Abandoned, job_for
from l1core.ui.in_use import ladder
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS
from l1core.ui.work import cached

# The least seconds of work between redraws, and for which it goes on while the page is being redrawn.
SLICE, BETWEEN_REDRAWS = 0.6, 1.0
# The mean degrees between which ε is swept.
DEGREES = 1, 200
CONDITION_SETTINGS = {"noise": "noise", "labels": "per_class"}


def _radii(scene: Scene, count: int) -> list[float]:
    """From half the default ε to twice it, but within `DEGREES`: in many dimensions those are empty and full."""
    usual, n = scene.distances["epsilon"], len(scene.data)

    def bounds() -> list[float]:
        return [
            float(Recipe("epsilon").match_edges(scene.prepared(), n * degree // 2).epsilon)
            for degree in DEGREES
        ]

    sparse, dense = scene.remember("Measuring the radii", None, bounds)
    return ladder(np.clip(sparse, usual / 2, usual * 0.99), np.clip(dense, usual, usual * 2), count, digits=3)


def _values(scene: Scene, name: str) -> Sequence[float]:
    """Values of a parameter that span what is sensible for the data."""
    count, size, distances = scene["values"], len(scene.data), scene.distances
    if name == "noise":
        return np.linspace(0, 3 if scene["data"] in SHAPES else 1, count).round(2).tolist()
    if name in ("k", "labels"):
        largest = np.bincount(scene.known + 1)[1:].max(initial=2)
        low, high = (
            (3, min(40, size - 1)) if name == "k" else (1 + (scene["score"] == "cv"), min(20, largest - 1))
        )
        return sorted({round(value) for value in np.geomspace(min(low, max(high, 1)), max(high, 1), count)})
    if name == "epsilon":
        return _radii(scene, count)
    if name == "lam":
        return ladder(in_use.lowest_lam(scene, 0.03), 0.7, count)
    spans = {
        "sigma_factor": (0.25, 2.0),
        "sigma": (distances["sigma"] / 4, distances["sigma"] * 3),
        "mu": (size / 10, size * 1e4),
    }
    return ladder(*spans[name], count)


def _panels(scene: Scene) -> list[str]:
    return list(dict.fromkeys(scene[side] for side in ("left", "middle", "right")))


def _swept(scene: Scene) -> list[str]:
    stands_for = {
        "own": [main for kind in _panels(scene) if (main := KINDS[kind].main)],
        "sigma": [scene.sigma_name],
        "none": [],
    }
    return [name for axis in (scene["sweep"], scene["against"]) for name in stands_for.get(axis, [axis])]


def _unswept(scene: Scene) -> Scene:
    """The scene without all that loading a cell changes, so that a click does not start a new sweep."""
    swept = {name: DEFAULTS[name] for name in _swept(scene) if name in DEFAULTS}
    return scene.with_settings(match=False, **swept)


def arguments(scene: Scene) -> tuple[dict[str, Sequence[float]], dict[str, Any]]:
    """The grid and the other arguments of `l1core.sweep`, for the graphs of the comparison page."""
    scene, names, learner = _unswept(scene), _swept(scene), in_use.value(scene, "learner")
    options: dict[str, Any]
    if learner == "clustering":
        options = {"n_clusters": runs.cluster_count(scene), "laplacian": scene["laplacian"]}
    else:
        options = {"rls": runs.rls_options(scene), "propagation": {"method": scene["method"]}}.get(
            learner, {}
        )
        options["labels"] = scene.per_class if scene.hides_labels else None
        if scene.hides_labels and scene.clicks:
            options["given"] = scene.clicks
    common = {
        "graphs": [scene.recipe(kind) for kind in _panels(scene)],
        "learner": learner,
        "score": in_use.value(scene, "score"),
        "seeds": scene["seeds"],
    }
    options = {name: value for name, value in options.items() if name not in names}
    return {name: _values(scene, name) for name in names}, common | options


def plan(scene: Scene) -> tuple[Sweep, Hashable, list[str]]:
    """The sweep, a key for it, and the lines of a script that runs it."""
    grid, options = arguments(scene)
    y, y_code, lines = scene.known, "data.y", []
    if not scene.can_be_scored:
        y, y_code = np.full(len(y), UNLABELLED), "None"
    elif not scene.hides_labels:
        y_code, lines = "given", scripts.given_labels(scene)
    code = ["X", y_code, repr(grid)]
    base = {name: value for name, value in scene.generator.items() if name not in ("noise", "seed")}

    def noisy(level: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Noise as the Data page's slider adds it, so that a cell can be loaded."""
        if scene.own:
            clean = scene.with_settings(noise=0.0).data
            return add_noise(clean.X, level, scene["seed"] + seed), y
        data = load(scene["data"], noise=level, seed=scene["seed"] + seed, **base)
        return data.X, data.y

    if "noise" in grid and scene.own:
        code.append(f"noisy=lambda level, seed: (add_noise(data.X, level, {scene['seed']} + seed), {y_code})")
    elif "noise" in grid:
        again = scripts.call(
            "load", repr(scene["data"]), "noise=level", f"seed={scene['seed']} + seed", **base
        )
        code.append(f"noisy=lambda level, seed: ((noisy := {again}).X, noisy.y)")
    lines += [f"result = {scripts.call('sweep', *code, **options)}", "print(result.verdict)"]
    source = scene.with_settings(noise=0.0).source if "noise" in grid else scene.source
    sweep = Sweep(scene.data.X, y, grid, noisy=noisy, **options)
    # The plan is made anew at every redraw, so its searches for neighbours are kept beside it.
    key = source, *lines
    sweep.memos = cached((key, "searches"), "Planning", lambda: sweep.memos)
    return sweep, key, lines


@dataclass
class Findings:
    """The trials of a sweep's finished jobs, and of the one under way. Every tab that runs the sweep shares them."""

    finished: list[list[Trial]] = field(default_factory=list)
    under_way: list[Trial] = field(default_factory=list)


def findings(key: Hashable) -> Findings:
    return cached((key, "findings"), "Planning", Findings)


def so_far(sweep: Sweep, key: Hashable) -> tuple[list[Trial], bool]:
    """The trials that are done, and whether those are all."""
    found = findings(key)
    finished = list(found.finished)
    whole = len(finished) == len(sweep.jobs)
    return [*chain.from_iterable(finished), *([] if whole else found.under_way)], whole


def work_a_little(sweep: Sweep, key: Hashable, shown: int, bar: Any) -> None:
    """Keep the sweep going until there are more trials to draw than are ``shown``, and move the progress ``bar``."""
    found, jobs = findings(key), sweep.jobs

    def work() -> None:
        while (number := len(found.finished)) < len(jobs):
            found.under_way = []
            with stage(number, number + 1, of=len(jobs)):
                found.finished.append(sweep.run(jobs[number], found.under_way.append))

    with suppress(Abandoned), job_for(key, work, keep=False, linger=BETWEEN_REDRAWS) as job:
        while not job.future.done():
            bar.progress(min(max(job.share, len(found.finished) / len(jobs)), 1.0))
            if not wait([job.future], SLICE).done and len(so_far(sweep, key)[0]) != shown:
                return
        job.future.result()


def label_notes(scene: Scene, sweep: Sweep) -> list[str]:
    """What became of the clicked labels."""
    clicked = counted(len(scene.clicks), "clicked label")
    if scene.has_labels and not scene.can_be_scored:
        return ["The labels are too few to score by: that takes two classes, and two labels in one of them."]
    return (
        [f"The learner is given the {clicked} too."] if scene.clicks and sweep.learner != "clustering" else []
    )


def cell_at(sweep: Sweep, kind: str, at: int | list[int]) -> dict[str, float]:
    """The settings of a point on a curve, or of a heat map's (row, column)."""
    axes = sweep.axes(next(recipe for recipe in sweep.graphs if recipe.kind == kind))
    places = at[::-1] if isinstance(at, list) else [at]
    return {name: values[i] for (name, values), i in zip(axes.items(), places, strict=True)}


def load_cell(scene: Scene, kind: str, cell: Mapping[str, float]) -> None:
    """Make a cell's settings the app's. Noise and fewer labels are trials, which a visitor's own data is spared."""
    changes: dict[str, Any] = {name: value for name, value in cell.items() if name not in CONDITIONS}
    message = "These settings are now loaded on every page."
    if scene.own is None:
        changes |= {CONDITION_SETTINGS[name]: cell[name] for name in CONDITIONS if name in cell}
    elif changes.keys() != cell.keys():
        message = (
            "The graph's settings are now loaded on every page. Your data and its labels stay as they are."
        )
    state.change(graph=kind, match=False, **changes)
    st.toast(message)
