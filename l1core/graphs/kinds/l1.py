"""Joining each point to those that the lasso rebuilds it from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from l1core._numeric.work import serial_blas, stage
from l1core.data.arrays import as_option, as_positive
from l1core.data.compaction import Compaction, compact
from l1core.data.wording import counted
from l1core.graphs.graph import Graph
from l1core.graphs.kinds.kind import Kind
from l1core.graphs.lasso_defaults import default_lam
from l1core.graphs.lasso_graph import LassoGraph, solve_path
from l1core.graphs.points import Points
from l1core.lasso.problem import MIN_LAM, Problem, make_problem
from l1core.lasso.pruned.screens import MEMORY
from l1core.lasso.solve import Solver

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe


class L1(Kind):
    title, main = "L1", "lam"
    settings = ("lam", "kernel", "sigma", "sigma_factor", "l2", "positive", "weights", "solver", "connect")

    def reads(self, recipe: "Recipe") -> tuple[str, ...]:
        unread = ("sigma", "sigma_factor") if recipe.kernel == "linear" else ()
        return tuple(name for name in self.settings if name not in unread)

    def resolve(self, recipe: "Recipe", points: Points) -> "Recipe":
        recipe = _resolve_problem(recipe, points)
        lam = (
            default_lam(_problem(recipe, points)[1], points.X.shape[1])
            if recipe.lam == "auto"
            else recipe.lam
        )
        return _with_lam(recipe, recipe.lam, lam)

    def build(self, recipe: "Recipe", points: Points, lams: Sequence[float | str]) -> list[Graph]:
        return [
            Graph(lasso.affinity, points.X, lasso.recipe, points.preparation, lasso.link, lasso)
            for lasso in solve(recipe, points, lams)
        ]

    def name(self, recipe: "Recipe") -> str:
        return {"linear": "linear L1 graph", "gaussian": "Gaussian L1 graph"}.get(recipe.kernel, "L1 graph")

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        narrow = recipe.sigma != "auto" or recipe.sigma_factor < 1
        sparse = "λ is so large, or σ so narrow," if narrow else "λ is so large"
        dense = "λ is so small" if recipe.kernel == "linear" else "σ is so wide"
        return {"isolated": sparse, "fragmented": sparse, "dense": dense}

    def remarks(self, graph: Any, ids: np.ndarray) -> tuple[list[str], int]:
        if graph.recipe.kernel != "linear":
            return [], 0
        sentences, (n, columns) = [], graph.points.shape
        problem = graph.lasso.problem
        flat = ~problem.design.points.any(axis=1)[problem.duplicates.group]
        constant = [str(name) for name in ids[flat & ~graph.empty]]
        if constant:
            names = ", ".join(constant if len(constant) <= 5 else [*constant[:5], "…"])
            subject = f"{counted(len(constant), 'point')} {'is' if len(constant) == 1 else 'are'}"
            sentences.append(
                f"{subject} constant across the columns, so without correlation or edge: {names}."
            )
        if columns <= 3:
            rows = f"rows of {counted(columns, 'number')}"
            sentences.append(f"Correlations between {rows} say little: use the Gaussian kernel.")
        elif np.median(np.diff(graph.lasso.coefficients.indptr)) >= 0.8 * min(columns - 1, n - 1) > 4:
            sentences.append(
                "λ is so small that points use nearly as many neighbours as there are dimensions."
            )
        return sentences, len(constant)


def solve(
    recipe: "Recipe",
    points: Points,
    lams: Sequence[Any],
    memory: int = MEMORY,
    options: dict[str, Any] | None = None,
) -> list[LassoGraph]:
    """Resolve the recipe and solve it at each of ``lams``, setting up its problem only once."""
    solver, recipe = Solver(recipe.solver, memory, options or {}), _resolve_problem(recipe, points)
    searching = 0.3 if _has_own_widths(recipe) else 0.0
    with stage(0, searching):
        compaction, problem = _problem(recipe, points)
    recipes = [
        _with_lam(recipe, lam, default_lam(problem, points.X.shape[1]) if lam == "auto" else lam)
        for lam in lams
    ]
    with stage(searching, 1):
        return solve_path(recipes, problem, points.preparation, compaction, solver) if recipes else []


@serial_blas()  # its idle threads would spin on the cores that the solver is about to need
def _resolve_problem(recipe: "Recipe", points: Points) -> "Recipe":
    """Resolve all but lambda, whose default depends on the rest."""
    kernel = as_option("kernel", recipe.kernel, ("auto", "linear", "gaussian"))
    if kernel == "auto":
        kernel = points.survey().kernel if recipe.sigma == "auto" else "gaussian"
    gaussian = kernel == "gaussian"
    # Without a ridge the Gaussian graph is nearly a chain, and breaks.
    l2 = float(gaussian) if recipe.l2 == "auto" else as_positive("l2", recipe.l2, or_zero=True)
    # Squares are the default, since the small weights are the ones that cross classes.
    weights = (
        "abs" if as_option("weights", recipe.weights, ("auto", "squared", "abs")) == "abs" else "squared"
    )
    positive = _as_flag("positive", recipe.positive, gaussian)
    return replace(recipe, kernel=kernel, l2=l2, positive=positive, weights=weights).prepared_as(points)


def _problem(recipe: "Recipe", points: Points) -> tuple[Compaction, Problem]:
    names = "sigma", "sigma_factor", "l2", "positive"
    compaction, X = compact(points.X)
    filled = points.filled
    widths = filled.widths[filled.duplicates.group] if _has_own_widths(recipe) else None
    settings = {name: getattr(recipe, name) for name in names}
    return compaction, make_problem(X, recipe.kernel, empty=points.empty, widths=widths, **settings)


def _has_own_widths(recipe: "Recipe") -> bool:
    return recipe.kernel == "gaussian" and recipe.sigma == "auto"


def _with_lam(recipe: "Recipe", asked: Any, lam: Any) -> "Recipe":
    if as_positive("lam", lam) < MIN_LAM:
        raise ValueError(f"lam must be at least {MIN_LAM:g} for float64 to certify the answer, not {lam:g}.")
    return replace(recipe, lam=float(lam), connect=_as_flag("connect", recipe.connect, asked == "auto"))


def _as_flag(name: str, value: Any, default: bool) -> bool:
    if value not in ("auto", True, False):
        raise ValueError(f'{name} must be "auto", True or False, not {value!r}.')
    return bool(default if value == "auto" else value)
