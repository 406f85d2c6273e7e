"""What the learners' pages share: the choice of graphs, and labels that are given by clicking."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

from l1core.data.dataset import UNLABELLED
from l1core.figures.points import class_keys
from l1core.graphs.recipe import Graph
from l1core.ui import controls, runs, state
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO
from l1core.ui.stage import Click, chart

TRUE_LABEL = -2


def graph_choice() -> None:
    controls.select("graph", width=140)
    controls.select("versus", width=140)


def chosen_graphs(scene: Scene, given: np.ndarray | None) -> tuple[list[Graph], list[str]]:
    """The one or two graphs to learn on, and the reason for any automatic choice."""
    if scene["graph"] == AUTO:
        choice = runs.choice(scene, given)
        first, reasons = choice.graph, [choice.reason]
    else:
        first, reasons = scene.graph(scene["graph"]), []
    return [first] + ([] if scene["versus"] == "none" else [scene.graph(scene["versus"])]), reasons


def label_controls(scene: Scene) -> Callable[[Click], None]:
    """Draw the controls for labels, and return what a click on a point does."""
    data = scene.data
    if data.classes and scene.per_class is not None:
        controls.number("per_class", scene.per_class, width=150)
    modes = {TRUE_LABEL: "gives its true label"} if data.classes and not scene.partly_labelled else {}
    modes |= {c: f"labels it {name}" for c, name in enumerate(scene.classes)} | {
        UNLABELLED: "removes its label"
    }
    mode = next(iter(modes))
    if controls.shown("clicks"):
        help = "What clicking a point in the picture does."
        mode = st.selectbox(
            "Clicking a point", list(modes), format_func=modes.__getitem__, help=help, width=180
        )

    def on_click(click: Click) -> None:
        if 0 <= (row := click.get("point", -1)) < len(data.y):
            clicks = dict(state.current()["clicks"]) | {row: int(data.y[row]) if mode == TRUE_LABEL else mode}
            state.change(clicks=tuple(clicks.items()))

    return on_click


def more_label_controls(scene: Scene) -> None:
    controls.number("draw")
    if scene.clicks:
        st.button(
            "Forget the clicked labels", on_click=lambda: state.change(clicks=()), help="Undo every click."
        )


def require_labels(scene: Scene, key: str, on_click: Callable[[Click], None]) -> None:
    """With no label at all, stop at a picture in which some can be given."""
    if (scene.given == UNLABELLED).all():
        where = scene.map
        keys = class_keys(scene.classes, "no label")
        plot = where.plot(
            [where.by_class(scene.given)],
            "No point has a label yet",
            "Click a point to give it one.",
            legend=keys,
        )
        chart([plot], key, on_click=on_click)
        st.stop()


def used_classes(scene: Scene) -> Sequence[str]:
    """The names for a legend: the data's classes, or as many of the stand-ins as have been clicked."""
    return scene.data.classes or scene.classes[: scene.given.max() + 1]
