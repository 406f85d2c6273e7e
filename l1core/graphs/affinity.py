"""From directed weights between distinct points to a symmetric affinity between all rows."""

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_option
from l1core.data.twins import Twins

WEIGHTS = ("auto", "squared", "abs")
# A row is joined to at most this many copies of a neighbour, so a repetitive table's graph stays sparse.
TWIN_LINKS = 10


def strengths(coefficients: sparse.csr_matrix, weights: str = "auto") -> sparse.csr_matrix:
    """Non-negative edge strengths: the coefficients' sizes ("abs"), or their squares.

    Squares are the default, since the small weights are the ones that cross classes.
    """
    return abs(coefficients) if as_option("weights", weights, WEIGHTS) == "abs" else coefficients.power(2)


def spread_to_twins(affinity: sparse.csr_matrix, twins: Twins, full: np.ndarray | float) -> sparse.csr_matrix:
    """Give every row the edges of its distinct point, and join twins to each other with weight ``full``."""
    if not twins.any:
        return affinity
    edges = (affinity + sparse.diags(full * (twins.copies > 1.0))).tocsr()[twins.group].tocoo()
    own = twins.group[edges.row] == edges.col
    count = np.minimum(twins.copies[edges.col] - own, TWIN_LINKS)
    entry, column = twins.fan_out(edges.col, twins.rank[edges.row] + own, count)
    directed = sparse.csr_matrix(
        (edges.data[entry], (edges.row[entry], column)), shape=(len(twins.group),) * 2
    )
    return directed.maximum(directed.T)
