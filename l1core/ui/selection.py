"""Under a picture: finding and colouring its points, and the selected rows, which can be labelled or exported."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import streamlit as st

from l1core.data.cells import cells_of, rows_holding
from l1core.data.export import class_names
from l1core.data.wording import counted
from l1core.ui import controls, maps, state, text, widgets
from l1core.ui.cards import picture
from l1core.ui.exports import Columns, download, rows_table
from l1core.ui.scene import Scene

SHOWN_ROWS, SHOWN_CELLS, LONGEST_CELL = 50, 8, 160
# Labels on built-in data travel in the address, which servers and browsers keep short.
LINKED_LABELS = 2000


def under_the_picture(scene: Scene, results: Columns, *settings: str, note: str = "") -> None:
    """Draw a caveat with any ``note``, the search, the controls of ``settings``, and the selected rows' ``results``."""
    with st.container():
        text.notes([f"{maps.caveat(scene)} {note}".strip()])
    words, points = state.selection(scene).words, state.selected_points(scene)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not controls.presenting():
            looks = {"placeholder": "An ID or any text", "width": 160, "icon": ":material/search:"}
            help = "Select the row with this ID, or else those that hold this text."
            widgets.text("find", "Find", words, lambda new: _find(scene, new), help=help, **looks)
        if scene.dimensions >= 3:
            controls.show(scene, "turn" if scene.dimensions == 3 else "projection", width=175)
        for name in settings:
            controls.show(scene, name, **({"width": 140} if name == "colour" else {}))
    with st.container():
        if len(points):
            with st.container(border=True):
                _actions(scene, points, results)
                _table(scene, points[:SHOWN_ROWS], results())
        elif words:
            text.notes([f"No row holds “{words}”."])


def _find(scene: Scene, words: str) -> None:
    found = rows_holding(scene.data, words) if words.strip() else np.zeros(0, int)
    state.select(scene, scene.rows[found], words)


def _actions(scene: Scene, points: np.ndarray, results: Columns) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        first = f", of which the first {SHOWN_ROWS} are shown" if len(points) > SHOWN_ROWS else ""
        st.markdown(f"**{counted(len(points), 'row')} selected**{first}", width="stretch")
        name = st.selectbox(
            "Class",
            list(filter(None, scene.named_classes)),
            None,
            key="class_of_selection",
            placeholder="A class, or a new one",
            accept_new_options=True,
            label_visibility="collapsed",
            width=200,
        )
        help = "Give this class to every selected row. The learners then use these labels."
        st.button("Label them", on_click=_label, args=(scene, points, name), disabled=not name, help=help)
        if undo := state.selection(scene).undo:
            st.button("Undo", on_click=undo, help="Take back these labels.")
        table = rows_table(scene, results, scene.labelled, points)
        download("Selection (CSV)", table, "selection.csv", "The selected rows, with their results.")
        st.button("Clear", on_click=state.select, args=(scene, points[:0]), help="Select nothing.")


def _label(shown: Scene, points: np.ndarray, name: str) -> None:
    scene, rows = state.scene(), shown.rows[points].tolist()
    if state.labels_key(scene) != state.labels_key(shown):
        return
    if scene.own is None and len({*rows, *dict(scene["clicks"])}) > LINKED_LABELS:
        state.tab().notices = [
            f"Built-in data takes up to {LINKED_LABELS:,} labels, since its links hold them; select fewer rows."
        ]
        return
    selection, clicked = state.selection(scene), dict(scene["clicks"])
    name = state.class_called(scene, name)
    scene = state.with_class(scene, name)
    before = {row: clicked.get(row) for row in rows}
    state.label(scene, dict.fromkeys(rows, scene.class_number(name)))
    state.change(colour="given")

    def undo() -> None:
        state.label(scene, before)
        state.select(scene, selection.rows, selection.words)

    state.select(scene, selection.rows, selection.words, undo)


def _table(scene: Scene, points: np.ndarray, results: Mapping[str, Any]) -> None:
    data = scene.data
    columns = {"class": class_names(data.classes, data.y)} if data.classes else {}
    columns |= {"given label": class_names(scene.classes, scene.given)} if scene.has_labels else {}
    columns |= {name: values for name, values in results.items() if not name.startswith("position")}
    described = [dict(cells) for cells in cells_of(data, points.tolist(), SHOWN_CELLS, LONGEST_CELL)]
    names = list(dict.fromkeys(name for cells in described for name in cells))
    if len(names) > 2 * SHOWN_CELLS:  # Each sparse row has columns of its own.
        names, described = ["largest"], [{"largest": ", ".join(cells)} for cells in described]
    lines = [
        [
            f"{picture(data, point)} {escape(data.ids[point])}",
            *(escape(str(values[point])) for values in columns.values()),
            *(escape(cells.get(name, "")) for name in names),
        ]
        for point, cells in zip(points, described, strict=True)
    ]
    text.html_table(map(escape, [data.id_name, *columns, *names]), lines, words=True, scrolls=True)
