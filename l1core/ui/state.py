"""The one state of a tab: its settings. Controls, links, lessons and the address bar only read and change it."""

import secrets
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import streamlit as st

from l1core.data.dataset import UNLABELLED, random_rows
from l1core.ui.cache import HOURS
from l1core.ui.rows import Rows
from l1core.ui.scene import Scene
from l1core.ui.server import COOKIE
from l1core.ui.settings import DEFAULTS, OWN_DATA, RESETS, ROWS_OF, Settings
from l1core.ui.store import Own, Progress, Visitor

LABELS = ("clicks", "classes")
MISSING = (
    f"A link cannot carry uploaded or drawn data, and the server keeps it for {HOURS} hours after its last use. "
    "Load it again on the Data page, and the link's settings will apply."
)


@dataclass(frozen=True, eq=False)
class Selection:
    """Rows of the whole data that has this `labels_key`, the words that found them, and what takes back their labels."""

    key: Hashable = None
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    words: str = ""
    undo: Callable[[], None] | None = None


@dataclass
class Tab:
    """What the server holds for one tab.

    Attributes
    ----------
    untouched : whether it came without settings and none has been changed, so that each page shows its own example.
    notices : what could not be restored; they stand until a setting changes.
    loaded : changes with each link or lesson, so that the player goes to its step.
    awaited : the settings of a link whose data is not here, until that is loaded.
    set_aside : the clicked labels and added classes of other built-in data than the present.
    undo_click : takes back the last click in a picture.
    rows : the data on show, which the charts ask about.
    """

    visitor: Visitor
    settings: Settings = field(default_factory=lambda: dict(DEFAULTS))
    untouched: bool = True
    notices: list[str] = field(default_factory=list)
    loaded: str = ""
    awaited: Settings | None = None
    set_aside: dict[tuple[Any, ...], Settings] = field(default_factory=dict)
    undo_click: Callable[[], None] = lambda: None
    selection: Selection = field(default_factory=Selection)
    rows: Rows | None = None


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state["tab"] = Tab(Visitor(st.context.cookies.get(COOKIE) or secrets.token_hex(16)))
    return st.session_state["tab"]


def current() -> Settings:
    return tab().settings


def load(settings: Settings, notices: list[str] | None = None) -> None:
    """Replace every setting, as a link or a lesson does."""
    here = tab()
    here.settings, here.notices, here.loaded = dict(settings), notices or [], secrets.token_hex(4)
    here.untouched, here.selection = False, Selection()


def change(**changes: Any) -> None:
    """Change some settings, and reset those that depended on them."""
    here = tab()
    old = here.settings
    if changes.get("data") in OWN_DATA and "file" not in changes:
        changes["file"] = next((own.handle for own in here.visitor.owned(changes["data"]) if own.data), "")
    resets = (
        name for changed in changes if changes[changed] != old[changed] for name in RESETS.get(changed, ())
    )
    new = old | {name: DEFAULTS[name] for name in resets} | changes
    if _rows_key(new) != _rows_key(old):
        here.set_aside[_rows_key(old)] = {name: old[name] for name in LABELS}
        new |= here.set_aside.get(_rows_key(new), {name: DEFAULTS[name] for name in LABELS})
    here.settings, here.notices, here.untouched = new, [], False


def _rows_key(settings: Settings) -> tuple[Any, ...]:
    """The settings that decide which point a row's number stands for."""
    return tuple(settings[name] for name in ROWS_OF.get(settings["data"], ("data",)))


def scene() -> Scene:
    """What the settings stand for. Labels clicked on a visitor's own data come from the store, not the link."""
    here = tab()
    settings = here.settings
    if settings["data"] not in OWN_DATA:
        return Scene(settings)
    own = here.visitor.own(settings["file"])
    if own is None or own.data is None or own.kind != settings["data"]:
        here.awaited, here.notices = settings, [*here.notices, MISSING]
        here.settings = settings | {name: DEFAULTS[name] for name in ("data", *LABELS, *RESETS["data"])}
        return Scene(here.settings)
    named = Scene(settings | {"classes": ""}, own)
    named = named.with_settings(classes="|".join(progress(named).classes))
    numbers = {name: c for c, name in enumerate(named.classes)} | {"": UNLABELLED}
    clicks = tuple((row, numbers[name]) for row, name in here.visitor.labels(own).items() if name in numbers)
    return named.with_settings(clicks=clicks)


def adopt(own: Own) -> None:
    """Keep a visitor's new or changed data, and work on it."""
    here = tab()
    before = here.visitor.own(own.handle)
    here.visitor.keep(own)
    change(data=own.kind, file=own.handle)
    if before is not None and before.rows_key != own.rows_key:
        change(**{name: DEFAULTS[name] for name in RESETS["file"]})
    elif before and before.data and own.data and before.data.features != own.data.features:
        change(columns=(), column=0)
    if (link := here.awaited) and link["data"] == own.kind and own.data:
        here.awaited = None
        load(link | {"file": own.handle, "source": here.settings["source"], "clicks": ()})
        # A version 1 link has the clicked labels too, by their place in the sample.
        rows = np.sort(random_rows(len(own.data.y), link["limit"], link["seed"])).tolist()
        label(
            scene(),
            {rows[place]: c for place, c in link["clicks"] if place < len(rows) and c < len(scene().classes)},
        )


def label(shown: Scene, classes: Mapping[int, int | None]) -> None:
    """Give classes to rows of the whole data that ``shown`` pictures: -1 for none, and None for the data's own."""
    here = tab()
    if shown.own:
        given = {row: None if c is None else shown.class_name(c) for row, c in classes.items()}
        labels = here.visitor.labels(shown.own) | given
        here.visitor.set_labels(shown.own, {row: name for row, name in labels.items() if name is not None})
    elif _rows_key(shown.settings) == _rows_key(here.settings):
        clicks = dict(here.settings["clicks"]) | dict(classes)
        change(clicks=tuple((row, c) for row, c in clicks.items() if c is not None))


def class_called(shown: Scene, typed: str) -> str:
    """The name of the class that some typed words stand for, which may be a new one."""
    return typed if typed in shown.classes else " ".join(typed.replace("|", "/").split())


def with_class(shown: Scene, name: str) -> Scene:
    """Add a class, unless there is one of this name, and return the scene that has it."""
    if name in shown.classes:
        return shown
    if shown.own:
        keep_progress(shown, replace(progress(shown), classes=(*shown.added_classes, name)))
    else:
        change(classes="|".join((*shown.added_classes, name)))
    return scene()


def labels_key(shown: Scene) -> Hashable:
    return shown.own.rows_key if shown.own else _rows_key(shown.settings)


def select(shown: Scene, rows: np.ndarray, words: str = "", undo: Callable[[], None] | None = None) -> None:
    tab().selection = Selection(labels_key(shown), rows, words, undo)


def selection(shown: Scene) -> Selection:
    return tab().selection if tab().selection.key == labels_key(shown) else Selection()


def selected_points(shown: Scene) -> np.ndarray:
    """The places of the selected rows in the data on show."""
    rows = selection(shown).rows
    return np.flatnonzero(np.isin(shown.rows, rows)) if len(rows) else rows


def rows_on_show(shown: Scene) -> Rows:
    here = tab()
    if here.rows is None or here.rows.source != shown.source:
        here.rows = Rows(shown.data, shown.source)
    return here.rows


def progress(shown: Scene) -> Progress:
    return tab().visitor.get("progress", labels_key(shown)) or Progress()


def keep_progress(shown: Scene, new: Progress) -> None:
    tab().visitor.put("progress", labels_key(shown), new)


def forget_labels(shown: Scene) -> None:
    tab().visitor.forget_labels(labels_key(shown))
    change(**{name: DEFAULTS[name] for name in LABELS})


def labels_set_aside() -> int:
    """How many clicked labels belong to another seed or size of the present built-in data."""
    here = tab()
    now = _rows_key(here.settings)
    return sum(len(kept["clicks"]) for key, kept in here.set_aside.items() if key != now and key[0] == now[0])


def checkpoint() -> Callable[[], None]:
    """Return a function that takes the settings and the labels back to what they are now."""
    here, own = tab(), scene().own
    settings, untouched = here.settings, here.untouched
    labels = here.visitor.labels(own) if own else {}

    def restore() -> None:
        here.settings, here.untouched = settings, untouched
        if own:
            here.visitor.set_labels(own, labels)

    return restore
