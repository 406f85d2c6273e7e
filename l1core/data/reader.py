"""The one way in for a user's file: `read_table`, then `to_dataset`; `read_dataset` does both."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from l1core.data.dataset import UNLABELLED, DataError, Dataset, row_numbers
from l1core.data.formats.delimited import read_delimited
from l1core.data.formats.matrices import read_mat, read_npy, read_npz
from l1core.data.formats.parquet import read_parquet
from l1core.data.formats.workbook import read_workbook
from l1core.data.limits import check_bytes
from l1core.data.roles import AUTO, Roles, check_columns, default_roles, is_missing, looks_like_classes
from l1core.data.table import Settings, Table
from l1core.data.wording import counted, listing

Source = str | PathLike[str] | bytes
MISSING_RULES = ("median", "mean", "zero", "refuse")
READERS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), read_workbook),
    ".parquet": read_parquet,
    ".npy": read_npy,
    ".npz": read_npz,
    ".mat": read_mat,
}


def read_table(source: Source, name: str | None = None, **settings: Any) -> Table:
    """Read a path, or the bytes of a file called ``name``; an unknown suffix means separated text.

    ``settings`` are the fields of `Settings`: separator, decimal, header, skip, encoding and part. The
    reader decides those left out, and the table reports them all.
    """
    given = Settings(**settings)
    if isinstance(source, bytes):
        check_bytes(len(source))
        name, raw = name or "data", source
    else:
        check_bytes(Path(source).stat().st_size)
        name, raw = name or Path(source).name, Path(source).read_bytes()
    try:
        table = READERS.get(Path(name).suffix.lower(), read_delimited)(raw, given)
    except (DataError, MemoryError):
        raise
    except Exception as error:  # The parsers raise a dozen unrelated types on a damaged file.
        raise ValueError(f"{name} is damaged, or is not what its suffix says ({error}).") from error
    return replace(table, name=name)


def to_dataset(
    table: Table,
    *,
    label: str | None = AUTO,
    id: str | None = AUTO,
    features: Sequence[str] | None = None,
    missing: str = "median",
    image_shape: tuple[int, int] | None = None,
) -> Dataset:
    """Give the columns their roles. Every row is kept, in order.

    Parameters
    ----------
    label, id : a column name, None for no such column, or "auto" for that of `default_roles`.
    features : column names, or None for the default ones; never the label or the ID.
    missing : what a missing number becomes: its column's "median" or "mean", or "zero"; or "refuse".
    image_shape : (height, width) if the features are pixels, row by row; constant columns are then kept.
    """
    roles = _settle_roles(table, label, id, features, keep_constant=image_shape is not None)
    X, filling = _feature_matrix(table, roles.features, missing)
    y, classes, labelling = _labels(table, roles.label)
    ids, naming = _ids(table, roles.id)
    if image_shape and (min(image_shape) < 1 or image_shape[0] * image_shape[1] != X.shape[1]):
        raise ValueError(
            f"{X.shape[1]:,} features do not make an image of {image_shape[0]} × {image_shape[1]}; "
            "change the shape or the features."
        )
    if not image_shape and roles.features == table.matrix:
        image_shape = table.image_shape
    notes = (*table.notes, *naming, *labelling, *_role_notes(table, roles), *filling)
    return Dataset(table.name, X, y, classes, ids, roles.features, roles.id or "row", image_shape, notes)


def read_dataset(source: Source, name: str | None = None, **options: Any) -> Dataset:
    r"""Read a file in one step, with the options of `read_table` and `to_dataset`.

    >>> data = read_dataset(b"id;a;b;class\n007;1,5;2;cat\n008;3;4,5;\n")
    >>> data.ids.tolist(), data.X.tolist(), data.classes, data.y.tolist()
    (['007', '008'], [[1.5, 2.0], [3.0, 4.5]], ('cat',), [0, -1])
    """
    settings = {field.name: options.pop(field.name, None) for field in fields(Settings)}
    return to_dataset(read_table(source, name, **settings), **options)


def _settle_roles(
    table: Table, label: str | None, id: str | None, features: Sequence[str] | None, keep_constant: bool
) -> Roles:
    """Lay the user's choices over the defaults."""
    roles = default_roles(table, label=label, id=id)
    if features is None:
        kept = {
            *roles.features,
            *(name for name, why in roles.aside.items() if keep_constant and why == "constant"),
        }
        features = [name for name in table.columns if name in kept]
    check_columns(table, list(features))
    chosen = dict.fromkeys(features)
    for role, name in (("label", label), ("ID", id)):
        if name in chosen and name != AUTO:
            raise ValueError(f"{name!r} is the {role} column, so it cannot also be a feature.")
    if not chosen:
        raise ValueError(
            f"No column of numbers is left to serve as a feature, among {listing(table.columns)}; "
            "choose the features, or check the separator and the header."
        )
    # A role that was only guessed gives way to a feature that was asked for.
    label, id = (None if name in chosen else name for name in (roles.label, roles.id))
    others = [name for name in table.columns if name not in chosen and name not in (label, id)]
    return Roles(label, id, tuple(chosen), {name: roles.aside.get(name, "not chosen") for name in others})


def _role_notes(table: Table, roles: Roles) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in roles.aside.items():
        by_reason[reason].append(name)
    notes = [f"{counted(len(table.lines), 'row')}; the features are {listing(roles.features)}."]
    notes += [f"Set aside ({reason}): {listing(names)}." for reason, names in by_reason.items()]
    ends = [
        j for j in (0, -1) if table.columns[j] in roles.features and looks_like_classes(table.numbers[:, j])
    ]
    if roles.label is None and len(ends) == 1:
        notes.append(f"The feature {table.columns[ends[0]]!r} may be a class; if so, choose it as the label.")
    return notes


def _feature_matrix(table: Table, features: tuple[str, ...], missing: str) -> tuple[np.ndarray, list[str]]:
    if missing not in MISSING_RULES:
        raise ValueError(f"missing is {missing!r}; choose from {', '.join(MISSING_RULES)}.")
    position = {name: j for j, name in enumerate(table.columns)}
    columns = [position[name] for name in features]
    X = np.ascontiguousarray(table.numbers[:, columns])
    gaps = ~np.isfinite(X)
    if not gaps.any():
        return X, []

    faults = gaps if missing == "refuse" else table.words[:, columns] | np.isinf(X)
    if faults.any():
        row, j = np.unravel_index(faults.argmax(), X.shape)
        cell = listing([table.text(features[j])[row]])
        raise ValueError(
            f"Line {table.lines[row]}, column {features[j]!r}: {cell} is not "
            "a finite number; correct it, or leave the column out of the features."
        )
    holed = np.flatnonzero(gaps.any(axis=0))
    for j in holed:
        known = X[~gaps[:, j], j]
        if not len(known):
            raise ValueError(f"The column {features[j]!r} is empty; leave it out of the features.")
        X[gaps[:, j], j] = (
            0.0 if missing == "zero" else known.mean() if missing == "mean" else np.median(known)
        )
    filler = "zero" if missing == "zero" else f"the column's {missing}"
    places = listing([features[j] for j in holed])
    notes = [f"Filled {counted(gaps.sum(), 'missing value')} with {filler}, in {places}."]
    if len(void := table.lines[gaps.all(axis=1)]):
        notes.append(f"Every feature is missing in {counted(len(void), 'row')}, the first on line {void[0]}.")
    return X, notes


def _labels(table: Table, column: str | None) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    """Return each row's class number, the class names (numbers by value, words by alphabet) and notes."""
    if column is None:
        return np.full(len(table.lines), UNLABELLED), (), []
    text = table.text(column)
    unknown = is_missing(text)
    values = np.nan_to_num(table.numbers[~unknown, table.columns.index(column)], nan=np.inf)
    classes = tuple(name for _, name in sorted(set(zip(values.tolist(), text[~unknown], strict=True))))
    number = {name: k for k, name in enumerate(classes)}
    y = np.array([number.get(cell, UNLABELLED) for cell in text])

    notes = [f"The labels are in {column!r}: {listing(classes) or 'none is given'}."]
    if unknown.any():
        spellings = ", ".join(cell or "blank" for cell in sorted(set(text[unknown])))
        notes.append(f"Unlabelled: {counted(unknown.sum(), 'row')} ({spellings}).")
    if "-1" in classes and set(classes) - {"-1", "1", "+1"}:
        notes.append("-1 was read as a class; to mark a row as unlabelled, leave its label blank.")
    folded = Counter(name.casefold() for name in classes)
    if alike := [name for name in classes if folded[name.casefold()] > 1]:
        notes.append(f"These are separate classes, though they differ only in case: {listing(alike)}.")
    return y, classes, notes


def _ids(table: Table, column: str | None) -> tuple[np.ndarray, list[str]]:
    if column is None:
        return row_numbers(len(table.lines)), []
    ids = table.text(column)
    notes = [f"The IDs are in {column!r}."]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        notes.append(f"Some IDs belong to more than one row: {listing(repeated)}.")
    return ids, notes
