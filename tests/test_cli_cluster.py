import csv
import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from l1core.cli import main
from tests.learn.test_clusters import GROUP, animals


@pytest.fixture
def run(capsys):
    def run(*args, status=0):
        assert main(["cluster", *map(str, args)]) == status
        out, err = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(out))), err

    return run


@pytest.fixture
def file(tmp_path):
    animals().assign(id=[f"bird{i}" for i in range(180)]).to_csv(tmp_path / "birds.csv", index=False)
    return tmp_path / "birds.csv"


def test_the_count_is_found_and_the_others_are_shown(file, run):
    rows, notes = run(file, "--label", "")
    assert [int(row["cluster"]) for row in rows] == GROUP.tolist()
    assert "The choice is 3 clusters" in notes and "stability" in notes and "most typical" not in notes
    assert "stability" not in run(file, "--label", "", "--clusters", 2)[1]


def test_descriptions_use_the_files_names(file, run):
    notes = run(file, "--label", "", "--describe")[1]
    assert "Cluster 2: 60 rows" in notes and "island = Torgersen" in notes and "most typical: bird" in notes


def test_a_year_that_decides_the_clusters_draws_a_warning(tmp_path, run):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(180, 2)), columns=["a", "b"])
    table.assign(year=2000 + 10 * GROUP).to_csv(tmp_path / "years.csv", index=False)
    assert (
        "follow 'year' alone"
        in run(tmp_path / "years.csv", "--label", "", "--clusters", 3, "--scale", "none")[1]
    )


def test_another_files_rows_are_placed_by_column_name(file, tmp_path, run):
    animals(1).iloc[:7, ::-1].assign(seen="today").to_csv(other := tmp_path / "new.csv", index=False)
    rows = run(file, "--label", "", "--predict", other)[0]
    assert [(int(row["cluster"]), row["seen"]) for row in rows] == [(g, "today") for g in GROUP[:7]]
    animals(1).drop(columns="bill").to_csv(other, index=False)
    assert "'bill'" in run(file, "--label", "", "--predict", other, status=1)[1]


def test_a_new_row_that_no_edge_reaches_is_blank(tmp_path, run):
    (file := tmp_path / "line.csv").write_text("v\n" + "".join(f"{v}.5\n" for v in np.r_[0:20, 100:120]))
    (other := tmp_path / "new.csv").write_text("v\n104.1\n9000.5\n")
    rows, notes = run(file, "--graph", "epsilon", "--predict", other)
    assert [row["cluster"] for row in rows] == ["1", ""] and "No edge reaches 1 new row" in notes


def test_the_users_own_graph_is_counted_and_described(tmp_path, run):
    nx.write_edgelist(nx.ring_of_cliques(4, 8), edges := tmp_path / "edges.txt", data=False)
    rows, notes = run(edges, "--describe")
    assert len({row["cluster"] for row in rows}) == 4 and notes.count("8 rows\n  most typical") == 4
