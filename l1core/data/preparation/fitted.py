"""A fitted preparation, and applying it to rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.work import parallel_map, stage
from l1core.data.arrays import as_dense, as_table, has_gaps, is_frame, unit_rows
from l1core.data.preparation.columns import ASKED, Column, Plan, labels_at, numbers_at
from l1core.data.preparation.encoders import Categories, Text, TfIdf
from l1core.data.scaling import Scaling
from l1core.data.wording import listing

# A missing number is the mean of this many rows that are nearest in the other numbers.
DONORS = 10
# Gaps are filled in so many rows at a time, which bounds the memory.
RUN = 500


@dataclass(frozen=True, eq=False)
class Numbers:
    """Scales columns of numbers, and fills their gaps from the ``donors``: a sample of the fitted rows.

    Where the donors are sparse, so are the results, and a gap is 0.
    """

    scaling: Scaling
    donors: Any

    def __call__(self, values: Any) -> Any:
        if sparse.issparse(self.donors):
            return self.scaling(
                sparse.csr_matrix(values if sparse.issparse(values) else np.nan_to_num(values))
            )
        points = self.scaling(as_dense(values))
        if not has_gaps(points):
            return points
        from sklearn.impute import KNNImputer  # Slow to import, and seldom needed.

        donors = self.scaling(self.donors)
        unit = np.nanmax(np.abs(donors)) or 1.0  # squares of the raw values could overflow
        imputer = KNNImputer(n_neighbors=DONORS, keep_empty_features=True).fit(donors / unit)
        holed, filled = np.flatnonzero(np.isnan(points).any(axis=1)), points.copy()

        def fill(start: int) -> None:
            rows = holed[start : start + RUN]
            filled[rows] = np.where(
                np.isnan(points[rows]), unit * imputer.transform(points[rows] / unit), points[rows]
            )

        with stage(0, 0):
            parallel_map(fill, range(0, len(holed), RUN))
        return filled


class Prepared(NamedTuple):
    """Stands in for rows whose ``points`` are known, so that a `Preparation` need not work them out again."""

    points: Any


@dataclass(frozen=True, eq=False)
class Preparation:
    """How a table's rows become points. Call it on the fitted rows or on new ones.

    The points hold the numbers in their order, then the counts, then each category or text.

    Attributes
    ----------
    scale, metric : the scaling and the metric, never "auto". Under "cosine" the points have length 1, or 0.
    columns : the `Column` record of each input column.
    notes : plain sentences on what was filled in or left out.
    sparse : whether the points are a CSR matrix.
    """

    scale: str
    metric: str
    plan: Plan = field(repr=False)
    numbers: Numbers = field(repr=False)
    counts: TfIdf | None = field(repr=False)
    encoders: dict[int, Categories | Text] = field(repr=False)
    sparse: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(map(Column, self.plan.names, self.plan.treatments.tolist(), self.plan.reasons))

    @property
    def asked(self) -> tuple[tuple[Any, str], ...]:
        """The treatments that the user chose, as (column, treatment) pairs."""
        return tuple(self.columns[position][:2] for position in np.flatnonzero(self.plan.reasons == ASKED))

    @property
    def only_numbers(self) -> bool:
        """Whether every column is scaled or left as it is, so that the points have the table's own columns."""
        return not self.plan.has("counts", "category", "text", "ignored")

    @property
    def mixed(self) -> bool:
        """Whether the columns are of unlike kinds or units, so that a correlation between rows means nothing."""
        return self.scale in ("robust", "common") or self.plan.has("category")

    @property
    def scaling(self) -> Scaling:
        """The scaling of the columns that are scaled or left as they are."""
        return self.numbers.scaling

    def straightened(self) -> "Preparation":
        """Return the same without bends or unit rows, so that a hyperplane among the points is one in the table."""
        scaling = replace(self.scaling, knee=np.full_like(self.scaling.knee, np.inf))
        return replace(self, metric="euclidean", numbers=replace(self.numbers, scaling=scaling))

    def __call__(self, X: Any) -> Any:
        """Return the points of these rows. They may share the memory of ``X``."""
        if isinstance(X, Prepared):
            return X.points
        return self.join(self.blocks(self.match(as_table(X, 1))))

    def blocks(self, table: Any) -> list[Any]:
        """Return the parts of the points, for a checked table with the fitted columns."""
        blocks = []
        if len(numeric := self.plan.positions("scaled", "as is")):
            blocks.append(self.numbers(numbers_at(table, numeric)))
        if self.counts:
            blocks.append(self.counts(numbers_at(table, self.plan.positions("counts"))))
        return blocks + [encode(labels_at(table, position)) for position, encode in self.encoders.items()]

    def join(self, blocks: list[Any]) -> Any:
        """Return the points that these parts make."""
        if self.sparse:
            points = sparse.hstack(list(map(sparse.csr_matrix, blocks)), format="csr")
        else:
            points = as_dense(blocks[0]) if len(blocks) == 1 else np.hstack(list(map(as_dense, blocks)))
        return unit_rows(points) if self.metric == "cosine" else points

    def match(self, table: Any) -> Any:
        """Put new rows' columns in the fitted order: by name if both tables have names, and otherwise as they are."""
        names = self.plan.names
        if is_frame(table) and isinstance(names, tuple) and tuple(table.columns) != names:
            needed = (column.name for column in self.columns if column.treatment != "ignored")
            if absent := [str(name) for name in needed if name not in table.columns]:
                raise ValueError(f"The new rows lack columns that the fitted ones have: {listing(absent)}.")
            if not table.columns.is_unique or len(set(names)) < len(names):
                raise ValueError(
                    "Some columns share a name, so give the new rows' columns in the fitted order."
                )
            return table.reindex(columns=list(names))
        if table.shape[1] != len(names):
            raise ValueError(
                f"The new points have {table.shape[1]} columns, but the graph's have {len(names)}."
            )
        return table
