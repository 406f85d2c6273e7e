import gzip
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from l1core.data import export
from l1core.data.reader import read_dataset

CLUB = nx.karate_club_graph()
A = nx.to_numpy_array(CLUB)
EDGES = list(CLUB.edges(data="weight"))


def saved(save, *args, **kwargs):
    file = io.BytesIO()
    save(file, *args, **kwargs)
    return file.getvalue()


def written(write, **options):
    return saved(lambda file: write(CLUB, file, **options))


def listed(line, head=""):
    return (head + "".join(line.format(*edge) + "\n" for edge in EDGES)).encode()


WEIGHTED = {
    "header.csv": listed("{},{},{}", "source,target,weight\n"),
    "gephi.csv": listed("{},{},Undirected,7,{}", "Source,Target,Type,Id,Weight\n"),
    "bare.txt": listed("{} {} {}"),
    "both ways.tsv": listed("{0}\t{1}\t{2}\n{1}\t{0}\t{2}"),
    "out.konect": listed("{} {} {} 1200000000", "% sym posweighted\n% 78 34 34\n"),
    "networkx.edgelist": written(nx.write_edgelist),
    "club.gml": written(nx.write_gml),
    "club.graphml": written(nx.write_graphml),
    "club.gexf": written(nx.write_gexf),
    "club.net": listed("{} {} {}", "*Vertices 34\n" + "".join(f'{i} "{i}"\n' for i in CLUB) + "*Edges\n"),
    "club.mtx": saved(scipy.io.mmwrite, scipy.sparse.coo_array(A)),
    "triangle.npz": saved(scipy.sparse.save_npz, scipy.sparse.csr_array(np.triu(A))),
    "club.mat": saved(scipy.io.savemat, {"network": scipy.sparse.csc_array(A)}),
    "adjacency.csv": pd.DataFrame(A).to_csv().encode(),
    "adjacency.npy": saved(np.save, A),
}
UNWEIGHTED = {
    "snap.txt.gz": gzip.compress(
        listed("{}\t{}", "# Undirected graph\n# Nodes: 34\n# FromNodeId\tToNodeId\n")
    ),
    "bare.txt": listed("{} {}"),
    "pairs.csv": listed("{},{}", "node_1,node_2\n"),
    "times.txt": listed("{} {} 1200000000"),
    "loops.edges": listed("{0} {1}\n{0} {0}"),
}


@pytest.mark.parametrize("name", WEIGHTED)
def test_every_format_gives_the_same_graph(name):
    data = read_dataset(WEIGHTED[name], name)
    assert data.X is None
    assert isinstance(data.affinity, scipy.sparse.csr_array)
    assert np.array_equal(data.affinity.toarray(), A)


@pytest.mark.parametrize("name", UNWEIGHTED)
def test_an_edge_without_a_weight_has_weight_one(name):
    data = read_dataset(UNWEIGHTED[name], name)
    assert np.array_equal(data.affinity.toarray(), A > 0)
    assert data.ids.tolist() == list(map(str, CLUB))


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_nodes_may_have_names(separator):
    data = read_dataset(listed(f"n{{}}{separator}n{{}}"))
    assert np.array_equal(
        data.affinity.toarray(), nx.to_numpy_array(CLUB, [int(i[1:]) for i in data.ids]) > 0
    )


def test_a_node_attribute_is_the_label():
    data = read_dataset(WEIGHTED["club.gml"], "club.gml")
    assert export.class_names(data.classes, data.y).tolist() == [club for _, club in CLUB.nodes("club")]


def test_gml_may_repeat_an_edge():
    nodes = "".join(f'node [ id {i} label "{name}" ]\n' for i, name in enumerate("abc"))
    edges = "edge [ source 0 target 1 ]\nedge [ source 1 target 0 ]\nedge [ source 1 target 2 value 5 ]\n"
    data = read_dataset(f'Creator "me"\ngraph\n[\n{nodes}{edges}]\n'.encode(), "a.gml")
    assert (data.ids.tolist(), data.affinity.toarray().tolist()) == (
        list("abc"),
        [[0, 2, 0], [2, 0, 5], [0, 5, 0]],
    )


@pytest.mark.parametrize(
    "name, write", [("a.csv", export.edges_csv), ("a.npz", export.graph_npz), ("a.graphml", export.graphml)]
)
def test_our_exports_come_back(name, write):
    data = read_dataset(listed("n{},n{},{}"))
    back = read_dataset(write(data, data.affinity), name)
    order = [back.ids.tolist().index(node) for node in data.ids]
    assert np.array_equal(back.affinity.toarray()[np.ix_(order, order)], data.affinity.toarray())


def test_a_directed_matrix_is_known_by_its_names():
    data = read_dataset(b",a,b,c\na,0,2,0\nb,4,0,0\nc,0,2,0\n")
    assert (data.ids.tolist(), data.affinity.toarray().tolist()) == (
        list("abc"),
        [[0, 3, 0], [3, 0, 1], [0, 1, 0]],
    )


def test_the_two_directions_are_averaged():
    data = read_dataset(b"source,target,weight\na,b,1\nb,a,3\nb,c,1\nc,d,1\n")
    directed = np.array([[0, 1, 0, 0], [3, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0]])
    assert np.array_equal(data.affinity.toarray(), (directed + directed.T) / 2)
    assert "averaging the two directions" in " ".join(data.notes)


@pytest.mark.parametrize(
    "row, message",
    [("b,c,-2", "from b to c has weight -2"), ("b,c,", "Line 3.*weight"), ("b,,1", "Line 3.*no node")],
)
def test_a_bad_edge_is_named(row, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(f"source,target,weight\na,b,1\n{row}\nc,a,1\n".encode())


@pytest.mark.parametrize("seed", range(10))
def test_points_in_whole_numbers_are_no_edge_list(seed):
    rng = np.random.default_rng(seed)
    lattice = np.argwhere(np.ones((9, 9)))
    for points in (rng.integers(0, 50, (300, 2)), rng.integers(0, 10**5, (300, 3)), lattice):
        assert np.array_equal(read_dataset(saved(np.savetxt, points, "%d")).X, points)


def test_a_table_may_have_a_source_and_a_target():
    data = read_dataset(b"source,a,b,target\nweb,1.5,2,0\nshop,3,4,1\nweb,5,7,1\nshop,2,9,0\n")
    assert (data.features, data.y.tolist()) == (("source", "a", "b"), [0, 1, 1, 0])


def test_the_user_may_overrule_the_reader():
    assert read_dataset(WEIGHTED["club.mtx"], as_graph=False).X.shape == (34, 34)
    assert read_dataset(listed("{},{}", "u,v\n")).affinity is None
    assert np.array_equal(read_dataset(listed("{},{}", "u,v\n"), as_graph=True).affinity.toarray(), A > 0)
    with pytest.raises(ValueError, match="is no graph"):
        read_dataset(b"u,v\n1.5,2\n3,4\n5,7\n", as_graph=True)


@pytest.mark.parametrize(
    "labels", [b"node,side\n33,b\n0,a\n5,a\n", b"33 b\n0 a\n5 a\n", b"33\t1\n0\t0\n5\t0\n"]
)
def test_labels_are_matched_by_node_name(labels):
    data = read_dataset(WEIGHTED["bare.txt"], metadata=labels)
    assert {i: k for i, k in enumerate(data.y.tolist()) if k >= 0} == {0: 0, 5: 0, 33: 1}


def test_a_described_node_without_edges_is_kept():
    data = read_dataset(b"from,to\na,b\nb,c\n", metadata=b"c,x\nz,y\na,x\nb,y\n")
    assert (data.ids.tolist(), data.y.tolist()) == (list("abcz"), [0, 1, 0, 1])
    assert data.affinity.sum(axis=1).tolist() == [1, 2, 1, 0]


@pytest.mark.parametrize(
    "labels, message",
    [(b"node,side\np,a\nq,b\n", "names the graph's nodes"), (b"0,a\n1,b\n2,b\n0,b\n", "Lines 1 and 4")],
)
def test_labels_that_do_not_fit_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(WEIGHTED["bare.txt"], metadata=labels)


def test_a_sample_of_a_graph_keeps_the_edges_among_its_nodes():
    sample = read_dataset(WEIGHTED["bare.txt"]).sample(12)
    assert np.array_equal(sample.affinity.toarray(), nx.to_numpy_array(CLUB, list(map(int, sample.ids))))
