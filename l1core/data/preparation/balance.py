"""How much a table's numbers weigh beside its categories."""

from typing import Any

import numpy as np

from l1core.data.arrays import as_dense, row_squares
from l1core.data.duplicates import sample_distinct

# This many probes are followed among at most this many points.
PROBES, CANDIDATES = 200, 20_000
# This share of the points should have one that differs in a category among their nearest: these many or, since
# in a small cell of like rows that reaches across any gap, this share of the cell.
MIXING, NEIGHBOURS, SHARE_OF_CELL = 0.1, 15, 0.1
MAX_STRETCH = 10.0


def stretch_of_numbers(points: Any, numbers: np.ndarray) -> float:
    """Return the factor, from 1 up, by which to stretch the columns at ``numbers`` beside the other columns.

    With many rows and few categories, a point's neighbours all share its categories, and the graph falls into one
    piece for each combination. The factor is the least at which the pieces touch. A gap in the numbers then parts
    the graph first, and where there is none the categories still do.
    """
    if len(numbers) in (0, points.shape[1]):
        return 1.0
    sample = points[sample_distinct(points, CANDIDATES)]
    others = np.setdiff1d(np.arange(points.shape[1]), numbers)
    within, across = _squared_distances(sample[:, numbers]), _squared_distances(sample[:, others])
    alike = across < 1e-9
    cell = alike.sum(axis=1, keepdims=True)
    rank = np.minimum((SHARE_OF_CELL * cell).astype(int), NEIGHBOURS)
    reach = np.take_along_axis(np.sort(np.where(alike, within, np.inf), axis=1), rank, axis=1)
    reach[cell <= NEIGHBOURS] = np.inf
    # Another point comes within reach once stretch^2 * (reach - within) exceeds its distance across.
    needed = np.divide(
        across, reach - within, out=np.full(across.shape, np.inf), where=~alike & (within < reach)
    )
    stretch = np.sqrt(np.quantile(needed.min(axis=1), MIXING, method="lower"))
    # Where no stretch would do, the numbers themselves part the categories.
    return float(np.clip(stretch, 1, MAX_STRETCH)) if np.isfinite(stretch) else 1.0


def _squared_distances(X: Any) -> np.ndarray:
    squares = row_squares(X)
    return squares[:PROBES, None] + squares - 2 * as_dense(X[:PROBES] @ X.T)
