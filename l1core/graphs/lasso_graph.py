"""The L1 graph: every point written as a sparse combination of the others."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.work import serial_blas, stage
from l1core.data.scaling import Scaling
from l1core.graphs.points import prepare_new
from l1core.graphs.weights import spread_to_duplicates
from l1core.lasso.certificate import entry_lambdas
from l1core.lasso.design import Design
from l1core.lasso.problem import MIN_LAM, Codes, Problem
from l1core.lasso.solve import Solver

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe

EXACT = 1e-6


@dataclass(frozen=True, eq=False)
class LassoGraph:
    """An exact L1 graph.

    Attributes
    ----------
    coefficients : CSR, N x N, signed. Row p rebuilds point p.
    affinity : CSR, symmetric, non-negative, with a zero diagonal.
    lam : (N,) each node's lambda: ``recipe.lam``, unless ``recipe.connect`` lowered it.
    violation : the largest violation of the optimality conditions against all candidates, as a share of lambda.
    kernel, sigma : the kernel used and, if it is Gaussian, (N,) each node's width.
    work : what the solver counted.
    recipe : the settings, with every "auto" resolved.
    """

    coefficients: sparse.csr_matrix = field(repr=False)
    lam: np.ndarray = field(repr=False)
    violation: float
    work: dict[str, int]
    recipe: "Recipe"
    scaling: Scaling = field(repr=False)
    problem: Problem = field(repr=False)
    # Between distinct points, each coded without its own duplicates.
    distinct_weights: sparse.csr_matrix = field(repr=False)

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
        # Constant rows all standardise to zero, which does not make them alike.
        alike = problem.design.points.any(axis=1) | (self.kernel == "gaussian")
        return spread_to_duplicates(distinct, problem.duplicates, (distinct.max() or 1.0) * alike)

    def code(self, X: Any) -> sparse.csr_matrix:
        """Rebuild new points from the graph's points by the same lasso: signed weights, new x N."""
        design = self.problem.with_new_points(prepare_new(X, self.scaling, self.problem.design.points))
        nodes = np.arange(self.problem.size, len(design.points))
        lam, part = np.full(len(nodes), float(self.recipe.lam)), _Nodes(Solver(), self.problem, design, nodes)
        (codes,) = part.solver.solve(self.problem, design, nodes, lam[:, None])
        if self.recipe.connect:
            codes = part.connect(codes, lam)
        return self.problem.unmerge(codes.weights, new_points=True)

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

    def solve_again(self, codes: Codes, lam: np.ndarray, rows: np.ndarray) -> Codes:
        """Replace some rows of an answer by their solutions in this design at ``lam``."""
        if not len(rows):
            return codes
        (again,) = self.solver.solve(self.problem, self.design, self.nodes[rows], lam[rows, None])
        source = np.arange(len(lam))
        source[rows] = len(lam) + np.arange(len(rows))
        weights = sparse.vstack([codes.weights, again.weights], format="csr")[source]
        return Codes(weights, max(codes.violation, again.violation), codes.work)

    def connect(self, codes: Codes, lam: np.ndarray) -> Codes:
        """Lower ``lam`` in place, to half its largest similarity, for each node with no edge; solve those again."""
        empty = np.flatnonzero(np.diff(codes.weights.indptr) == 0)
        lowered = entry_lambdas(self.design, self.nodes[empty]) / 2
        rows = empty[lowered >= MIN_LAM]
        lam[rows] = lowered[lowered >= MIN_LAM]
        return self.solve_again(codes, lam, rows)


@serial_blas()
def solve_path(
    recipes: Sequence["Recipe"], problem: Problem, scaling: Scaling, solver: Solver
) -> list[LassoGraph]:
    """Return the graphs of resolved recipes that differ only in lambda."""
    falling, nodes = sorted({float(recipe.lam) for recipe in recipes}, reverse=True), np.arange(problem.size)
    with stage(0, 0.97):
        path = solver.solve(problem, problem.design, nodes, np.tile(falling, (len(nodes), 1)))
    graphs, repeated = [], np.flatnonzero(problem.duplicates.copies > 1)
    for recipe in recipes:
        lam, codes = np.full(len(nodes), recipe.lam), path[falling.index(float(recipe.lam))]
        with stage(0.97, 0.97):
            if recipe.connect:
                codes = _Nodes(solver, problem, problem.design, nodes).connect(codes, lam)
            full = _Nodes(solver, problem, problem.with_duplicates(), nodes).solve_again(codes, lam, repeated)
        if full.violation > EXACT:
            message = f"The solver stopped {full.violation:.1e} of lambda short of the optimum."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        answer = problem.unmerge(full.weights), lam[problem.duplicates.group], full.violation, full.work
        graphs.append(LassoGraph(*answer, recipe, scaling, problem, codes.weights))
    problem.memo.clear()
    return graphs
