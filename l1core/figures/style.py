"""The one palette, and the layout that every plot starts from."""

import html
from functools import cache
from typing import Any

# The app swaps these two for the theme's text and background colours.
INK, PAPER = "#1f2937", "#fffffe"
GREY, FAINT, GRID = "#8b95a3", "rgba(139,149,163,0.45)", "rgba(139,149,163,0.18)"
# Okabe and Ito's colour-blind-safe hues first, then some of Tol's; all are legible on light and dark.
COLOURS = (
    "#1f7fc4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#a2683a", "#8a6fd1", "#a8a832", "#44aa99", "#d55e00",
)  # fmt: skip
BLUE, ORANGE, GREEN, PINK = COLOURS[:4]
ALERT, EDGE = "#e0245e", "#76818f"
# Plotly's symbol numbers, and characters that look like them.
SYMBOLS = (0, 1, 5, 2, 6, 3, 4, 17, 7, 8)
GLYPHS = "●■▲◆▼✚✖★◀▶"
DIVERGING = ((0, BLUE), (0.5, "#c9ced6"), (1, ORANGE))
# From low to high, with both ends legible on light and dark.
RISING = ((0, "#5b3fa8"), (0.25, "#2f7fc1"), (0.5, "#21a694"), (0.75, "#8fc23e"), (1, "#f2b701"))
SEQUENTIAL = ((0, "rgba(31,127,196,0.04)"), (1, "rgba(31,127,196,0.75)"))
GRAPH_COLOURS = {"l1": BLUE, "knn": ORANGE, "epsilon": GREEN, "mutual_knn": PINK}


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def shape_of(number: Any) -> Any:
    """The place in `SYMBOLS`; it shifts with each round of the colours, so 100 classes all differ."""
    return (number + number // len(COLOURS)) % len(SYMBOLS)


def mark(number: int) -> str:
    """A class's or cluster's symbol in its colour, as HTML."""
    return f'<b style="color:{colour_of(number)}">{GLYPHS[shape_of(number)]}</b>'


def graph_colour(kind: str) -> str:
    return GRAPH_COLOURS.get(kind, COLOURS[6])


def faded(colour: str, alpha: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{alpha:g})"


@cache
def class_scale(faintest: float = 0.2, strongest: float = 1.0) -> tuple[tuple[float, str], ...]:
    """A colour scale over 0 to 220: twenty levels of grey, then of each colour, from faint to strong."""
    hues = (GREY, *COLOURS)
    stops = (((i, faded(hue, faintest)), (i + 0.95, faded(hue, strongest))) for i, hue in enumerate(hues))
    return (*((at / len(hues), colour) for pair in stops for at, colour in pair), (1.0, hues[-1]))


def literal(text: str) -> str:
    """Text that Plotly shows as typed."""
    return html.escape(str(text), quote=False)


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 6},
        "gridcolor": GRID,
        "zerolinecolor": FAINT,
        "exponentformat": "power",
        "ticks": "",
        "ticklabelstandoff": 3,
    } | options


def layout(x: dict[str, Any], y: dict[str, Any], right: int = 10, **options: Any) -> dict[str, Any]:
    """Margins are fixed unless an axis asks for ``automargin``, since fitting them draws a plot twice."""
    left, bottom = (size if side.get("visible", bool(side)) else 6 for side, size in ((y, 58), (x, 42)))
    return {
        "xaxis": x,
        "yaxis": y,
        "margin": {"l": left, "r": right, "t": 6, "b": bottom},
        "font": {"color": INK, "size": 13},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "showlegend": False,
    } | options


def line(
    x: Any, y: Any, colour: str, name: str = "", *, width: float = 2, dash: str = "solid", **more: Any
) -> dict[str, Any]:
    """A line trace; without a name it has no hover text."""
    hover = {"name": name, "hovertemplate": "%{x:.4g}, %{y:.4g}"} if name else {"hoverinfo": "skip"}
    style = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style} | hover | more


def dots(x: Any, y: Any, colour: Any, size: Any = 8, *, hover: Any = None, **marker: Any) -> dict[str, Any]:
    """A marker trace; ``hover`` is text that is already `literal`."""
    text = {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "text": hover}
    style = {"color": colour, "size": size, "opacity": 1, "line": {"width": 0}} | marker
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style} | text


def colour_bar(title: str = "") -> dict[str, Any]:
    return {
        "title": {"text": title, "side": "right"},
        "thickness": 10,
        "len": 0.8,
        "outlinewidth": 0,
        "xpad": 4,
    }
