"""Telling from a sample of its rows what kind of data a matrix holds."""

from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import SPARSE_SHARE, as_dense, filled_share, has_gaps, row_squares, unit_rows
from l1core.data.scaling import share_a_unit

# A bag of items has under this share of its cells filled. Unless the share is tiny, it also has this many items
# a row: with fewer, a row of zeros is an ordinary answer and not an empty text.
BAG_SHARE, BAG_ITEMS, TINY_SHARE = 0.4, 5, 0.02
# In counts at least this share of the filled cells are 1. In pixels and ratings far fewer are.
ONES = 0.3
# 0/1 columns count once their rarer values fill this share of the rows, for every ten columns of numbers.
# A few pixels that are seldom lit do not.
MINORITY = 0.05
# Lengths can hide directions once their standard deviation is this share of their mean.
UNEVEN = 0.1
# Hubs spoil a graph when over this share of the points are among nobody's nearest.
UNCHOSEN, NEIGHBOURS = 0.15, 10


def suggest(sample: Any, beside_others: bool) -> tuple[str, bool]:
    """Return the scaling for some columns of numbers, and whether only the directions of their rows count."""
    if not sample.shape[1]:
        return "none", False
    filled = _with_gaps_as(sample, 1)
    if _holds_counts(filled):
        return "tfidf", False
    if not beside_others and _holds_directions(filled):
        return "none", True
    measured = ~np.any(list(unscaled_columns(filled).values()), axis=0)
    if not measured.any():
        return "none", False
    if not share_a_unit(as_dense(sample if measured.all() else sample[:, measured])):
        return "robust", False
    ones = _column_shares(filled[:, _zero_one_columns(filled)])
    if beside_others or np.sum(np.minimum(ones, 1 - ones)) >= MINORITY * max(1, measured.sum() / 10):
        return "common" if measured.sum() > 1 else "robust", False
    return "none", _is_embedding(_with_gaps_as(sample, 0))


def unscaled_columns(sample: Any) -> dict[str, np.ndarray]:
    """Mark the columns that scaling would blow up, under each reason."""
    filled = _with_gaps_as(sample, 1)
    marks = {"only 0 and 1": _zero_one_columns(filled)}
    if filled_share(filled) < SPARSE_SHARE:
        marks["mostly zero"] = _column_shares(filled) < SPARSE_SHARE
    return marks


def _with_gaps_as(X: Any, value: float) -> Any:
    return np.nan_to_num(X, nan=value) if has_gaps(X) else X


def _zero_one_columns(X: Any) -> np.ndarray:
    """Mark the columns that hold nothing but 0 and 1."""
    return _column_sums((X != 0) != (X == 1)) == 0


def _column_shares(X: Any) -> np.ndarray:
    """The share of each column's cells that are not 0."""
    return _column_sums(X != 0) / X.shape[0]


def _column_sums(X: Any) -> np.ndarray:
    return np.asarray(X.sum(axis=0)).ravel()


def _is_bag(X: Any) -> bool:
    share = filled_share(X)
    return 0 < share < BAG_SHARE and (share * X.shape[1] >= BAG_ITEMS or share < TINY_SHARE)


def _holds_counts(X: Any) -> bool:
    """Whether the rows are bags of small whole numbers, and not a few measurements beside many 0/1 columns."""
    if not _is_bag(X):
        return False
    values = sparse.csr_matrix(X).data
    if (values < 0).any() or (values % 1).any() or np.mean(values == 1) < ONES:
        return False
    shares = _column_shares(X)[~_zero_one_columns(X)]
    # A denser matrix of 0 and 1 holds categories or pixels, whose rare columns should not weigh more.
    return bool(np.median(shares) < 0.5 if len(shares) else filled_share(X) < SPARSE_SHARE)


def _holds_directions(X: Any) -> bool:
    """Whether the rows have length 1 (or 0) already, or are bags with no column that most rows fill."""
    lengths = np.sqrt(row_squares(X))
    lengths = lengths[lengths > 0]
    # A row with a single 1 is a category.
    normalised = filled_share(X) * X.shape[0] * X.shape[1] >= 2 * len(lengths) > 0
    return (normalised and np.allclose(lengths, 1, atol=0.02)) or (
        _is_bag(X) and _column_shares(X).max() < 0.5
    )


def _is_embedding(X: Any) -> bool:
    """Whether the rows are signed vectors whose lengths hide the structure in their directions.

    Short vectors are then hubs under Euclidean distance, and are not under the cosine.
    """
    if X.min() >= 0 or filled_share(X) < SPARSE_SHARE:
        return False
    X = as_dense(X)
    lengths = np.sqrt(row_squares(X / np.abs(X).max()))
    if lengths.std() < UNEVEN * lengths.mean():
        return False
    directions, unchosen = unit_rows(X), unchosen_share(X)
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
