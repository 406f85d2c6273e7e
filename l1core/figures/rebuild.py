"""One point and its neighbours: on the map, as weights, and as a sum of images."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.graphs import chosen_point, spokes
from l1core.figures.plot import Edges, Key, Plot
from l1core.figures.points import Map, has_classes
from l1core.figures.thumbnails import of_pixels, thumbnail
from l1core.graphs.explain import Rebuilt
from l1core.graphs.lasso_graph import LassoGraph

POSITIVE, NEGATIVE = style.INK, style.ALERT
SIGN_KEYS = (Key("its own positive weight", POSITIVE), Key("its own negative weight", NEGATIVE))
INCOMING_KEY, SHARED_KEY = (
    Key("chosen by the other end only", style.COLOURS[6]),
    Key("through an equal row", style.GREY),
)
MOST_BARS, MOST_IMAGES = 30, 8
# The distances between pictures, in their own widths.
ACROSS, DOWN = 2.7, 1.2


def weighted_spokes(where: Map, point: int, rows: np.ndarray, weights: np.ndarray) -> tuple[Edges, ...]:
    """An edge to each neighbour, as thick as its weight is large."""
    widths = 0.7 + 4 * np.abs(weights) / np.abs(weights).max(initial=0.3)
    lines = zip(rows[:, None], weights, widths.round(1).tolist(), strict=True)
    return tuple(
        spokes(where, point, row, POSITIVE if w > 0 else NEGATIVE, width) for row, w, width in lines if w
    )


def close_up(where: Map, point: int, rows: np.ndarray) -> tuple[dict[str, Any], str]:
    """The layout and space of a view that holds a point and these others."""
    around = [coordinate[np.r_[point, rows].astype(int)] for coordinate in where.at]
    margin = 0.35 * max(float(np.ptp(values)) for values in around) + 0.04
    whole = [where.layout[axis]["range"] for axis in ("xaxis", "yaxis")]
    x, y = (
        {"visible": False, "range": [max(low, float(v.min()) - margin), min(high, float(v.max()) + margin)]}
        for v, (low, high) in zip(around, whole, strict=True)
    )
    return style.layout(x, y | {"scaleanchor": "x"}, meta={"whole": whole}), f"{where.space}-{point}"


def lasso_summary(lasso: LassoGraph) -> str:
    """How an L1 graph was solved, in a sentence or two."""
    kernel = "linear kernel, on which σ has no effect" if lasso.kernel == "linear" else "Gaussian kernel"
    text = (
        f"The L1 graph uses the {kernel}, and meets the optimality conditions to {lasso.violation:.0e} of λ."
    )
    if lowered := int((lasso.lam < lasso.recipe.lam).sum()):
        text += f" λ was lowered for {counted(lowered, 'point')} that would have had no edge."
    return text


def lambda_note(lasso: LassoGraph, point: int) -> str:
    """Why a point has a λ of its own, or chooses no edge; empty for an ordinary point."""
    lam = lasso.lam[point]
    if lam < lasso.recipe.lam:
        return (
            f"At the graph's automatic λ = {lasso.recipe.lam:.3g} this point would have no edge, so its own λ is "
            f"lowered to {lam:.3g}, half its largest similarity to another point."
        )
    if lasso.coefficients[[point]].nnz:
        return ""
    if lam >= 1:
        return "No similarity exceeds 1, so at λ = 1 no edge is worth its penalty. Lower λ to see some."
    return f"No other point's similarity to this one exceeds λ = {lam:.3g}, so it chooses no edge."


def neighbour_plots(
    where: Map, point: int, title: str, lasso: LassoGraph, rebuilt: Rebuilt, rivals: Mapping[str, np.ndarray]
) -> list[Plot]:
    """The point's edges in the L1 graph, told apart by which end chose them, beside those in other graphs."""
    joined = lasso.affinity[[point]].indices
    choosers = np.setdiff1d(lasso.coefficients[:, [point]].nonzero()[0], rebuilt.neighbours)
    own, incoming = np.intersect1d(joined, rebuilt.neighbours), np.intersect1d(joined, choosers)
    shared = np.setdiff1d(joined, np.r_[own, incoming])
    layout, space = close_up(where, point, np.concatenate([joined, rebuilt.neighbours, *rivals.values()]))
    faint, y = where.truth | {"opacity": 0.4}, where.data.y

    def plot(
        name: str, rows: np.ndarray, split: str, edges: tuple[Edges, ...], keys: tuple[Key, ...]
    ) -> Plot:
        subtitle, known = counted(len(rows), "edge") + split, y[rows][y[rows] >= 0]
        if y[point] >= 0 and len(known) and has_classes(where.data):
            among = f" of the {len(known):,} labelled" if len(known) < len(rows) else ""
            subtitle += f" · {(known == y[point]).sum():,}{among} in its class"
        traces = [faint, *chosen_point(where, point, rows)]
        return Plot(traces, layout, name, subtitle, (*where.keys, *where.truth_keys, *keys), edges, space)

    split = f": {len(own):,} its own, {len(incoming):,} chosen by others"
    edges = (
        spokes(where, point, incoming, INCOMING_KEY.colour),
        *weighted_spokes(where, point, rebuilt.neighbours, rebuilt.weights),
    )
    keys: tuple[Key, ...] = (*SIGN_KEYS, INCOMING_KEY)
    if len(shared):
        split += f", {len(shared):,} through equal rows"
        edges, keys = (spokes(where, point, shared, SHARED_KEY.colour), *edges), (*keys, SHARED_KEY)
    return [
        plot(title, joined, split if len(joined) else "", edges, keys),
        *(plot(name, rows, "", (spokes(where, point, rows, width=1),), ()) for name, rows in rivals.items()),
    ]


def _leftover(rebuilt: Rebuilt) -> str:
    if not len(rebuilt.weights):
        return "there are none, so nothing of the point is rebuilt"
    return f"they explain {rebuilt.explained:.1%} of the point, and the residual has length {rebuilt.residual_norm:.2f}"


def weights_plot(where: Map, rebuilt: Rebuilt) -> Plot:
    rows, weights = rebuilt.neighbours[:MOST_BARS], rebuilt.weights[:MOST_BARS]
    bars = {
        "type": "bar",
        "y": weights,
        "marker": {"color": [POSITIVE if weight > 0 else NEGATIVE for weight in weights], "opacity": 0.8},
        "hovertemplate": "%{y:.4f}<extra></extra>",
    }
    names = [style.literal(name[:12]) for name in where.data.ids[rows]]
    x = style.axis(
        tickvals=list(range(len(rows))),
        ticktext=names,
        showgrid=False,
        zeroline=False,
        range=[-0.6, max(len(rows), 8) - 0.4],
    )
    some = f"The {MOST_BARS} largest weights" if len(rebuilt.weights) > MOST_BARS else "The weights"
    return Plot([bars], style.layout(x, style.axis("weight")), f"{some}, by neighbour", _leftover(rebuilt))


def images_plot(where: Map, point: int, rebuilt: Rebuilt, rivals: Mapping[str, np.ndarray]) -> Plot:
    """A row of images that reads as the sum, and under it each rival graph's nearest neighbours."""
    data, terms = where.data, []
    for i, (row, w) in enumerate(zip(rebuilt.neighbours[:MOST_IMAGES], rebuilt.weights, strict=False)):
        sign = "−" if w < 0 else "+" if i else "="
        terms.append((f"{sign} {abs(w):.{3 if abs(w) < 0.01 else 2}f} ×", thumbnail(data, row)))
    rest = len(rebuilt.neighbours) - MOST_IMAGES
    more = f"+ {rest} more<br>" if rest > 0 else ""
    if (
        rebuilt.residual is not None
        and rebuilt.point is not None
        and len(rebuilt.residual) == len(data.features)
    ):
        terms.append(
            (f"{more}+ residual", of_pixels(data, 0.5 + rebuilt.residual / (np.ptp(rebuilt.point) or 1)))
        )
    lines = [[("<b>L1</b>", thumbnail(data, point)), *terms]]
    for name, rows in rivals.items():
        nearest = (("", thumbnail(data, row)) for row in rows[: MOST_IMAGES + 1])
        lines.append([(f"<b>{name.split(' · ')[0]}</b>", thumbnail(data, point)), *nearest])
    images, labels = [], []
    for i, line in enumerate(lines):
        for j, (text, source) in enumerate(line):
            at = {"x": ACROSS * (j + 1) - 1, "y": -DOWN * i, "xref": "x", "yref": "y", "yanchor": "middle"}
            images.append(at | {"source": source, "sizex": 1, "sizey": 1})
            if text:
                labels.append(
                    at | {"text": text, "showarrow": False, "xanchor": "right", "font": {"size": 12}}
                )
    hidden = {"visible": False, "fixedrange": True}
    x = hidden | {"range": [0, ACROSS * (MOST_IMAGES + 2)]}
    y = hidden | {"range": [0.6 - DOWN * len(lines), 0.6], "scaleanchor": "x"}
    title = "The point as a sum of its L1 neighbours, above its nearest in the other graphs"
    return Plot([], style.layout(x, y, annotations=labels, images=images), title, _leftover(rebuilt))
