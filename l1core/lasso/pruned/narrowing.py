"""A few very wide points, replaced by narrow ones with the same inner products."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from l1core.lasso.kernels import Form
from l1core.lasso.problem import Problem
from l1core.lasso.threads import Crew

# With so few points, one float64 product of them all costs less than polishing each support at full width.
MAX_POINTS, COLUMNS_PER_POINT = 800, 4
# The products keep an error near 1e-15, which the large weights of a smaller lambda could magnify.
MIN_LAM = 1e-3
SLICES = 8


def narrowed(problem: Problem, form: Form, lam: float, crew: Crew) -> Form:
    """The form with the Cholesky factor of K as its points, or else unchanged if that would not pay."""
    n, columns = form.points.shape
    if (
        form.gamma[0]
        or lam < MIN_LAM
        or n > problem.size
        or n > min(MAX_POINTS, columns // COLUMNS_PER_POINT)
    ):
        return form
    if "narrow" not in problem.memo:
        gram = sum(crew.map(lambda part: part @ part.T, np.array_split(form.points, SLICES, axis=1)))
        factor, pivots, rank, _ = dpstrf(gram, tol=1e-15, lower=True)
        problem.memo["narrow"] = np.tril(factor)[np.argsort(pivots), : max(rank, 1)]
    return form._replace(points=np.ascontiguousarray(problem.memo["narrow"]))
