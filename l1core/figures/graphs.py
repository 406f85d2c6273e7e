"""A graph on its points, and its degrees."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import sparse

from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.colouring import Colouring
from l1core.figures.plot import Edges, Key, Plot
from l1core.figures.points import Map, has_classes
from l1core.graphs.diagnostics import Diagnostics

MAX_DRAWN, BACKDROP = 20_000, 4000
EDGE_KEY = Key("edge (fainter is lighter)", style.GREY)
CROSS_KEY = Key("edge between classes", style.ALERT)
NEIGHBOUR_KEYS = (
    Key("edge of the chosen point", style.INK),
    Key("not in every graph", style.GREEN),
    Key("only in the others", style.faded(style.ORANGE, 0.55)),
)
# The length of line, in half-widths of the picture, that is drawn at full strength.
INK, CROSS_INK = 70, 25
# The shares of a heavy edge's weight at which edges get darker, and their opacities between these.
WEIGHT_STEPS, ALPHAS = (0.01, 0.04, 0.15, 0.5), (0.012, 0.1, 0.35, 0.65, 0.95)
# Where points keep their own places, edges are short, and markers are this much smaller to let them show.
SHRUNK = 0.65


def drawn_edges(affinity: sparse.csr_matrix, most: int = MAX_DRAWN) -> tuple[np.ndarray, np.ndarray]:
    """The (edges, 2) pairs to draw and their weights: all, or the ``most`` heaviest with ties drawn by lot."""
    rows = np.repeat(np.arange(affinity.shape[0], dtype=np.int32), np.diff(affinity.indptr))
    kept = np.flatnonzero(rows < affinity.indices)
    if len(kept) > most:
        weights = affinity.data[kept] * (1 + 1e-9 * np.random.default_rng(0).random(len(kept)))
        kept = kept[np.argpartition(weights, -most)[-most:]]
    return np.column_stack([rows[kept], affinity.indices[kept]]), affinity.data[kept]


def unshared(affinity: sparse.csr_matrix, others: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
    """The edges that none of the other graphs has."""
    for other in others:
        affinity = affinity - affinity.multiply(other > 0)
    return affinity


def edge_layers(
    where: Map,
    affinity: sparse.csr_matrix,
    y: np.ndarray | None = None,
    depth: float = 1.0,
    most: int = MAX_DRAWN,
) -> tuple[Edges, ...]:
    """Edges in several depths by weight; given classes, those between two of them stand out."""
    pairs, weights = drawn_edges(affinity, most)
    if not len(pairs):
        return ()
    cross = (
        np.zeros(len(pairs), bool)
        if y is None
        else (np.diff(y[pairs])[:, 0] != 0) & (y[pairs] >= 0).all(axis=1)
    )
    level = np.digitize(weights / np.quantile(weights, 0.95), WEIGHT_STEPS)
    inks = np.hypot(*(np.diff(coordinate[pairs])[:, 0] for coordinate in where.at)) * np.array(ALPHAS)[level]
    layers = []
    for group, colour, most_ink in ((cross, style.ALERT, CROSS_INK), (~cross, style.EDGE, INK)):
        # The more line there is to draw, the paler it must be for the points to show.
        strength = depth * float(np.clip(most_ink / (inks[group].sum() or 1), 0.02, 1)) ** 0.7
        layers += [
            where.edges(pairs[chosen], style.faded(colour, round(max(strength * alpha, 0.008), 3)))
            for i, alpha in enumerate(ALPHAS)
            if (chosen := group & (level == i)).any()
        ]
    return tuple(layers)


def spokes(
    where: Map, point: int, neighbours: np.ndarray, colour: str = style.INK, width: float = 1.6
) -> Edges:
    return where.edges(np.column_stack([np.full(len(neighbours), point), neighbours]), colour, width)


def chosen_point(where: Map, point: int, neighbours: np.ndarray) -> list[dict]:
    """Traces that pick out a point and its neighbours."""
    y = where.data.y
    return [where.outlined(neighbours, y[neighbours], 2), where.outlined(np.array([point]), y[[point]], 9)]


def percent(share: float) -> str:
    """A share that reads 100% only if it is all."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def backdrop(where: Map, affinity: sparse.csr_matrix, depth: float) -> tuple[tuple[Edges, ...], Key]:
    """The edges behind a learner, with their legend entry. They are few, since every step repaints them."""
    key = Key(f"the heaviest {BACKDROP:,} edges", style.GREY) if affinity.nnz > 2 * BACKDROP else EDGE_KEY
    return edge_layers(where, affinity, depth=depth, most=BACKDROP), key


def _summary(where: Map, found: Diagnostics, drawn: int) -> str:
    parts = [counted(found.edges, "edge")]
    if found.within_class is not None and has_classes(where.data):
        parts.append(f"{percent(found.within_class)} of weight in class")
    if drawn < found.edges:
        parts.append(f"{drawn:,} only here")
    if drawn > MAX_DRAWN:
        parts.append(f"heaviest {MAX_DRAWN:,} drawn")
    return " · ".join(parts)


def neighbours_of(affinity: sparse.csr_matrix, point: int) -> np.ndarray:
    """The points that one is joined to, by falling weight."""
    edges = affinity[[point]]
    return edges.indices[np.argsort(-edges.data, kind="stable")]


def neighbour_strip(where: Map, affinity: sparse.csr_matrix, point: int) -> tuple[tuple[int, str], ...]:
    """A point and its closest neighbours, for `Plot.strip`, each framed in its class's colour."""
    rows, y = [point, *neighbours_of(affinity, point)[:20].tolist()], where.data.y
    return tuple((row, style.colour_of(y[row]) if y[row] >= 0 else style.GREY) for row in rows)


def graph_plot(
    where: Map,
    affinity: sparse.csr_matrix,
    found: Diagnostics,
    title: str = "",
    *,
    point: int | None = None,
    cross: bool = True,
    colouring: Colouring | None = None,
    others: Sequence[sparse.csr_matrix] = (),
) -> Plot:
    """The graph, with edges between classes in red if ``cross``, and points by class unless there is a ``colouring``.

    The edges of ``point`` are picked out, and compared with those that it has in ``others``.
    """
    cross = cross and has_classes(where.data)
    edges = edge_layers(where, affinity, where.data.y if cross else None, 1.0 if point is None else 0.4)
    points, keys = (
        (where.markers(colouring.marker), colouring.keys) if colouring else (where.truth, where.pictured_keys)
    )
    if not where.projection:
        points = points | {"marker": points["marker"] | {"size": SHRUNK * where.size}}
    keys = (*keys, EDGE_KEY, CROSS_KEY) if cross else (*keys, EDGE_KEY)
    traces, subtitle = [points], _summary(where, found, affinity.nnz // 2)
    if len(found.isolated):
        traces.append(
            where.some(found.isolated, style.faded(style.GREY, 0.9), 3, symbol=100, line={"width": 1})
        )
        keys = (*keys, Key("no edge", style.GREY, "○", 100))
    if point is None:
        return where.plot(traces, title, subtitle, legend=keys, edges=edges)
    own, theirs = neighbours_of(affinity, point), [neighbours_of(other, point) for other in others]
    shared = reduce(np.intersect1d, theirs, own)
    groups = shared, np.setdiff1d(own, shared), np.setdiff1d(np.concatenate([own, *theirs]), own)
    styled = [(rows, key) for rows, key in zip(groups, NEIGHBOUR_KEYS, strict=True) if len(rows)]
    return where.plot(
        [points | {"opacity": 0.35}, *traces[1:], *chosen_point(where, point, own)],
        title,
        f"{subtitle} · {len(own):,} at this point",
        legend=(*keys, *(key for _, key in styled)),
        edges=(*edges, *(spokes(where, point, rows, key.colour) for rows, key in reversed(styled))),
    )


def degree_plots(kinds: Sequence[str], titles: Sequence[str], degrees: Sequence[np.ndarray]) -> list[Plot]:
    """One histogram a graph, of how many edges its points have."""
    plots = []
    for kind, title, counts in zip(kinds, titles, degrees, strict=True):
        width = int(counts.max()) // 40 + 1
        heights = np.bincount(counts // width)
        bars = {
            "type": "bar",
            "x": np.arange(len(heights)) * width + (width - 1) / 2,
            "y": heights,
            "marker": {"color": style.graph_colour(kind)},
            "hovertemplate": "%{y} points<extra></extra>",
        }
        layout = style.layout(
            style.axis("edges at a point", showgrid=False), style.axis("points"), bargap=0.1
        )
        plots.append(Plot([bars], layout, title, f"degrees from {counts.min():,} to {counts.max():,}"))
    return plots
