"""The rule behind the L1 graph's "auto" lambda."""

import numpy as np

from l1core._numeric.work import serial_blas
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.problem import Problem

# The rule looks at this many points.
SAMPLE = 128


@serial_blas()
def default_lam(problem: Problem, columns: int) -> float:
    """A share of the typical node's largest similarity t, so that lambda falls as noise lowers those.

    The share is 0.3 for the Gaussian kernel. For the linear one it is 0.2, raised to at most 0.6 when chance
    correlations with the residual, about sqrt((1 - t^2) 2 log N / M) at their largest, would become edges.
    """
    tops = entry_lambdas(problem.design, problem.duplicates.order[:SAMPLE])
    top = np.median(tops[tops > 1e-5]) if (tops > 1e-5).any() else 1.0
    lam = 0.3 * top
    if problem.kernel == "linear":
        chance = np.sqrt(max(1 - top**2, 0) * 2 * np.log(problem.size) / columns)
        lam = np.clip(0.8 * chance, 0.2 * top, 0.6 * top)
    return float(f"{lam:.2g}")
