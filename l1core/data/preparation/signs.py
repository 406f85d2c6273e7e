"""Telling from a sample of its rows what kind of data a matrix holds. A missing value counts as 0 here."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import SPARSE_SHARE, as_dense, filled_share, row_squares, unit_rows

# A bag of items has under this share of its cells filled. Unless it is truly sparse, it also has this many items
# a row: with fewer, a row of zeros is an ordinary answer and not an empty text.
BAG_SHARE, BAG_ITEMS = 0.4, 5
# In counts at least this share of the filled cells are 1. In pixels and ratings far fewer are.
ONES = 0.3
# Hubs spoil a graph when over this share of the points are among nobody's nearest.
UNCHOSEN, NEIGHBOURS = 0.15, 10


def zero_one_columns(X: Any) -> np.ndarray:
    """Mark the columns that hold nothing but 0 and 1."""
    return _column_sums(X != 0) == _column_sums(X == 1)


def column_shares(X: Any) -> np.ndarray:
    """The share of each column's cells that are not 0."""
    return _column_sums(X != 0) / X.shape[0]


def _column_sums(X: Any) -> np.ndarray:
    return np.asarray(X.sum(axis=0)).ravel()


def _is_bag(X: Any) -> bool:
    share = filled_share(X)
    return 0 < share < BAG_SHARE and (share * X.shape[1] >= BAG_ITEMS or share < SPARSE_SHARE)


def holds_counts(X: Any) -> bool:
    """Whether the rows are bags of small whole numbers, and not a few measurements beside many 0/1 columns."""
    if not _is_bag(X):
        return False
    values = sparse.csr_matrix(X).data
    if (values < 0).any() or (values % 1).any() or np.mean(values == 1) < ONES:
        return False
    shares = column_shares(X)[~zero_one_columns(X)]
    # A denser matrix of 0 and 1 holds categories or pixels, whose rare columns should not weigh more.
    return bool(np.median(shares) < 0.5 if len(shares) else filled_share(X) < SPARSE_SHARE)


def holds_directions(X: Any) -> bool:
    """Whether the rows have length 1 (or 0) already, or are bags with no column that most rows fill."""
    lengths = np.sqrt(row_squares(X))
    lengths = lengths[lengths > 0]
    # A row with a single 1 is a category.
    normalised = filled_share(X) * X.shape[0] * X.shape[1] >= 2 * len(lengths) > 0
    return (normalised and np.allclose(lengths, 1, atol=0.02)) or (
        _is_bag(X) and column_shares(X).max() < 0.5
    )


def is_embedding(X: Any) -> bool:
    """Whether the rows are signed vectors whose lengths hide the structure in their directions.

    Short vectors are then hubs under Euclidean distance, and are not under the cosine.
    """
    if X.min() >= 0 or filled_share(X) < SPARSE_SHARE:
        return False
    X = as_dense(X)
    directions = unit_rows(X)
    unchosen = unchosen_share(X)
    if unchosen <= UNCHOSEN or unchosen_share(directions) > unchosen / 2:
        return False
    # Pure noise has no variance beyond this edge (Marchenko and Pastur), and then only the lengths can matter.
    n, columns = X.shape
    variances = np.linalg.svd(directions - directions.mean(axis=0), compute_uv=False) ** 2
    return bool(variances[0] > 1.2 * (1 + np.sqrt(columns / n)) ** 2 * variances.sum() / columns)


def unchosen_share(X: np.ndarray) -> float:
    """The share of the rows that are not among any other row's nearest."""
    if len(X) <= 2 * NEIGHBOURS:
        return 0.0
    X = X - np.median(X[:: len(X) // NEIGHBOURS], axis=0)
    X /= np.abs(X).max() or 1.0
    distance = row_squares(X) - 2 * (X @ X.T)  # squared, less a constant in each row
    np.fill_diagonal(distance, np.inf)
    reach = np.partition(distance, NEIGHBOURS - 1, axis=1)[:, NEIGHBOURS - 1, None]
    return float(np.mean(~(distance <= reach).any(axis=0)))
