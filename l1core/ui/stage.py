"""The one chart component: linked panels, and a player when there are several steps."""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from l1core.figures.plot import Plot, Step
from l1core.figures.style import INK, PAPER
from l1core.ui import state, transcript, widgets
from l1core.ui.server import PLOTLY_URL

STATIC = Path(__file__).parent / "static"
Click = dict[str, Any]
_TYPES = {"uint8": "Uint8Array", "uint16": "Uint16Array", "uint32": "Uint32Array", "float32": "Float32Array"}


@cache
def static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def stage_script() -> str:
    return "".join(
        static(f"{name}.js")
        for name in ("report", "paint", "view", "rows", "pointer", "player", "save", "stage")
    )


def _is_painted_points(trace: dict[str, Any]) -> bool:
    return trace.get("meta") == "points" and trace["type"] == "scatter"


class _Packer:
    """Turns steps into JSON in which each array, trace and layout stands once, under its digest."""

    def __init__(self) -> None:
        self.shared: dict[str, Any] = {}
        # Holding each object keeps its id from being used again.
        self.seen: dict[int, tuple[Any, dict[str, str]]] = {}

    def share(self, item: Any, encode: Callable[[Any], Any]) -> dict[str, str]:
        if id(item) not in self.seen:
            packed = encode(item)
            digest = hashlib.sha1(json.dumps(packed).encode()).hexdigest()[:12]
            self.shared.setdefault(digest, packed)
            self.seen[id(item)] = item, {"$": digest}
        return self.seen[id(item)][1]

    def value(self, item: Any) -> Any:
        if isinstance(item, np.ndarray):
            return self.share(item, _encode)
        if isinstance(item, dict):
            return {key: self.value(value) for key, value in item.items()}
        if isinstance(item, tuple):  # constants such as hover texts and colour scales
            return self.share(item, list)
        if isinstance(item, list):
            return [self.value(value) for value in item]
        item = item.item() if isinstance(item, np.generic) else item
        return None if isinstance(item, float) and not np.isfinite(item) else item

    def trace(self, trace: dict[str, Any]) -> dict[str, Any]:
        # The browser asks about a point when it is pointed at.
        return self.value(trace | {"text": None} if _is_painted_points(trace) else trace)

    def plot(self, plot: Plot) -> dict[str, Any]:
        return vars(plot) | {
            "data": [self.share(trace, self.trace) for trace in plot.data],
            "layout": self.share(plot.layout, self.value),
            "legend": self.share(plot.legend, lambda keys: [key._asdict() for key in keys]),
            "edges": self.share(
                plot.edges,
                lambda layers: [self.value(e._asdict() | {"pairs": e.pairs.ravel()}) for e in layers],
            ),
        }


def _encode(array: np.ndarray) -> dict[str, Any]:
    kind = _TYPES.get(array.dtype.name)
    raw = np.ascontiguousarray(array, None if kind else np.float64).tobytes()
    columns = array.shape[1] if array.ndim == 2 else 0
    return {"type": kind or "Float64Array", "bytes": base64.b64encode(raw).decode(), "columns": columns}


def pack(steps: Sequence[Step], selected: np.ndarray | None = None) -> dict[str, Any]:
    packer = _Packer()
    packed = [vars(step) | {"plots": [packer.plot(plot) for plot in step.plots]} for step in steps]
    return {"steps": packed, "selected": packer.value(selected), "shared": list(packer.shared.items())}


def _mount(
    steps: Sequence[Step], key: str, height: str, cue: Any, on_click: Callable[[Click], None] | None
) -> None:
    scene, rows, selected = state.scene(), None, None
    if any(_is_painted_points(trace) for step in steps for plot in step.plots for trace in plot.data):
        rows = state.rows_on_show(scene).fetched() | {"onMaps": scene["thumbnails"]}
        if len(points := state.selected_points(scene)):
            selected = np.bincount(points, minlength=len(scene.data)).astype(np.uint8)

    def clicked(click: Click) -> None:
        tab = state.tab()
        if "select" in click:
            state.select(scene, scene.rows[[point for point in click["select"] if point < len(scene.rows)]])
        elif "undo" in click:  # The click before was the first of a slow double-click.
            tab.undo_click()
        elif on_click:
            tab.undo_click = state.checkpoint()
            on_click(click)

    data = pack(steps, selected) | {"rows": rows, "height": height, "cue": cue}
    data |= {"ink": INK, "paper": PAPER, "plotly": PLOTLY_URL}
    transcript.add(data)
    files = {"html": static("stage.html"), "css": static("stage.css"), "js": stage_script()}
    widgets.events(f"chart_{key}", "stage", data, clicked, **files)


def _filling(above: float) -> str:
    """The height that is left in the window under ``above`` rem of page, and under a lesson's text."""
    if state.current()["lesson"]:
        above += 4.2
    return f"clamp(20rem, 100vh - {above}rem, 60rem)"


def chart(
    plots: Sequence[Plot],
    key: str,
    *,
    height: float | None = None,
    above: float = 13,
    on_click: Callable[[Click], None] | None = None,
) -> None:
    """Show plots side by side, ``height`` rem high or else filling the window.

    ``on_click`` gets ``{"point": row}`` from a map, ``{"trace": meta, "at": index}`` from a named trace, and
    ``{"path": [[x, y], ...]}`` from a drawing board.
    """
    filling = _filling(above)
    if len(plots) == 3 and plots[0].space:
        # Maps in a row are as wide as they can be, so more height than their shape needs would stay empty.
        across, up = (np.ptp(plots[0].layout[axis]["range"]) for axis in ("xaxis", "yaxis"))
        words = 11.5 if plots[0].strip else 6.5
        filling = f"min({filling}, max(18rem, {max(up / across, 0.7):.2f} * (33cqw - 1.5rem) + {words}rem))"
    _mount([Step(list(plots))], key, f"{height}rem" if height else filling, None, on_click)


def player(
    steps: Sequence[Step], key: str, *, above: float = 13, on_click: Callable[[Click], None] | None = None
) -> None:
    """Show a timeline. It opens at the step that a link or lesson names, and otherwise on the result."""
    _mount(
        steps, key, _filling(above), {"loaded": state.tab().loaded, "step": state.current()["step"]}, on_click
    )
