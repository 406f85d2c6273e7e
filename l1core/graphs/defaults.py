"""The rules behind the L1 graph's "auto" settings."""

import numpy as np

from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.problem import Problem

# Correlations between rows need many columns to mean anything.
LINEAR_COLUMNS = 32
SAMPLE = 128


def default_kernel(X: np.ndarray) -> str:
    return "linear" if X.shape[1] >= LINEAR_COLUMNS else "gaussian"


def default_l2(kernel: str) -> float:
    """Without a ridge the Gaussian graph is nearly a chain, and breaks."""
    return 0.5 if kernel == "gaussian" else 0.0


def default_positive(kernel: str) -> bool:
    return kernel == "gaussian"


def default_lam(problem: Problem) -> float:
    """A fixed share of the typical node's largest similarity, so that it falls as noise lowers those."""
    nodes = np.random.default_rng(0).choice(problem.size, min(SAMPLE, problem.size), replace=False)
    tops = entry_lambdas(problem.form, nodes)
    typical = np.median(tops[tops > 1e-5]) if (tops > 1e-5).any() else 1.0
    return float(f"{typical * (0.2 if problem.kernel == 'linear' else 0.1):.2g}")


def lowered_lam(entry: np.ndarray) -> np.ndarray:
    """The lambda of a node that the common one leaves with no edge, from its largest similarity."""
    return entry / 2
