"""Points laid out in the plane, the ground on which graphs and learners are drawn."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from l1core.data.cells import headings
from l1core.data.dataset import Dataset
from l1core.figures import style
from l1core.figures.plot import Edges, Key, Plot
from l1core.figures.thumbnails import typical_row

LEGEND_CLASSES = 20
LEVELS = 20
VALUE_KEYS = tuple(
    Key(text, colour, "●", 0)
    for text, (_, colour) in zip(("negative", "zero", "positive"), style.DIVERGING, strict=True)
)
_hover_texts: WeakKeyDictionary[Dataset, tuple[str, ...]] = WeakKeyDictionary()


def has_classes(data: Dataset) -> bool:
    """Whether there are true classes to score against; with one, every answer would be right."""
    return len(data.classes) > 1


def class_codes(labels: np.ndarray, strength: np.ndarray | float = 1.0) -> np.ndarray:
    """Positions on `style.class_scale`: the class picks the hue (grey for -1), and strength its depth."""
    hue = np.where(labels < 0, 0, labels % len(style.COLOURS) + 1)
    return (LEVELS * hue + np.round((LEVELS - 1) * np.clip(strength, 0, 1))).astype(np.uint8)


def class_marker(labels: np.ndarray, strength: np.ndarray | float = 1.0) -> dict[str, Any]:
    return {
        "color": class_codes(labels, np.where(labels < 0, 0.5, strength)),
        "colorscale": style.class_scale(),
        "cmin": 0,
        "cmax": LEVELS * (len(style.COLOURS) + 1),
        "symbol": np.array(style.SYMBOLS, np.uint8)[style.shape_of(np.maximum(labels, 0))],
    }


def class_keys(names: Sequence[str], none: str = "") -> tuple[Key, ...]:
    """Legend entries for the classes that have a name, and for points without one if ``none`` names them."""
    shapes = map(style.shape_of, range(min(len(names), LEGEND_CLASSES)))
    keys = [
        Key(names[c], style.colour_of(c), style.GLYPHS[s], style.SYMBOLS[s])
        for c, s in enumerate(shapes)
        if names[c]
    ]
    if len(names) > LEGEND_CLASSES:
        keys.append(Key(f"and {len(names) - LEGEND_CLASSES:,} more", style.PAPER, "", 0))
    return (*keys, Key(none, style.GREY, "●", 0)) if none else tuple(keys)


@dataclass(frozen=True, eq=False)
class Map:
    """A data set's points at the (N, 2) positions ``xy``.

    ``projection`` names how the positions were made, and is empty if they are the data's own coordinates.
    Maps of one ``family`` are layouts of the same points, between which these glide.
    """

    data: Dataset
    xy: np.ndarray
    projection: str = ""
    family: str = ""

    @property
    def keys(self) -> tuple[Key, ...]:
        """A legend entry that says so, if the picture is a projection."""
        return (Key(self.projection, style.GREY, "◫", 101),) if self.projection else ()

    @cached_property
    def origin(self) -> tuple[np.ndarray, float]:
        """The centre and half-width. Positions are sent relative to them, so that float32 is enough."""
        return (self.xy.min(axis=0) + self.xy.max(axis=0)) / 2, float(np.ptp(self.xy, axis=0).max() / 2 or 1)

    def place(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions as they are plotted."""
        x, y = np.ascontiguousarray(((xy - self.origin[0]) / self.origin[1]).T, np.float32)
        return x, y

    @cached_property
    def at(self) -> tuple[np.ndarray, np.ndarray]:
        return self.place(self.xy)

    @property
    def hover(self) -> tuple[str, ...]:
        if self.data not in _hover_texts:
            _hover_texts[self.data] = tuple(map(style.literal, headings(self.data, range(len(self.data)))))
        return _hover_texts[self.data]

    @cached_property
    def space(self) -> str:
        return self.family or hashlib.sha1(self.at[0].tobytes() + self.at[1].tobytes()).hexdigest()[:12]

    @cached_property
    def layout(self) -> dict[str, Any]:
        # A family shares its axes, or the picture would jump before it glides.
        ends = [(-1.0, 1.0) if self.family else (float(v.min()), float(v.max())) for v in self.at]
        x, y = ({"visible": False, "range": [low - 0.07, high + 0.07]} for low, high in ends)
        return style.layout(x, y | {"scaleanchor": "x"})

    @property
    def size(self) -> float:
        """A marker size that suits the number of points."""
        return round(float(np.clip(45 / len(self.xy) ** 0.31, 1.4, 11)), 1)

    def markers(self, marker: dict[str, Any]) -> dict[str, Any]:
        """All points, as the trace that answers clicks."""
        trace = style.dots(*self.at, None, self.size, hover=self.hover)
        return trace | {"marker": trace["marker"] | marker, "meta": "points"}

    def by_class(self, labels: np.ndarray, strength: np.ndarray | float = 1.0) -> dict[str, Any]:
        return self.markers(class_marker(labels, strength))

    def by_value(self, values: np.ndarray) -> dict[str, Any]:
        """Points painted on a scale that is centred on zero; `VALUE_KEYS` is its legend."""
        reach = float(np.quantile(np.abs(values), 0.99)) or float(np.abs(values).max()) or 1.0
        return self.markers(
            {"color": values.astype(np.float32), "colorscale": style.DIVERGING, "cmin": -reach, "cmax": reach}
        )

    @cached_property
    def truth(self) -> dict[str, Any]:
        return self.by_class(self.data.y)

    @property
    def truth_keys(self) -> tuple[Key, ...]:
        return class_keys(self.data.classes, "no label" if (self.data.y < 0).any() else "")

    @property
    def pictured_keys(self) -> tuple[Key, ...]:
        """`truth_keys` with a picture of each class, if the rows are pictures and the classes are few."""
        keys = list(self.truth_keys)
        if self.data.image_shape and len(self.data.classes) <= len(style.COLOURS):
            for c in np.unique(self.data.y[self.data.y >= 0]).tolist():
                keys[c] = keys[c]._replace(row=typical_row(self.data, np.flatnonzero(self.data.y == c)))
        return tuple(keys)

    def outlined(self, rows: np.ndarray, labels: np.ndarray, grow: float = 7) -> dict[str, Any]:
        """Some points drawn large, with an outline, over the others."""
        marker = class_marker(labels) | {"line": {"width": 1.5, "color": style.INK}}
        return self.some(rows, marker.pop("color"), grow, **marker)

    def some(self, rows: np.ndarray, colour: Any, grow: float, **marker: Any) -> dict[str, Any]:
        """Larger markers on some of the points, which follow them as they glide."""
        trace = style.dots(self.at[0][rows], self.at[1][rows], colour, self.size + grow, **marker)
        return trace | {"customdata": rows.astype(np.uint32)}

    def edges(self, pairs: np.ndarray, colour: str, width: float = 1.0) -> Edges:
        return Edges(*self.at, pairs.astype(np.uint16 if len(self.xy) < 2**16 else np.uint32), colour, width)

    def plot(self, data: list[dict[str, Any]], title: str = "", subtitle: str = "", **parts: Any) -> Plot:
        legend = tuple(dict.fromkeys((*self.keys, *parts.pop("legend", ()))))
        return Plot(data, self.layout, title, subtitle, legend, space=self.space, **parts)

    def grid(self, side: int) -> np.ndarray:
        """(side * side, 2) positions that cover the points with a margin, row by row."""
        low, high = self.xy.min(axis=0), self.xy.max(axis=0)
        steps = np.linspace(low - 0.12 * self.origin[1], high + 0.12 * self.origin[1], side)
        return np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, 2)

    def over_grid(self, kind: str, values: np.ndarray, **options: Any) -> dict[str, Any]:
        """A heatmap or contour trace of one value for each position of `grid`."""
        side = round(len(values) ** 0.5)
        x, y = self.place(self.grid(side))
        where = {"x": x[:side], "y": y[::side], "z": values.reshape(side, side)}
        return {"type": kind, "showscale": False, "hoverinfo": "skip"} | where | options

    def regions(self, labels: np.ndarray, strength: np.ndarray | float = 1.0) -> dict[str, Any]:
        """The class of each position of `grid`, as pale shading; none where it is -1."""
        codes = class_codes(labels, np.where(labels < 0, 0, strength))
        top = LEVELS * (len(style.COLOURS) + 1)
        return self.over_grid(
            "heatmap", codes, colorscale=style.class_scale(0, 0.2), zmin=0, zmax=top, zsmooth="fast"
        )
