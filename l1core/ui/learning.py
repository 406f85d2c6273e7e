"""What the learners' pages share: the choice of graphs, and labels that are given by clicking."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from l1core.data.wording import counted
from l1core.figures.plot import Step
from l1core.figures.points import class_keys
from l1core.graphs.graph import Graph
from l1core.ui import controls, in_use, maps, runs, state
from l1core.ui.scene import Scene
from l1core.ui.settings import AUTO, TRUE_LABEL
from l1core.ui.stage import Click, player


def chosen_graphs(scene: Scene, given: np.ndarray | None) -> tuple[list[Graph], list[str]]:
    """The one or two graphs to learn on, and the reason for any automatic choice."""
    graphs = [runs.first_graph(scene, given)]
    if not scene.has_points:
        return graphs, []
    reasons = []
    if scene["graph"] == AUTO:
        reason = runs.choice(scene, given).reason
        reasons.append(f"{reason} It has settings of its own, which the sidebar does not change.")
    if scene["versus"] != "none":
        graphs.append(scene.graph(scene["versus"]))
    return graphs, [*reasons, *graphs[0].notes]


def label_controls(scene: Scene) -> None:
    controls.show(scene, "per_class", width=150)
    controls.show(scene, "pen", width=175)


def more_label_controls(scene: Scene) -> None:
    controls.show(scene, "draw")
    forget_button(scene)


def forget_button(scene: Scene) -> None:
    if scene["clicks"]:
        st.button(
            "Forget the clicked labels", on_click=state.forget_labels, args=(scene,), help="Undo every click."
        )


def labelling(scene: Scene) -> Callable[[Click], None]:
    """What a click on a point does."""
    pen, rows, truth = in_use.value(scene, "pen"), scene.rows, scene.data.y

    def on_click(click: Click) -> None:
        if 0 <= (point := click.get("point", -1)) < len(rows):
            state.label(scene, {int(rows[point]): int(truth[point]) if pen == TRUE_LABEL else pen})

    return on_click


def label_notes(scene: Scene) -> list[str]:
    """Where the clicked labels are that the picture does not show."""
    absent = len(scene["clicks"]) - len(scene.clicks) + state.labels_set_aside()
    if not absent:
        return []
    return [f"Kept for points that this sample lacks: {counted(absent, 'clicked label')}."]


def ask_for_labels(scene: Scene, key: str) -> None:
    """A picture in which the first label can be given. It is the page's player, so that no click falls between two."""
    where = maps.shared(scene)
    plot = where.plot(
        [where.by_class(scene.given)],
        "No point has a label yet",
        "Click a point to give it one.",
        legend=class_keys(scene.named_classes, "no label"),
    )
    player(
        [Step([plot], "No labels", "The learner starts as soon as one point has a label.")],
        key,
        on_click=labelling(scene),
    )
