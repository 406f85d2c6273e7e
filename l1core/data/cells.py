"""What there is to read about some rows, and which rows hold some words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from l1core.data.dataset import Dataset

LONGEST_CELL = 600
Cells = list[tuple[str, str]]


def headings(data: Dataset, rows: Sequence[int]) -> list[str]:
    """Each row's ID and class, such as "row 7 · cat"."""
    classes = [*(f" · {name}" for name in data.classes), ""]
    return [f"{data.id_name} {data.ids[row]}{classes[data.y[row]]}" for row in rows]


def cells_of(data: Dataset, rows: Sequence[int], most: int, longest: int = LONGEST_CELL) -> list[Cells]:
    """For each row, at most ``most`` (name, text) pairs: its features, or a node's neighbours, and its other columns.

    Pixels and blank cells are left out, and of sparse features the largest are given.
    """
    rows, found = list(rows), []
    extras = [[]] * len(rows) if data.extras.empty else _pairs(data.extras.iloc[rows, :most])
    for features, others in zip(_features(data, rows, most), extras, strict=True):
        # Beside many numbers, as of an embedding, the other columns say more.
        pairs = others + features if len(data.features) > most else features + others
        shown = [
            (name, _shown(value, longest)) for name, value in pairs if not pd.isna(value) and value != ""
        ]
        found.append(shown[:most])
    return found


def _features(data: Dataset, rows: list[int], most: int) -> list[list[tuple[str, Any]]]:
    if data.image_shape:
        return [[]] * len(rows)
    if data.affinity is not None:
        return [[("closest", ", ".join(data.ids[_largest(data.affinity, row, most)[0]]))] for row in rows]
    if sparse.issparse(data.X):
        largest = (zip(*_largest(data.X, row, most), strict=True) for row in rows)
        return [[(data.features[j], value) for j, value in entries] for entries in largest]
    values = data.X[rows, :most] if isinstance(data.X, np.ndarray) else data.X.iloc[rows, :most]
    return _pairs(pd.DataFrame(values).set_axis(data.features[:most], axis=1))


def _pairs(table: pd.DataFrame) -> list[list[tuple[str, Any]]]:
    names = list(table.columns)
    return [list(zip(names, values, strict=True)) for values in table.to_numpy(object).tolist()]


def _largest(matrix: Any, row: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and the values of a CSR row's largest entries."""
    entries = np.arange(matrix.indptr[row], matrix.indptr[row + 1])
    entries = entries[np.argsort(-matrix.data[entries], kind="stable")[:most]]
    return matrix.indices[entries], matrix.data[entries]


def _shown(value: Any, longest: int) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= longest else f"{text[:longest]}…"


def rows_holding(data: Dataset, words: str) -> np.ndarray:
    """The rows whose ID is ``words`` or, if there are none, those with it anywhere in their ID, class or text.

    Case and accents are ignored. A row of sparse counts holds the names of its non-zero columns.
    """
    words = _folded([words.strip()])[0]
    ids = _folded(data.ids)
    if (exact := (ids == words).to_numpy(bool)).any():
        return np.flatnonzero(exact)
    texts = [
        ids,
        pd.Series(np.array([*data.classes, ""])[data.y]),
        *(cells for _, cells in data.extras.items()),
    ]
    if isinstance(data.X, pd.DataFrame):
        texts += [cells for _, cells in data.X.select_dtypes(exclude="number").items()]
    found = np.zeros(len(data), bool)
    for cells in texts:
        found |= _folded(cells).str.contains(words, regex=False).to_numpy(bool)
    if sparse.issparse(data.X):
        found[data.X[:, np.flatnonzero(_folded(data.features) == words)].nonzero()[0]] = True
    return np.flatnonzero(found)


def _folded(texts: Any) -> pd.Series:
    plain = pd.Series(texts).astype("string").fillna("").str.normalize("NFKD").str.casefold()
    return plain.str.replace("[\u0300-\u036f]", "", regex=True)
