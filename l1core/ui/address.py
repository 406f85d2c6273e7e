"""The address bar: it follows the settings, and on arrival, Back or Forward the settings follow it."""

import secrets
from collections.abc import Mapping
from typing import Any

import streamlit as st

from l1core.ui import state, widgets
from l1core.ui.lessons import lesson_of
from l1core.ui.links import settings_of, write_link
from l1core.ui.settings import DEFAULTS, OPENINGS
from l1core.ui.stage import static

_COPY = (
    '<div class="l1-link"><button title="A link that restores every setting and the step.">Copy link</button>'
    '<input readonly hidden aria-label="Link"></div>'
)


def _arrive(visit: str, query: Mapping[str, str]) -> None:
    settings, notices = settings_of(query)
    if settings["lesson"] and not lesson_of(settings):
        notices.append(
            f"This server has no lesson called {settings['lesson']}; its settings are loaded without the text."
        )
        settings["lesson"] = ""
    state.load(settings, notices)
    state.tab().untouched = query.keys() <= {"step"}
    st.session_state["visit"] = visit


def read_address(page: str) -> None:
    """Take a new tab's settings from its address. A link's step is for the page that it leads to, and no other."""
    if "visit" not in st.session_state:
        _arrive(secrets.token_hex(4), st.query_params.to_dict())
    here = state.tab()
    last_page, loaded = st.session_state.get("last_run", (page, ""))
    if page != last_page and here.loaded == loaded:
        here.settings = here.settings | {"step": 0}
    st.session_state["last_run"] = page, here.loaded
    if here.untouched:
        here.settings = DEFAULTS | OPENINGS.get(page, {}) | {"step": here.settings["step"]}


def write_address(page: str) -> None:
    def went(report: dict[str, Any]) -> None:
        if report["visit"] != st.session_state["visit"]:
            _arrive(report["visit"], report["query"])

    query = {} if state.tab().untouched else write_link(state.current() | {"step": 0}, everything=False)
    data = {"visit": st.session_state["visit"], "page": page, "query": query}
    with st.container(key="address"):
        widgets.component("address", "address", data, went, on_every_page=True, js=static("address.js"))


def copy_link() -> None:
    with st.container(width=95):
        query = write_link(state.current(), everything=True)
        widgets.component("link", "link", query, lambda _: None, html=_COPY, js=static("link.js"))
