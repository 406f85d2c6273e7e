"""Choosing a treatment for each column, a scaling and a metric, and fitting them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from l1core._numeric.work import report, serial_blas
from l1core.data.arrays import (
    SPARSE_SHARE,
    as_dense,
    as_option,
    as_points,
    as_table,
    filled_share,
    has_gaps,
    row_peaks,
)
from l1core.data.duplicates import sample_distinct
from l1core.data.preparation import signs
from l1core.data.preparation.balance import stretch_of_numbers
from l1core.data.preparation.columns import ASKED, NUMERIC, Plan, labels_at, numbers_at, plan_columns
from l1core.data.preparation.encoders import Categories, Text, TfIdf
from l1core.data.preparation.fitted import Numbers, Preparation
from l1core.data.scaling import METHODS, fit_scaling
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
# These scalings leave 0/1 columns alone, and weigh the numbers against those and the categories.
_BALANCED = ("robust", "common")
# They are fitted, and gaps are filled, from at most SAMPLE distinct rows. The choice of scaling looks at GLIMPSE.
SAMPLE, GLIMPSE = 2000, 1000


# Threads that BLAS wakes here would go on spinning on the cores that the solver needs next.
@serial_blas()
def fit_preparation(
    X: Any, scale: str = "auto", metric: str = "auto", columns: Any = None, *, fill: bool = True
) -> tuple[Preparation, Any]:
    """Return the `Preparation` of an array, sparse matrix or DataFrame, and its points, which may share X's memory.

    Parameters
    ----------
    scale : one of `SCALINGS`, for the columns of numbers.
    metric : one of `METRICS`. "auto" is the cosine for text and counts and, if the scale is "auto" too, for
        embeddings.
    columns : a treatment from `TREATMENTS` for any column, by its name or position.
    fill : whether NaN stands for a missing number. If not, ``X`` is a matrix, in which NaN is an error.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 30, None, 50], "town": ["Ayr", "Ely", "Ely", "Ayr"]})
    >>> [column.treatment for column in fit_preparation(table)[0].columns]
    ['scaled', 'category']
    """
    as_option("scale", scale, SCALINGS)
    as_option("metric", metric, METRICS)
    table = as_table(X) if fill else as_points(X)
    report()
    # Zeros are worth leaving out only if there are many, and the textbook scalings leave none.
    if sparse.issparse(table) and (filled_share(table) >= SPARSE_SHARE or scale in ("zscore", "range")):
        table = as_dense(table)
    plan = plan_columns(table, columns)
    numeric = plan.positions("", *NUMERIC)
    values = numbers_at(table, numeric)
    gaps = _count_gaps(values, numeric, plan) if fill else 0
    looked_at = scale in ("auto", *_BALANCED) or plan.has("scaled") or gaps > 0
    # Otherwise the sample only serves to fill the gaps of new rows, and a few rows are quicker to keep.
    sample = _sample(values) if looked_at else values[:: max(1, values.shape[0] // 200)].copy()

    directions = False
    if scale == "auto":
        undecided = sample[:GLIMPSE, plan.treatments[numeric] == ""]
        scale, directions = signs.suggest(undecided, plan.has("scaled", "counts", "category", "text"))
        if scale == "tfidf" and (values < 0).sum():
            scale, directions = "none", True
    if scale in _BALANCED:
        for why, marked in signs.unscaled_columns(sample).items():
            plan.decide(numeric[marked], "as is", why)
    plan.decide(numeric, *_NUMBERS[scale])
    if metric == "auto":
        metric = "cosine" if directions or not plan.has("scaled", "as is", "category") else "euclidean"

    counts = plan.treatments[numeric] == "counts"
    # Under the cosine an empty row is left out of the graph, so a lone bag of words needs no mark for one.
    parts = len(plan.positions("scaled", "as is", "category", "text")) + counts.any()
    alone = bool(metric == "cosine" and parts == 1)
    tfidf = TfIdf.fit(values[:, counts], alone=alone) if counts.any() else None
    if tfidf:
        values, sample, numeric = values[:, ~counts], sample[:, ~counts], numeric[~counts]
    scaled = plan.treatments[numeric] == "scaled"
    method = scale if scale in METHODS else "robust"
    numbers = Numbers(fit_scaling(sample if method in _BALANCED else values, method, scaled), sample)
    preparation, points = _apply(
        Preparation(scale, metric, plan, numbers, tfidf, _encoders(table, plan, alone)), table
    )
    if scale in _BALANCED and metric == "euclidean":
        preparation, points = _balance(preparation, points, table, scaled)
    return replace(preparation, notes=_notes(preparation, points, gaps)), points


def _count_gaps(values: Any, positions: np.ndarray, plan: Plan) -> int:
    if not has_gaps(values):
        return 0
    gaps = np.isnan(values).sum(axis=0)
    if len(blank := positions[gaps == len(values)]):
        raise ValueError(
            f"The column {plan.names[blank[0]]!r} holds no numbers; treat it as a category or as text."
        )
    return int(gaps.sum())


def _sample(values: Any) -> Any:
    """Return random distinct rows, among which every column has a number."""
    if not has_gaps(values):
        return values[sample_distinct(values, SAMPLE)]
    sample = values[sample_distinct(np.nan_to_num(values), SAMPLE)]
    unseen = np.isnan(sample).all(axis=0)
    return np.vstack([values[np.unique(np.nanargmax(values[:, unseen], axis=0))], sample])


def _encoders(table: Any, plan: Plan, alone: bool) -> dict[int, Categories | Text]:
    encoders: dict[int, Categories | Text] = {}
    for position in plan.positions("category", "text").tolist():
        report()
        labels = labels_at(table, position)
        is_text = plan.treatments[position] == "text"
        encoders[position] = Text.fit(labels, alone=alone) if is_text else Categories.fit(labels)
    return encoders


def _apply(preparation: Preparation, table: Any) -> tuple[Preparation, Any]:
    """Compute the points, and record whether they are stored sparse."""
    blocks = [block for block in preparation.blocks(table) if block.shape[1]]
    if not blocks:
        raise ValueError(
            "No column is left to compare the rows by: each is empty or ignored, or no value repeats."
        )
    if preparation.metric == "cosine" or any(map(sparse.issparse, blocks)):
        share = np.average(list(map(filled_share, blocks)), weights=[block.shape[1] for block in blocks])
        preparation = replace(preparation, sparse=bool(share < SPARSE_SHARE))
    return preparation, preparation.join(blocks)


def _balance(
    preparation: Preparation, points: Any, table: Any, scaled: np.ndarray
) -> tuple[Preparation, Any]:
    stretch = stretch_of_numbers(points, np.flatnonzero(scaled))
    if stretch == 1:
        return preparation, points
    scaling = replace(preparation.scaling, spread=preparation.scaling.spread / np.where(scaled, stretch, 1))
    preparation = replace(preparation, numbers=replace(preparation.numbers, scaling=scaling))
    return preparation, preparation(table)


def _notes(preparation: Preparation, points: Any, gaps: int) -> tuple[str, ...]:
    plan, notes = preparation.plan, []
    if gaps:
        notes.append(f"Values from similar rows stand in for {counted(gaps, 'missing number')}.")
    ignored = plan.positions("ignored")
    for why in dict.fromkeys(plan.reasons[ignored]):
        if why != ASKED:
            names = [str(plan.names[position]) for position in ignored[plan.reasons[ignored] == why]]
            notes.append(f"Left out for holding {why}: {listing(names)}.")
    if preparation.metric == "cosine" and (empty := int(np.sum(row_peaks(points) == 0))):
        if empty > points.shape[0] - 2:
            raise ValueError("The cosine needs two rows that are not all zero; use the Euclidean metric.")
        notes.append(
            f"The graph leaves out {counted(empty, 'empty row')}, with nothing to compare by the cosine."
        )
    return tuple(notes)
