"""Label propagation, iteration by iteration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.graphs import backdrop
from l1core.figures.plot import Key, Plot, Step
from l1core.figures.points import Map, class_keys, has_classes
from l1core.figures.timeline import joined
from l1core.learn.iteration import PropagationRun
from l1core.learn.propagation import Prediction
from l1core.learn.scores import accuracy

# For each method: what an iteration does, its formula, and the formula of the limit.
METHODS = {
    "harmonic": (
        "Each unlabelled point takes the weighted mean of its neighbours' values.",
        "y ← D<sup>−1</sup>A y",
        "y<sub>u</sub> = L<sub>uu</sub><sup>−1</sup> A<sub>ul</sub> y<sub>l</sub>",
    ),
    "transposed": (
        "Each point shares its value out among its neighbours, in proportion to the weights.",
        "y ← A D<sup>−1</sup> y",
        "y<sub>u</sub> = D<sub>u</sub> L<sub>uu</sub><sup>−1</sup> A<sub>ul</sub> D<sub>l</sub><sup>−1</sup> y<sub>l</sub>",
    ),
    "poisson": (
        "The labelled points act as sources and sinks while each point averages its neighbours.",
        "F ← D<sup>−1</sup>(A F + B)",
        "L F = B",
    ),
}
METHODS["auto"] = METHODS["harmonic"]
GIVEN_KEY = Key("given label", style.INK, "◯", 100)
# A timeline is thinned to about this many points in all, to keep the page quick.
POINT_BUDGET = 300_000


@dataclass(frozen=True, eq=False)
class Watched:
    """A run on a named graph, and its map. ``around`` is the inductive rule's answer on `Map.grid`, if it is to be shaded."""

    name: str
    where: Map
    affinity: sparse.csr_matrix
    run: PropagationRun
    around: Prediction | None = None


def hidden_accuracy(where: Map, given: np.ndarray, labels: np.ndarray) -> str:
    """The accuracy on the points whose true class is known but not given, in words; empty if there are none."""
    score = accuracy(where.data.y[given < 0], labels[given < 0])
    return "" if np.isnan(score) or not has_classes(where.data) else f"{score:.1%} of the hidden labels right"


def _convergence(runs: Sequence[Watched]) -> tuple[list[dict], dict, tuple[Key, ...]]:
    styles = list(zip(runs, (style.INK, style.PINK), ("solid", "dash"), strict=False))
    distances = np.log10(np.concatenate([w.run.distance[w.run.distance > 0] for w in runs] + [np.ones(1)]))
    decades = [max(np.floor(distances.min()), -8) - 0.05, np.ceil(distances.max()) + 0.05]
    curves = [
        style.line(w.run.iterations[1:-1], w.run.distance[1:-1], c, w.name, dash=dash)
        for w, c, dash in styles
    ]
    layout = style.layout(
        style.axis("iteration", type="log", dtick=1),
        style.axis("‖y − limit‖", type="log", dtick=1, range=decades),
    )
    keys = tuple(Key(w.name, c, "━" if dash == "solid" else "╍") for w, c, dash in styles)
    return curves, layout, keys if len(runs) > 1 else ()


def propagation_steps(
    classes: Sequence[str], given: np.ndarray, runs: Sequence[Watched], method: str
) -> list[Step]:
    """One or two runs on one timeline: a run that has settled waits for the other."""
    rows, names = np.flatnonzero(given >= 0), [watched.name.split(" · ")[0] for watched in runs]
    outlines = [watched.where.outlined(rows, given[rows], 7 if len(rows) < 100 else 1) for watched in runs]
    keys = class_keys(classes, "no class")
    keys += (GIVEN_KEY, Key("fainter is less confident", style.faded(style.BLUE, 0.3), "●", 0))
    edges, edge_keys = zip(*(backdrop(watched.where, watched.affinity, 0.5) for watched in runs), strict=True)
    keys += edge_keys
    curves, layout, curve_keys = _convergence(runs)
    does, update, limit = METHODS[method]
    longest = max((watched.run.iterations for watched in runs), key=len)
    count = max(8, POINT_BUDGET // (len(given) * len(runs)))
    steps = []
    for t in np.unique(np.linspace(0, len(longest) - 1, min(count, len(longest))).round().astype(int)):
        last, plots, marks, changes = t == len(longest) - 1, [], [], []
        for watched, layers, labelled in zip(runs, edges, outlines, strict=True):
            where, run = watched.where, watched.run
            at = -1 if last else min(t, len(run.iterations) - 2)
            # Even the faintest trace of a class must show beside the grey of none.
            traces = [where.by_class(run.labels[at], 0.3 + 0.7 * run.confidence[at]), labelled]
            if last and watched.around is not None:
                traces.insert(0, where.regions(watched.around.labels, watched.around.confidence))
            unreached = int((run.labels[at] < 0).sum())
            parts, warning = [hidden_accuracy(where, given, run.labels[at])], ""
            if unreached:
                parts.append(f"{unreached:,} without a class")
            if unreached and last:
                warning = f"No label reaches {counted(unreached, 'point')}, left without a class."
            subtitle = " · ".join(filter(None, parts))
            plots.append(
                where.plot(traces, watched.name, subtitle, edges=layers, legend=keys, warning=warning)
            )
            now = at - 1 if last else at
            marks.append(style.dots([run.iterations[now]], [run.distance[now]], style.ALERT, 11))
            changes.append(f"‖Δy‖ = {run.change[at]:.3g}")
        plots.append(
            Plot([*curves, *marks], layout, "Convergence", "distance from the closed-form limit", curve_keys)
        )
        if last:
            endings = joined(names, [watched.run.ending for watched in runs], " ")
            steps.append(
                Step(
                    plots,
                    "Limit",
                    endings,
                    f"{limit}, with l = {len(rows):,} and u = {len(given) - len(rows):,}",
                )
            )
        elif t == 0:
            sentence = (
                f"A label is given at {counted(len(rows), 'point')}; the others hold their starting values."
            )
            steps.append(
                Step(
                    plots,
                    "Start",
                    sentence,
                    f"y<sub>l</sub> = one 0/1 column a class, {len(set(given[rows]))} in all",
                )
            )
        else:
            formula = (
                f"iteration {longest[t]:,.0f}: &ensp;{update}, &ensp;{joined(names, changes, ', &ensp;')}"
            )
            steps.append(Step(plots, "Iterating", does, formula))
    return steps
