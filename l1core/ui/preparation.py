"""The Data page's account of how each column becomes part of a point, and its controls for changing that."""

from collections import defaultdict

import streamlit as st

from l1core.data.preparation import TREATMENTS, Preparation
from l1core.data.wording import counted
from l1core.ui import controls, state, text, widgets
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, OFFERED_COLUMNS

# With more columns than this, those treated alike share a line.
LINES = 40


def summary(preparation: Preparation) -> str:
    """The preparation in a sentence; empty if it leaves the rows as they are."""
    columns = {
        "none": "",
        "robust": "Each column of numbers is put on a common scale",
        "common": "The numbers are scaled together",
        "tfidf": "The counts are weighted by tf-idf",
        "zscore": "The columns are scaled to mean 0 and variance 1",
        "range": "The columns are scaled to run from 0 to 1",
    }[preparation.scale]
    sentences = [f"{columns}."] if columns else []
    if preparation.metric == "cosine":
        sentences.append("Rows are compared by the cosine.")
    return " ".join(sentences)


def _treat(column: int, treatment: str) -> None:
    chosen = dict(state.current()["columns"]) | {column: treatment}
    state.change(columns=tuple((j, how) for j, how in chosen.items() if how != AUTO))


def preparation_controls(scene: Scene) -> None:
    names = scene.data.features
    with st.container(horizontal=True):
        controls.show(scene, "scale", "metric", width=165)
        if not controls.presenting():
            column = scene["column"] if scene["column"] < min(len(names), OFFERED_COLUMNS) else 0
            options, help = dict(enumerate(names[:OFFERED_COLUMNS])), "The column whose treatment to change."
            widgets.select(
                "column", "Column", column, lambda j: state.change(column=j), options, help=help, width=220
            )
            treatments = {AUTO: "Auto"} | {how: how.capitalize() for how in TREATMENTS}
            how, help = (
                dict(scene["columns"]).get(column, AUTO),
                "Overrule what the table below says of this column.",
            )
            widgets.select(
                "treatment",
                "Treat it as",
                how,
                lambda new: _treat(column, new),
                treatments,
                help=help,
                width=165,
            )
    controls.back_to_defaults(scene, "scale", "metric", "columns")


def preparation_table(scene: Scene) -> None:
    names, preparation = scene.data.features, scene.preparation
    lines = defaultdict(list)
    for place, (name, column) in enumerate(zip(names, preparation.columns, strict=True)):
        lines[column.treatment, column.why, place if len(names) <= LINES else None].append(name)

    def some(alike: list[str]) -> str:
        return (
            ", ".join(alike)
            if len(alike) <= 4
            else f"{', '.join(alike[:3])}… ({counted(len(alike), 'column')})"
        )

    treatments, reasons, _ = zip(*lines, strict=True)
    text.table({"Column": map(some, lines.values()), "Treatment": treatments, "Why": reasons}, words=True)
    width = counted(scene.points.shape[1], "number")
    metric = "the cosine" if preparation.metric == "cosine" else "their distance"
    text.notes(
        [f"Each row becomes a point of {width}, and points are compared by {metric}.", *preparation.notes]
    )
