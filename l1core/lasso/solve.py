"""One way in to all solvers."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np

from l1core.data.arrays import as_option
from l1core.lasso.kernels import Form
from l1core.lasso.problem import Codes, Problem
from l1core.lasso.pruned.chunks import assemble, chunks_of, solve_chunk
from l1core.lasso.pruned.narrowing import narrowed
from l1core.lasso.pruned.screens import MEMORY, choose_screen, screen_for
from l1core.lasso.threads import Crew

SOLVERS = ("pruned", "castnet", "lars", "cd")
# A weight that moves no score by this share of lambda is rounding error.
DUST = 1e-10


def _without_dust(codes: Codes, lam: np.ndarray, l2: float) -> Codes:
    """When tied weights reach zero together, rounding leaves all but one as dust, which is not an edge."""
    weights = codes.weights
    if abs(weights.data).min(initial=np.inf) > DUST * lam.max():
        return codes
    rows = np.repeat(np.arange(len(lam)), np.diff(weights.indptr))
    effect = abs(weights.data) * (1 + l2) / lam[rows]
    dust = effect <= DUST
    weights.data[dust] = 0
    weights.eliminate_zeros()
    lost = np.bincount(rows[dust], effect[dust]).max(initial=0)
    return Codes(weights, codes.violation + float(lost), codes.work)


@dataclass(frozen=True, eq=False)
class Engine:
    """How to solve. None of this changes the optimum."""

    solver: str = "pruned"
    crew: Crew = field(default_factory=Crew)
    memory: int = MEMORY
    client: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        as_option("solver", self.solver, SOLVERS)
        if self.client is not None and self.solver != "pruned":
            raise ValueError(f'Only solver="pruned" runs on a cluster, not {self.solver!r}.')

    def between(self, start: float, end: float) -> "Engine":
        return replace(self, crew=self.crew.between(start, end))

    def solve(self, problem: Problem, form: Form, nodes: np.ndarray, lams: np.ndarray) -> list[Codes]:
        """Code ``nodes[i]`` of a form of the problem at each of the falling ``lams[i]``: one answer a column."""
        answers = self._run(problem, form, nodes, lams)
        return [_without_dust(codes, lam, problem.l2) for codes, lam in zip(answers, lams.T, strict=True)]

    def _run(self, problem: Problem, form: Form, nodes: np.ndarray, lams: np.ndarray) -> list[Codes]:
        if self.solver != "pruned":
            solve: Callable[..., Codes] = import_module(f"l1core.lasso.{self.solver}").solve
            steps = lams.shape[1]
            crews = (self.crew.between(step / steps, (step + 1) / steps) for step in range(steps))
            return [
                solve(form, nodes, step.copy(), crew, **self.options)
                for step, crew in zip(lams.T, crews, strict=True)
            ]
        lam = float(np.median(lams[:, -1]))
        form = narrowed(problem, form, lam, self.crew.between(0, 0))
        plan = choose_screen(form, nodes, lam, self.memory, self.crew.between(0, 0))
        places = chunks_of(form, nodes)
        jobs = [(nodes[part], lams[part]) for part in places]
        if self.client is not None:
            from l1core.lasso.cluster import solve_on_cluster

            return assemble(
                solve_on_cluster(self.client, problem, form, plan, jobs, self.crew), places, problem.size
            )
        preparing = 0.3 if plan.name == "stored" else 0.0
        screen = screen_for(problem, form, plan, self.crew.between(0, preparing))
        crew = self.crew.between(preparing, 1)
        return assemble(
            crew.map(lambda job: solve_chunk(form, screen, *job, crew.stop), jobs), places, problem.size
        )
