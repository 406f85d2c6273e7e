import io

import numpy as np
import pandas as pd
import pytest

from l1core import GraphClassifier, LabelPropagation, LaplacianRLS
from l1core.cli import main
from l1core.data.catalogue import load

WINE = load("wine")
TABLE = pd.DataFrame(WINE.X, columns=[f"m{j}" for j in range(13)])
NAMES = np.array(["a", "b", "c"], dtype=object)[WINE.y]
OLD, NEW = TABLE[::2], TABLE[1::2]
GIVEN = np.where(np.arange(89) % 6 == 0, NAMES[::2], "")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    OLD.assign(label=GIVEN).to_csv("old.csv", index=False)
    NEW.assign(note="x").iloc[:, ::-1].to_csv("new.csv", index=False, sep=";")

    def run(line, status=0):
        assert main(["propagate", *line.split()]) == status
        out, err = capsys.readouterr()
        return (pd.read_csv(io.StringIO(out)) if out else None), err

    return run


@pytest.mark.parametrize(
    ("option", "learner"),
    [("", GraphClassifier), ("--method propagation", LabelPropagation), ("--method rls", LaplacianRLS)],
)
def test_each_method_gives_its_estimators_classes_and_the_classifiers_chances(run, option, learner):
    model, judge = learner().fit(OLD, GIVEN), GraphClassifier().fit(OLD, GIVEN)
    for more, labels, chances in (
        ("", model.transduction_, judge.label_distributions_),
        ("--predict new.csv", model.predict(NEW), judge.predict_proba(NEW)),
    ):
        table = run(f"old.csv {option} {more}")[0]
        assert table["prediction"].tolist() == labels.tolist()
        expected = chances[labels[:, None] == judge.classes_]
        np.testing.assert_allclose(table["confidence"], expected, atol=1e-3)
    assert list(table) == ["row", "prediction", "confidence", "note"]


def test_the_rows_to_label_next_are_numbered(run):
    table, err = run("old.csv --next 4")
    rows = GraphClassifier().fit(OLD, GIVEN).label_next(4)
    assert table["label next"].dropna().sort_values().index.tolist() == rows.tolist()
    assert f"Label next: '{rows[0] + 1}'" in err


def test_a_wrong_label_is_named(run):
    TABLE.assign(label=["c", *NAMES[1:]]).to_csv("all.csv", index=False)
    table, err = run("all.csv --doubt --baseline")
    assert (table["doubt"].idxmax(), table["alternative"][0], table["prediction"][0]) == (0, "a", "c")
    assert "may be wrong (see --doubt): '1'" in err
    assert "Cross-validated on the 178 labels. Without a graph, logistic regression" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("old.csv --predict new.csv --next 3", "without --predict"),
        ("old.csv --predict new.csv --output new.csv", "is the input"),
        ("old.csv --predict edges.csv", "lacks columns"),
        ("edges.csv --metadata known.csv --predict new.csv", "is a graph"),
        ("edges.csv --metadata known.csv --method rls", "needs features"),
        ("edges.csv --metadata known.csv --baseline", "needs a table"),
    ],
)
def test_what_cannot_be_done_is_refused(run, tmp_path, line, message):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,d\n")
    (tmp_path / "known.csv").write_text("id,label\na,x\nd,y\n")
    assert message in run(line, status=1)[1]
