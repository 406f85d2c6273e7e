"""Categories, counts and free text as sparse blocks of numbers."""

import re
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import unit_rows

# A category that differs then moves a point by 1, as a 0/1 column does.
CATEGORY_WEIGHT = np.sqrt(0.5)
# Chinese and Japanese put no spaces between words, so there each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


@dataclass(frozen=True, eq=False)
class Categories:
    """One column for each of the ``levels``. A missing or unknown label is equally far from them all."""

    levels: dict[str, int]

    @classmethod
    def fit(cls, labels: np.ndarray) -> "Categories":
        return cls({level: place for place, level in enumerate(sorted(set(labels) - {""}))})

    def __call__(self, labels: np.ndarray) -> sparse.csr_matrix:
        return CATEGORY_WEIGHT * _tally([[label] for label in labels], self.levels)


@dataclass(frozen=True, eq=False)
class TfIdf:
    """Counts c as (1 + log c) * idf, in rows of one ``length``.

    Alone, the rows have length 1. Beside other columns each word weighs like a 0/1 column, and an empty row gets
    its length in a column of its own, since at the origin it would be every row's nearest neighbour.
    """

    idf: np.ndarray
    length: float
    alone: bool

    @classmethod
    def fit(cls, counts: Any, *, alone: bool) -> "TfIdf":
        counts = _as_counts(counts)
        filled = int(np.count_nonzero(counts.getnnz(axis=1))) or 1
        idf = np.log((1 + filled) / np.maximum(counts.getnnz(axis=0), 1))
        return cls(idf, 1.0 if alone else np.sqrt(counts.nnz / filled), alone)

    def __call__(self, counts: Any) -> sparse.csr_matrix:
        rows = _as_counts(counts)
        rows.data = (np.minimum(rows.data, 1) + np.log(np.maximum(rows.data, 1))) * self.idf[rows.indices]
        if not self.alone:
            rows = sparse.hstack([rows, (rows.getnnz(axis=1) == 0)[:, None]], format="csr")
        return self.length * unit_rows(rows)


def _as_counts(counts: Any) -> sparse.csr_matrix:
    counts = sparse.csr_matrix(counts, copy=True)
    counts.data[np.isnan(counts.data)] = 0
    counts.eliminate_zeros()
    if (counts.data < 0).any():
        raise ValueError(f"Counts cannot be negative, but these go down to {counts.data.min():g}.")
    return counts


@dataclass(frozen=True, eq=False)
class Text:
    """The tf-idf of the words that occur in at least two texts, in lower case."""

    vocabulary: dict[str, int]
    weighting: TfIdf

    @classmethod
    def fit(cls, texts: np.ndarray, *, alone: bool) -> "Text":
        words = _split(texts)
        everything = sorted(set(chain.from_iterable(words)))
        counts = _tally(words, {word: place for place, word in enumerate(everything)})
        shared = np.flatnonzero(counts.getnnz(axis=0) > 1)
        vocabulary = {everything[index]: place for place, index in enumerate(shared)}
        return cls(vocabulary, TfIdf.fit(counts[:, shared], alone=alone))

    def __call__(self, texts: np.ndarray) -> sparse.csr_matrix:
        return self.weighting(_tally(_split(texts), self.vocabulary))


def _split(texts: np.ndarray) -> list[list[str]]:
    return [WORD.findall(text.casefold()) for text in texts]


def _tally(rows: list[list[str]], places: dict[str, int]) -> sparse.csr_matrix:
    """Count how often each row holds each of the known items."""
    columns = np.fromiter(map(places.get, chain.from_iterable(rows), repeat(-1)), np.int32)
    known = np.flatnonzero(columns >= 0)
    starts = np.searchsorted(known, np.cumsum([0, *map(len, rows)]))
    counts = sparse.csr_matrix((np.ones(len(known)), columns[known], starts), shape=(len(rows), len(places)))
    counts.sum_duplicates()
    return counts
