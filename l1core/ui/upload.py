"""The Data page's form for a visitor's own file. Its answers are kept with the file, and the rest is detected."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from l1core.data.dataset import UnclearRole
from l1core.data.features import MISSING_RULES
from l1core.data.roles import default_roles
from l1core.data.table import Table
from l1core.ui import state, widgets
from l1core.ui.files import READING, new_file, with_data, with_table, zipped
from l1core.ui.opening import open_project
from l1core.ui.page import page_file
from l1core.ui.project import SUFFIX
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS
from l1core.ui.store import POLICY, File, Own
from l1core.ui.text import literal, notes

# With more columns than this, it is easier to name those to leave out.
LISTED = 40
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "mac_roman")
_QUESTIONS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "separator": ("Separator", "The character between cells.", _SEPARATORS),
    "decimal": ("Decimal mark", "As in 1.5 or 1,5.", {".": "Point", ",": "Comma"}),
    "header": ("Header", "Whether the first row names the columns.", {True: "Yes", False: "No"}),
    "transpose": (
        "Points are",
        "Genes by cells has a point in each column.",
        {False: "Rows", True: "Columns"},
    ),
    "as_graph": (
        "The file is",
        "A graph is an edge list or a square matrix.",
        {False: "Points", True: "A graph"},
    ),
    "encoding": ("Encoding", "Change it if accents look wrong.", {name: name for name in _ENCODINGS}),
}
# What the lists offer for no answer, and for no column.
_DETECT, _NONE = "(detect)", ""


def _receive(name: str, raw: bytes, metadata: tuple[str, bytes] | None = None) -> None:
    own = Own("upload", file=new_file(name, raw, metadata))
    state.tab().visitor.keep(own)
    # A new uploader is empty, so the same file can be chosen again.
    st.session_state.update(draft=own.handle, uploader=own.handle)
    st.rerun()


def _uploader(label: str, help: str, **options: Any) -> Any:
    return st.file_uploader(label, key=f"{label}{st.session_state.get('uploader')}", help=help, **options)


def _receive_project(raw: bytes) -> None:
    try:
        page = open_project(raw)
    except ValueError as error:
        st.error(f"{literal(str(error))}\n\nThe data in use has not changed.")
    else:
        st.session_state.update(draft="", uploader=state.tab().loaded)
        st.switch_page(page_file(page))


def _metadata_form(file: File) -> None:
    with st.expander("Labels from a second file", key="metadata"):
        notes([f"They come from {file.metadata[0]}."] if file.metadata else [])
        if upload := _uploader(
            "A table of IDs and labels", "Matched to vectors by position, and to nodes by name."
        ):
            _receive(file.name, file.raw, (upload.name, upload.getvalue()))


def _ask_role(own: Own, column: str) -> None:
    st.info(f"Does the column {literal(column)} hold classes, or is it a feature like the others?")
    with st.container(horizontal=True):
        st.button("It holds classes", on_click=_answer(own, "label"), args=(column,))
        st.button("It is a feature", on_click=_answer(own, "label"), args=(_NONE,))


def _answer(own: Own, name: str) -> Callable[[Any], None]:
    """What records an answer about a file. Another way of reading it gives other columns, so their roles lapse."""

    def record(value: Any) -> None:
        visitor = state.tab().visitor
        if (now := visitor.own(own.handle)) and now.file:
            answers = {
                key: old for key, old in now.file.answers.items() if key in READING or name not in READING
            }
            answers[name] = None if value == _NONE else value
            if name in ("label", "id") and "features" in answers:
                answers["features"] = [column for column in answers["features"] if column != value]
            if value in (_DETECT, None) or (name, value) == ("unlabelled", ""):
                del answers[name]
            visitor.keep(replace(now, file=replace(now.file, answers=answers)))

    return record


def _reading(own: Own, file: File) -> None:
    questions = dict(_QUESTIONS)
    if file.table and file.table.parts:
        parts = {part: part for part in file.table.parts}
        questions["part"] = "Part", "The sheet, array or zipped file to read.", parts
    with st.expander("How the file is read", key="reading"), st.grid(2, min_column_width=120):
        for name, (label, help, options) in questions.items():
            value = file.answers.get(name, _DETECT)
            widgets.select(
                f"file_{name}", label, value, _answer(own, name), {_DETECT: "Detect"} | options, help=help
            )
        for name, label, help in (
            ("skip", "Lines to skip", "The lines above the table."),
            ("footer", "Rows to drop", "The rows at the end, such as totals; 0 keeps all."),
        ):
            value, looks = file.answers.get(name), {"help": help, "placeholder": "Detect"}
            widgets.number(f"file_{name}", label, value, _answer(own, name), (0, None), **looks)


def _roles(own: Own, table: Table, answers: dict[str, Any]) -> None:
    roles = default_roles(
        table, **{role: answers[role] for role in ("label", "id", "features") if role in answers}
    )
    matrix = set(table.matrix)
    columns = {_NONE: "None"} | {name: name for name in sorted(table.columns, key=matrix.__contains__)}
    with st.grid(2, min_column_width=120):
        for role, title, help in (
            ("label", "Label column", "The classes; a blank cell is unlabelled."),
            ("id", "ID column", "Names each row in every output."),
        ):
            widgets.select(
                f"file_{role}", title, getattr(roles, role) or _NONE, _answer(own, role), columns, help=help
            )
    if table.affinity is None and table.sparse is None:
        _features(
            own, [name for name in table.columns if name not in (roles.label, roles.id)], list(roles.features)
        )
    with st.expander("Missing values and images", key="filling"), st.grid(2, min_column_width=120):
        looks = {"help": "A label that means that the class is not known.", "placeholder": "-1, unknown"}
        widgets.text(
            "file_unlabelled",
            "Unlabelled mark",
            answers.get("unlabelled", ""),
            _answer(own, "unlabelled"),
            **looks,
        )
        rules, rule = {rule: rule for rule in MISSING_RULES}, answers.get("missing", MISSING_RULES[0])
        widgets.select(
            "file_missing",
            "A missing number",
            rule,
            _answer(own, "missing"),
            rules,
            help="What takes its place.",
        )
        for side in ("height", "width"):
            help = f"If each row is an image, its {side} in pixels."
            widgets.number(
                f"file_{side}", f"Image {side}", answers.get(side), _answer(own, side), (1, None), help=help
            )


def _features(own: Own, free: list[str], features: list[str]) -> None:
    def others(names: list[str]) -> list[str]:
        listed = set(names)
        return [name for name in free if name not in listed]

    choose = _answer(own, "features")
    if len(free) <= LISTED:
        widgets.several(
            "file_features", "Feature columns", features, choose, free, help="These place each point."
        )
    else:
        title, help = "Columns to leave out", "All others are features."
        widgets.several(
            "file_unused", title, others(features), lambda out: choose(others(out)), free, help=help
        )


def _choose(handle: str) -> None:
    state.change(data="upload", file=handle)


def _delete(own: Own) -> None:
    visitor = state.tab().visitor
    visitor.forget_labels(own.rows_key)
    visitor.forget(own)
    if state.current()["file"] == own.handle:
        state.change(data=DEFAULTS["data"])


def upload_form(scene: Scene) -> None:
    """Take a file, and make it the current data whenever it or the answers about it change and are sound."""
    visitor = state.tab().visitor
    if upload := _uploader("Your file", "A table, an array, texts, a graph, a zip of images, or a project."):
        if upload.name.lower().endswith(SUFFIX):
            _receive_project(upload.getvalue())
        else:
            _receive(upload.name, upload.getvalue())
    with st.expander("A folder of images", key="folder"):
        help = "Each sub-folder is a class, and loose files are unlabelled."
        if uploads := _uploader("Your folder", help, accept_multiple_files="directory"):
            members = ((upload.name, upload.getvalue()) for upload in uploads)
            _receive(f"{uploads[0].name.split('/')[0]}.zip", zipped(members))
    draft = visitor.own(st.session_state.get("draft", ""))
    own = draft or scene.own
    if own is None or own.file is None:
        st.caption(POLICY)
        return
    file = own.file
    names = {one.handle: one.file.name for one in visitor.owned("upload") if one.file and one.data}
    if len(names) > 1 and not draft:
        widgets.select("file", "File in use", own.handle, _choose, dict(sorted(names.items())), help=POLICY)
    else:
        notes([file.name])
    problem, columns = st.container(), st.container()
    try:
        if (file := with_table(file)) is not own.file:
            visitor.keep(own := replace(own, file=file))
        assert file.table is not None
        with columns:
            _roles(own, file.table, file.answers)
        if (ready := with_data(own, file)) is not own:
            state.adopt(ready)
            st.session_state.pop("draft", None)
            st.rerun()
    except UnclearRole as unclear:
        with problem:
            _ask_role(own, unclear.column)
    except ValueError as error:
        problem.error(f"{literal(str(error))}\n\nThe data in use has not changed.")
    _reading(own, file)
    _metadata_form(file)
    st.button(
        "Delete this file",
        type="tertiary",
        icon=":material/delete:",
        on_click=_delete,
        args=(own,),
        help=POLICY,
    )
