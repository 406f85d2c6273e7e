"""One way in to all solvers."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np

from l1core._numeric.work import current_client, parallel_map, stage, stop_flag
from l1core.data.arrays import as_option
from l1core.lasso.cluster import solve_on_cluster
from l1core.lasso.design import Design
from l1core.lasso.jobs import gather
from l1core.lasso.problem import Codes, Problem
from l1core.lasso.pruned.chunks import chunks_of, solve_chunk
from l1core.lasso.pruned.narrowing import narrowed
from l1core.lasso.pruned.screens import MEMORY, choose_screen, screen_for

SOLVERS = ("pruned", "castnet", "lars", "cd")
# A weight that moves no score by this share of lambda is rounding error.
NEGLIGIBLE = 1e-10


def _without_negligible(codes: Codes, lam: np.ndarray, l2: float) -> Codes:
    """When tied weights reach zero together, rounding leaves all but one with a tiny value, which is not an edge."""
    weights = codes.weights
    if abs(weights.data).min(initial=np.inf) > NEGLIGIBLE * lam.max():
        return codes
    rows = np.repeat(np.arange(len(lam)), np.diff(weights.indptr))
    effect = abs(weights.data) * (1 + l2) / lam[rows]
    negligible = effect <= NEGLIGIBLE
    weights.data[negligible] = 0
    weights.eliminate_zeros()
    lost = np.bincount(rows[negligible], effect[negligible]).max(initial=0)
    return codes._replace(violation=codes.violation + float(lost))


@dataclass(frozen=True, eq=False)
class Solver:
    """A solver's name and options, and the bytes that an N x N matrix may take. None changes the optimum."""

    name: str = SOLVERS[0]
    memory: int = MEMORY
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        as_option("solver", self.name, SOLVERS)

    def solve(self, problem: Problem, design: Design, nodes: np.ndarray, lams: np.ndarray) -> list[Codes]:
        """Code ``nodes[i]`` of a design of the problem at each of the falling ``lams[i]``: one answer a column."""
        if self.name == "pruned":
            answers = self._solve_pruned(problem, design, nodes, lams)
        elif current_client() is not None:
            raise ValueError(f'Only solver="pruned" runs on a cluster, not {self.name!r}.')
        else:
            answers = []
            for step, lam in enumerate(lams.T):
                with stage(step, step + 1, of=lams.shape[1]):
                    answers.append(self.solve_until(design, nodes, lam.copy(), stop_flag()))
        return [
            _without_negligible(codes, lam, problem.l2) for codes, lam in zip(answers, lams.T, strict=True)
        ]

    def solve_until(self, design: Design, nodes: np.ndarray, lam: np.ndarray, stop: np.ndarray) -> Any:
        """The `Codes` that any solver but the default reaches before the flag is set."""
        return import_module(f"l1core.lasso.{self.name}").solve(design, nodes, lam, stop, **self.options)

    def _solve_pruned(
        self, problem: Problem, design: Design, nodes: np.ndarray, lams: np.ndarray
    ) -> list[Codes]:
        # A node whose lambda is lost in the screen's rounding lists all candidates. The Gaussian kernel's
        # working sets may not grow so far, so there the screen must suit every node.
        lam, stop = float((np.min if design.gaussian else np.median)(lams[:, -1])), stop_flag()
        with stage(0, 0):
            design = narrowed(problem, design, lam)
            plan = choose_screen(design, nodes, lam, self.memory)
        places = chunks_of(design, nodes)
        jobs = [(nodes[part], lams[part]) for part in places]
        if (client := current_client()) is not None:
            return gather(solve_on_cluster(client, problem, design, plan, jobs), places, problem.size)
        preparing = 0.3 if plan.name == "stored" else 0.0
        with stage(0, preparing):
            screen = screen_for(problem, design, plan)
        with stage(preparing, 1):
            chunks = parallel_map(lambda job: solve_chunk(design, screen, *job, stop), jobs, stop)
        return gather(chunks, places, problem.size)
