"""Time the four solvers against each other, and check that their objectives agree.

python benchmarks/solvers.py [DATA_FOLDER]
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_moons

from l1core._numeric.work import (
    core_count,
    serial_blas,
)
from l1core.lasso.certificate import objectives
from l1core.lasso.problem import Problem, make_problem
from l1core.lasso.solve import SOLVERS, Solver

FILES = ("coil20", "yaleb32", "mnist5k", "usps", "pendigits")
LAMS = (0.3, 0.1)


def problems(folder: Path | None) -> Iterator[tuple[str, Problem]]:
    moons = make_moons(3000, noise=0.1, random_state=0)[0]
    yield "moons (Gaussian)", make_problem(moons, "gaussian", l2=0.5, positive=True)
    yield "digits", make_problem(load_digits().data)
    for name in FILES if folder else ():
        yield name, make_problem(np.load(f"{folder}/{name}.npz")["X"].astype(float))


def timed(solver: str, problem: Problem, nodes: np.ndarray, lam: float) -> tuple[float, np.ndarray]:
    """Return the seconds scaled to all nodes, the best of three if quick, and these nodes' objectives."""
    lams, times = np.full((len(nodes), 1), lam), [np.inf]
    while len(times) <= 3 and sum(times[1:]) < 0.4:
        start = time.perf_counter()
        (codes,) = Solver(solver).solve(replace(problem, memo={}), problem.design, nodes, lams)
        times.append(time.perf_counter() - start)
    return min(times) * problem.size / len(nodes), objectives(
        problem.design, nodes, lams[:, 0], codes.weights
    )


def table_row(name: str, problem: Problem, lam: float) -> str:
    n, columns = problem.design.points.shape
    sample = np.random.default_rng(0).choice(n, np.clip(40_000_000 // (n * columns), 16, 200), replace=False)
    # The first solve of a screen or a solver may compile it.
    for solver in SOLVERS:
        Solver(solver).solve(replace(problem, memo={}), problem.design, sample[:1], np.array([[lam]]))
    default, expected = timed("pruned", problem, np.arange(n), lam)
    seconds, worst = {}, 0.0
    for solver, nodes in (("castnet", np.arange(n)), ("lars", sample), ("cd", sample)):
        seconds[solver], reached = timed(solver, problem, nodes, lam)
        worst = max(worst, abs(reached - expected[nodes]).max())
    if worst > 1e-9:
        raise SystemExit(f"The objectives differ by {worst:.1e} on {name} at lambda {lam}.")
    times = " | ".join(f"{float(f'{value:.3g}'):g}" for value in (default, *seconds.values()))
    ratios = f"{seconds['cd'] / seconds['castnet']:.0f}x | {seconds['castnet'] / default:.1f}x"
    return f"| {name} | {n} x {columns} | {lam} | {times} | {ratios} | {worst:.0e} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, help=f"holds {', '.join(FILES)} as .npz with X")
    folder = parser.parse_args().folder
    print(f"Seconds on {core_count()} cores; lars and cd are scaled from a sample of 16 to 200 nodes.\n")
    print(
        "| data | shape | λ | pruned | castnet | lars | cd | castnet over cd | pruned over castnet ", end=""
    )
    print("| objectives differ by |\n" + "|---" * 10 + "|")
    with serial_blas():
        for name, problem in problems(folder):
            for lam in LAMS:
                print(table_row(name, problem, lam), flush=True)


if __name__ == "__main__":
    main()
