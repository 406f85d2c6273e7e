"""Which column is the label, which the ID, and which are features, unless the user says otherwise."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from l1core.data import headings
from l1core.data.column import FEW_LEVELS, Column, Kind
from l1core.data.dataset import UnclearRole
from l1core.data.likely_label import likely_label
from l1core.data.table import Table
from l1core.data.wording import listing

AUTO = "auto"
MEASURED = "named like a label, but holds measurements"
_LIKE_LABEL, _LIKE_ID = "named like a label", "named like an ID"
_ROW_NAMES, _BESIDE, _REMARKS = "row numbers", "beside the features", "remarks"
_MOSTLY_EMPTY = "mostly empty"
_SERIAL_NUMBERS_FROM = 100_000


@dataclass(frozen=True)
class Roles:
    """The label and ID columns (None if there is none) and the features.

    ``aside`` gives, for each column that is none of these, the reason in a few words.
    """

    label: str | None
    id: str | None
    features: tuple[str, ...]
    aside: dict[str, str]


def default_roles(
    table: Table, *, label: str | None = AUTO, id: str | None = AUTO, features: Sequence[str] | None = None
) -> Roles:
    """Return the roles that the columns get by default, around any that are given.

    The features are the columns of numbers, categories and free text, less any named like a label or an ID.
    Raises `UnclearRole` if a column is as likely to be the label as a feature, and nothing given settles it.
    """
    find_label, find_id = (name == AUTO and AUTO not in table.position for name in (label, id))
    given = {
        role: name
        for role, name, find in (("label", label, find_label), ("ID", id, find_id))
        if name is not None and not find
    }
    _check_names(given.values(), table.position)
    _check_names(features or (), {**table.position, **dict.fromkeys(table.matrix)})
    for role, name in given.items():
        if name in (features or ()):
            raise ValueError(f"{name!r} is the {role} column, so it cannot also be a feature.")

    columns = {name: Column(table, name) for name in table.columns if name not in given.values()}
    reasons = _reasons_aside(table, columns)
    asked = dict.fromkeys(features or ())
    if find_label:
        label = _find_label(table, columns, reasons, None if features is None else asked)
    elif label is None:  # The classes are then not wanted, and would be given away as a feature.
        hidden = [
            name for name, reason in reasons.items() if not reason and _is_named_like_classes(columns[name])
        ]
        reasons.update(dict.fromkeys(hidden, _LIKE_LABEL))
    reasons.pop(label or "", None)
    if find_id:
        id = _find_id(table, columns, {name: why for name, why in reasons.items() if name not in asked})
    reasons.pop(id or "", None)

    if features is None and table.sparse is not None:
        asked = dict.fromkeys(table.matrix)
    elif features is None:
        asked = dict.fromkeys(name for name, reason in reasons.items() if not reason)
    aside = {name: reason or "not chosen" for name, reason in reasons.items() if name not in asked}
    return Roles(label, id, tuple(asked), aside)


def _check_names(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"There is no column called {name!r}; the file has {listing(list(known), 12)}.")


def _reasons_aside(table: Table, columns: dict[str, Column]) -> dict[str, str | None]:
    """For each column, why it is not a feature, or None if it is one."""
    matrix = set(table.matrix)
    first = next((name for name in table.columns if Column(table, name).kind != Kind.EMPTY), None)
    reasons = {
        name: None if name in matrix else _reason_aside(column, name == first)
        for name, column in columns.items()
    }
    if all(reasons.values()) and not table.matrix and table.affinity is None:
        # With nothing else to go on, 1, 2, 3, ... are points on a line, and short phrases are free text.
        for name, column in columns.items():
            is_line = reasons[name] == _ROW_NAMES and column.is_numeric
            if is_line or (reasons[name] in (Kind.NAMES, _REMARKS) and column.mean_words > 1):
                reasons[name] = None
    return reasons


def _reason_aside(column: Column, is_first: bool) -> str | None:
    table, name = column.table, column.name
    if name == table.id:
        return _LIKE_ID
    if name == table.label or _is_named_like_a_label(column):
        if column.holds_measurements:
            return MEASURED
        names_each_row = len(column) > FEW_LEVELS and column.is_distinct
        return _LIKE_ID if names_each_row else _LIKE_LABEL
    if _is_named_like_an_id(column):
        return _LIKE_ID
    if column.kind not in (Kind.NUMBERS, Kind.CATEGORIES, Kind.PROSE):
        return column.kind.value
    if column.is_numeric and _numbers_the_rows(column, is_first):
        return _ROW_NAMES
    if column.is_numeric or 2 * column.levels.total() >= len(column):
        return _BESIDE if name in table.beside else None
    if column.kind == Kind.PROSE or headings.names_remarks(name):
        return _REMARKS
    if name in table.beside:
        return _BESIDE
    return _MOSTLY_EMPTY if len(column.levels) > 1 else None  # One value among blanks is a tick in a box.


def _is_named_like_a_label(column: Column) -> bool:
    """Measurements such as "target speed" only share a word with a label."""
    name, words = column.name.lower(), headings.words_of(column.name)
    if name in headings.LABEL_WORDS:
        return True
    if name == "y":
        return not _is_coordinate(column) and (not column.is_numeric or column.is_whole)
    if headings.LABEL_WORDS.isdisjoint(words[:1] + words[-1:]) or column.kind == Kind.PROSE:
        return False
    if not column.is_numeric:
        return True
    return column.is_whole and (column.holds_class_numbers or words[-1] in {*headings.LABEL_WORDS, "id"})


def _is_named_like_classes(column: Column) -> bool:
    is_named = headings.names_a_group(column.name) or headings.names_an_outcome(column.name)
    return is_named and column.kind == Kind.CATEGORIES


def _is_named_like_an_id(column: Column) -> bool:
    """Text under "name" or "subject" may be classes, unless it is numbered, as "S12" is."""
    if not column.is_numeric:
        is_numbered = headings.names_the_row(column.name) and all(
            level[-1].isdigit() for level in column.levels
        )
        return is_numbered or headings.names_an_id(column.name)
    if headings.names_an_id(column.name) or headings.names_the_row(column.name):
        return column.is_whole
    return headings.names_a_code(column.name) and column.is_whole and column.is_distinct


def _numbers_the_rows(column: Column, is_first: bool) -> bool:
    """Whether numbers count the rows, or are an index that pandas or R wrote, or are serial numbers."""
    values = column.known
    if len(values) < len(column) or _is_coordinate(column):
        return False
    has_header = column.table.settings.header is not False
    if has_header and headings.is_blank(column.name) and (is_first or not column.name.startswith("column")):
        return column.is_whole or column.is_distinct
    if len(values) <= 2 or not (is_first or values[0] in (0, 1)) or not column.is_whole:
        return False
    if (np.diff(values) == 1).all():
        return True
    if not is_first or len(values) <= FEW_LEVELS:
        return False
    is_shuffled_count = len(column.levels) == len(values) == np.ptp(values) + 1
    return is_shuffled_count or (not has_header and _holds_serial_numbers(column))


def _holds_serial_numbers(column: Column) -> bool:
    """Whether whole numbers are long and nearly distinct, where those of no other column are as long."""
    typical = np.median(np.abs(np.nan_to_num(column.table.numbers[:1000], posinf=0, neginf=0)), axis=0)
    long = np.flatnonzero(typical >= _SERIAL_NUMBERS_FROM).tolist()
    return long == [column.table.position[column.name]] and column.is_distinct


def _find_label(
    table: Table, columns: dict[str, Column], reasons: dict[str, str | None], features: Collection[str] | None
) -> str | None:
    """The column best named like a label, or else the one that its cells and its place make likely."""
    taken = features or ()
    if named := [name for name, reason in reasons.items() if reason == _LIKE_LABEL and name not in taken]:
        return max(named, key=lambda name: (name == table.label, headings.names_a_role(name)))
    if MEASURED in reasons.values():
        return None
    beside = [columns[name] for name, reason in reasons.items() if reason == _BESIDE]
    free = [columns[name] for name, reason in reasons.items() if reason in (None, _MOSTLY_EMPTY)]
    try:
        label = likely_label(free, beside)
    except UnclearRole as doubt:
        if features is None:
            raise
        label = doubt.column
    return None if label in taken else label


def _find_id(table: Table, columns: dict[str, Column], reasons: dict[str, str | None]) -> str | None:
    """The first column named like an ID, or else of names, dates or row numbers; distinct values come first."""
    if table.id in reasons:
        return table.id
    order = (_LIKE_ID, Kind.NAMES, Kind.DATES, _ROW_NAMES)
    ranked = [name for wanted in order for name, reason in reasons.items() if reason == wanted]
    distinct = [name for name in ranked if columns[name].is_distinct]
    repeating = [name for name in ranked if reasons[name] in (_LIKE_ID, _ROW_NAMES) and columns[name].levels]
    return next(iter(distinct + repeating), None)


def _is_coordinate(column: Column) -> bool:
    plane = {"x", "y"}
    return column.name.lower() in plane and plane <= {name.lower() for name in column.table.columns}
