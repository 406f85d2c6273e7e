"""What the page has shown so far in this run, from which it can be saved."""

from typing import Any

import streamlit as st

# HTML, or the data of a chart.
Part = str | dict[str, Any]


def start() -> list[Part]:
    """Begin anew, and return the list that will grow."""
    st.session_state["transcript"] = []
    return st.session_state["transcript"]


def add(part: Part) -> None:
    st.session_state["transcript"].append(part)
