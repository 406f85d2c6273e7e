"""A point's LARS path, knot by knot."""

from typing import Any

import numpy as np

from l1core.figures import style
from l1core.figures.graphs import chosen_point
from l1core.figures.plot import Edges, Key, Plot, Step
from l1core.figures.points import Map
from l1core.figures.rebuild import SIGN_KEYS, close_up, weighted_spokes
from l1core.graphs.explain import EdgePath

MOST_STEPS = 120


def _bundle(x: np.ndarray, curves: np.ndarray, colour: str, **options: Any) -> dict[str, Any]:
    """The columns of ``curves`` as a single trace, which is far quicker to redraw than one each."""
    y = np.vstack([curves, np.full((1, curves.shape[1]), np.nan)]).T.ravel()
    return style.line(
        np.tile(np.r_[x, np.nan], curves.shape[1]).astype(np.float32), y.astype(np.float32), colour, **options
    )


def path_steps(where: Map, point: int, path: EdgePath, along: str = "lam") -> list[Step]:
    """The edges on the map, their weights, and the scores meeting the bound; against "lam" or the "budget"."""
    x, ever = path.lams if along == "lam" else path.norms, len(path.rows) - path.near_misses
    here = path.graph_lam if along == "lam" else float(np.interp(-path.graph_lam, -path.lams, path.norms))
    across = (
        style.axis(
            "λ, falling",
            type="log",
            autorange="reversed",
            dtick="D2",
            minorloglabels="complete",
            tickformat=".2~g",
        )
        if along == "lam"
        else style.axis("budget t = |w|₁")
    )
    mark = {
        "type": "line",
        "x0": here,
        "x1": here,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": style.GREEN, "dash": "dot"},
    }
    # The path is linear between knots, but a logarithmic axis bends it.
    fine = np.unique(np.r_[x, np.geomspace(x[0], x[-1], 40)])[::-1] if along == "lam" else x
    knots, sense = np.arange(len(x)), -1 if along == "lam" else 1
    at = np.interp(sense * fine, sense * x, knots)
    blend = np.maximum(1 - np.abs(at[:, None] - knots), 0)
    coefs, scores, bound = blend @ path.coefs[:, :ever], blend @ np.abs(path.scores), blend @ path.lams
    segments = np.column_stack([np.arange(len(fine) - 1), np.arange(1, len(fine))])
    weights = [_bundle(fine, coefs, style.faded(style.BLUE, 0.6), width=1.5)]
    meeting = [
        _bundle(fine, scores[:, ever:], style.FAINT, width=1),
        _bundle(fine, scores[:, :ever], style.faded(style.BLUE, 0.45), width=1),
        style.line(fine, bound, style.INK, dash="dash"),
    ]
    layouts = [style.layout(across, style.axis(name), shapes=[mark]) for name in ("weight", "|score|")]
    keys = (Key("an edge at some λ", style.BLUE), Key("near miss", style.FAINT), Key("the bound λ", style.INK, "╍"),
            Key("the graph's λ", style.GREEN, "┈"), Key("this knot's point", style.ORANGE))  # fmt: skip
    (layout, space), faint, steps = close_up(where, point, path.rows), where.truth | {"opacity": 0.4}, []
    for i in np.unique(np.linspace(0, len(x) - 1, min(len(x), MOST_STEPS)).astype(int)):
        event, mover, active = path.events[i], path.movers[i], path.coefs[i] != 0
        column = np.flatnonzero(path.rows == mover)[:1]
        edges = weighted_spokes(where, point, path.rows[active], path.coefs[i, active])
        ring = style.dots(
            where.at[0][path.rows[column]],
            where.at[1][path.rows[column]],
            style.ORANGE,
            22,
            symbol=100,
            line={"width": 3},
        )
        traces = [faint, *chosen_point(where, point, path.rows[active]), ring]
        plots = [
            Plot(
                traces,
                layout,
                "Its own edges",
                f"{active.sum()} at this knot",
                (*where.keys, *SIGN_KEYS),
                edges,
                space,
            )
        ]
        for base, shape, curves, now, title, subtitle in (
            (
                weights,
                layouts[0],
                coefs,
                path.coefs[i, :ever],
                "Weights",
                "each grows from zero as it enters",
            ),
            (
                meeting,
                layouts[1],
                scores,
                np.abs(path.scores[i]),
                "Correlations with the residual",
                "one enters on meeting the bound",
            ),
        ):
            bold = tuple(Edges(fine, curve, segments, style.ORANGE, 3) for curve in curves[:, column].T)
            cursor = style.dots(np.full(len(now), x[i]), now, style.BLUE, 6)
            plots.append(Plot([*base, cursor], shape, title, subtitle, keys, bold))
        name = f"{where.data.id_name} {where.data.ids[mover]}"
        stage, sentence = {
            1: (
                "Enter",
                f"The correlation of {name} with the residual reaches the bound, so it becomes an edge.",
            ),
            -1: ("Leave", f"The weight of {name} shrinks to zero, so its edge leaves."),
            0: (
                "End",
                f"The path is followed to here, past the graph's λ = {path.graph_lam:.3g}; play it from the start.",
            ),
        }[int(event)]
        formula = f"|score| = λ = {path.lams[i]:.4g} on every edge, &emsp; t = |w|<sub>1</sub> = {path.norms[i]:.4g}"
        steps.append(Step(plots, stage, sentence, formula))
    return steps
