import os
import signal

import pytest
from distributed import Client, LocalCluster

from l1core import lasso_graph
from l1core.data.catalogue import load


def same(graph, other):
    # Freshly compiled code and code from the cache can round differently, so processes may differ in late digits.
    return graph.coefficients.nnz and abs(graph.coefficients - other.coefficients).max() < 1e-7


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("name", ["digits", "iris"])
def test_the_graph_equals_the_local_one(client, name):
    X = load(name).X
    assert same(lasso_graph(X, client=client), lasso_graph(X))


def test_a_worker_killed_midway_changes_nothing(client):
    X, workers, killed = load("subspaces", size=6000).X, list(client.run(os.getpid).values()), []

    def kill_one(share):
        if 0.2 < share < 0.8 and not killed:
            killed.append(workers[0])
            os.kill(workers[0], signal.SIGKILL)

    graph = lasso_graph(X, 0.02, kernel="linear", client=client, progress=kill_one)
    assert killed
    assert same(graph, lasso_graph(X, 0.02, kernel="linear"))


def test_a_cluster_without_workers_says_so():
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=0, **options) as cluster,
        Client(cluster, set_as_default=False) as idle,
        pytest.raises(ValueError, match="no workers"),
    ):
        lasso_graph(load("iris").X, client=idle)


def test_a_refusal_on_a_worker_reaches_the_caller(client):
    with pytest.raises(ValueError, match="no longer a sparse graph"):
        lasso_graph(load("moons", size=2500).X, 1e-3, sigma=100.0, client=client)
