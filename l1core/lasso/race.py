"""The four solvers on one problem, each against the clock."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from l1core._numeric.work import running, serial_blas, stage, stop_flag
from l1core.data.arrays import as_positive
from l1core.lasso.certificate import objectives
from l1core.lasso.problem import Problem
from l1core.lasso.solve import SOLVERS, Solver

# The default solver is given nodes in batches, since it returns nothing when it is interrupted.
BATCH = 2048


@dataclass(frozen=True)
class Lane:
    """How one solver did. A node is a distinct row.

    Attributes
    ----------
    finished, nodes, seconds : it finished so many of the nodes in this time, set-up included.
    passes : the work for each finished node, where scoring every candidate once is 1. Castnet's bounds count
        by their cost. The default solver's screens count 1 each, though they are cheaper.
    work : the solver's own counts.
    objective_difference, weight_difference : the largest, on the finished nodes, from the default solver's.
        Weights can differ where the optimum is not unique. NaN, like ``passes``, if none was finished.
    """

    solver: str
    finished: int
    nodes: int
    seconds: float
    passes: float
    work: dict[str, int]
    objective_difference: float
    weight_difference: float

    @property
    def scaled(self) -> bool:
        """Whether `full_seconds` is an estimate."""
        return self.finished < self.nodes

    @property
    def full_seconds(self) -> float:
        """The time scaled to all nodes. It errs high, as set-up and half-done nodes are scaled too."""
        return self.seconds * self.nodes / self.finished if self.finished else np.inf


class _Run(NamedTuple):
    finished: np.ndarray
    weights: sparse.csr_matrix
    work: dict[str, int]
    seconds: float


def _run(solver: str, problem: Problem, nodes: np.ndarray, lam: np.ndarray, cap: float = np.inf) -> _Run:
    """Solve as many of the nodes as the time allows."""
    start, stop = perf_counter(), stop_flag()

    def watch_clock(_: float) -> None:
        stop[0] |= perf_counter() - start >= cap
        if stop[0] and solver == "pruned":
            raise TimeoutError

    if solver != "pruned":
        with running(progress=watch_clock):
            codes = Solver(solver).solve_until(problem.design, nodes, lam[nodes], stop)
        return _Run(nodes[codes.finished], codes.weights[codes.finished], codes.work, perf_counter() - start)
    fresh, work = replace(problem, memo={}), Counter[str]()
    parts, seconds = [sparse.csr_matrix((0, problem.size))], cap
    batches = np.array_split(nodes, -(-len(nodes) // BATCH))
    with suppress(TimeoutError), running(progress=watch_clock):
        for step, batch in enumerate(batches):
            with stage(step, step + 1, of=len(batches)):
                (codes,) = Solver().solve(fresh, problem.design, batch, lam[batch, None])
            parts.append(codes.weights)
            work.update(codes.work, scores=codes.work["screens"] * problem.size)
            seconds = perf_counter() - start
    weights = sparse.vstack(parts, format="csr")
    return _Run(nodes[: weights.shape[0]], weights, dict(work), seconds)


def _lane(solver: str, problem: Problem, lam: np.ndarray, run: _Run, default: _Run) -> Lane:
    """Compare a run with the default's, which is first made to catch up if it finished fewer nodes."""
    design, nodes, n = problem.design, run.finished, problem.size
    if not len(nodes):
        return Lane(solver, 0, n, run.seconds, np.nan, run.work, np.nan, np.nan)
    if not np.isin(nodes, default.finished).all():
        default = _run("pruned", problem, nodes, lam)
    place = np.zeros(n, int)
    place[default.finished] = np.arange(len(default.finished))
    expected = default.weights[place[nodes]]
    ours, theirs = (objectives(design, nodes, lam[nodes], weights) for weights in (run.weights, expected))
    differences = float(abs(ours - theirs).max()), float(abs(run.weights - expected).max())
    passes = run.work["scores"] / n / len(nodes)
    return Lane(solver, len(nodes), n, run.seconds, passes, run.work, *differences)


def race(problem: Problem, lam: np.ndarray, seconds: float = 2.0) -> list[Lane]:
    """Give each solver in turn all cores for at most ``seconds``: ``race(graph.problem, graph.lam)``.

    ``lam`` has a value for each row. Nodes are taken in a random order, each coded without its own duplicates.
    Compiling is not timed.
    """
    cap, lam = as_positive("seconds", seconds), lam[problem.duplicates.first]
    nodes, runs, lanes = np.random.default_rng(0).permutation(problem.size), [], []
    with serial_blas():
        for place, solver in enumerate(SOLVERS):
            # One node compiles the solver. Lambda picks the default's screen; the others find no edge at 1.
            trial = np.full(problem.size, np.median(lam) if solver == "pruned" else 1.0)
            with stage(0, 0):
                _run(solver, problem, nodes[:1], trial)
            with stage(place, place + 1, of=len(SOLVERS)):
                runs.append(_run(solver, problem, nodes, lam, cap))
                lanes.append(_lane(solver, problem, lam, runs[-1], runs[0]))
    return lanes
