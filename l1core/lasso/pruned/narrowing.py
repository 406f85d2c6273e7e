"""A few very wide points, replaced by narrow ones with the same inner products."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from l1core._numeric.work import parallel_map
from l1core.lasso.design import Design
from l1core.lasso.problem import Problem

# With so few points, one float64 product of them all costs less than polishing each support at full width.
MAX_POINTS, COLUMNS_PER_POINT = 800, 4
# The products keep an error near 1e-15, which the large weights of a smaller lambda could magnify.
MIN_LAM = 1e-3
SLICES = 8


def narrowed(problem: Problem, design: Design, lam: float) -> Design:
    """The design with the Cholesky factor of K as its points, or else unchanged if that would not pay."""
    n, columns = design.points.shape
    few_and_wide = n <= min(MAX_POINTS, columns // COLUMNS_PER_POINT)
    if design.gaussian or lam < MIN_LAM or n > problem.size or not few_and_wide:
        return design
    if "narrow" not in problem.memo:
        gram = sum(parallel_map(lambda part: part @ part.T, np.array_split(design.points, SLICES, axis=1)))
        factor, pivots, rank, _ = dpstrf(gram, tol=1e-15, lower=True)
        problem.memo["narrow"] = np.tril(factor)[np.argsort(pivots), : max(rank, 1)]
    return design._replace(points=np.ascontiguousarray(problem.memo["narrow"]))
