"""The rule behind the L1 graph's "auto" lambda."""

import numpy as np

from l1core._numeric.work import serial_blas
from l1core.graphs.subspaces import subspace_noise
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.problem import Problem

# The rule looks at this many points.
SAMPLE = 128


@serial_blas()
def default_lam(problem: Problem, columns: int) -> float:
    """A share of the typical node's largest similarity t, so that lambda falls as noise lowers those.

    The share is 0.3 for the Gaussian kernel. For the linear one it is 0.2, raised to at most 0.6 when chance
    correlations with the residual, about sqrt((1 - t^2) 2 log N / M) at their largest, would become edges.
    On a union of subspaces the residual is only the noise, and the share may fall to 0.01: a larger lambda would
    stop at the most correlated points, which are often of another subspace.
    """
    tops = entry_lambdas(problem.design, problem.duplicates.order[:SAMPLE])
    top = np.median(tops[tops > 1e-5]) if (tops > 1e-5).any() else 1.0
    lam = 0.3 * top
    if problem.kernel == "linear":
        noise = subspace_noise(problem.design.points, problem.duplicates.order)
        unexplained, least = (max(1 - top**2, 0), 0.2) if noise is None else (noise**2, 0.01)
        chance = np.sqrt(unexplained * 2 * np.log(problem.size) / columns)
        lam = np.clip(0.8 * chance, least * top, 0.6 * top)
    return float(f"{lam:.2g}")
