"""One visitor's settings and own data, kept across pages and mirrored in the address bar."""

from typing import Any

import numpy as np
import streamlit as st

from l1core.data.dataset import Dataset
from l1core.ui.links import VERSION, read_link, write_link
from l1core.ui.settings import DEFAULTS, OWN_DATA, RESETS, ROWS, Settings


def current() -> Settings:
    return st.session_state["settings"]


def own_data() -> dict[str, Dataset]:
    """What this visitor uploaded or drew, by the value of the ``data`` setting."""
    return st.session_state.setdefault("own_data", {})


def loads() -> int:
    """How many links and lessons have been loaded; the player jumps to ``step`` when this changes."""
    return st.session_state["loads"]


def load(settings: Settings) -> None:
    if "settings" in st.session_state:
        change(data=settings["data"])
    st.session_state["settings"] = dict(settings)
    st.session_state["loads"] = st.session_state.get("loads", 0) + 1


def change(**changes: Any) -> None:
    """Change settings, and reset those that depended on them."""
    resets = {name: DEFAULTS[name] for changed in changes for name in RESETS.get(changed, ())}
    if "data" in changes:
        # Clicked labels can be hours of work, so a visitor's own data gets its settings back on return.
        aside = st.session_state.setdefault("set_aside", {})
        if current()["data"] in OWN_DATA:
            aside[current()["data"]] = {name: current()[name] for name in RESETS["data"]}
        resets |= aside.pop(changes["data"], {}) | {"lesson": ""}
    st.session_state["settings"] = current() | resets | changes


def choose_point(click: dict[str, Any]) -> None:
    change(point=click["point"] + 1)


def adopt(kind: str, data: Dataset, code: str) -> None:
    """Make the visitor's own data the current data; ``code`` is a Python expression that gives it again."""
    old, own_data()[kind] = own_data().get(kind), data
    st.session_state[f"{kind}_code"] = code
    change(data=kind)
    same_rows = old is not None and (old.name, len(old.y), old.classes) == (
        data.name,
        len(data.y),
        data.classes,
    )
    if old is None or not (same_rows and np.array_equal(old.X, data.X)):
        kept = {name: current()[name] for name in ROWS if same_rows}
        change(**{name: DEFAULTS[name] for name in RESETS["data"]} | kept)
    if st.session_state.get("awaited", {}).get("data") == kind:
        load(st.session_state.pop("awaited"))


def code_of(kind: str) -> str:
    return st.session_state[f"{kind}_code"]


def read_address(page: str) -> list[str]:
    """Take a new visitor's settings from the address bar, and return what could not be restored.

    From then on the address only follows the settings: it lags behind them when controls move quickly.
    """
    last_page, st.session_state["page"] = st.session_state.get("page"), page
    if last_page is not None:
        if last_page != page and not current()["lesson"]:
            change(step=0)
        return []
    query = st.query_params.to_dict()
    settings, lost = read_link(query)
    notices = []
    if query.get("v", VERSION) != VERSION:
        notices.append(
            "This link comes from another version of l1core, so it may not show what its author saw."
        )
    if lost:
        notices.append(
            f"These parts of the link could not be restored, and have their defaults: {', '.join(lost)}"
        )
    if settings["data"] in OWN_DATA:
        # The other settings stay, so that they apply if the same file is uploaded again.
        st.session_state["awaited"] = settings
        settings = settings | {name: DEFAULTS[name] for name in ("data", *RESETS["data"])}
        notices.append("A link cannot carry uploaded or drawn data. Load it again on the Data page.")
    load(settings)
    return notices


def write_address() -> None:
    query = write_link(current(), everything=False)
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)
