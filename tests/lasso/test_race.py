import numpy as np
import pytest
from sklearn.datasets import load_digits

from l1core import lasso_graph
from l1core._numeric.work import (
    running,
    stop_flag,
)
from l1core.lasso import castnet, cd, jobs, lars
from l1core.lasso.problem import make_problem
from l1core.lasso.race import race

DIGITS = load_digits().data


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_with_time_to_spare_all_finish_and_agree(kernel):
    graph, shares = lasso_graph(DIGITS[np.r_[:150, :5]], kernel=kernel), []
    with running(progress=shares.append):
        lanes = {lane.solver: lane for lane in race(graph.problem, graph.lam, 600)}
    assert list(lanes) == ["pruned", "castnet", "lars", "cd"]
    for lane in lanes.values():
        assert (lane.finished, lane.nodes, lane.scaled) == (150, 150, False)
        assert lane.full_seconds == pytest.approx(lane.seconds)
        assert lane.objective_difference < 1e-12
        assert lane.weight_difference < 1e-6
    assert lanes["castnet"].passes < lanes["lars"].passes < lanes["cd"].passes
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_with_no_time_nothing_is_claimed():
    graph = lasso_graph(DIGITS[:150])
    for lane in race(graph.problem, graph.lam, 1e-9):
        assert (lane.finished, lane.scaled, lane.full_seconds) == (0, True, np.inf)
        assert np.isnan(lane.objective_difference)


def test_the_others_are_compared_even_where_the_default_ran_out_of_time(monkeypatch):
    graph, ticks = lasso_graph(DIGITS[:500]), iter(range(10**9))
    monkeypatch.setattr("l1core.lasso.race.BATCH", 8)
    monkeypatch.setattr("l1core.lasso.race.perf_counter", lambda: next(ticks))
    pruned, *others = race(graph.problem, graph.lam, 16)
    assert 0 < pruned.finished < 500
    assert pruned.full_seconds == pytest.approx(pruned.seconds * 500 / pruned.finished)
    assert all(lane.objective_difference < 1e-12 for lane in others if lane.finished)


@pytest.mark.parametrize("solver", [castnet, lars, cd])
def test_a_stopped_solver_says_which_nodes_it_finished(solver, monkeypatch):
    design, nodes, lam = make_problem(DIGITS[:150]).design, np.arange(150)[::-1], np.full(150, 0.1)
    whole, stop, flatten = solver.solve(design, nodes, lam, stop_flag()), stop_flag(), jobs.flattened
    monkeypatch.setattr(jobs, "flattened", lambda rows: stop.fill(True) or flatten(rows))
    with running(threads=1):
        part = solver.solve(design, nodes, lam, stop)
    assert whole.finished.all()
    assert 0 < part.finished.sum() < 150
    assert (part.weights != whole.weights.multiply(part.finished[:, None])).nnz == 0
