"""Choosing a treatment for each column, a scaling and a metric, and fitting them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import report
from l1core.data.arrays import SPARSE_SHARE, as_dense, as_option, as_table, filled_share, is_frame, row_peaks
from l1core.data.duplicates import sample_distinct
from l1core.data.preparation import signs
from l1core.data.preparation.balance import stretch_of_numbers
from l1core.data.preparation.columns import NUMERIC, find_columns, judge_non_numeric, labels_at, numbers_at
from l1core.data.preparation.encoders import Categories, Text, TfIdf
from l1core.data.preparation.fitted import Numbers, Preparation
from l1core.data.scaling import METHODS, fit_scaling, share_a_unit
from l1core.data.wording import counted, listing

METRICS = ("auto", "euclidean", "cosine")
# Each scaling's treatment of a column of numbers, and the reason shown for it.
_NUMBERS = {
    "none": ("as is", "numbers, taken to share a unit"),
    "robust": ("scaled", "numbers in their own unit: given a common range, with long tails drawn in"),
    "common": ("scaled", "numbers that share a unit: divided by one factor, to weigh like the other columns"),
    "tfidf": ("counts", "counts, mostly zero: weighted by tf-idf"),
    "zscore": ("scaled", "numbers: given mean 0 and variance 1"),
    "range": ("scaled", "numbers: put between 0 and 1"),
}
SCALINGS = ("auto", *_NUMBERS)
# The robust and common scalings are fitted on at most this many distinct rows, and the rules look at half as many.
SAMPLE = 2000
# A 0/1 column counts if each value is in this share of the rows. A pixel that is seldom lit does not.
MINORITY = 0.05


def fit_preparation(
    X: Any, scale: str = "auto", metric: str = "auto", columns: Any = None
) -> tuple[Preparation, Any]:
    """Return the `Preparation` of an array, sparse matrix or DataFrame, and its points, which may share X's memory.

    Parameters
    ----------
    scale : one of `SCALINGS`, for the columns of numbers.
    metric : one of `METRICS`. "auto" is the cosine for text and counts and, if the scale is "auto" too, for
        embeddings.
    columns : a treatment from `TREATMENTS` for any column, by its name or position.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 30, None, 50], "town": ["Ayr", "Ely", "Ely", "Ayr"]})
    >>> [column.treatment for column in fit_preparation(table)[0].columns]
    ['scaled', 'category']
    """
    as_option("scale", scale, SCALINGS)
    as_option("metric", metric, METRICS)
    table = as_table(X)
    report()
    # Zeros are worth leaving out only if there are many, and the textbook scalings leave none.
    if sparse.issparse(table) and (filled_share(table) >= SPARSE_SHARE or scale in ("zscore", "range")):
        table = as_dense(table)
    names = tuple(table.columns) if is_frame(table) else range(table.shape[1])
    asked = find_columns(names, columns)
    treatments, reasons = np.full(len(names), "", object), np.full(len(names), "", object)
    for position, verdict in (judge_non_numeric(table) | {j: (asked[j], "as asked") for j in asked}).items():
        treatments[position], reasons[position] = verdict

    numeric = np.flatnonzero(np.isin(treatments, ("", *NUMERIC)))
    values = numbers_at(table, numeric)
    gaps = np.zeros(len(numeric), int) if sparse.issparse(values) else np.isnan(values).sum(axis=0)
    if len(blank := numeric[gaps == table.shape[0]]):
        raise ValueError(
            f"The column {names[blank[0]]!r} holds no numbers; treat it as a category or as text."
        )
    complete = np.nan_to_num(values) if gaps.any() else values
    rows = sample_distinct(complete, SAMPLE)
    sample, undecided = complete[rows], treatments[numeric] == ""

    directions = False
    if scale == "auto":
        glimpse = values[rows[: SAMPLE // 2]][:, undecided]
        beside = bool(np.isin(treatments, ("scaled", "counts", "category", "text")).any())
        scale, directions = _suggest(glimpse, beside, negative=undecided.any() and complete.min() < 0)
    treatments[numeric[undecided]], reasons[numeric[undecided]] = _NUMBERS[scale]
    if scale in ("robust", "common"):
        for marked, why in _unscaled(sample):
            treatments[numeric[undecided & marked]], reasons[numeric[undecided & marked]] = "as is", why

    if metric == "auto":
        bags = np.isin(treatments, ("counts", "text", "ignored")).all()
        metric = "cosine" if directions or bags else "euclidean"
    # Under the cosine an empty row is left out of the graph, so a lone bag of words needs no mark for one.
    parts = np.sum(treatments == "text") + ("counts" in treatments)
    alone = (
        metric == "cosine" and parts == 1 and not np.isin(treatments, ("scaled", "as is", "category")).any()
    )
    counts = treatments[numeric] == "counts"
    preparation = Preparation(
        scale,
        metric,
        tuple((names[position], asked[position]) for position in sorted(asked)),
        names,
        treatments,
        reasons,
        _fit_numbers(
            values[:, ~counts] if counts.any() else values, rows, scale, treatments[numeric[~counts]]
        ),
        TfIdf.fit(values[:, counts], alone=alone) if counts.any() else None,
        _fit_encoders(table, treatments, alone),
    )
    return _finish(preparation, table, int(gaps.sum()))


def _suggest(sample: Any, beside_others: bool, negative: bool) -> tuple[str, bool]:
    """Return the scaling for a sample of the columns of numbers, and whether only their rows' directions count."""
    if not sample.shape[1]:
        return "none", False
    complete = sample if sparse.issparse(sample) else np.nan_to_num(sample)
    if not negative and signs.holds_counts(complete):
        return "tfidf", False
    if not beside_others and signs.holds_directions(complete):
        return "none", True
    measured = ~np.any([marked for marked, _ in _unscaled(complete)], axis=0)
    if not measured.any():
        return "none", False
    if not share_a_unit(as_dense(sample[:, measured])):
        return "robust", False
    shares = signs.column_shares(complete)[signs.zero_one_columns(complete)]
    if beside_others or np.sum(np.minimum(shares, 1 - shares)) >= MINORITY * max(1, measured.sum() / 10):
        return "common" if measured.sum() > 1 else "robust", False
    return "none", signs.is_embedding(complete)


def _unscaled(sample: Any) -> list[tuple[np.ndarray, str]]:
    """Mark the columns that scaling would blow up, with the reason."""
    rare = (signs.column_shares(sample) < SPARSE_SHARE) & (filled_share(sample) < SPARSE_SHARE)
    return [(rare, "mostly zero"), (signs.zero_one_columns(sample), "only 0 and 1")]


def _fit_numbers(values: Any, rows: np.ndarray, scale: str, treatments: np.ndarray) -> Numbers:
    donors = values[rows]
    if not sparse.issparse(donors):
        # A column with very few numbers may have none in the sample.
        unseen = np.isnan(donors).all(axis=0)
        donors = np.vstack([donors, values[np.unique((~np.isnan(values[:, unseen])).argmax(axis=0))]])
    method = scale if scale in METHODS else "robust"
    fitted_on = values if method in ("zscore", "range") else donors
    return Numbers(fit_scaling(fitted_on, method, treatments == "scaled"), donors)


def _fit_encoders(table: Any, treatments: np.ndarray, alone: bool) -> dict[int, Categories | Text]:
    encoders: dict[int, Categories | Text] = {}
    for position in np.flatnonzero(np.isin(treatments, ("category", "text"))).tolist():
        report()
        labels = labels_at(table, position)
        if treatments[position] == "category":
            encoders[position] = Categories.fit(labels)
        else:
            encoders[position] = Text.fit(labels, alone=alone)
    return encoders


def _finish(preparation: Preparation, table: Any, gaps: int) -> tuple[Preparation, Any]:
    """Compute the points, and record how they are stored and what the user should know of them."""
    blocks = [block for block in preparation.blocks(table) if block.shape[1]]
    if not blocks:
        raise ValueError(
            "No column is left to compare the rows by: each is empty or ignored, or no value repeats."
        )
    if preparation.metric == "cosine" or any(map(sparse.issparse, blocks)):
        widths = [block.shape[1] for block in blocks]
        share = np.average(list(map(filled_share, blocks)), weights=widths)
        preparation = replace(preparation, sparse=bool(share < SPARSE_SHARE))
    points, notes = preparation.join(blocks), []
    scaled = preparation.treatments[preparation.positions("scaled", "as is")] == "scaled"
    balances = preparation.scale in ("robust", "common") and preparation.metric == "euclidean"
    if balances and (stretch := stretch_of_numbers(points, np.flatnonzero(scaled))) > 1:
        scaling = replace(
            preparation.scaling, spread=preparation.scaling.spread / np.where(scaled, stretch, 1)
        )
        preparation = replace(preparation, numbers=replace(preparation.numbers, scaling=scaling))
        points = preparation(table)
    if gaps:
        notes.append(f"Values from similar rows stand in for {counted(gaps, 'missing number')}.")
    for position in preparation.positions("ignored"):
        if (column := preparation.columns[position]).why != "as asked":
            notes.append(f"The column {listing([str(column.name)])} is left out: {column.why}.")
    if preparation.metric == "cosine" and (empty := int(np.sum(row_peaks(points) == 0))):
        if empty > table.shape[0] - 2:
            raise ValueError("The cosine needs two rows that are not all zero; use the Euclidean metric.")
        notes.append(
            f"The graph leaves out {counted(empty, 'empty row')}, with nothing to compare by the cosine."
        )
    return replace(preparation, notes=tuple(notes)), points
