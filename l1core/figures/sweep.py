"""A sweep as curves and heat maps. A clickable trace's ``meta`` is its kind of graph."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from l1core.data.wording import rounded
from l1core.figures import style
from l1core.figures.plot import Key, Plot
from l1core.graphs.kinds import KINDS
from l1core.selection.sweep_results import BASELINE, CONDITIONS, PARAMETERS, SCORES, SweepResult

BEST_KEY = Key("best setting", style.INK, "★", 17)


def _ticks(name: str, values: Any) -> dict[str, Any]:
    """An axis that spaces the values evenly, as they were tried."""
    labels = list(map(rounded, values))
    return style.axis(
        PARAMETERS[name],
        tickvals=list(range(len(labels))),
        ticktext=labels,
        tickfont={"size": 11},
        automargin=True,
        showgrid=False,
        zeroline=False,
    )


def _curve(result: SweepResult, graph: str, length: int) -> list[dict[str, Any]]:
    mean, spread = (np.broadcast_to(v, length) for v in (result.means(graph), result.spreads(graph)))
    x, colour, known = np.arange(length), style.graph_colour(graph), ~np.isnan(mean)
    edge = np.r_[(mean + spread)[known], (mean - spread)[known][::-1]]
    band = style.line(
        np.r_[x[known], x[known][::-1]],
        edge,
        colour,
        width=0,
        fill="toself",
        fillcolor=style.faded(colour, 0.15),
    )
    if not result.axes[graph]:
        return [band, style.line(x, mean, colour, dash="dash")]
    marker = {"size": 10, "symbol": style.SYMBOLS[style.shape_of(list(KINDS).index(graph))]}
    curve = style.line(x, mean, colour, KINDS[graph].title, mode="lines+markers", marker=marker, meta=graph)
    return [band, curve | {"hovertemplate": "%{y:.1%}"}]


def _curves(result: SweepResult, graphs: list[str], floor: float) -> Plot:
    name, values = next((item for graph in graphs for item in result.axes[graph].items()), ("", [0, 1]))
    traces = [trace for graph in graphs for trace in _curve(result, graph, len(values))]
    x = _ticks(name, values) if name else {"visible": False}
    layout = style.layout(x, style.axis(tickformat=".0%", range=[floor, 1 + 0.05 * (1 - floor)]))
    shapes = {graph: style.shape_of(list(KINDS).index(graph)) for graph in graphs}
    keys = [
        Key(KINDS[g].title, style.graph_colour(g), style.GLYPHS[s], style.SYMBOLS[s])
        for g, s in shapes.items()
    ]
    keys.append(Key("band: ± one standard deviation over the seeds", style.FAINT, "■", 1))
    if result.baseline:
        # Along noise or labels the baseline has a curve of its own; along a graph's setting it is level.
        plain = result.means(BASELINE) if name in CONDITIONS else np.full(len(values), result.baseline.mean)
        traces.append(style.line(np.arange(len(values)), plain, style.GREY, dash="dot"))
        keys.append(Key(f"no graph: {result.baseline_name}", style.GREY, "┈"))
    return Plot(
        traces, layout, ", ".join(KINDS[graph].title for graph in graphs), SCORES[result.score], tuple(keys)
    )


def _heat_map(result: SweepResult, graph: str, floor: float) -> Plot:
    across, up = result.axes[graph].items()
    mean, spread = result.means(graph).T, result.spreads(graph).T
    cells = {
        "type": "heatmap",
        "z": mean,
        "customdata": 100 * spread,
        "text": [["" if np.isnan(value) else f"{100 * value:.0f}" for value in row] for row in mean],
        "texttemplate": "%{text}",
        "textfont": {"color": style.INK},
        "hovertemplate": "%{z:.1%} ± %{customdata:.1f}<extra></extra>",
        "colorscale": style.SEQUENTIAL,
        "colorbar": style.colour_bar() | {"tickformat": ".0%"},
        "zmin": floor,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "meta": graph,
    }
    x, y = (_ticks(name, values) | {"range": [-0.5, len(values) - 0.5]} for name, values in (across, up))
    return Plot([cells], style.layout(x, y), KINDS[graph].title, SCORES[result.score])


def _starred(plot: Plot, result: SweepResult, graphs: list[str]) -> Plot:
    """Mark each graph's best setting. One that is averaged over noise or labels is marked at all of their values."""
    stars = []
    for graph in graphs:
        axes, best = result.axes[graph], result.best(graph).settings
        if not best:
            continue
        places = ([list(v).index(best[name])] if name in best else range(len(v)) for name, v in axes.items())
        cells = np.array(list(product(*places)))
        x, y = cells.T + 0.3 if len(axes) == 2 else (cells[:, 0], result.means(graph)[cells[:, 0]])
        star = {"symbol": 17, "size": 13 if len(axes) == 2 else 18, "color": style.INK}
        # Not plain markers, which are painted underneath the chart.
        stars.append(style.line(x, y, style.INK, mode="markers+text", marker=star))
    return replace(plot, data=[*plot.data, *stars], legend=(*plot.legend, BEST_KEY)) if stars else plot


def sweep_plots(result: SweepResult, mark_best: bool = True) -> list[Plot]:
    """One plot if all graphs share a single axis; otherwise a curve or heat map for each graph."""
    if any(len(axes) > 2 for axes in result.axes.values()):
        raise ValueError("A graph was swept over more than two parameters, which cannot be drawn.")
    floor = min(
        np.floor(10 * min((trial.score for trial in result.trials + result.baseline_trials), default=0)) / 10,
        0.9,
    )
    shared_axis = len({name for axes in result.axes.values() for name in axes}) == 1
    plots = []
    for graphs in [list(result.axes)] if shared_axis else [[graph] for graph in result.axes]:
        is_map = len(result.axes[graphs[0]]) == 2
        plot = _heat_map(result, graphs[0], floor) if is_map else _curves(result, graphs, floor)
        plots.append(_starred(plot, result, graphs) if mark_best and result.trials else plot)
    return plots
