import csv
import io
import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import l1core
from l1core.cli import main
from l1core.data.catalogue import load

MOONS = load("moons", size=200, noise=0.5)
IDS = [f"{i:03}" for i in range(200, 0, -1)]
NAMES = [("-1", "é")[k] for k in MOONS.y]
COMMAND = [sys.executable, "-c", "import sys, l1core.cli; sys.exit(l1core.cli.main())"]


@pytest.fixture
def file(tmp_path):
    """Moons with one row in 20 labelled, and a numeric answer key that would spoil the features."""
    rows = [
        f"{IDS[i]},{x},{y},{NAMES[i] if i % 20 == 0 else ''},{MOONS.y[i]}\n"
        for i, (x, y) in enumerate(MOONS.X.tolist())
    ]
    path = tmp_path / "moons.csv"
    path.write_text("".join(["id,x,y,kind,class\n", *rows]), encoding="utf-8")
    return path


@pytest.fixture
def run(capsys):
    def run(*args):
        assert main(list(map(str, args))) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return run


def as_matrix(edges):
    matrix = np.zeros((200, 200))
    for edge in edges:
        matrix[IDS.index(edge["source"]), IDS.index(edge["target"])] = float(edge["weight"])
    return matrix


def test_graph_writes_the_librarys_graph_in_every_format(file, run):
    expected = l1core.Recipe("knn", k=4).build(MOONS.X).affinity.toarray()
    assert np.array_equal(as_matrix(run("graph", file, "--k", 4)), np.triu(expected))
    npz, graphml = file.with_suffix(".npz"), file.with_suffix(".graphml")
    assert run("graph", file, "--k", 4, "-o", npz) == run("graph", file, "--k", 4, "-o", graphml) == []
    assert np.array_equal(scipy.sparse.load_npz(npz).toarray(), expected)
    assert np.array_equal(nx.to_numpy_array(nx.read_graphml(graphml)), expected)


def test_graph_writes_the_coefficients(file, run):
    expected = l1core.Recipe(lam=0.2).build(MOONS.X).lasso.coefficients.toarray()
    assert expected.any()
    assert np.array_equal(as_matrix(run("graph", file, "--lam", 0.2, "--coefficients")), expected)


def test_graph_on_a_cluster_equals_the_local_one(file, run):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = run("graph", file, "--scheduler", cluster.scheduler_address)
    assert as_matrix(remote) == pytest.approx(as_matrix(run("graph", file)))


def test_cluster_finds_the_moons(file, run):
    rows = run("cluster", file, "--clusters", 2)
    assert [row["id"] for row in rows] == IDS
    assert list(rows[0])[-1] == "cluster"
    assert len({(row["cluster"], name) for row, name in zip(rows, NAMES, strict=True)}) == 2


def test_propagate_names_the_classes(file, run):
    rows = run("propagate", file, "--label", "kind")
    assert [(row["id"], row["prediction"]) for row in rows] == list(zip(IDS, NAMES, strict=True))


def test_rows_that_no_label_reaches_stay_blank_and_are_counted(tmp_path, capsys):
    (file := tmp_path / "line.csv").write_text("v,label\n0,a\n0.2,\n2,b\n2.2,\n500,\n500.2,\n")
    assert main(["propagate", str(file), "--k", "1"]) == 0
    out, err = capsys.readouterr()
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(out))] == ["a", "a", "b", "b", "", ""]
    assert "2 points" in err


@pytest.mark.parametrize(
    "args, cause",
    [
        ("graph absent.csv", "absent.csv: No such file"),
        ("graph moons.csv -o ./moons.csv", "is the input"),
        ("graph moons.csv -o absent/out.csv", "folder that exists"),
        ("cluster moons.csv --clusters 2 -o out.xlsx", "must end in .csv"),
        ("graph moons.csv --graph knn --lam 0.1", "--lam does not apply"),
        ("graph moons.csv --k 3 --coefficients", "only to --graph l1"),
        ("graph moons.csv --lam -1 -o out.csv", "lam"),
        ("graph moons.csv --scheduler tcp://127.0.0.1:8786", "l1core[dask]"),
        ("propagate moons.csv --label sort", "no column called 'sort'"),
        ("propagate moons.csv --label=", "No row has a label"),
        ("propagate moons.csv --label class --features x,class", "cannot also be a feature"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(file, args, cause, capsys, monkeypatch):
    monkeypatch.chdir(file.parent)
    monkeypatch.setitem(sys.modules, "distributed", None)
    before = file.read_bytes()
    assert main(args.split()) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert err.splitlines()[-1].startswith("l1core: error: ")
    assert cause in err.splitlines()[-1]
    assert [path.read_bytes() for path in file.parent.iterdir()] == [before]


def test_a_wrong_option_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["cluster", "a.csv"])
    [line] = capsys.readouterr().err.splitlines()
    assert "--clusters" in line


def test_help_loads_no_numerical_library():
    result = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "graph", "-h"], capture_output=True
    )
    assert b"--coefficients" in result.stdout
    assert b"numpy" not in result.stderr


def test_a_closed_pipe_ends_quietly(file):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "graph", file, "--k", "3"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.returncode == 141
    assert b"pipe" not in result.stderr.lower()
