"""The Data page's form for a visitor's own file. Its answers are kept with the file, and the rest is detected."""

import hashlib
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import streamlit as st

from l1core.data.reader import MISSING_RULES, READERS, read_table, to_dataset
from l1core.data.roles import default_roles
from l1core.data.table import Settings, Table
from l1core.ui import state, widgets
from l1core.ui.scene import Scene
from l1core.ui.scripts import call
from l1core.ui.settings import DEFAULTS
from l1core.ui.store import POLICY, File, Own
from l1core.ui.text import literal, notes
from l1core.ui.work import cached

# With more columns than this, it is easier to name those to leave out.
LISTED = 40
_READING = [field.name for field in fields(Settings)]
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "mac_roman")
_QUESTIONS: dict[str, tuple[str, str, dict[Any, str]]] = {
    "separator": ("Separator", "The character between cells.", _SEPARATORS),
    "decimal": ("Decimal mark", "As in 1.5 or 1,5.", {".": "Point", ",": "Comma"}),
    "header": ("Header", "Whether the first row names the columns.", {True: "Yes", False: "No"}),
    "encoding": ("Encoding", "Change it if accents look wrong.", {name: name for name in _ENCODINGS}),
}
# What the lists offer for no answer, and for no column.
_DETECT, _NONE = "(detect)", ""


def _receive(upload: Any) -> None:
    raw = upload.getvalue()
    own = Own("upload", file=File(upload.name, raw, hashlib.sha256(raw).hexdigest()))
    state.tab().visitor.keep(own)
    # A new uploader is empty, so the same file can be chosen again.
    st.session_state.update(draft=own.handle, uploader=own.handle)


def _answer(own: Own, name: str) -> Callable[[Any], None]:
    """What records an answer about a file. Another way of reading it gives other columns, so their roles lapse."""

    def record(value: Any) -> None:
        visitor = state.tab().visitor
        if (now := visitor.own(own.handle)) and now.file:
            answers = {
                key: old for key, old in now.file.answers.items() if key in _READING or name not in _READING
            }
            answers[name] = None if value == _NONE else value
            if name in ("label", "id") and "features" in answers:
                answers["features"] = [column for column in answers["features"] if column != value]
            if value in (_DETECT, None):
                del answers[name]
            visitor.keep(replace(now, file=replace(now.file, answers=answers)))

    return record


def _reading(own: Own, file: File) -> None:
    questions = dict(_QUESTIONS)
    if file.table and file.table.parts:
        parts = {part: part for part in file.table.parts}
        questions["part"] = "Sheet or array", "Which part of the file to read.", parts
    with st.expander("How the file is read", key="reading"), st.grid(2, min_column_width=120):
        for name, (label, help, options) in questions.items():
            value = file.answers.get(name, _DETECT)
            widgets.select(
                f"file_{name}", label, value, _answer(own, name), {_DETECT: "Detect"} | options, help=help
            )
        looks = {"help": "The lines above the table.", "placeholder": "Detect"}
        widgets.number(
            "file_skip", "Lines to skip", file.answers.get("skip"), _answer(own, "skip"), (0, None), **looks
        )


def _roles(own: Own, table: Table, answers: dict[str, Any]) -> None:
    roles = default_roles(table, **{role: answers[role] for role in ("label", "id") if role in answers})
    features = list(answers.get("features", roles.features))
    # A role that was only guessed gives way to a feature that was asked for.
    label, id = (None if name in features else name for name in (roles.label, roles.id))
    columns = {_NONE: "None"} | {name: name for name in table.columns}
    with st.grid(2, min_column_width=120):
        for role, value, title, help in (
            ("label", label, "Label column", "The classes; a blank cell is unlabelled."),
            ("id", id, "ID column", "Names each row in every output."),
        ):
            widgets.select(f"file_{role}", title, value or _NONE, _answer(own, role), columns, help=help)
    free, choose = [name for name in table.columns if name not in (label, id)], _answer(own, "features")

    def others(names: list[str]) -> list[str]:
        listed = set(names)
        return [name for name in free if name not in listed]

    if len(free) <= LISTED:
        help = "The columns that place each point."
        widgets.several("file_features", "Feature columns", features, choose, free, help=help)
    else:
        title, help = "Columns to leave out", "All others are features."
        widgets.several(
            "file_unused", title, others(features), lambda out: choose(others(out)), free, help=help
        )
    with st.expander("Missing values and images", key="filling"), st.grid(2, min_column_width=120):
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


def _read(own: Own, file: File) -> tuple[Own, Table]:
    reading = {name: value for name, value in file.answers.items() if name in _READING}
    if file.table and file.read_with == reading:
        return own, file.table
    key = file.digest, file.name, repr(reading)
    table = cached(key, "Reading the file", lambda: read_table(file.raw, file.name, **reading), keep=False)
    own = replace(own, file=replace(file, table=table, read_with=reading))
    state.tab().visitor.keep(own)
    return own, table


def _use(own: Own, file: File, table: Table) -> None:
    """Make the file, as its answers have it, the current data, unless it is that already."""
    options = dict(file.answers)
    shape = options.pop("height", None), options.pop("width", None)
    if all(shape):
        options["image_shape"] = shape
    code = call("read_dataset", repr(file.name), **options)
    if code == own.code:
        return
    if options.get("label") and options["label"] == options.get("id"):
        raise ValueError("The label and the ID must be different columns.")
    roles = {name: value for name, value in options.items() if name not in _READING}
    data = to_dataset(table, **roles)
    if len(data.y) < 2:
        raise ValueError("A graph needs at least two rows.")
    rows_key = file.digest, table.settings.part, len(data.y), hashlib.sha256(data.y.tobytes()).digest()
    state.adopt(replace(own, data=data, code=code, rows_key=rows_key))
    st.session_state.pop("draft", None)
    st.rerun()


def _choose(handle: str) -> None:
    state.change(data="upload", file=handle)


def _delete(own: Own) -> None:
    visitor = state.tab().visitor
    visitor.set_labels(own, {})
    visitor.forget(own)
    if state.current()["file"] == own.handle:
        state.change(data=DEFAULTS["data"])


def upload_form(scene: Scene) -> None:
    """Take a file, and make it the current data whenever it or the answers about it change and are sound."""
    visitor, help = state.tab().visitor, "CSV, TSV, Excel, Parquet, NPY, NPZ or MAT, with one row a point."
    kinds, key = [suffix[1:] for suffix in READERS], f"uploader{st.session_state.get('uploader')}"
    if upload := st.file_uploader("Your file", kinds, key=key, help=help):
        _receive(upload)
        st.rerun()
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
        own, table = _read(own, file)
        with columns:
            _roles(own, table, file.answers)
        _use(own, file, table)
    except ValueError as error:
        problem.error(f"{literal(str(error))}\n\nThe data in use has not changed.")
    _reading(own, own.file or file)
    st.button(
        "Delete this file",
        type="tertiary",
        icon=":material/delete:",
        on_click=_delete,
        args=(own,),
        help=POLICY,
    )
