"""One point's edges in several graphs, side by side."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from l1core.data.cells import headings
from l1core.figures.graphs import neighbours_of
from l1core.figures.thumbnails import typical_row
from l1core.graphs.graph import Graph
from l1core.neighbors.search import all_distances
from l1core.ui import state, text
from l1core.ui.cards import picture
from l1core.ui.page import go
from l1core.ui.scene import Scene, describe
from l1core.ui.settings import AUTO

MOST_ROWS = 60
CANDIDATES, NEAREST = 101, 5


def example_point(scene: Scene) -> int:
    """A point whose nearest share its class about as often as is usual. No slider changes it."""

    def choose() -> int:
        y, rows = scene.data.y, np.unique(np.linspace(0, len(scene.data) - 1, CANDIDATES).astype(int))
        nearest = all_distances(scene.points, scene.points[rows]).argsort(axis=1)[:, 1 : NEAREST + 1]
        alike = (y[nearest] == y[rows, None]).sum(axis=1)
        return typical_row(scene.data, rows[alike == np.sort(alike)[len(alike) // 2]])

    return scene.remember("Choosing an example", None, choose)


def neighbours_table(scene: Scene, graphs: Sequence[Graph], point: int) -> None:
    """Every point that some graph joins this one to, with the weight in each; the heaviest of each graph come first."""
    data, weights = scene.data, [graph.affinity[[point]].toarray()[0] for graph in graphs]
    ranked = sorted(
        (rank, row)
        for graph in graphs
        for rank, row in enumerate(neighbours_of(graph.affinity, point).tolist())
    )
    rows = list(dict.fromkeys(row for _, row in ranked))
    everywhere = int(np.all(np.array(weights) > 0, axis=0).sum())
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            sentence = f"{headings(data, [point])[0]} is joined to {len(rows):,} in all, and to {everywhere:,} by every graph."
            st.markdown(text.literal(text.said(sentence)), width="stretch")
            if scene.has_points and st.button(
                "Why these edges?", type="primary", help="See this point's lasso from the inside."
            ):
                go("lasso")
            st.button(
                "Deselect", on_click=lambda: state.change(point=AUTO), help="Show all points alike again."
            )
        shown = rows[:MOST_ROWS]
        lines = [
            [
                f"{picture(data, row)} {escape(heading)}",
                *(f"{w[row]:.2g}" if w[row] else "–" for w in weights),
            ]
            for row, heading in zip(shown, headings(data, shown), strict=True)
        ]
        first = "Neighbour" if shown == rows else f"The first {MOST_ROWS} neighbours"
        text.html_table(
            [first, *(f"Weight in {describe(graph)}" for graph in graphs)], lines, words=False, scrolls=True
        )
