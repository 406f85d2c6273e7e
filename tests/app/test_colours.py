"""What the points are coloured by, and what is read and found in their rows."""

import numpy as np
import pytest

from l1core import Recipe
from l1core.data.catalogue import load
from l1core.data.cells import cells_of, rows_holding
from l1core.data.reader import read_dataset
from l1core.figures.colouring import by_column
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.ui import colours, rows
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS
from tests.app import samples
from tests.app.test_pages import faults, own, switch, upload, visit, widget


def colours_of(colour, **settings):
    scene = Scene(DEFAULTS | {"data": "iris", "colour": colour} | settings)
    return colours.colourings(scene, [scene.graph("knn"), scene.graph("epsilon")])


def test_degrees_share_one_scale_and_errors_are_propagations():
    iris = load("iris")
    graphs = [Recipe(kind).build(iris.X) for kind in ("knn", "epsilon")]
    for graph, colouring in zip(graphs, colours_of("degree"), strict=True):
        top = float(colouring.keys[-1].text)
        assert colouring.marker["color"] * top == pytest.approx(np.diff(graph.affinity.indptr))
    given = draw_labels(iris.y, 3, 0)
    wrong = propagate(graphs[0], given).labels != iris.y
    assert wrong.any()
    assert np.array_equal(
        colours_of("error")[0].marker["color"], np.where(given < 0, wrong, np.nan), equal_nan=True
    )


def test_a_column_gets_a_scale_or_categories():
    numbers = by_column("x", np.r_[np.arange(200.0), 1e9, np.nan])
    assert numbers.marker["color"][100] == pytest.approx(0.5, abs=0.01)
    assert numbers.keys[-1].text == "blank"
    assert [key.text for key in by_column("pet", ["cat", "", "dog", "dog"]).keys] == [
        "pet:",
        "dog",
        "cat",
        "blank",
    ]
    assert [key.text for key in by_column("year", [2021.0, 2020.0]).keys] == ["year:", "2020", "2021"]
    dates = by_column("day", [f"2020-01-{day:02}" for day in range(21, 0, -1)])
    assert (dates.marker["color"][5], dates.keys[3].text) == (0.75, "2020-01-11")
    assert colours_of("feature-9") == [None, None]


@pytest.mark.parametrize("name", [*samples.TABLES, "edges.csv"])
def test_every_kind_of_data_takes_every_colour_and_describes_its_rows(name):
    app = switch(upload(visit(), name, samples.TABLES.get(name, samples.edges)()), "compare")
    tab = app.session_state["tab"]
    for colour in ("given", "degree", "cluster", "confidence", "error", "feature-1", "feature-3", "other-1"):
        tab.settings = tab.settings | {"colour": colour}
        assert not faults(app.run())
    widget(app, "find").set_value(tab.rows.data.ids[4]).run()
    assert not faults(app) and tab.visitor.get("selection", own(app).rows_key).rows.tolist() == [4]
    assert tab.rows.data.ids[4].encode() in rows.answer(tab.rows.name, "4").body
    assert {rows.answer(name, part).body for name, part in ((tab.rows.name, "90"), ("0" * 32, "4"))} == {
        b"null"
    }


def test_cells_and_search():
    data = read_dataset(
        b"id,a,b,pet,label\nx1,1.5,2,Cat,u\nx10,3,4,dog,v\nx11,5,6,dog,v\nx12,5,7,C\xc3\xa2t (old),u\n"
    )
    assert cells_of(data, [1], 9) == [[("a", "3"), ("b", "4"), ("pet", "dog")]]
    found = {words: rows_holding(data, words).tolist() for words in ("X1", "x", "cat", "(", "v", "owl")}
    assert found == {"X1": [0], "x": [0, 1, 2, 3], "cat": [0, 3], "(": [3], "v": [1, 2], "owl": []}
