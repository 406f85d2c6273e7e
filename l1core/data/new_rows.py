"""Reading a second file, whose rows are to be predicted, as the first was read."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from l1core.data.arrays import is_frame
from l1core.data.column import Column
from l1core.data.dataset import UNLABELLED, DataError, Dataset, row_numbers
from l1core.data.features import TEXT, read_features, read_numbers
from l1core.data.numerals import MISSING
from l1core.data.reader import Source, read_table
from l1core.data.table import Table
from l1core.data.wording import counted, listing

# The names that the readers give to columns that have none.
_HEADLESS, _UNNAMED = re.compile(r"column \d+"), re.compile(r"column \d+|X\d+")


def read_new_rows(
    source: Source, like: Dataset, name: str | None = None, *, missing: str = "median", **settings: Any
) -> Dataset:
    r"""Read rows with the features of ``like``, in its order and of its kinds, however few the rows are.

    Columns are matched by name, or by position if ``like`` has no names. The others become ``extras``, and no row
    has a label. A missing number is filled from the column of ``like``. ``settings`` are those of `read_table`.

    >>> from l1core.data.reader import read_dataset
    >>> first = read_dataset(b"a,b,class\n1.5,20,cat\n2.5,40,dog\n")
    >>> read_new_rows(b"b,note,a\n,hello,7\n", first).X.tolist()
    [[7.0, 30.0]]
    """
    if like.X is None:
        raise DataError(
            f"{like.name} is a graph, so new rows cannot be placed in it; add them to it as unlabelled nodes."
        )
    unnamed = all(map(_UNNAMED.fullmatch, like.features))
    header = None if unnamed else True
    if all(map(_HEADLESS.fullmatch, like.features)):
        header = False
    table = read_table(source, name, **{"header": header, **settings, "as_graph": False})
    if like.image_shape and table.image_shape not in (None, like.image_shape):
        raise DataError(f"The images in {table.name} differ in shape or colour from those in {like.name}.")
    if unnamed and table.open_ended:
        table = _with_features(table, like.features)
    names = _by_position(table, like) if unnamed else like.features
    available = {*table.columns, *table.matrix}
    if absent := [feature for feature in names if feature not in available]:
        raise DataError(f"{table.name} lacks columns that are features in {like.name}: {listing(absent)}.")

    X, notes = _features(table, names, like, missing)
    id_name = like.id_name if like.id_name in table.columns and like.id_name not in names else table.id
    used = {*names, *table.matrix, id_name}
    extras = {column: table.text(column) for column in table.columns if column not in used}
    return replace(
        like,
        name=table.name,
        X=X,
        y=np.full(len(table), UNLABELLED),
        ids=table.text(id_name) if id_name else row_numbers(len(table)),
        id_name=id_name or "row",
        notes=(*table.notes, f"{table.name} has {counted(len(table), 'new row')}.", *notes),
        extras=pd.DataFrame(extras, index=pd.RangeIndex(len(table)), dtype=TEXT),
        thumbnails=table.thumbnails,
    )


def _with_features(table: Table, features: tuple[str, ...]) -> Table:
    """Give a sparse matrix just these columns, with zeros in those that the file does not mention."""
    places = pd.Index(table.matrix).get_indexer(features)  # -1 where there is none
    matrix = sparse.hstack([table.sparse, sparse.csr_array((len(table), 1))], format="csr")
    return replace(table, sparse=matrix[:, places], matrix=features)


def _by_position(table: Table, like: Dataset) -> tuple[str, ...]:
    """Return the columns that stand for unnamed features. The new file is laid out as the first, or holds only those."""
    columns = table.matrix or tuple(table.columns)
    if table.settings.header and not set(columns).isdisjoint(like.features):
        return like.features  # The user's own headings happen to be X1, X2 and so on.
    if len(columns) == len(like.features):
        return like.features if set(columns) == set(like.features) else columns
    width = len(like.features) + like.extras.shape[1] + bool(like.classes) + (like.id_name != "row")
    if not table.matrix and len(like.features) < len(columns) == width:
        return like.features
    raise DataError(
        f"{table.name} has {counted(len(columns), 'column')}, but {like.name} has "
        f"{counted(len(like.features), 'feature')}; without names, give the same columns in the same order."
    )


def _features(table: Table, names: tuple[str, ...], like: Dataset, missing: str) -> tuple[Any, list[str]]:
    if table.sparse is not None:
        return read_features(table, names, missing)
    if not is_frame(like.X):
        return read_numbers(table, [Column(table, name) for name in names], missing, like.X)
    fitted = like.X.set_axis(list(names), axis=1)
    numeric = fitted.select_dtypes("number")
    X, notes = read_numbers(table, [Column(table, name) for name in numeric], missing, numeric.to_numpy())
    columns = dict(zip(numeric, X.T, strict=True))
    for name in fitted.columns.difference(numeric.columns):
        cells = pd.Series(table.text(name), dtype=TEXT)
        is_category = fitted[name].dtype == "category"
        columns[name] = (
            cells.mask(cells.str.lower().isin(MISSING)).astype("category") if is_category else cells
        )
    return pd.DataFrame(columns)[list(names)].set_axis(list(like.features), axis=1), notes
