"""Which rows the Label page asks about, and giving labels in a way that can be undone."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from l1core.learn.blend import Classification
from l1core.ui import state
from l1core.ui.scene import Scene
from l1core.ui.stage import Click
from l1core.ui.store import Answer

# Rows are chosen a batch at a time and keep their order, so that none changes while it is being looked at.
BATCH, FEWEST = 6, 4
MOST_UNDONE = 500


@dataclass
class Queue:
    """The rows of the whole data to ask about, and those that were skipped."""

    rows: list[int] = field(default_factory=list)
    skipped: set[int] = field(default_factory=set)
    picked: int | None = None

    def put_first(self, row: int) -> None:
        self.rows, self.picked = [row, *(other for other in self.rows if other != row)], row


def _queue(scene: Scene) -> Queue:
    return st.session_state.setdefault("queues", {}).setdefault(state.labels_key(scene), Queue())


def next_points(scene: Scene, result: Classification) -> list[int]:
    """The points to ask about, in order. One that was picked stays, even if it has a label."""
    queue, places = _queue(scene), scene.places
    points = [places[row] for row in queue.rows if row in places]
    points = [point for point in points if scene.given[point] < 0 or scene.rows[point] == queue.picked]
    if len(points) < FEWEST:
        skipped = [places[row] for row in queue.skipped if row in places]
        points += result.label_next(BATCH, skip=points + skipped).tolist()
    queue.rows = scene.rows[points].tolist()
    return points


def doubted_points(scene: Scene, result: Classification) -> list[int]:
    confirmed = state.progress(scene).confirmed
    return [point for point in result.doubted.tolist() if scene.rows[point] not in confirmed]


def pick(scene: Scene, click: Click) -> None:
    if "point" in click:
        _queue(scene).put_first(int(scene.rows[click["point"]]))


def answer(shown: Scene, event: dict[str, Any]) -> None:
    """Apply an answer that was given while ``shown`` was on the screen."""
    scene, kind, row = state.scene(), event["kind"], event["row"]
    if state.labels_key(scene) != state.labels_key(shown):
        return
    queue = _queue(scene)
    if kind == "undo":
        if len(rows := undo(scene)) == 1:
            queue.put_first(rows[0])
        return
    queue.rows = [other for other in queue.rows if other != row]
    if kind == "skip":
        queue.skipped.add(row)
    elif kind == "confirm":
        _record(scene, [row])
        progress = state.progress(scene)
        state.keep_progress(scene, replace(progress, confirmed=progress.confirmed | {row}))
    else:
        give(scene, [row], event["name"])


def give(scene: Scene, rows: list[int], typed: str) -> None:
    """Give rows of the whole data the class of this name, which may be a new one, in a way that can be undone."""
    name = typed if typed in scene.classes else " ".join(typed.replace("|", "/").split())
    _record(scene, rows, "" if name in scene.classes else name)
    scene = state.with_class(scene, name)
    state.label(scene, dict.fromkeys(rows, scene.class_number(name)))


def _record(scene: Scene, rows: list[int], added: str = "") -> None:
    progress, clicked = state.progress(scene), dict(scene["clicks"])
    answer = Answer({row: scene.class_name(clicked[row]) if row in clicked else None for row in rows}, added)
    history = (*progress.history[-MOST_UNDONE:], answer)
    state.keep_progress(scene, replace(progress, history=history, confirmed=progress.confirmed - {*rows}))


def undo(scene: Scene) -> list[int]:
    """Take back the last answer, and return its rows."""
    progress = state.progress(scene)
    if not progress.history:
        return []
    *earlier, (before, added) = progress.history
    state.keep_progress(
        scene, replace(progress, history=tuple(earlier), confirmed=progress.confirmed - {*before})
    )
    state.label(
        scene, {row: None if name is None else scene.class_number(name) for row, name in before.items()}
    )
    state.drop_class_if_unused(state.scene(), added)
    return list(before)


def bulk_notes(scene: Scene) -> list[str]:
    if all(len(answer.before) == 1 for answer in state.progress(scene).history):
        return []
    return [
        "Rows that were labelled together, by a search or a selection, are not a fair sample of their class. They can "
        "mislead the predictions, and make the estimate far too high: answer some of the questions too."
    ]


def estimates(scene: Scene, result: Classification) -> dict[int, float]:
    """Record the estimated accuracy, and return it for each number of labels up to the present one."""
    visitor, key, count = state.tab().visitor, state.labels_key(scene), int((scene.given >= 0).sum())
    record = {
        labels: value for labels, value in (visitor.get("estimates", key) or {}).items() if labels < count
    }
    if not math.isnan(result.accuracy):
        record[count] = result.accuracy
    visitor.put("estimates", key, record)
    return record
