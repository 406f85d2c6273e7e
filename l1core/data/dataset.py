"""The points that everything else works on, with what is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

UNLABELLED = -1
# A sample keeps this many rows of a rare class: enough to learn from some and to test on others.
ROWS_A_CLASS = 5


class DataError(ValueError):
    """A refusal worded for the user, as opposed to a parser's own complaint about a damaged file."""


class UnclearRole(DataError):
    """The reader cannot tell whether ``column`` is the label or a feature. Passing ``label=`` settles it."""

    def __init__(self, column: str) -> None:
        super().__init__(column)
        self.column = column

    def __str__(self) -> str:
        return (
            f"The column {self.column!r} could hold classes or be a feature. If it holds classes, pass "
            f"label={self.column!r} (--label {self.column!r}); if not, pass label=None (--label '')."
        )


def _no_extras() -> "pd.DataFrame":
    import pandas as pd  # Slow to import, and most users of this module only want its errors.

    return pd.DataFrame()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Points or the nodes of a graph, one a row, with their names and any known classes.

    Attributes
    ----------
    name : what to call the data in front of a user.
    X : the (N, M) features, unscaled, with finite numbers: a float64 array; a ``csr_array`` if the file is
        sparse; a DataFrame if some are categories (``category``) or free text (``str``); None for a graph.
    y : (N,) index into ``classes``, or -1 where the class is not known.
    classes : the class names; empty when no point has a label.
    ids : (N,) the text that names each row in every output.
    features : the M column names.
    id_name : the heading of the ID column in outputs.
    image_shape : (height, width) if each row is an image, stored row by row.
    notes : plain sentences on everything that was assumed, set aside or filled in.
    affinity : the user's own graph, symmetric and non-negative, in place of ``X``.
    extras : as typed, the columns that are neither features, label nor ID.
    thumbnails : a small PNG or JPEG picture for each row, if the rows came from image files.
    """

    name: str
    X: Any
    y: np.ndarray
    classes: tuple[str, ...]
    ids: np.ndarray
    features: tuple[str, ...]
    id_name: str = "row"
    image_shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    affinity: "csr_array | None" = None
    extras: "pd.DataFrame" = field(default_factory=_no_extras)
    thumbnails: tuple[bytes, ...] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def sample(self, size: int, seed: int = 0, keep: Sequence[int] = ()) -> "Dataset":
        """Return the rows of `sample_rows`, in their order and under their IDs."""
        return self.take(self.sample_rows(size, seed, keep), seed)

    def sample_rows(self, size: int, seed: int = 0, keep: Sequence[int] = ()) -> np.ndarray:
        """Choose at most ``size`` rows at random, without losing labels.

        As far as there is room, the sample holds the rows in ``keep``, a few rows of every class and, if only
        some rows have a label, all of those.
        """
        total, labelled = len(self.y), self.y != UNLABELLED
        if size >= total:
            return np.arange(total)
        drawn = random_rows(total, size, seed)
        order = np.r_[drawn, np.setdiff1d(np.arange(total), drawn)]
        by_class = order[np.argsort(self.y[order], kind="stable")]
        place = np.arange(total) - np.searchsorted(self.y[by_class], self.y[by_class])
        few = [by_class[(place == i) & labelled[by_class]] for i in range(ROWS_A_CLASS)]
        given = np.flatnonzero(labelled) if labelled.sum() <= size else drawn[:0]
        wanted = np.concatenate([keep, given, *few, drawn]).astype(int)
        firsts = np.sort(np.unique(wanted, return_index=True)[1])
        return np.sort(wanted[firsts[:size]])

    def take(self, rows: np.ndarray, seed: int) -> "Dataset":
        """Return the rising ``rows`` that were sampled with this seed, and a note that says so."""
        total, labels = len(self.y), int(np.sum(self.y != UNLABELLED))
        if len(rows) == total:
            return self
        note = f"This is a random sample of {len(rows):,} of the {total:,} rows (seed {seed})."
        if 0 < labels < total:
            note += f" It holds {np.sum(self.y[rows] != UNLABELLED):,} of the {labels:,} labelled rows."
        return replace(
            self,
            X=None if self.X is None else _rows_of(self.X, rows),
            y=self.y[rows],
            ids=self.ids[rows],
            notes=(*self.notes, note),
            affinity=None if self.affinity is None else self.affinity[rows][:, rows],
            extras=self.extras if self.extras.empty else _rows_of(self.extras, rows),
            thumbnails=None if self.thumbnails is None else tuple(self.thumbnails[row] for row in rows),
        )


def _rows_of(table: Any, rows: np.ndarray) -> Any:
    return table.iloc[rows].reset_index(drop=True) if hasattr(table, "iloc") else table[rows]


def random_rows(total: int, size: int, seed: int) -> np.ndarray:
    """Draw at most ``size`` of ``total`` rows, in random order."""
    return np.random.default_rng(seed).choice(total, min(size, total), replace=False)


def row_numbers(count: int) -> np.ndarray:
    """Return "1", "2", ...: the IDs of rows that have none of their own."""
    return np.arange(1, count + 1).astype(str).astype(object)
