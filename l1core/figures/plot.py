"""What every figure function returns: a plot, or a step of a timeline."""

import textwrap
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from l1core.figures.style import PAPER, dots, line, literal


class Key(NamedTuple):
    """One legend entry. ``symbol`` is the Plotly symbol that ``glyph`` stands for; None for a line.

    The app shows the picture of ``row`` beside it.
    """

    text: str
    colour: str
    glyph: str = "━"
    symbol: int | None = None
    row: int | None = None


class Edges(NamedTuple):
    """Straight lines between numbered points, all in one style. ``pairs`` is (edges, 2)."""

    x: np.ndarray
    y: np.ndarray
    pairs: np.ndarray
    colour: str
    width: float = 1.0

    def trace(self) -> dict[str, Any]:
        gaps = np.full((len(self.pairs), 1), np.nan)
        x, y = (np.hstack([coordinate[self.pairs], gaps]).ravel() for coordinate in (self.x, self.y))
        return line(x, y, self.colour, width=self.width)


@dataclass(frozen=True, eq=False)
class Plot:
    """Plotly traces and layout as plain dicts, which cost nothing to build, and what surrounds them.

    Edges are kept apart because the app paints them, like plain markers, on a canvas. A plot with a ``space`` is a map:
    those with the same one zoom together, and its points glide when their positions change. ``title``, ``subtitle``,
    ``warning`` and the legend are plain text. ``strip`` has (row, colour of the frame) for the app's pictures below it.
    """

    data: list[dict[str, Any]]
    layout: dict[str, Any]
    title: str = ""
    subtitle: str = ""
    legend: tuple[Key, ...] = ()
    edges: tuple[Edges, ...] = ()
    space: str = ""
    warning: str = ""
    strip: tuple[tuple[int, str], ...] = ()

    def figure(self) -> Any:
        """A ``plotly.graph_objects.Figure`` with everything in it, edges as vectors."""
        from plotly.graph_objects import Figure

        keys = [
            (
                line([None], [None], key.colour)
                if key.symbol is None
                else dots([None], [None], key.colour, symbol=key.symbol)
            )
            | {"name": literal(key.text)}
            for key in self.legend
        ]
        traces = [
            trace | {"showlegend": False} for trace in (*(edges.trace() for edges in self.edges), *self.data)
        ]
        lines = [self.subtitle, *textwrap.wrap(self.warning, 100)]
        frame = {
            "title": {"text": literal(self.title), "subtitle": {"text": "<br>".join(map(literal, lines))}},
            "margin": {"t": 62 + 18 * len(lines)},
            "paper_bgcolor": PAPER,
            "showlegend": True,
            "template": "none",
        }
        return Figure([*traces, *keys], self.layout | frame)


@dataclass(frozen=True, eq=False)
class Step:
    """One moment of a timeline. ``sentence`` is plain text; ``formula`` is HTML and holds no user's text."""

    plots: list[Plot]
    stage: str = ""
    sentence: str = ""
    formula: str = ""
