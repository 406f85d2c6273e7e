"""The chosen columns as one array, sparse matrix or DataFrame, with the gaps among numbers filled."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from l1core.data.arrays import as_dense
from l1core.data.column import Column, Kind
from l1core.data.dataset import DataError
from l1core.data.table import Table
from l1core.data.wording import counted, listing

MISSING_RULES = ("median", "mean", "zero", "refuse")
TEXT = pd.StringDtype(na_value=np.nan)


def read_features(table: Table, names: Sequence[str], missing: str) -> tuple[Any, list[str]]:
    """Return the features, as `Dataset.X` holds them, and notes."""
    if missing not in MISSING_RULES:
        raise ValueError(f"missing is {missing!r}; choose from {', '.join(MISSING_RULES)}.")
    if not names:
        raise DataError(
            f"No column is left to serve as a feature, among {listing(table.columns)}; "
            "choose the features, or check the separator and the header."
        )
    if table.sparse is not None and not all(name in table.position for name in names):
        return _sparse(table, table.sparse, names, missing)

    columns = [Column(table, name) for name in names]
    numeric = [column for column in columns if column.is_numeric]
    X, notes = read_numbers(table, numeric, missing)
    if len(numeric) == len(columns):
        return X, notes
    values = dict(zip((column.name for column in numeric), X.T, strict=True))
    others = {column.name: _text_feature(column, missing) for column in columns if not column.is_numeric}
    for kind, dtype in (("categories", "category"), ("free text", TEXT)):
        if found := [name for name, feature in others.items() if feature.dtype == dtype]:
            notes.append(f"Read as {kind}: {listing(found)}.")
    return pd.DataFrame(values | others)[list(names)], notes


def _text_feature(column: Column, missing: str) -> pd.Series:
    cells = pd.Series(column.text, dtype=TEXT)
    if column.kind == Kind.PROSE or (column.kind == Kind.NAMES and column.mean_words > 1):
        return cells
    present = cells.isin(list(column.levels))
    if missing == "refuse" and not present.all():
        raise DataError(f"{_place(column.table, int(present.argmin()), column.name)}: the value is missing.")
    return cells.where(present).astype("category")


def read_numbers(
    table: Table, columns: Sequence[Column], missing: str, fitted: Any = None
) -> tuple[np.ndarray, list[str]]:
    """Return columns as an array, and notes. Gaps are filled from the same columns of ``fitted``, if that is given."""
    places = [table.position[column.name] for column in columns]
    X = np.ascontiguousarray(table.numbers[:, places])
    gaps = ~np.isfinite(X)
    if not gaps.any():
        return X, []

    has_no_mark = np.array([column.gap_mark is None for column in columns])
    faults = gaps if missing == "refuse" else (table.words[:, places] & has_no_mark) | np.isinf(X)
    if faults.any():
        row, j = divmod(int(faults.argmax()), len(columns))
        raise _not_finite(table, row, columns[j].name, columns[j].text[row])
    holed = np.flatnonzero(gaps.any(axis=0)).tolist()
    for j in holed:
        known = columns[j].known if fitted is None else as_dense(fitted[:, [j]]).ravel()
        X[gaps[:, j], j] = _filler(columns[j].name, known, missing)
    notes = [
        f"In {column.name!r}, {column.gap_mark!r} was read as a missing value."
        for column in columns
        if column.gap_mark
    ]
    notes.append(_filling_note(gaps.sum(), [columns[j].name for j in holed], missing))
    if len(void := table.lines[gaps.all(axis=1)]):
        notes.append(f"Every number is missing in {counted(len(void), 'row')}, the first on line {void[0]}.")
    return X, notes


def _sparse(table: Table, X: csr_array, names: Sequence[str], missing: str) -> tuple[csr_array, list[str]]:
    if tuple(names) != table.matrix:
        position = {name: j for j, name in enumerate(table.matrix)}
        if outside := [name for name in names if name not in position]:
            raise ValueError(f"{listing(outside)} cannot join the columns of a sparse matrix as features.")
        X = X[:, [position[name] for name in names]]
    if np.isfinite(X.data).all():
        return X, []

    entries = X.tocoo()
    faults = np.flatnonzero(~np.isfinite(entries.data) if missing == "refuse" else np.isinf(entries.data))
    if len(faults):
        first = faults[0]
        raise _not_finite(table, entries.row[first], names[entries.col[first]], str(entries.data[first]))
    holed = np.unique(entries.col[np.isnan(entries.data)])
    by_column = X.tocsc()
    for j in holed:
        stored = by_column.data[by_column.indptr[j] : by_column.indptr[j + 1]]
        known = np.r_[stored[~np.isnan(stored)], np.zeros(len(table) - len(stored))]
        stored[np.isnan(stored)] = _filler(names[j], known, missing)
    by_column.eliminate_zeros()
    return by_column.tocsr(), [
        _filling_note(np.isnan(entries.data).sum(), [names[j] for j in holed], missing)
    ]


def _filler(name: str, known: np.ndarray, missing: str) -> float:
    if not len(known):
        raise DataError(f"The column {name!r} is empty; leave it out of the features.")
    if missing == "zero":
        return 0.0
    return float(known.mean() if missing == "mean" else np.median(known))


def _filling_note(count: int, names: Sequence[str], missing: str) -> str:
    filler = "zero" if missing == "zero" else f"the column's {missing}"
    return f"Filled {counted(count, 'missing value')} with {filler}, in {listing(names)}."


def _not_finite(table: Table, row: int, name: str, cell: str) -> DataError:
    return DataError(
        f"{_place(table, row, name)}: {listing([cell])} is not a finite number; "
        "correct it, or leave the column out of the features."
    )


def _place(table: Table, row: int, name: str) -> str:
    return f"Line {table.lines[row]}, column {name!r}"
