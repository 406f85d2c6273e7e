"""Why one point has the edges that it has. Every index here, given or returned, is a row of the data."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from scipy import sparse

from l1core._numeric.work import serial_blas
from l1core.graphs.lasso_graph import LassoGraph
from l1core.lasso.castnet import VERDICTS, Trace, trace_node
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.design import Design, is_candidate, kernel_rows
from l1core.lasso.lars import ENDS, node_path
from l1core.lasso.problem import MIN_LAM

# A path goes on to this share of the graph's lambda, but for no more than so many knots.
PATH_END, KNOTS_BEYOND = 1 / 3, 60
NEAR_MISSES = 5


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """A point as the weighted sum of its neighbours, heaviest first.

    ``residual_norm`` is the length of what is left in the kernel's feature space, where the point has length
    1, and ``explained`` is 1 minus its square. Both are 0 for a constant row under the linear kernel.
    ``point`` is standardised to mean 0 and variance 1, and ``residual`` is what its neighbours, standardised
    alike, leave of it. They are None under the Gaussian kernel, and for many sparse rows.
    """

    neighbours: np.ndarray
    weights: np.ndarray
    residual_norm: float
    explained: float
    point: np.ndarray | None = None
    residual: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class EdgePath:
    """A point's LARS path, from its first edge to below ``graph_lam``. All is linear between knots.

    Attributes
    ----------
    lams, norms : (knots,) lambda, falling, and the L1 norm of the weights.
    events, movers : (knots,) row ``movers[i]`` enters (1) or leaves (-1). The last knot has 0 and -1.
    rows : those that ever have a weight, in order of entry, and then the ``near_misses`` that came closest.
    coefs, scores : (knots, rows) their weights and scores. A score is +-lambda where the weight is not 0.
    """

    graph_lam: float
    lams: np.ndarray
    norms: np.ndarray
    events: np.ndarray
    movers: np.ndarray
    rows: np.ndarray
    near_misses: int
    coefs: np.ndarray
    scores: np.ndarray


def _node_of(graph: LassoGraph, row: int) -> tuple[Design, int]:
    group = graph.problem.duplicates.group
    if not isinstance(row, Integral) or not 0 <= row < len(group):
        raise ValueError(f"row must be a whole number from 0 to {len(group) - 1}, not {row!r}.")
    return graph.problem.with_duplicates(), int(group[row])


def _shares(graph: LassoGraph, row: int, nodes: np.ndarray) -> sparse.csr_matrix:
    """(nodes, N): how a weight of 1 on each node falls to its duplicates, in the code of this row."""
    problem, count = graph.problem, len(nodes)
    at = np.full(count, problem.duplicates.group[row]), nodes
    spread = problem.unmerge(sparse.csr_matrix((np.ones(count), at), shape=(problem.size,) * 2))[row]
    place = np.zeros(problem.size, int)
    place[nodes] = np.arange(count)
    at = place[problem.duplicates.group[spread.indices]], spread.indices
    return sparse.csr_matrix((spread.data, at), shape=(count, spread.shape[1]))


def rebuild(graph: LassoGraph, row: int) -> Rebuilt:
    """Rebuild a point from its row of ``graph.coefficients``."""
    (design, p), duplicates, code = _node_of(graph, row), graph.problem.duplicates, graph.coefficients[row]
    order = np.argsort(-abs(code.data), kind="stable")
    neighbours, weights = code.indices[order], code.data[order]
    rows, terms = np.r_[row, neighbours], np.r_[1, -weights]
    nodes, signs = duplicates.group[rows], duplicates.sign[rows]
    K = kernel_rows(design, p, nodes, nodes)
    left = max(float((signs * terms) @ K @ (signs * terms)), 0.0)
    rebuilt = Rebuilt(neighbours, weights, left**0.5, float(K[0, 0] - left))
    if graph.kernel == "gaussian" or graph.compaction.basis is not None:
        return rebuilt
    vectors = design.points[nodes] * signs[:, None] * np.sqrt(design.points.shape[1])
    return replace(rebuilt, point=vectors[0], residual=terms @ vectors)


def edge_path(graph: LassoGraph, row: int) -> EdgePath:
    """Follow a point's weights as lambda falls. Duplicates that share a weight enter as one, named by one row."""
    (design, p), duplicates, lam = _node_of(graph, row), graph.problem.duplicates, float(graph.lam[row])
    everyone = np.arange(len(design.ridge))
    target = kernel_rows(design, p, [p], everyone)[0]
    barred = (everyone == p) & (not is_candidate(design, p, p))
    # A point with no edge at the graph's lambda is followed until it has some.
    (first_edge,) = entry_lambdas(design, np.array([p]))
    path = node_path(design, p, PATH_END * (min(lam, first_edge) if first_edge > MIN_LAM else lam))
    count = np.count_nonzero(path.lams > lam) + KNOTS_BEYOND
    lams, columns = path.lams[:count], path.columns[:count][:-1]
    events = np.r_[path.events[:count][:-1], ENDS]
    active = columns[np.sort(np.unique(columns, return_index=True)[1])]
    weights = path.knots[:count][:, active].toarray()
    with serial_blas():
        scores = target - weights @ kernel_rows(design, p, active, everyone)
    scores[:, active] -= weights * np.where(active == p, design.own_ridge[p], design.ridge[active])
    closest = ((scores if design.positive else abs(scores)) / lams[:, None]).max(axis=0)
    idle = np.setdiff1d(everyone[~barred], active)
    misses = idle[np.argsort(-closest[idle], kind="stable")[:NEAR_MISSES]]
    shares = _shares(graph, row, np.r_[active, misses])
    rows, first = shares.indices, np.zeros(len(everyone), int)
    first[np.r_[active, misses]] = rows[shares.indptr[:-1]]
    return EdgePath(
        lam,
        lams,
        abs(weights).sum(axis=1),
        events,
        np.r_[first[columns], -1],
        rows,
        int(shares[len(active) :].nnz),
        weights @ shares[: len(active), rows],
        scores[:, duplicates.group[rows]] * duplicates.sign[rows] * duplicates.sign[row],
    )


def pruning_trace(graph: LassoGraph, row: int, rank: int | None = None) -> Trace:
    """Solve a point's lasso by Castnet with m = ``rank``, and return its rounds with a column for each row.

    Duplicates are one candidate to the solver, so they share an interval and a verdict.
    """
    (design, p), duplicates = _node_of(graph, row), graph.problem.duplicates
    with serial_blas():
        trace = trace_node(design, p, float(graph.lam[row]), rank)
    sign = duplicates.sign * duplicates.sign[row]
    sign[row] = np.nan
    lo, hi, score = (values[:, duplicates.group] * sign for values in (trace.lo, trace.hi, trace.score))
    verdict = trace.verdict[:, duplicates.group]
    verdict[:, row] = VERDICTS.index("self")
    used = np.unique(trace.weights.indices)
    return replace(
        trace,
        verdict=verdict,
        lo=np.minimum(lo, hi),
        hi=np.maximum(lo, hi),
        score=score,
        weights=trace.weights[:, used] @ _shares(graph, row, used),
        moment=trace.moment[:, duplicates.group],
    )
