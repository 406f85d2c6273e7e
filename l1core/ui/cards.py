"""The Label page's cards: the rows to label, the classes to answer with, and the doubted labels. All text is escaped."""

from collections.abc import Callable, Sequence
from html import escape
from itertools import chain, repeat
from string import digits
from typing import Any

from l1core.data.cells import cells_of
from l1core.data.dataset import Dataset
from l1core.figures import style
from l1core.figures.thumbnails import thumbnail
from l1core.learn.blend import Classification
from l1core.ui import widgets
from l1core.ui.scene import Scene
from l1core.ui.stage import static

MOST_CELLS, MOST_DOUBTS = 30, 4


def picture(data: Dataset, row: int) -> str:
    return f'<img src="{thumbnail(data, row)}" alt="">' if data.image_shape else ""


def _button(kind: str, name: str, text: str, key: str = "") -> str:
    shortcut = f' data-key="{key}"><kbd>{key}</kbd>' if key else ">"
    return f'<button data-kind="{kind}" data-name="{escape(name)}"{shortcut}{text}</button>'


def _card(scene: Scene, result: Classification, point: int) -> str:
    data, guess = scene.data, "no guess yet"
    if len(result.classes) > 1 and result.labels[point] >= 0:
        guess = f"probably {scene.classes[result.labels[point]]} ({result.confidence[point]:.0%})"
    if scene.given[point] >= 0:
        guess = f"labelled {scene.classes[scene.given[point]]}"
    body = picture(data, point)
    if not body:
        cells = cells_of(data, [point], MOST_CELLS)[0]
        body = f"<dl>{''.join(f'<dt>{escape(a)}</dt><dd>{escape(b)}</dd>' for a, b in cells)}</dl>"
    head = f'<div class="name">{escape(f"{data.id_name} {data.ids[point]}")}</div><div class="guess">{escape(guess)}</div>'
    return f'<div class="card" data-row="{scene.rows[point]}">{head}{body}</div>'


def _doubt(scene: Scene, result: Classification, point: int) -> str:
    data, given, other = (
        scene.data,
        scene.classes[scene.given[point]],
        scene.classes[result.alternative[point]],
    )
    about = escape(", ".join(f"{name} {value}" for name, value in cells_of(data, [point], MOST_CELLS)[0]))
    name = f'<span title="{about}">{escape(f"{data.id_name} {data.ids[point]}")}<small>{about}</small></span>'
    buttons = _button("confirm", given, f"Keep {escape(given)}") + _button(
        "label", other, f"Change to {escape(other)}"
    )
    return f'<div class="doubt" data-row="{scene.rows[point]}">{picture(data, point)}{name}{buttons}</div>'


def cards(
    scene: Scene,
    result: Classification,
    queue: Sequence[int],
    doubted: Sequence[int],
    on_answer: Callable[[Any], None],
) -> None:
    """``on_answer`` gets a ``kind`` (label, skip, undo or confirm), a ``row`` of the whole data, and a class's ``name``."""
    offered = {c: name for c, name in enumerate(scene.named_classes) if name}
    # Classes that are digits answer to their own keys.
    keys = list(offered.values()) if set(offered.values()) <= set(digits) else digits[1:]
    classes = [
        _button("label", name, f"{style.mark(c)}{escape(name)}", key)
        for (c, name), key in zip(offered.items(), chain(keys, repeat("")), strict=False)
    ]
    doubts = "".join(_doubt(scene, result, point) for point in doubted[:MOST_DOUBTS])
    parts = {
        "rows": "".join(_card(scene, result, point) for point in queue) or "No row is left to label.",
        "classes": "".join(classes),
        "doubts": f'<div class="name">Doubted labels: {len(doubted):,}</div>{doubts}' if doubts else "",
    }
    files = {
        "html": static("cards.html"),
        "css": static("cards.css"),
        "js": static("report.js") + static("cards.js"),
    }
    widgets.events("cards", "cards", {"parts": parts}, on_answer, **files)
