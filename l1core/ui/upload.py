"""The Data page's form for a visitor's own file."""

import hashlib
from typing import Any

import streamlit as st

from l1core.data.reader import MISSING_RULES, READERS, read_table, to_dataset
from l1core.data.roles import default_roles
from l1core.data.table import Table
from l1core.ui import state
from l1core.ui.scripts import call
from l1core.ui.text import literal, notes
from l1core.ui.work import busy

# With more columns than this, it is easier to name those to leave out.
LISTED = 40
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "mac_roman")
_QUESTIONS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "separator": ("Separator", "The character between cells.", _SEPARATORS),
    "decimal": ("Decimal mark", "As in 1.5 or 1,5.", {".": "Point", ",": "Comma"}),
    "header": ("Header", "Whether the first row names the columns.", {True: "Yes", False: "No"}),
    "encoding": ("Encoding", "Change it if accents look wrong.", {name: name for name in _ENCODINGS}),
}


def _keep(key: str) -> None:
    """Copy the file out of the uploader, which forgets it when the page changes."""
    if file := st.session_state[key]:
        raw = file.getvalue()
        st.session_state["file"] = {"name": file.name, "raw": raw, "tag": hashlib.sha1(raw).hexdigest()}
    # A new uploader is empty, so the same file can be chosen again.
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def _ask(widget: Any, label: str, help: str, tag: Any, *arguments: Any, **options: Any) -> Any:
    """A widget whose value lasts for as long as ``tag`` is the same, also across pages."""
    key = hashlib.sha1(repr((label, tag)).encode()).hexdigest()
    return widget(label, *arguments, help=help, key=key, persist_state="session", **options)


def _reading(file: dict[str, Any]) -> dict[str, Any]:
    """The visitor's corrections to how the file is read."""
    tag, answers = file["tag"], {}
    parts = {part: part for part in file["table"].parts} if "table" in file else {}
    questions = _QUESTIONS | (
        {"part": ("Sheet or array", "Which part of the file to read.", parts)} if parts else {}
    )
    with st.expander("How the file is read"), st.grid(2, min_column_width=120):
        for name, (label, help, options) in questions.items():
            detect = {"index": None, "placeholder": "Detect", "format_func": options.get}
            answers[name] = _ask(st.selectbox, label, help, tag, list(options), **detect)
        help = "The lines above the table."
        answers["skip"] = _ask(
            st.number_input, "Lines to skip", help, tag, 0, value=None, placeholder="Detect"
        )
    return {name: value for name, value in answers.items() if value is not None}


def _roles(table: Table, tag: Any, last: dict[str, Any]) -> dict[str, Any]:
    """The visitor's choice of columns, starting from the reader's."""
    usual, names = default_roles(table), table.columns
    chosen: dict[str, Any] = {}
    with st.grid(2, min_column_width=120):
        for role, label, help in (
            ("label", "Label column", "The classes; a blank cell is unlabelled."),
            ("id", "ID column", "Names each row in every output."),
        ):
            options = ["", *names]
            at = options.index(getattr(usual, role) or "")
            chosen[role] = (
                _ask(st.selectbox, label, help, tag, options, at, format_func=lambda name: name or "None")
                or None
            )
    free = [name for name in names if name not in chosen.values()]
    if chosen["label"] and chosen["label"] == chosen["id"]:
        raise ValueError("The label and the ID must be different columns.")
    features, roles = default_roles(table, **chosen).features, (tag, *chosen.values())
    first = [name for name in last.get("features", features) if name in free] or list(features)
    if len(free) <= LISTED:
        picked = _ask(
            st.multiselect, "Feature columns", "The numbers that place each point.", roles, free, first
        )
    else:
        unused = sorted(set(free) - set(first))
        out = set(
            _ask(st.multiselect, "Columns to leave out", "All others are features.", roles, free, unused)
        )
        picked = [name for name in free if name not in out]
    if set(picked) != set(features):
        chosen["features"] = picked
    with st.expander("Missing values and images"), st.grid(2, min_column_width=120):
        chosen["missing"] = _ask(
            st.selectbox, "A missing number", "What takes its place.", tag, MISSING_RULES
        )
        height = _ask(
            st.number_input,
            "Image height",
            "If each row is an image, its height in pixels.",
            tag,
            1,
            value=None,
        )
        width = _ask(
            st.number_input,
            "Image width",
            "If each row is an image, its width in pixels.",
            tag,
            1,
            value=None,
        )
    return chosen | ({"image_shape": (height, width)} if height and width else {})


def upload_form() -> None:
    """Take a file, and make it the current data whenever it or the choices about it change and are sound."""
    kinds = [suffix[1:] for suffix in READERS]
    help = "CSV, TSV, Excel, Parquet, NPY, NPZ or MAT, with one row a point."
    key = f"uploader{st.session_state.get('uploads', 0)}"
    st.file_uploader("Your file", kinds, key=key, on_change=_keep, args=(key,), help=help)
    if not (file := st.session_state.get("file")):
        st.caption("The file stays on the machine that runs this app, and no other visitor can see it.")
        return
    notes([file["name"]])
    problem, columns = st.container(), st.container()
    reading = _reading(file)
    try:
        if file.get("reading") != reading:
            with busy("Reading the file", "reading"):
                file.update(table=read_table(file["raw"], file["name"], **reading), reading=reading)
            st.rerun()
        with columns:
            roles = _roles(file["table"], (file["tag"], reading), file.get("adopted", ({}, {}))[1])
        if file.get("adopted") != (reading, roles):
            data = to_dataset(file["table"], **roles)
            if len(data.X) < 2:
                raise ValueError("A graph needs at least two rows.")
            state.adopt("upload", data, call("read_dataset", repr(file["name"]), **reading, **roles))
            file["adopted"], st.session_state["good_file"] = (reading, roles), file
            st.rerun()
    except ValueError as error:
        problem.error(f"{literal(str(error))}\n\nThe data in use has not changed.")
        if (good := st.session_state.get("good_file", file)) is not file:
            back: dict[str, Any] = {
                "on_click": lambda: st.session_state.update(file=good),
                "help": "Return to its columns.",
            }
            problem.button(f"Back to {literal(good['name'])}", **back)
