import csv
import io
import os
import re
import subprocess
import sys
from unittest.mock import Mock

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
    assert list(rows[0]) == ["id", "label", "cluster", "kind"]
    assert len({(row["cluster"], name) for row, name in zip(rows, NAMES, strict=True)}) == 2


@pytest.mark.parametrize("command", ["cluster", "propagate"])
def test_positions_are_the_librarys_and_keep_a_column_of_their_name(file, run, command):
    file.write_text(file.read_text(encoding="utf-8").replace("class", "position x"), encoding="utf-8")
    rows = run(command, file, "--k", 8, "--label", "kind", "--features", "x,y", "--positions")
    graph = l1core.Recipe("knn", k=8).build(MOONS.X)
    expected = l1core.graph_layout(graph.affinity, init=graph.points)
    assert [[float(row["position x"]), float(row["position y"])] for row in rows] == expected.tolist()
    assert [int(row["position x (input)"]) for row in rows] == MOONS.y.tolist()


def test_propagate_names_the_classes(file, run):
    rows = run("propagate", file, "--label", "kind")
    assert [(row["id"], row["prediction"]) for row in rows] == list(zip(IDS, NAMES, strict=True))


def test_rows_that_no_label_reaches_stay_blank_and_are_counted(tmp_path, capsys):
    (file := tmp_path / "line.csv").write_text("v,label\n0,a\n0.2,\n2,b\n2.2,\n500,\n500.2,\n")
    assert main(["propagate", str(file), "--k", "1", "--method", "propagation"]) == 0
    out, err = capsys.readouterr()
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(out))] == ["a", "a", "b", "b", "", ""]
    assert "2 points" in err


@pytest.mark.parametrize(
    "args, cause",
    [
        ("graph absent.csv", "absent.csv: No such file"),
        ("graph moons.csv -o ./moons.csv", "is the input"),
        ("cluster moons.csv --positions --predict moons.csv", "without --predict"),
        ("graph moons.csv --as-graph", "is no graph"),
        ("propagate moons.csv --label x", "'x' holds measurements"),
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
        main(["cluster", "a.csv", "--clusters", "many"])
    [line] = capsys.readouterr().err.splitlines()
    assert "--clusters" in line


@pytest.fixture
def serve(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    monkeypatch.setitem(sys.modules, "l1core.ui.server", server := Mock())
    return server.serve


@pytest.mark.parametrize(
    "args, name",
    [
        ("--port 9", None),
        ("moons.csv --port 9", "moons.csv"),
        ("--port 9 moons.csv", "moons.csv"),
        (". --port 9", ""),
    ],
)
def test_the_app_opens_the_file_or_folder(serve, file, args, name):
    assert main(args.split()) == 0
    serve.assert_called_once_with("127.0.0.1", 9, None, file=None if name is None else file.parent / name)


@pytest.mark.parametrize(
    "args, cause",
    [
        ("absent.csv", "no file, folder or command called 'absent.csv' ("),
        ("clustr moons.csv --k 3", "did you mean 'cluster'?"),
        ("--port 9 cluster moons.csv", "must come before"),
        ("moons.csv --clusters 2", "unrecognized arguments: --clusters"),
    ],
)
def test_a_mistake_starts_no_server(serve, args, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(args.split())
    assert cause in capsys.readouterr().err
    serve.assert_not_called()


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


def test_other_columns_follow_the_result(file, run):
    rows = run("propagate", file, "--label", "kind")
    assert list(rows[0]) == ["id", "label", "prediction", "confidence", "class"]
    assert [int(row["class"]) for row in rows] == MOONS.y.tolist()


def test_the_users_own_graph_is_clustered_labelled_and_converted(tmp_path, run, capsys):
    edges, known, graphml = (tmp_path / name for name in ("edges.txt", "known.csv", "out.graphml"))
    nx.write_edgelist(graph := nx.barbell_graph(6, 0), edges, data=False)
    known.write_text("node,side\n11,right\n0,left\n3,todo\n")
    clusters = [row["cluster"] for row in run("cluster", edges, "--clusters", 2)]
    assert clusters == [clusters[0]] * 6 + [clusters[-1]] * 6 != clusters[::-1]
    rows = run("propagate", edges, "--metadata", known, "--unlabelled", "todo")
    assert [row["prediction"] for row in rows] == ["left"] * 6 + ["right"] * 6
    run("graph", edges, "-o", graphml)
    assert np.array_equal(nx.to_numpy_array(nx.read_graphml(graphml)), nx.to_numpy_array(graph))
    assert "position y" in run("cluster", edges, "--positions")[0]
    assert len(run("cluster", edges, "--clusters", 2, "--as-table")) == len(graph.edges)
    for options, cause in (
        (["--k", "3"], "--k does not apply"),
        (["--metadata", known, "-o", known], "is the input"),
    ):
        assert main(["graph", str(edges), *map(str, options)]) == 1
        assert cause in capsys.readouterr().err


def test_an_unclear_role_stops_the_command_until_it_is_settled(tmp_path, run, capsys):
    rows = [f"{x},{y},{i % 3}\n" for i, (x, y) in enumerate(MOONS.X.tolist())]
    (file := tmp_path / "a.csv").write_text("".join(["u,v,origin\n", *rows]))
    assert main(["cluster", str(file), "--clusters", "2"]) == 1
    assert "--label 'origin'" in capsys.readouterr().err
    assert list(run("cluster", file, "--clusters", 2, "--label", "")[0]) == ["row", "cluster"]


def test_the_preparation_can_be_overruled(run, tmp_path, capsys):
    """The size alone parts the rows in one way, and the colour alone in another."""
    file = tmp_path / "mixed.csv"
    rows = [f"{i // 20 * 50 + i / 100},{'ab'[i % 2]},{i % 3 / 10 + 1}" for i in range(40)]
    file.write_text("\n".join(["size,colour,mass", *rows]))
    options = "cluster", file, "--clusters", 2, "--label", "", "--treat", "mass=ignored"
    for ignored, expected in (("colour", np.arange(40) // 20), ("size", np.arange(40) % 2)):
        found = run(*options, "--treat", f"{ignored}=ignored")
        assert [row["cluster"] == found[0]["cluster"] for row in found] == (expected == 0).tolist()
    assert main(["graph", str(file), "--k", "3", "--metric", "cosine"]) == 0
    assert "metric='cosine'" in capsys.readouterr().err
    assert main(["graph", str(file), "--treat", "weight=text"]) == 1
    assert "'weight', which is not a feature" in capsys.readouterr().err


def test_a_node_that_no_label_reaches_counts_as_wrong_in_the_estimate(tmp_path, capsys):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nc,d\ne,f\n")
    (tmp_path / "known.csv").write_text("id,label\na,x\nc,y\n")
    assert main(["propagate", str(tmp_path / "edges.csv"), "--metadata", str(tmp_path / "known.csv")]) == 0
    assert 25 <= int(re.search(r"About (\d+)%", capsys.readouterr().err)[1]) <= 50


def in_shell(script, file):
    command = [*COMMAND, "graph", file, "--k", "9"]
    return subprocess.run(
        ["sh", "-c", script, "sh", *command], capture_output=True, text=True, cwd=file.parent
    )


@pytest.mark.parametrize(
    "script",
    [
        'ulimit -f 8; PYTHONUNBUFFERED=1 "$@" > out.csv',
        'ulimit -f 8; PYTHONUNBUFFERED= "$@" > out.csv',
        '"$@" >&-',
    ],
)
def test_output_that_is_not_written_whole_is_an_error(file, script):
    result = in_shell(script, file)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("l1core: error: standard output: ")


def test_a_closed_standard_error_changes_no_result(file):
    result = in_shell('"$@" 2>&-', file)
    assert (result.returncode, result.stdout) == (0, in_shell('"$@"', file).stdout)
    assert result.stdout.startswith("source,target,weight\n")


@pytest.mark.parametrize("command", ["graph", "cluster", "propagate"])
def test_a_command_does_not_wait_for_scikit_learn(file, command):
    result = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], command, file, "--label", "kind"], capture_output=True
    )
    assert result.returncode == 0
    assert b"sklearn" not in result.stderr
