import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import ConvexHull, Delaunay, KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

from l1core import Cancelled, Graph, graph_layout, running
from l1core.data.projection import project
from l1core.graphs.layout.repulsion import Repulsion
from l1core.graphs.layout.springs import STRONGEST, as_springs

DIGITS, CLASSES = (array[:800] for array in load_digits(return_X_y=True))
REFERENCE = project(DIGITS)


def purity(xy, groups):
    return np.mean(groups[KDTree(xy).query(xy, 6)[1][:, 1:]] == groups[:, None])


def ring(n):
    return sparse.eye(n, k=1) + sparse.eye(n, k=1 - n)


def communities(n=400, count=8):
    groups = np.arange(n) % count
    chances = np.where(groups[:, None] == groups, 0.2, 0.002)
    joined = np.triu(np.random.default_rng(0).random((n, n)) < chances, 1)
    return (joined + joined.T).astype(float), groups


def gaussian_neighbours(width):
    A = kneighbors_graph(DIGITS, 15, mode="distance")
    A.data = np.exp(-((A.data / width) ** 2))
    return A


def turns(loop):
    """How often the direction of travel goes round; a loop that crosses itself once gives 0 or 2."""
    steps = np.diff(loop @ [1, 1j], append=loop[0] @ [1, 1j])
    return round(abs(np.angle(steps / np.roll(steps, 1)).sum()) / (2 * np.pi))


def test_communities_lie_apart_with_room_between_them():
    A, groups = communities()
    xy = graph_layout(A)
    assert purity(xy, groups) > 0.99
    distances, same = cdist(xy, xy), groups[:, None] == groups
    assert np.quantile(distances[same], 0.9) < np.quantile(distances[~same], 0.01)


@pytest.mark.parametrize("init", [None, REFERENCE, np.zeros((800, 2)), REFERENCE * [1, 0]])
def test_digits_gather_by_class_from_any_start(init):
    assert purity(graph_layout(kneighbors_graph(DIGITS, 10), init=init), CLASSES) > 0.96


@pytest.mark.parametrize(
    "graphs",
    [
        [gaussian_neighbours(width) for width in (20, 21)],
        [kneighbors_graph(DIGITS, k) for k in (10, 11)],
        [radius_neighbors_graph(DIGITS, epsilon) for epsilon in (22, 22.1)],
    ],
    ids=["width", "k", "epsilon"],
)
def test_a_small_change_moves_the_picture_a_little(graphs):
    before, after = (graph_layout(A, init=REFERENCE) for A in graphs)
    # Unrelated pictures are about 1 apart.
    assert np.linalg.norm(after - before, axis=1).mean() < 0.2


def test_the_picture_faces_as_its_reference_does_on_any_scale():
    A = kneighbors_graph(DIGITS, 10)
    xy = graph_layout(A, init=REFERENCE)
    assert all(np.corrcoef(xy[:, axis], REFERENCE[:, axis])[0, 1] > 0.7 for axis in (0, 1))
    for init in (REFERENCE * 1e300, REFERENCE * 1e-300, REFERENCE + 1e6):
        assert np.linalg.norm(graph_layout(A, init=init) - xy, axis=1).mean() < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_rings_come_out_untangled_and_side_by_side(seed):
    angle = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    waves = np.column_stack([wave(k * angle) for k in (1, 2, 3) for wave in (np.cos, np.sin)])
    rng = np.random.default_rng(seed)
    knots = np.vstack([waves @ rng.normal(size=(6, 2)) + rng.normal(size=2) for _ in range(6)])
    for init in (knots, None):
        loops = graph_layout(sparse.block_diag([ring(60)] * 6), init=init).reshape(6, 60, 2)
        assert [turns(loop) for loop in loops] == [1] * 6
        for i, loop in enumerate(loops):
            assert (Delaunay(loop).find_simplex(np.delete(loops, i, axis=0)) < 0).all()


def test_a_long_ring_loses_the_loops_of_its_reference():
    around = np.exp(2j * np.pi * np.arange(400) / 400)
    curls = around + 0.8 * around**3
    init = np.column_stack([curls.real, curls.imag])
    assert turns(init) == 3
    assert turns(graph_layout(ring(400), init=init)[::5]) == 1


def test_long_rings_that_start_one_inside_the_other_are_parted():
    angle = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    xy = graph_layout(sparse.block_diag([ring(400)] * 2), init=np.vstack([circle, circle / 2]))
    assert (Delaunay(xy[:400]).find_simplex(xy[400:]) < 0).all()
    assert (Delaunay(xy[400:]).find_simplex(xy[:400]) < 0).all()


def test_strays_do_not_shrink_the_rest():
    A = sparse.block_diag([kneighbors_graph(DIGITS, 10), np.ones((2, 2)), np.zeros((2, 2))])
    far = 1e6 * np.array([[1, 0], [1, 0], [-1, 1], [0, -1]])
    for init in (np.vstack([REFERENCE, far]), None):
        assert np.ptp(graph_layout(A, init=init)[:800], axis=0).min() > 1.4


@pytest.mark.parametrize(
    "A",
    [np.zeros((300, 300)), np.ones((300, 300)), np.pad(np.ones((1, 300)), ((0, 299), (0, 0)))],
    ids=["no edges", "complete", "star"],
)
def test_graphs_without_groups_fill_the_panel_and_hide_no_node(A):
    xy = graph_layout(A)
    assert ConvexHull(xy).volume > 2
    assert pdist(xy).min() > 0.01


@pytest.mark.parametrize("n", [0, 1])
def test_fewer_than_two_nodes_lie_at_the_centre(n):
    assert np.array_equal(graph_layout(np.ones((n, n)), init=np.ones((n, 2))), np.zeros((n, 2)))


@pytest.mark.parametrize("seed", range(40))
def test_any_small_graph_gets_distinct_places_that_span_the_panel(seed):
    rng = np.random.default_rng(seed)
    n = 2 + seed
    A = (rng.random((n, n)) < rng.random() ** 3) * 10 ** rng.uniform(-300, 308, (n, n))
    xy = graph_layout(A, init=rng.integers(2, size=(n, 2)) if seed % 2 else None, random_state=seed)
    assert np.abs(xy).max() == 1
    assert pdist(xy).min() > 0.005


def test_form_scale_direction_and_loops_change_nothing():
    A, _ = communities(120, 3)
    xy = graph_layout(A)
    forms = [Graph(A), sparse.coo_array(A), A > 0, A.tolist(), np.triu(A), A + 9 * np.eye(120)]
    for form in [*forms, A * 2.0**1023, A * 2.0**-1000]:
        assert np.array_equal(graph_layout(form), xy)
    assert not np.array_equal(graph_layout(A, random_state=1), xy)


def test_the_input_is_left_as_it_was():
    A, init = gaussian_neighbours(20), REFERENCE.copy()
    graph = Graph(A + A.T)
    for given, matrix in ((A, A), (graph, graph.affinity)):
        data, indices = matrix.data.copy(), matrix.indices.copy()
        graph_layout(given, init=init)
        assert np.array_equal(matrix.data, data) and np.array_equal(matrix.indices, indices)
    assert np.array_equal(init, REFERENCE)


def test_threads_change_nothing():
    # Large enough for the work to be shared out.
    A = kneighbors_graph(np.random.default_rng(0).random((14_000, 2)), 4)

    def lay_out(threads):
        with running(threads=threads):
            return graph_layout(A)

    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(*pool.map(lay_out, (1, 3)))


def test_progress_is_reported_and_the_work_can_be_stopped():
    shares, cancel = [], threading.Event()

    def watch(share):
        shares.append(share)
        if share > 0.5:
            cancel.set()

    with pytest.raises(Cancelled), running(progress=watch, cancel=cancel):
        graph_layout(ring(50))
    assert 0.5 < shares[-1] < 0.6
    assert np.diff(shares).max() < 0.1


@pytest.mark.parametrize(
    ("affinity", "init", "message"),
    [
        (np.ones((2, 3)), None, "square, but this is 2 x 3"),
        (np.ones(3), None, "two dimensions"),
        (-np.ones((2, 2)), None, "Negative"),
        (np.full((2, 2), np.nan), None, "NaN"),
        (np.ones((2, 2)), np.ones((3, 2)), r"shape \(2, 2\)"),
        (np.ones((2, 2)), [[0, 1], [np.inf, 0]], "init holds NaN or infinite"),
        (np.ones((2, 2)), "pca", "init must be an array of real numbers"),
        (np.ones((2, 2)), np.ones((2, 2)) * 1j, "init must be an array of real numbers"),
    ],
)
def test_bad_input_is_named(affinity, init, message):
    with pytest.raises(ValueError, match=message):
        graph_layout(affinity, init=init)


def test_a_dense_graph_keeps_the_strongest_edges_of_each_node():
    A = np.random.default_rng(0).random((200, 200))
    A = (A + A.T) * (1 - np.eye(200))
    strongest = np.sort(A, axis=1)[:, [-STRONGEST]] <= A
    springs = as_springs(A)
    assert np.array_equal(springs.toarray() > 0, strongest | strongest.T)
    assert springs.sum() == pytest.approx(200)


def test_ties_favour_no_node():
    assert np.diff(as_springs(np.ones((1000, 1000))).indptr).max() < 3 * STRONGEST


@pytest.mark.parametrize("n", [2, 17, 1000])
def test_the_tree_agrees_with_the_sum_over_all_pairs(n):
    rng = np.random.default_rng(n)
    xy = (rng.normal(size=(2, n)) + 10 * rng.integers(3, size=(2, n))).astype(np.float32)
    between = xy[:, :, None] - xy[:, None, :]
    q = 1 / (1 + (between**2).sum(axis=0)) - np.eye(n)
    exact = (q**2 * between).sum(axis=2), (q * between).sum(axis=2), q.sum(axis=1)
    for found, wanted in zip(Repulsion(n)(xy), exact, strict=True):
        assert np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)
