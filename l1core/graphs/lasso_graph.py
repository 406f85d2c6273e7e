"""The L1 graph: every point written as a sparse combination of the others."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.work import serial_blas, stage
from l1core.data.compaction import Compaction
from l1core.data.preparation import Preparation
from l1core.graphs.points import find_empty, put_back
from l1core.graphs.weights import spread_to_duplicates
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.design import Design
from l1core.lasso.problem import MIN_LAM, Codes, Problem, TooDense
from l1core.lasso.solve import Solver

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe

EXACT = 1e-6
# No similarity is above this lambda, so at it a node has no edges.
NO_EDGES = 1.0


@dataclass(frozen=True, eq=False)
class LassoGraph:
    """An exact L1 graph.

    Attributes
    ----------
    coefficients : CSR, N x N, signed. Row p rebuilds point p.
    affinity : CSR, symmetric, non-negative, with a zero diagonal.
    lam : (N,) each node's lambda: ``recipe.lam``, unless ``recipe.connect`` lowered it for a node with no edge,
        or raised it to 1 for one that is so far from the others that it would need over 1,000.
    violation : the largest violation of the optimality conditions against all candidates, as a share of lambda.
    kernel, sigma : the kernel used and, if it is Gaussian, (N,) each node's width.
    work : what the solver counted.
    recipe : the settings, with every "auto" resolved.
    """

    lam: np.ndarray = field(repr=False)
    violation: float
    work: dict[str, int]
    recipe: "Recipe"
    preparation: Preparation = field(repr=False)
    compaction: Compaction = field(repr=False)
    problem: Problem = field(repr=False)
    # Between distinct points, each coded with its own duplicates and then without them.
    merged_weights: sparse.csr_matrix = field(repr=False)
    distinct_weights: sparse.csr_matrix = field(repr=False)

    @cached_property
    def coefficients(self) -> sparse.csr_matrix:
        return self.problem.unmerge(self.merged_weights)

    @property
    def kernel(self) -> str:
        return self.problem.kernel

    @property
    def sigma(self) -> np.ndarray | None:
        return None if self.problem.sigma is None else self.problem.sigma[self.problem.duplicates.group]

    @cached_property
    def affinity(self) -> sparse.csr_matrix:
        problem = self.problem
        directed = self._strengths(self.distinct_weights)
        distinct = (directed + directed.T) / 2
        if not problem.duplicates.any:
            return distinct
        # Constant rows all standardise to zero, which does not make them alike. Nor are empty rows.
        alike = problem.design.points.any(axis=1) | (self.kernel == "gaussian")
        alike &= ~problem.empty
        return spread_to_duplicates(distinct, problem.duplicates, (distinct.max() or 1.0) * alike)

    def code(self, X: Any) -> sparse.csr_matrix:
        """Rebuild new points from the graph's points by the same lasso: signed weights, new x N."""
        new = self.preparation(X)
        empty = find_empty(new, self.preparation)
        if empty.all():
            return sparse.csr_matrix((len(empty), len(self.lam)))
        design = self.problem.with_new_points(self.compaction(new[~empty]))
        nodes = np.arange(self.problem.size, len(design.points))
        lam, part = np.full(len(nodes), float(self.recipe.lam)), _Nodes(Solver(), self.problem, design, nodes)
        (codes,) = part.solver.solve(self.problem, design, nodes, lam[:, None])
        codes = part.finish(codes, lam, connect=bool(self.recipe.connect))
        weights = self.problem.unmerge(codes.weights, new_points=True)
        return put_back(weights, empty, np.zeros(len(self.lam), bool))

    def link(self, X: Any) -> sparse.csr_matrix:
        """The affinities from new points to the graph's points."""
        return self._strengths(self.code(X))

    def _strengths(self, coefficients: sparse.csr_matrix) -> sparse.csr_matrix:
        return abs(coefficients) if self.recipe.weights == "abs" else coefficients.power(2)


class _Nodes(NamedTuple):
    """Some nodes of a design, whose answer is to be mended."""

    solver: Solver
    problem: Problem
    design: Design
    nodes: np.ndarray

    def solve_again(self, codes: Codes, lam: np.ndarray, rows: np.ndarray, connect: bool) -> Codes:
        """Replace some rows of an answer by their solutions in this design at ``lam``."""
        if not len(rows):
            return codes
        (again,) = self.solver.solve(self.problem, self.design, self.nodes[rows], lam[rows, None])
        lam[rows[_crowded(again, connect)]] = NO_EDGES
        source = np.arange(len(lam))
        source[rows] = len(lam) + np.arange(len(rows))
        weights = sparse.vstack([codes.weights, again.weights], format="csr")[source]
        return Codes(weights, max(codes.violation, again.violation), codes.work)

    def finish(self, codes: Codes, lam: np.ndarray, connect: bool) -> Codes:
        """If ``connect``, change ``lam`` in place for the nodes with too many edges or with none.

        The first get no edges. The second get half their largest similarity, and are solved again.
        """
        settled = np.zeros(len(lam), bool)
        settled[_crowded(codes, connect)] = True
        lam[settled] = NO_EDGES
        if not connect:
            return codes
        unjoined = np.flatnonzero((np.diff(codes.weights.indptr) == 0) & ~settled)
        lowered = entry_lambdas(self.design, self.nodes[unjoined]) / 2
        rows = unjoined[lowered >= MIN_LAM]
        lam[rows] = lowered[lowered >= MIN_LAM]
        return self.solve_again(codes, lam, rows, connect)


def _crowded(codes: Codes, allowed: bool) -> np.ndarray:
    """Return the rows that the solver gave up, or refuse the answer if none is allowed."""
    rows = np.flatnonzero([] if codes.crowded is None else codes.crowded)
    if len(rows) and not allowed:
        raise TooDense
    return rows


@serial_blas()
def solve_path(
    recipes: Sequence["Recipe"],
    problem: Problem,
    preparation: Preparation,
    compaction: Compaction,
    solver: Solver,
) -> list[LassoGraph]:
    """Return the graphs of resolved recipes that differ only in lambda."""
    falling, nodes = sorted({float(recipe.lam) for recipe in recipes}, reverse=True), np.arange(problem.size)
    with stage(0, 0.97):
        path = solver.solve(problem, problem.design, nodes, np.tile(falling, (len(nodes), 1)))
    graphs, repeated = [], np.flatnonzero((problem.duplicates.copies > 1) & ~problem.empty)
    for recipe in recipes:
        lam, codes = np.full(len(nodes), recipe.lam), path[falling.index(float(recipe.lam))]
        connect = bool(recipe.connect)
        with stage(0.97, 0.97):
            codes = _Nodes(solver, problem, problem.design, nodes).finish(codes, lam, connect)
            full = _Nodes(solver, problem, problem.with_duplicates(), nodes).solve_again(
                codes, lam, repeated, connect
            )
        if full.violation > EXACT:
            message = f"The solver stopped {full.violation:.1e} of lambda short of the optimum."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        answer = lam[problem.duplicates.group], full.violation, full.work
        graphs.append(
            LassoGraph(*answer, recipe, preparation, compaction, problem, full.weights, codes.weights)
        )
    problem.memo.clear()
    return graphs
