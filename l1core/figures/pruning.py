"""Castnet's rounds for one point, and the race between the solvers."""

from collections.abc import Sequence

import numpy as np

from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.graphs import chosen_point
from l1core.figures.plot import Edges, Key, Plot, Step
from l1core.figures.points import Map
from l1core.figures.rebuild import weighted_spokes
from l1core.lasso.castnet import VERDICTS, Trace
from l1core.lasso.race import Lane

MOST_INTERVALS = 3000
SOLVER_TITLES = {
    "pruned": "Pruned (default)",
    "castnet": "Castnet",
    "lars": "LARS",
    "cd": "Coordinate descent",
}


def pruning_steps(where: Map, point: int, trace: Trace) -> list[Step]:
    """One step a round: every candidate's interval against the band of ±λ, coloured by what decided it."""
    outcomes = {
        "sequential": ("sequential bound", style.GREEN),
        "bound": ("SVD bound" if trace.rank else "distance bound", style.BLUE),
        "passed": ("left for phase 2", style.GREY),
        "exact": ("exact score", style.ORANGE),
        "admitted": ("admitted", style.ALERT),
    }
    keys = (
        *(Key(text, colour, "┃") for text, colour in outcomes.values()),
        Key("the band ±λ", style.FAINT, "▬"),
    )
    steps, lam, faint = [], trace.lam, where.truth | {"opacity": 0.4}
    for r, verdict in enumerate(trace.verdict):
        visited = np.flatnonzero(verdict < len(outcomes))
        low, high = np.clip(trace.lo[r], -1, 1), np.clip(trace.hi[r], -1, 1)
        order = visited[np.argsort(-(low + high)[visited], kind="stable")]
        stride, place = len(order) // MOST_INTERVALS + 1, np.arange(len(order))
        kept = (place % stride == 0) | (verdict[order] == VERDICTS.index("admitted"))
        rows, place = order[kept], place[kept]
        x, y = np.tile(place, 2).astype(np.float32), np.r_[low[rows], high[rows]].astype(np.float32)
        ends = np.column_stack([np.arange(len(rows)), len(rows) + np.arange(len(rows))]).astype(np.uint32)
        bars, traces, counts = [], [], np.bincount(verdict, minlength=len(VERDICTS))
        for name, (_, colour) in outcomes.items():
            mine = verdict[rows] == VERDICTS.index(name)
            bars.append(Edges(x, y, ends[mine], style.faded(colour, 0.5)))
            # An interval can be too short to see, and a scored candidate is best shown by its score.
            centre = np.where(np.isnan(trace.score[r]), (low + high) / 2, trace.score[r])[rows[mine]]
            thin = slice(None, None, 1 if name == "admitted" else len(centre) // 80 + 1)
            traces.append(style.dots(place[mine][thin], centre[thin], colour, 9 if name == "admitted" else 3))
        reach = float(np.clip(1.05 * np.abs(y).max(initial=0), 1.5 * lam, 1.05))
        band = {
            "type": "rect",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": -lam,
            "y1": lam,
            "fillcolor": style.GRID,
            "line": {"color": style.GREY, "width": 1},
        }
        span = [-0.02 * len(order) - 1, 1.02 * len(order)]
        layout = style.layout(
            style.axis("candidates, by their intervals", range=span, showgrid=False, zeroline=False),
            style.axis("score", range=[-reach, reach], showgrid=False),
            shapes=[band],
        )
        subtitle = "an interval inside the band needs no exact score"
        if stride > 1:
            subtitle += f" · one in {stride} drawn"
        after = trace.weights[
            [int(trace.moment[r, visited].max(initial=0)) if r < len(trace.verdict) - 1 else -1]
        ]
        edges = weighted_spokes(where, point, after.indices, after.data)
        plots = [
            Plot(traces, layout, f"Round {r + 1}", subtitle, keys, tuple(bars)),
            where.plot(
                [faint, *chosen_point(where, point, after.indices)],
                "Its own edges so far",
                counted(after.nnz, "edge"),
                edges=edges,
            ),
        ]
        admitted = int(counts[VERDICTS.index("admitted")])
        sentence = {
            1: "Only candidates whose whole interval lies outside the band are scored.",
            2: "Every candidate whose interval reaches outside the band is scored.",
        }[int(trace.phase[r])]
        if r == len(trace.verdict) - 1:
            sentence = "No candidate is admitted, so the weights are optimal and the solve ends."
        elif not admitted:
            sentence += " None is admitted, which ends the phase."
        formula = " + ".join(
            f"{counts[VERDICTS.index(name)]:,} {text}" for name, (text, _) in outcomes.items()
        )
        steps.append(
            Step(plots, f"Phase {trace.phase[r]}", sentence, f"{len(visited):,} candidates = {formula}")
        )
    return steps


def race_plots(lanes: Sequence[Lane]) -> list[Plot]:
    """Each solver's time for the whole graph, and its work for a point."""

    def bars(values: list[float], texts: list[str], title: str, subtitle: str) -> Plot:
        known = np.nan_to_num(values, nan=0, posinf=0)
        trace = {
            "type": "bar",
            "orientation": "h",
            "x": known,
            "y": [SOLVER_TITLES[lane.solver] for lane in lanes],
            "text": [
                text if lane.finished else "no point finished"
                for lane, text in zip(lanes, texts, strict=True)
            ],
            "textposition": "outside",
            "marker": {"color": style.BLUE},
            "hoverinfo": "skip",
        }
        x = style.axis(range=[0, 1.5 * (known.max() or 1)], visible=False)
        return Plot(
            [trace],
            style.layout(x, style.axis(autorange="reversed", ticksuffix=" ", automargin=True)),
            title,
            subtitle,
        )

    times = [f"{'about ' if lane.scaled else ''}{lane.full_seconds:.3g} s" for lane in lanes]
    return [
        bars(
            [lane.full_seconds for lane in lanes],
            times,
            "Time for the whole graph",
            "“about” is scaled up from the points finished within the cap",
        ),
        bars(
            [lane.passes for lane in lanes],
            [f"{lane.passes:,.1f}" for lane in lanes],
            "Work for a point",
            "1 is scoring every candidate once",
        ),
    ]
