import numpy as np
from scipy.spatial import KDTree

from l1core import Graph
from l1core.graphs.layout import graph_layout


def test_communities_lie_apart_and_the_layout_repeats():
    groups = np.arange(400) % 8
    joined = np.triu(
        np.random.default_rng(0).random((400, 400)) < np.where(groups[:, None] == groups, 0.2, 0.002), 1
    )
    graph = Graph(joined + joined.T)
    xy = graph_layout(graph)
    assert np.mean(groups[KDTree(xy).query(xy, 6)[1][:, 1:]] == groups[:, None]) > 0.95
    assert np.array_equal(xy, graph_layout(graph))


def test_a_ring_stays_a_ring_and_lone_nodes_get_a_place():
    ring = np.pad(np.roll(np.eye(40), 1, axis=1), (0, 3))
    xy = graph_layout(Graph(ring + ring.T))
    assert np.isfinite(xy).all()
    assert np.mean(np.isin((KDTree(xy[:40]).query(xy[:40], 2)[1][:, 1] - np.arange(40)) % 40, (1, 39))) > 0.9
    assert len(np.unique(graph_layout(Graph(np.zeros((3, 3)))), axis=0)) == 3
