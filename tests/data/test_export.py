import io
import os
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from l1core.data import export
from l1core.data.dataset import Dataset

IDS = np.array(["007", "=1+1", 'é,<"&'], dtype=object)
DATA = Dataset("", np.eye(3), np.array([0, -1, 1]), ("-1", "@b"), IDS, ("a", "b", "c"), "name")
A = scipy.sparse.csr_array([[0, 0.1, 0], [0.1, 0, 1 / 3], [0, 1 / 3, 0]])


def test_results_keep_ids_and_numbers_and_defuse_formulas():
    columns = {"+class": export.class_names(DATA.classes, DATA.y), "score": np.array([-0.5, np.nan, 2])}
    assert export.results_csv(DATA, columns).decode().splitlines() == [
        "name,'+class,score",
        "007,-1,-0.5",
        "'=1+1,,",
        '"é,<""&",\'@b,2.0',
    ]


def test_an_edge_list_has_each_edge_once_unless_directed():
    data = replace(DATA, ids=np.array(list("abc")))
    assert export.edges_csv(data, A).decode().split() == ["source,target,weight", "a,b,0.1", f"b,c,{1 / 3}"]
    assert export.edges_csv(data, -A, directed=True).decode().split()[1:3] == ["a,b,-0.1", "b,a,-0.1"]
    assert b"a (row 1),b,0.1" in export.edges_csv(replace(DATA, ids=np.array(list("aba"))), A)


def test_scipy_reads_the_npz():
    raw = export.graph_npz(DATA, A)
    assert np.array_equal(scipy.sparse.load_npz(io.BytesIO(raw)).toarray(), A.toarray())
    assert np.load(io.BytesIO(raw))["ids"].tolist() == IDS.tolist()


@pytest.mark.parametrize("directed", [False, True])
def test_networkx_reads_the_graphml(directed):
    graph = nx.read_graphml(io.BytesIO(export.graphml(DATA, A, directed=directed)))
    assert graph.is_directed() == directed
    assert np.array_equal(nx.to_numpy_array(graph), A.toarray())
    assert [name for _, name in graph.nodes("name")] == IDS.tolist()
    assert [label for _, label in graph.nodes("class")] == ["-1", None, "@b"]


def test_networkx_reads_the_positions():
    positions = [[0.5, -1], [1e-7, 0], [1 / 3, 1]]
    graph = nx.read_graphml(io.BytesIO(export.graphml(DATA, A, positions=np.array(positions))))
    assert [[node["x"], node["y"]] for node in graph.nodes.values()] == positions


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    export.write_whole(path, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"out\.csv"):
        export.write_whole(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_read_only_file_is_kept(tmp_path):
    (path := tmp_path / "out.csv").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        export.write_whole(path, b"new")
    assert path.read_bytes() == b"old"


def test_extras_follow_the_results():
    data = replace(DATA, extras=pd.DataFrame({"cluster": ["x", "=y", ""], "day": ["01", "02", "03"]}))
    assert export.results_csv(data, {"cluster": [0, 1, 0]}).decode().splitlines()[:3] == [
        "name,cluster,cluster (input),day",
        "007,0,x,01",
        "'=1+1,1,'=y,02",
    ]
