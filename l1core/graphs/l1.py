"""The L1 graph: every point written as a sparse combination of the others."""

import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_count, as_option, as_points, as_positive
from l1core.data.scaling import Scaling, fit_scaling
from l1core.graphs import defaults
from l1core.graphs.affinity import WEIGHTS, spread_to_twins, strengths
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.kernels import Form
from l1core.lasso.problem import MIN_LAM, Codes, Problem, pose
from l1core.lasso.pruned.screens import MEMORY
from l1core.lasso.solve import Engine
from l1core.lasso.threads import Crew, Progress, core_count, serial_blas

EXACT = 1e-6


@dataclass(frozen=True, eq=False)
class LassoGraph:
    """An exact L1 graph.

    Attributes
    ----------
    coefficients : CSR, N x N, signed. Row p rebuilds point p.
    affinity : CSR, symmetric, non-negative, with a zero diagonal.
    lam : (N,) each node's lambda: ``common_lam``, unless "auto" lowered it.
    violation : the worst breach of the optimality conditions against all candidates, as a share of lambda.
    kernel, sigma : the kernel used and, if it is Gaussian, (N,) each node's width.
    work : what the solver counted.
    """

    coefficients: sparse.csr_matrix = field(repr=False)
    lam: np.ndarray = field(repr=False)
    violation: float
    common_lam: float
    automatic: bool
    weights: str
    work: dict[str, int]
    scaling: Scaling = field(repr=False)
    problem: Problem = field(repr=False)
    # Between distinct points, each coded without its own twins.
    surroundings: sparse.csr_matrix = field(repr=False)

    @property
    def kernel(self) -> str:
        return self.problem.kernel

    @property
    def sigma(self) -> np.ndarray | None:
        return None if self.problem.sigma is None else self.problem.sigma[self.problem.twins.group]

    @cached_property
    def affinity(self) -> sparse.csr_matrix:
        problem = self.problem
        directed = strengths(self.surroundings, self.weights)
        distinct = (directed + directed.T) / 2
        if not problem.twins.any:
            return distinct
        # Constant rows all standardise to zero, which does not make them alike.
        alike = problem.form.points.any(axis=1) | (self.kernel == "gaussian")
        return spread_to_twins(distinct, problem.twins, (distinct.max() or 1.0) * alike)

    def code(self, X: Any) -> sparse.csr_matrix:
        """Rebuild new points from the graph's points by the same lasso: signed weights, new x N."""
        points = as_points(X, 1, columns=self.problem.form.points.shape[1])
        form = self.problem.with_new_points(self.scaling(points))
        nodes = np.arange(self.problem.size, len(form.points))
        lam, engine = np.full(len(nodes), self.common_lam), Engine()
        (codes,) = engine.solve(self.problem, form, nodes, lam[:, None])
        if self.automatic:
            codes = _connect(engine, self.problem, form, nodes, lam, codes)
        return self.problem.unmerge(codes.weights, new_points=True)

    def link(self, X: Any) -> sparse.csr_matrix:
        """The affinities from new points to the graph's points."""
        return strengths(self.code(X), self.weights)


def _resolve(
    engine: Engine,
    problem: Problem,
    form: Form,
    nodes: np.ndarray,
    lam: np.ndarray,
    codes: Codes,
    rows: np.ndarray,
) -> Codes:
    """Solve some rows of an answer again, with another form or lambda."""
    if not len(rows):
        return codes
    (again,) = engine.solve(problem, form, nodes[rows], lam[rows, None])
    source = np.arange(len(nodes))
    source[rows] = len(nodes) + np.arange(len(rows))
    weights = sparse.vstack([codes.weights, again.weights], format="csr")[source]
    return Codes(weights, max(codes.violation, again.violation), codes.work)


def _connect(
    engine: Engine, problem: Problem, form: Form, nodes: np.ndarray, lam: np.ndarray, codes: Codes
) -> Codes:
    """Lower ``lam`` in place for the nodes that have no edge but could, and solve them again."""
    empty = np.flatnonzero(np.diff(codes.weights.indptr) == 0)
    lowered = defaults.lowered_lam(entry_lambdas(form, nodes[empty]))
    rows = empty[lowered >= MIN_LAM]
    lam[rows] = lowered[lowered >= MIN_LAM]
    return _resolve(engine, problem, form, nodes, lam, codes, rows)


def _as_lam(lam: Any) -> float | None:
    if isinstance(lam, str) and lam == "auto":
        return None
    if as_positive("lam", lam) < MIN_LAM:
        raise ValueError(f"lam must be at least {MIN_LAM:g} for float64 to certify the answer, not {lam:g}.")
    return float(lam)


def lasso_graphs(
    X: Any,
    lams: Sequence[float | str] | np.ndarray,
    *,
    kernel: str = "auto",
    sigma: float | str = "auto",
    sigma_factor: float = 1.0,
    l2: float | str = "auto",
    positive: bool | str = "auto",
    weights: str = "auto",
    scale: str | None = None,
    solver: str = "pruned",
    threads: int | None = None,
    memory: int = MEMORY,
    client: Any = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
    solver_options: dict[str, Any] | None = None,
) -> list[LassoGraph]:
    """Return `lasso_graph` at each of ``lams``, quickly: each node goes on from its last answer."""
    given = [_as_lam(lam) for lam in lams]
    as_option("weights", weights, WEIGHTS)
    crew = Crew(core_count() if threads is None else as_count("threads", threads), progress, cancel)
    engine = Engine(solver, crew, memory, client, solver_options or {})
    points = as_points(X)
    scaling = fit_scaling(points, scale or ("auto" if kernel == "auto" and sigma == "auto" else "none"))
    points = scaling(points)
    if as_option("kernel", kernel, ("auto", "linear", "gaussian")) == "auto":
        kernel = defaults.default_kernel(points) if sigma == "auto" else "gaussian"
    if positive not in ("auto", True, False):
        raise ValueError(f'positive must be "auto", True or False, not {positive!r}.')
    problem = pose(
        points,
        kernel,
        sigma=sigma,
        sigma_factor=sigma_factor,
        l2=defaults.default_l2(kernel) if l2 == "auto" else as_positive("l2", l2, or_zero=True),
        positive=defaults.default_positive(kernel) if positive == "auto" else bool(positive),
        crew=crew,
    )
    if not given:
        return []
    with serial_blas():
        common = [defaults.default_lam(problem) if lam is None else lam for lam in given]
        falling, nodes = sorted(set(common), reverse=True), np.arange(problem.size)
        path = engine.between(0, 0.97).solve(problem, problem.form, nodes, np.tile(falling, (len(nodes), 1)))
        finishing, graphs = engine.between(0.97, 0.97), []
        for asked, value in zip(given, common, strict=True):
            lam, codes = np.full(len(nodes), value), path[falling.index(value)]
            if asked is None:
                codes = _connect(finishing, problem, problem.form, nodes, lam, codes)
            repeated = np.flatnonzero(problem.twins.copies > 1)
            full = _resolve(finishing, problem, problem.with_twins(), nodes, lam, codes, repeated)
            if full.violation > EXACT:
                message = f"The solver stopped {full.violation:.1e} of lambda short of the optimum."
                warnings.warn(message, RuntimeWarning, stacklevel=2)
            answer = problem.unmerge(full.weights), lam[problem.twins.group], full.violation
            graphs.append(
                LassoGraph(*answer, value, asked is None, weights, full.work, scaling, problem, codes.weights)
            )
    problem.memo.clear()
    crew.report(1.0)
    return graphs


def lasso_graph(
    X: Any,
    lam: float | str = "auto",
    *,
    kernel: str = "auto",
    sigma: float | str = "auto",
    solver: str = "pruned",
    **options: Any,
) -> LassoGraph:
    """Build the exact L1 graph of the rows of ``X``.

    Node p minimises ``w'(K + l2 I)w / 2 - K[p].w + lam |w|_1`` with w[p] = 0. With the linear kernel, K holds
    the correlations between rows, and this is scikit-learn's ``Lasso(alpha=lam, fit_intercept=False)`` on
    rows of mean 0 and variance 1. With the Gaussian one, K is ``exp(-|x - z|^2 / (2 sigma^2))``.

    Parameters
    ----------
    X : (N, M) array, sparse matrix or DataFrame. It is not changed.
    lam : one lambda for all nodes. "auto" picks it from the data, and lowers it for nodes left with no edge.
    kernel : "linear", "gaussian", or "auto" to choose from the data (Gaussian if ``sigma`` is a number).
    sigma : one width for all nodes. "auto" gives each node the distance to its tenth neighbour.
    solver : "pruned", "castnet", "lars" or "cd". All reach the same optimum.
    sigma_factor : multiplies the widths.
    l2, positive : the ridge, and whether w >= 0. By default neither if linear, and both if Gaussian.
    weights : "squared" or "abs": how coefficients become affinities.
    scale : column scaling: "none", "zscore", "range" or "auto". By default "auto" when the kernel and sigma
        are too, and otherwise "none".
    threads, memory : the thread count (all cores), and the bytes that an N x N matrix may take (512 MiB).
    client : a Dask client to solve on.
    progress, cancel : a function called with the share done, and an event that raises `Cancelled` when set.
    solver_options : keywords for the solver, such as Castnet's ``rank``.

    Examples
    --------
    The last two rows are equal up to scale and shift, so each is the other shrunk by lambda:

    >>> graph = lasso_graph([[2, 0, 1, 1], [1, 1, 0, 2], [3, 3, 1, 5]], 0.25, kernel="linear")
    >>> graph.coefficients.toarray().round(2)
    array([[0.  , 0.  , 0.  ],
           [0.  , 0.  , 0.75],
           [0.  , 0.75, 0.  ]])
    """
    return lasso_graphs(X, [lam], kernel=kernel, sigma=sigma, solver=solver, **options)[0]
