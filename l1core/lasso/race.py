"""The four solvers on one problem, each against the clock."""

import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from time import perf_counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_positive
from l1core.lasso.certificate import objectives
from l1core.lasso.problem import Problem
from l1core.lasso.solve import SOLVERS, Engine
from l1core.lasso.threads import Cancelled, Crew, Progress, serial_blas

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


def _run(solver: str, problem: Problem, nodes: np.ndarray, lam: np.ndarray, cap: float, watch: Crew) -> _Run:
    """Solve as many of the nodes as the time allows."""
    start, late = perf_counter(), threading.Event()

    def tick(_: float) -> None:
        share = (perf_counter() - start) / cap
        watch.report(min(share, 1.0))
        if share >= 1 and solver == "pruned":
            late.set()
        elif share >= 1:
            crew.stop[0] = True

    crew = Crew(progress=tick, cancel=late)
    if solver != "pruned":
        attempt = import_module(f"l1core.lasso.{solver}").solve(problem.form, nodes, lam[nodes], crew)
        done = attempt.finished
        return _Run(nodes[done], attempt.weights[done], attempt.work, perf_counter() - start)
    fresh, work = replace(problem, memo={}), Counter[str]()
    parts, seconds = [sparse.csr_matrix((0, problem.size))], cap
    with suppress(Cancelled):
        for batch in np.array_split(nodes, -(-len(nodes) // BATCH)):
            (codes,) = Engine(crew=crew).solve(fresh, problem.form, batch, lam[batch, None])
            parts.append(codes.weights)
            work.update(codes.work, scores=codes.work["screens"] * problem.size)
            seconds = perf_counter() - start
    weights = sparse.vstack(parts, format="csr")
    return _Run(nodes[: weights.shape[0]], weights, dict(work), seconds)


def _lane(solver: str, problem: Problem, lam: np.ndarray, run: _Run, default: _Run, watch: Crew) -> Lane:
    """Compare a run with the default's, which is first made to catch up if it finished fewer nodes."""
    form, nodes, n = problem.form, run.finished, problem.size
    if not len(nodes):
        return Lane(solver, 0, n, run.seconds, np.nan, run.work, np.nan, np.nan)
    if not np.isin(nodes, default.finished).all():
        default = _run("pruned", problem, nodes, lam, np.inf, watch)
    place = np.zeros(n, int)
    place[default.finished] = np.arange(len(default.finished))
    expected = default.weights[place[nodes]]
    ours, theirs = (objectives(form, nodes, lam[nodes], weights) for weights in (run.weights, expected))
    differences = float(abs(ours - theirs).max()), float(abs(run.weights - expected).max())
    return Lane(
        solver, len(nodes), n, run.seconds, run.work["scores"] / n / len(nodes), run.work, *differences
    )


def race(
    problem: Problem, lam: np.ndarray, seconds: float = 2.0, progress: Progress | None = None
) -> list[Lane]:
    """Give each solver in turn all cores for at most ``seconds``: ``race(graph.problem, graph.lam)``.

    ``lam`` has a value for each row. Nodes are taken in a random order, each coded without its own twins.
    Compiling is not timed. ``progress`` is given the share done; an exception from it ends the race.
    """
    cap, lam = as_positive("seconds", seconds), lam[problem.twins.first]
    nodes, runs, lanes = np.random.default_rng(0).permutation(problem.size), [], []
    with serial_blas():
        for place, solver in enumerate(SOLVERS):
            start, end = place / len(SOLVERS), (place + 1) / len(SOLVERS)
            between = Crew(progress=progress).between
            # One node compiles the solver. Lambda picks the default's screen; the others find no edge at 1.
            trial = np.full(problem.size, np.median(lam) if solver == "pruned" else 1.0)
            _run(solver, problem, nodes[:1], trial, np.inf, between(start, start))
            runs.append(_run(solver, problem, nodes, lam, cap, between(start, end)))
            lanes.append(_lane(solver, problem, lam, runs[-1], runs[0], between(end, end)))
    Crew(progress=progress).report(1.0)
    return lanes
