import numpy as np
import pytest
from sklearn.datasets import load_digits

from l1core import lasso_graph
from l1core.lasso.race import race

DIGITS = load_digits().data


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_with_time_to_spare_all_finish_and_agree(kernel):
    graph, shares = lasso_graph(DIGITS[np.r_[:150, :5]], kernel=kernel), []
    lanes = {lane.solver: lane for lane in race(graph.problem, graph.lam, 600, shares.append)}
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


def test_solvers_that_are_cut_short_are_compared_on_what_they_finished(monkeypatch):
    graph, ticks = lasso_graph(DIGITS[:500]), iter(range(10**9))
    monkeypatch.setattr("l1core.lasso.race.BATCH", 8)
    monkeypatch.setattr("l1core.lasso.race.perf_counter", lambda: next(ticks))
    pruned, *_, cd = race(graph.problem, graph.lam, 16)
    for lane in (pruned, cd):
        assert lane.scaled
        assert lane.finished == 0 or lane.objective_difference < 1e-12
    assert pruned.full_seconds == pytest.approx(pruned.seconds * 500 / pruned.finished)
