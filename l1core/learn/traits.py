"""The numbers, categories and words that set a cluster apart from the other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_dense, is_frame
from l1core.data.preparation import Preparation
from l1core.data.preparation.columns import labels_at, numbers_at
from l1core.data.preparation.encoders import Categories
from l1core.linalg.components import means_by_group
from l1core.linalg.laplacian import reciprocal

# A trait's correlation with membership must be this many standard errors from 0.
LEAST_EVIDENCE = 3.0
# A value counts as at most this many times its column's usual range from the median, lest one hide every contrast.
WILD = 5.0


class Trait(NamedTuple):
    """One way in which a cluster differs from the other rows.

    Attributes
    ----------
    column : the column's name or, if it has none, its position.
    kind : "number", "date", "category" or "word".
    value : the category or the word, and otherwise "".
    inside, outside : the mean in the cluster and in the other rows (for a date, in days since 1970), or the share
        of the rows that have the category or word.
    strength : the correlation with being in the cluster, from -1 to 1.
    """

    column: Any
    kind: str
    value: str
    inside: float
    outside: float
    strength: float

    def __str__(self) -> str:
        column, means, higher = column_title(self.column), (self.inside, self.outside), self.strength > 0
        if self.kind == "number":
            name, shown = f"{'high' if higher else 'low'} {column}", _told_apart(*means)
        elif self.kind == "date":
            name = f"{'late' if higher else 'early'} {column}"
            shown = [str(np.datetime64(int(np.floor(days)), "D")) for days in means]
        else:
            name = f"{column} = {self.value}" if self.kind == "category" else f'"{self.value}"'
            shown = [f"{share:.0%}" for share in means]
        return f"{name} ({shown[0]} against {shown[1]})"


def column_title(column: Any) -> str:
    """A column's name, or words for its position."""
    return f"column {column}" if isinstance(column, int) else str(column)


def _told_apart(one: float, other: float) -> list[str]:
    """Write two numbers with three digits, or with as many as their whole parts and their difference need."""
    size = max(abs(one), abs(other))
    digits = max(3, np.ceil(np.log10(size / abs(one - other))) + 1, np.log10(size) + 1 if size < 1e9 else 0)
    return [f"{number:,.{int(digits)}g}".replace(",", "," if size >= 1e4 else "") for number in (one, other)]


@dataclass(frozen=True, eq=False)
class Features:
    """Part of a table as numbers: ``values``, dense with NaN for gaps or sparse, and a label for each column.

    A category or a word is a 0/1 column. A label is the first three fields of a `Trait`.
    """

    values: Any
    labels: list[tuple[Any, str, str]]

    def contrasts(self, clusters: np.ndarray) -> np.ndarray:
        """Return (3, clusters, columns): the means inside and outside each cluster, and their `Trait.strength`."""
        values, sizes = self.values, np.bincount(clusters)[:, None]
        if sparse.issparse(values):
            origin, unit = np.zeros(values.shape[1]), np.ones(values.shape[1])
            counts = sizes * unit
            squares = np.ravel(values.power(2).sum(axis=0))
        else:
            known = ~np.isnan(values)
            values, origin, unit = _standardised(values)
            counts, squares = np.rint(sizes * means_by_group(known, clusters)), np.sum(values**2, axis=0)
        sums = sizes * as_dense(means_by_group(values, clusters))
        total, rest = counts.sum(axis=0), counts.sum(axis=0) - counts
        inside, outside = sums * reciprocal(counts), (sums.sum(axis=0) - sums) * reciprocal(rest)
        scatter = np.maximum(squares - sums.sum(axis=0) ** 2 * reciprocal(total), 0)
        scatter[scatter < 1e-12 * squares] = 0
        strength = (inside - outside) * np.sqrt(counts * rest * reciprocal(total * scatter))
        return np.array([inside * unit + origin, outside * unit + origin, np.clip(strength, -1, 1)])


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (values - origin) / unit with 0 for a gap and wild values drawn in, and each column's origin and unit."""
    quantile = np.nanquantile if np.isnan(values).any() else np.quantile
    low, origin, high = quantile(values, [0.02, 0.5, 0.98], axis=0)
    unit = np.where(high > low, high - low, 1)
    reach = np.where(high > low, WILD, np.inf)
    return np.nan_to_num(np.clip((values - origin) / unit, -reach, reach)), origin, unit


def features_of(table: Any, preparation: Preparation, names: Sequence[Any]) -> Iterator[Features]:
    """Yield the columns that the preparation uses, with numbers in their own units."""
    if len(numeric := preparation.plan.positions("scaled", "as is")):
        dates = {j for j in numeric if is_frame(table) and table.dtypes.iloc[j].kind == "M"}
        labels = [(names[j], "date" if j in dates else "number", "") for j in numeric]
        yield Features(numbers_at(table, numeric), labels)
    if len(counts := preparation.plan.positions("counts")):
        present = sparse.csr_matrix(numbers_at(table, counts) > 0, dtype=float)
        yield Features(present, [(names[j], "word", column_title(names[j])) for j in counts])
    for j, encoder in preparation.encoders.items():
        if isinstance(encoder, Categories):
            labels = [(names[j], "category", level) for level in encoder.levels]
        else:
            labels = [(names[j], "word", word) for word in encoder.vocabulary]
        present = encoder(labels_at(table, j))[:, : len(labels)] > 0
        yield Features(present.astype(float), labels)


def find_traits(parts: Sequence[Features], clusters: np.ndarray, most: int) -> list[tuple[Trait, ...]]:
    """Return each cluster's strongest traits. A category or a word counts only where it is the more common."""
    labels = [label for part in parts for label in part.labels]
    contrasts = np.concatenate([part.contrasts(clusters) for part in parts], axis=2)
    either_way = np.array([kind in ("number", "date") for _, kind, _ in labels], bool)
    weights = np.where(either_way, np.abs(contrasts[2]), contrasts[2]).round(12)
    # This is Student's t > LEAST_EVIDENCE, solved for the correlation.
    least = LEAST_EVIDENCE / np.hypot(LEAST_EVIDENCE, np.sqrt(max(len(clusters) - 2, 1)))
    return [
        tuple(
            Trait(*labels[j], *contrasts[:, cluster, j].tolist())
            for j in np.argsort(-weight, kind="stable")[:most]
            if weight[j] > least
        )
        for cluster, weight in enumerate(weights)
    ]
