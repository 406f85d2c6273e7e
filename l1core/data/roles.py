"""Which column is the label, which the ID, and which are features, unless the user says otherwise."""

import re
from dataclasses import dataclass

import numpy as np

from l1core.data.numerals import MISSING, is_number
from l1core.data.table import Table
from l1core.data.wording import listing

AUTO = "auto"
_LABEL_WORDS = {
    "label",
    "labels",
    "class",
    "classes",
    "target",
    "targets",
    "gnd",
    "truth",
    "species",
    "cluster",
}
_ID_WORDS = {"id", "ids", "uuid", "index", "idx", "row", "name", "sample", "subject", "patient"}
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FEW_CLASSES = 20
_LIKE_LABEL, _LIKE_ID = "named like a label", "named like an ID"


@dataclass(frozen=True)
class Roles:
    """The label and ID columns (None if there is none) and the features.

    ``aside`` gives, for each column that is none of these, the reason in a few words.
    """

    label: str | None
    id: str | None
    features: tuple[str, ...]
    aside: dict[str, str]


def default_roles(table: Table, *, label: str | None = AUTO, id: str | None = AUTO) -> Roles:
    """Return the roles that the columns get by default, around any ``label`` and ``id`` that are given.

    The features are the columns of numbers, less constant ones, row numbers and any named like a label or
    an ID. A stray word does not set a column aside: that would hide a typing error.
    """
    check_columns(table, [name for name in (label, id) if name is not None and name != AUTO])
    reasons = {name: _reason_aside(table, j, name) for j, name in enumerate(table.columns)}
    if table.matrix:
        reasons = {name: reason or "outside the matrix" for name, reason in reasons.items()}
        reasons.update(dict.fromkeys(table.matrix))
    free = {name: reason for name, reason in reasons.items() if name not in (label, id)}
    if all(free.values()):  # With nothing else to go on, 1, 2, 3, ... are points on a line.
        free = {name: None if reason == "row numbers" else reason for name, reason in free.items()}
    if label == AUTO and AUTO not in reasons:
        label = _find_label(table, free)
    free.pop(label or "", None)
    if id == AUTO and AUTO not in reasons:
        id = _find_id(table, free)
    free.pop(id or "", None)
    features = tuple(name for name, reason in free.items() if not reason)
    return Roles(label, id, features, {name: reason for name, reason in free.items() if reason})


def check_columns(table: Table, names: list[str]) -> None:
    """Refuse a name that no column has."""
    known = set(table.columns)
    for name in names:
        if name not in known:
            raise ValueError(
                f"There is no column called {name!r}; the file has {listing(table.columns, 12)}."
            )


def names_a_role(heading: str) -> bool:
    """Whether a heading is just a usual word for a label or an ID."""
    return heading.lower() in _LABEL_WORDS | _ID_WORDS


def is_missing(text: np.ndarray) -> np.ndarray:
    """Which of these labels say "not known"."""
    return np.array([cell.lower() in MISSING for cell in text], dtype=bool)


def looks_like_classes(values: np.ndarray) -> bool:
    """Whether numbers are a few whole ones, repeated."""
    distinct = np.unique(values[~np.isnan(values)])
    return 2 <= len(distinct) <= min(_FEW_CLASSES, len(values) - 1) and _whole(distinct)


def _reason_aside(table: Table, j: int, name: str) -> str | None:
    """Why column j is not a feature, or None if it is one."""
    values, words = table.numbers[:, j], table.words[:, j]
    values = values[~np.isnan(values)]
    is_text = words.sum() >= max(len(values), 1) and not _mostly_numbers(table.text(name)[words][:100])
    if reason := _reason_in_name(table, name, values, is_text):
        return reason
    if is_text:
        return "text"
    if words.any():
        return None
    if not len(values):
        return "empty"
    if values.min() == values.max():
        return "constant"
    counts_up = (
        len(values) == len(words) > 2
        and (j == 0 or values[0] in (0, 1))
        and (values[1:] == values[:-1] + 1).all()
    )
    return "row numbers" if counts_up and _whole(values) and not _is_coordinate(table, name) else None


def _reason_in_name(table: Table, name: str, values: np.ndarray, is_text: bool) -> str | None:
    """The role that a heading implies. Measurements such as "target speed" only share a word with one."""
    parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    if name.lower() in _LABEL_WORDS:
        return _LIKE_LABEL
    if not (is_text or _whole(values)):
        return None
    if name.lower() == "y" and not _is_coordinate(table, name):
        return _LIKE_LABEL
    if _LABEL_WORDS.intersection(parts) and (
        is_text or looks_like_classes(values) or parts[-1] in {*_LABEL_WORDS, "id"}
    ):
        return _LIKE_LABEL
    # Text under "name" may be IDs or classes, which its repeats will tell.
    return (
        _LIKE_ID
        if {"id", "uuid"}.intersection(parts) or (name.lower() in _ID_WORDS and not is_text)
        else None
    )


def _find_label(table: Table, reasons: dict[str, str | None]) -> str | None:
    """The column best named like a label, or else the last column of text whose values repeat.

    Beside a matrix, a lone vector of a few whole numbers is the label whatever its name.
    """
    if named := [name for name, reason in reasons.items() if reason == _LIKE_LABEL]:
        return max(named, key=names_a_role)
    for name in reversed([name for name, reason in reasons.items() if reason == "text"]):
        text = table.text(name)
        if 2 <= len(set(text[~is_missing(text)])) <= len(text) // 2:
            return name
    beside = [name for name, reason in reasons.items() if reason == "outside the matrix"]
    if len(beside) == 1 and looks_like_classes(table.numbers[:, table.columns.index(beside[0])]):
        return beside[0]
    return None


def _find_id(table: Table, reasons: dict[str, str | None]) -> str | None:
    """The first column named like an ID, or else one of distinct text, or else one of row numbers."""
    for wanted in (_LIKE_ID, "text", "row numbers"):
        for name in (name for name, reason in reasons.items() if reason == wanted):
            if wanted != "text" or len(set(table.text(name))) > 0.9 * len(table.lines):
                return name
    return None


def _mostly_numbers(cells: np.ndarray) -> bool:
    """True of numbers written with the other decimal mark, which must not pass for text."""
    return 2 * sum(map(is_number, cells)) > len(cells)


def _is_coordinate(table: Table, name: str) -> bool:
    plane = {"x", "y"}
    return name.lower() in plane and plane <= {column.lower() for column in table.columns}


def _whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())
