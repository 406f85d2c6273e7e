"""The one way in for a user's file: `read_table`, then `to_dataset`; `read_dataset` does both."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from l1core.data.column import Column, Kind
from l1core.data.dataset import UNLABELLED, DataError, Dataset, row_numbers
from l1core.data.features import TEXT, read_features
from l1core.data.formats import read_file
from l1core.data.labels import measurements_error, read_labels
from l1core.data.limits import check_bytes
from l1core.data.metadata import with_metadata
from l1core.data.network.recognition import as_graph_or_points
from l1core.data.roles import AUTO, MEASURED, Roles, default_roles
from l1core.data.table import Settings, Table
from l1core.data.wording import counted, listing

Source = str | PathLike[str] | bytes


def read_table(
    source: Source,
    name: str | None = None,
    *,
    metadata: Source | None = None,
    metadata_name: str | None = None,
    **settings: Any,
) -> Table:
    """Read the path of a file or a folder, or the bytes of a file called ``name``.

    ``settings`` are the fields of `Settings`. The reader decides those left out, and the table reports them
    all. ``metadata`` is a second file, with IDs, labels or other columns for the rows of the first.
    """
    given = Settings(**settings)
    table = as_graph_or_points(_read(source, name, given), given.as_graph)
    if metadata is None:
        return table
    return with_metadata(
        table, lambda header: _read(metadata, metadata_name, Settings(header=header), "the metadata")
    )


def to_dataset(
    table: Table,
    *,
    label: str | None = AUTO,
    id: str | None = AUTO,
    features: Sequence[str] | None = None,
    missing: str = "median",
    image_shape: tuple[int, int] | None = None,
    unlabelled: str | float | Sequence[str] | None = None,
    require_labels: bool = False,
) -> Dataset:
    """Give the columns their roles. Every row is kept, in order.

    Parameters
    ----------
    label, id : a column name, None for no such column, or "auto" for that of `default_roles`.
    features : column names, or None for the default ones; never the label or the ID.
    missing : what a missing number becomes: its column's "median" or "mean", or "zero"; or "refuse".
    image_shape : (height, width) if the features are pixels, row by row; constant columns are then kept.
    unlabelled : the labels that mean "not known", besides a blank; "" for none. By default, -1 and "unknown".
    require_labels : whether to refuse, with the cause, a table in which no row has a label.
    """
    roles = default_roles(table, label=label, id=id, features=features)
    if image_shape and features is None:
        roles = _with_constant_pixels(table, roles)
    y, classes, labelling = _labels(table, roles, unlabelled)
    if require_labels and not classes:
        raise _no_labels(roles)
    ids, naming = _ids(table, roles.id)
    if table.affinity is None:
        X, filling = read_features(table, roles.features, missing)
    elif features:
        raise ValueError("A graph has no features; leave them out, or read the file as a table.")
    else:
        X, filling = None, []
    if image_shape:
        _check_image(image_shape, len(roles.features))
    elif roles.features == table.matrix:
        image_shape = table.image_shape

    matrix = set(table.matrix)
    extras = {name: table.text(name) for name in roles.aside if name not in matrix}
    return Dataset(
        table.name,
        X,
        y,
        classes,
        ids,
        roles.features,
        roles.id or "row",
        image_shape,
        notes=(*table.notes, *naming, *labelling, *_role_notes(table, roles), *filling),
        affinity=table.affinity,
        extras=pd.DataFrame(extras, index=pd.RangeIndex(len(table)), dtype=TEXT),
        thumbnails=table.thumbnails,
    )


def read_dataset(source: Source, name: str | None = None, **options: Any) -> Dataset:
    r"""Read a file in one step, with the options of `read_table` and `to_dataset`.

    >>> data = read_dataset(b"id;a;b;class\n007;1,5;2;cat\n008;3;4,5;\n")
    >>> data.ids.tolist(), data.X.tolist(), data.classes, data.y.tolist()
    (['007', '008'], [[1.5, 2.0], [3.0, 4.5]], ('cat',), [0, -1])
    """
    names = ["metadata", "metadata_name", *(field.name for field in fields(Settings))]
    reading = {option: options.pop(option) for option in names if option in options}
    if options.get("features") and reading.get("as_graph") is None:
        reading["as_graph"] = False  # Only points have features.
    return to_dataset(read_table(source, name, **reading), **options)


def _read(source: Source, name: str | None, settings: Settings, unnamed: str = "data") -> Table:
    if isinstance(source, bytes):
        check_bytes(len(source))
        return read_file(source, name or unnamed, settings)
    path = Path(source)
    if path.is_dir():
        from l1core.data.formats.folder import read_folder

        return replace(read_folder(path, settings), name=name or path.resolve().name)
    check_bytes(path.stat().st_size)
    return read_file(path.read_bytes(), name or path.name, settings)


def _with_constant_pixels(table: Table, roles: Roles) -> Roles:
    aside = {name: reason for name, reason in roles.aside.items() if reason != Kind.CONSTANT}
    kept = {*roles.features, *(roles.aside.keys() - aside.keys() - table.beside)}
    features = tuple(name for name in table.columns if name in kept)
    return roles if table.matrix else replace(roles, features=features, aside=aside)


def _check_image(shape: tuple[int, int], features: int) -> None:
    height, width = shape
    if min(shape) < 1 or height * width != features:
        raise ValueError(
            f"{features:,} features do not make an image of {height} × {width}; change the shape or the features."
        )


def _labels(
    table: Table, roles: Roles, unlabelled: str | float | Sequence[str] | None
) -> tuple[np.ndarray, tuple[str, ...], list[str]]:
    if roles.label is None:
        return np.full(len(table), UNLABELLED), (), []
    marks = None if unlabelled is None else [str(mark) for mark in np.atleast_1d(unlabelled)]
    return read_labels(Column(table, roles.label), marks)


def _no_labels(roles: Roles) -> DataError:
    if measured := [name for name, reason in roles.aside.items() if reason == MEASURED]:
        return measurements_error(measured[0])
    return DataError(
        "No row has a label; name a column with at least one label for each class (label=, --label), "
        "or give a file of labels (metadata=, --metadata)."
    )


def _ids(table: Table, column: str | None) -> tuple[np.ndarray, list[str]]:
    if column is None:
        return row_numbers(len(table)), []
    ids = table.text(column)
    notes = [f"The IDs are in {column!r}."]
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        notes.append(f"Some IDs belong to more than one row: {listing(repeated)}.")
    return ids, notes


def _role_notes(table: Table, roles: Roles) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in roles.aside.items():
        by_reason[reason].append(name)
    notes = [f"Set aside ({reason}): {listing(names)}." for reason, names in by_reason.items()]
    if table.affinity is not None:
        return notes
    return [f"{counted(len(table), 'row')}; the features are {listing(roles.features)}.", *notes]
