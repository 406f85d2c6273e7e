"""The fold in which a second file's rows get their classes or clusters from the result on the page."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import streamlit as st

from l1core.data.export import results_csv
from l1core.data.new_rows import read_new_rows
from l1core.data.wording import counted
from l1core.ui import controls, text
from l1core.ui.exports import download
from l1core.ui.scene import Scene
from l1core.ui.work import errors_in_words

SHOWN = 5


def new_rows_fold(scene: Scene, predict: Callable[[Any], Mapping[str, Any]], key: Hashable) -> None:
    """``predict`` gives named columns for new rows; with the scene's labels, ``key`` stands for it."""
    if not scene.has_points or not (fold := controls.open_fold("Predict new rows", "new_rows")):
        return
    with fold, errors_in_words():
        help = "It needs the same feature columns, by name and in any order. It is not kept."
        if not (upload := st.file_uploader("A file of new rows", help=help)):
            return
        raw = upload.getvalue()

        def compute() -> tuple[Any, Mapping[str, Any]]:
            rows = read_new_rows(raw, scene.data, name=upload.name)
            return rows, predict(rows.X)

        file = upload.name, hashlib.sha256(raw).hexdigest()
        rows, columns = scene.remember(
            "Predicting", (file, key, scene.given.tobytes(), scene.classes), compute
        )
        first = {name: values[:SHOWN] for name, values in {rows.id_name: rows.ids, **columns}.items()}
        text.table(
            {
                name: [f"{v:.2f}" if isinstance(v, float) else v for v in values]
                for name, values in first.items()
            }
        )
        text.notes(rows.notes)
        label = f"All {counted(len(rows), 'row')} (CSV)"
        download(
            label, lambda: results_csv(rows, columns), "new-rows.csv", "The new rows' results, by their IDs."
        )
