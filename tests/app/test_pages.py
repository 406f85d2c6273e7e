"""Every page, run without a browser."""

import contextlib
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from l1core import LaplacianRLS, Recipe
from l1core.data.catalogue import SHAPES, TABLES, load
from l1core.learn.labels import draw_labels
from l1core.ui import sweeps
from l1core.ui.lessons import lesson_files, read_lesson
from l1core.ui.links import read_link, write_link
from l1core.ui.scene import Scene
from l1core.ui.server import PAGES
from l1core.ui.settings import DEFAULTS, SETTINGS
from l1core.ui.text import literal
from tests.app import samples

TABLE = "name;a;b;kind\n" + "".join(
    f"p{i};{i % 2 * 9 + i / 50:.2f};{i * 7 % 5},5;{['*x*', '<b>y', '', ''][i % 4]}\n".replace(".", ",")
    for i in range(40)
)


def visit(page="compare", **query):
    app = AppTest.from_file(Path(__file__).with_name("entry.py"), default_timeout=300)
    app.query_params.update({name: str(value) for name, value in query.items()})
    if "v" not in query:
        app.query_params.setdefault("data", "moons")
    app.run()
    return app if page == "compare" else switch(app, page)


def switch(app, page):
    return app.switch_page(f"../../pages/{page}.py").run()


def steps(app):
    charts = (
        part.proto for part in app.main.get("bidi_component") if part.proto.component_name == "l1core_stage"
    )
    return json.loads(next(charts).json)["steps"]


def faults(app):
    return [element.value for element in (*app.exception, *app.error)]


def widget(app, name):
    return next(element for element in app if str(getattr(element, "key", "")).startswith(f"{name}-"))


def upload(app, name, text):
    widget(switch(app, "data"), "source").set_value("upload").run()
    return (
        app.file_uploader[0]
        .set_value((name, text if isinstance(text, bytes) else text.encode(), "text/csv"))
        .run()
    )


def own(app):
    tab = app.session_state["tab"]
    return tab.visitor.own(tab.settings["file"])


def run_script(app):
    app.session_state["export"] = True
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        exec(app.run().code[0].value, {})
    return printed.getvalue()


def edge_counts(app):
    """The second column of the comparison's table."""
    return re.findall(
        r"<tr><td>[^<]*</td><td>([\d,]+)</td>", "".join(part.proto.body for part in app.get("html"))
    )


@pytest.mark.parametrize("data", [*SHAPES, *TABLES])
def test_every_page_works_on_every_data_set(data):
    app = visit(data=data, size=150, values=3, seeds=1, versus="knn")
    for page in PAGES:
        assert not faults(switch(app, page)), page
        assert page == "lessons" or steps(app)[0]["plots"]


ENDS = [
    {"lam": 1.0, "sigma_factor": 0.05, "k": 1, "epsilon": 1e-9, "per_class": 1, "ridge": 10.0, "rank": 1},
    {
        "lam": 0.01,
        "sigma_factor": 4.0,
        "k": 100,
        "epsilon": 1e9,
        "per_class": 50,
        "clusters": 50,
        "rank": 200,
    },
    {"size": 10, "noise": 0.0, "outliers": 0.5, "per_class": 0, "kernel": "linear", "match": 1, "point": 999},
    {"width": "global", "sigma": 1e-9, "graph": "full", "versus": "dot", "left": "full", "method": "poisson"},
    {
        "graph": "auto",
        "boundary": "gaussian",
        "start": "first",
        "method": "transposed",
        "only": 1,
        "point": 3,
    },
]


@pytest.mark.parametrize("data", ["moons", "rings", "digits"])
@pytest.mark.parametrize("ends", ENDS)
def test_the_ends_of_the_ranges_give_a_result(data, ends):
    app = visit(**{"data": data, "size": 60, "versus": "epsilon"} | ends)
    assert [w.value for w in app.warning if "There is no point" not in w.value] == []
    for page in ("compare", "data", "clustering", "rls", "propagation", "lasso"):
        assert not faults(switch(app, page)), page
    for view in ("path", "pruning"):
        assert not faults(widget(app, "view").set_value(view).run()), view


@pytest.mark.parametrize("data", [*SHAPES, *TABLES])
@pytest.mark.parametrize(
    "settings", [{}, {"lam": 0.1, "kernel": "linear"}, {"kernel": "gaussian", "scale": "auto"}]
)
def test_the_app_resolves_auto_as_the_library_does(data, settings):
    X, app = load(data, size=150).X, visit(data=data, size=150, **settings)
    graph = Recipe("l1", **settings).build(X)
    assert edge_counts(app)[0] == f"{graph.n_edges:,}"
    assert (widget(app, "lam").value, widget(app, "l2").value) == (graph.recipe.lam, graph.recipe.l2)
    if not settings:
        assert widget(app, "epsilon").value == Recipe("epsilon").resolve(X).epsilon


def test_the_apps_ridge_is_the_librarys_on_clouds_far_from_the_origin():
    data = load("clouds", size=100)
    X, rows = data.X + 500, zip(data.X + 500, data.y, strict=True)
    app = upload(visit(), "far.csv", "a,b,label\n" + "".join(f"{a},{b},c{c}\n" for (a, b), c in rows))
    given = draw_labels(data.y, 3)
    right = (LaplacianRLS("l1").fit(X, given).transduction_ == data.y)[given < 0].mean()
    assert right > 0.95
    assert steps(switch(app, "rls"))[-1]["plots"][0]["subtitle"].startswith(f"{right:.1%}")


def test_a_kind_of_graph_that_is_registered_reaches_every_page(tmp_path):
    extending = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
    (tmp_path / "shared_kind.py").write_text(re.search(r"```python\n(.*?)```", extending, re.S)[1])
    check = f"""
import sys
sys.path.append({str(tmp_path)!r})
import shared_kind
from tests.app.test_pages import PAGES, faults, steps, switch, visit
app = visit(left="shared", graph="shared", size=60, values=3)
assert not [page for page in PAGES if faults(switch(app, page))]
print(*(steps(switch(app, page))[-1]["plots"][0]["title"] for page in ("compare", "rls")), sep=", ")
"""
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", check], encoding="utf-8")
    assert printed == "Shared neighbours · k = 10, Shared neighbours · k = 10\n"


def test_a_degenerate_graph_is_diagnosed_in_words():
    l1, _, epsilon = steps(visit(lam=1.0, epsilon=99))[0]["plots"]
    assert l1["warning"] == "λ is so large that 400 points have no edge."
    assert epsilon["warning"] == "ε is so large that 100% of all pairs are joined."


def test_matching_brings_the_edge_counts_together():
    counts = [int(count.replace(",", "")) for count in edge_counts(visit(data="blobs", match=1))]
    assert counts[2] == counts[0]
    assert counts[1] == pytest.approx(counts[0], rel=0.1)


@pytest.mark.parametrize("name", lesson_files())
def test_a_lesson_starts_with_one_click(name):
    app = visit("lessons").button(key=name).click().run()
    assert not faults(app)
    assert app.header[0].value == read_lesson(lesson_files()[name]).question


def test_presenting_keeps_only_the_lessons_controls():
    app = visit(lesson="2-epsilon", data="blobs", present=1)
    assert [slider.label for slider in app.select_slider] == ["ε · radius (auto)"]
    assert not app.selectbox


def test_a_link_holds_every_setting_and_names_what_it_cannot_restore():
    settings = DEFAULTS | {"lam": 0.123456789, "clicks": ((3, 1), (7, -1)), "cross": False, "data": "iris"}
    query = write_link(settings, everything=True)
    assert set(query) == {"v", *SETTINGS}
    assert read_link(query) == (settings, [])
    assert "lam=nan, k=0, colour=red" in visit(lam="nan", k=0, colour="red").warning[0].value
    assert "cannot carry uploaded" in visit(data="upload").warning[0].value


def test_a_version_1_link_keeps_its_meaning():
    app = visit("propagation", v=1, data="clouds", size=50, graph="knn", k=4, per_class=0, clicks="0~0_49~1")
    last = steps(app)[-1]
    assert last["plots"][0]["title"] == "kNN · k = 4"
    assert "l = 2 and u = 48" in last["formula"]


def test_an_upload_survives_pages_and_failures_and_stays_private():
    app = upload(visit(values=3), "mine.csv", TABLE)
    data = own(app).data
    assert (data.X.shape, data.classes, data.ids[3]) == ((40, 2), ("*x*", "<b>y"), "p3")
    for page in PAGES:
        assert not faults(switch(app, page)), page
    upload(app, "bad.csv", "a,b\n1,2\n3,oops\n4,5\n6,7\n")
    assert "oops" in app.error[0].value
    assert own(app).data is data
    assert "Your file" not in widget(visit(), "data").options


def test_every_page_says_that_a_large_file_is_sampled():
    app = upload(
        visit(limit=100), "long.csv", "a,b\n" + "".join(f"{i % 7 / 3},{i / 3}\n" for i in range(130))
    )
    assert "a random 100 of the 130 rows" in switch(app, "clustering").sidebar.get("html")[0].proto.body


def test_clicked_labels_outlast_other_columns_and_a_visit_to_other_data():
    app = upload(visit(), "mine.csv", TABLE)
    app.session_state["tab"].visitor.set_labels(own(app), {2: "*x*"})
    widget(app, "file_features").unselect("b").run()
    widget(app, "file_id").set_value("").run()
    assert own(app).data.features == ("a",)
    for data, given in (("moons", 6), ("upload", 21)):
        widget(switch(app, "propagation"), "data").set_value(data).run()
        assert f"l = {given} " in steps(app)[-1]["formula"]


def test_the_clicks_of_a_version_1_link_keep_their_points():
    ids = load("iris", size=30, seed=4).ids
    settings, _ = read_link({"v": "1", "data": "iris", "size": "30", "seed": "4", "clicks": "2~1_29~0"})
    assert settings["clicks"] == ((int(ids[2]) - 1, 1), (int(ids[29]) - 1, 0))
    assert Scene(settings).clicks == {2: 1, 29: 0}
    app = upload(visit(v=1, data="upload", clicks="2~1", k=4), "mine.csv", TABLE)
    assert app.session_state["tab"].visitor.labels(own(app)) == {2: "<b>y"}
    assert widget(app, "k").value == 4


def test_a_file_without_labels_can_be_clustered_and_swept():
    X = np.random.default_rng(0).normal(size=(150, 2)) + 12 * (np.arange(150) % 3)[:, None]
    app = upload(visit(values=3), "plain.csv", "".join(f"{a},{b}\n" for a, b in X))
    assert steps(switch(app, "clustering"))[-1]["plots"][0]["subtitle"] == "3 clusters"
    assert "label-free" in switch(app, "explore").success[0].value
    assert steps(switch(app, "rls"))[0]["plots"][0]["title"] == "No point has a label yet"


@pytest.mark.parametrize("page", ["clustering", "propagation", "rls"])
def test_the_script_prints_the_accuracy_on_the_screen(page):
    app = visit(page, data="wine", noise=0.5, lam=0.2, versus="knn", clicks="5~2", per_class=2)
    shown = [re.search(r"[\d.]+%", plot["subtitle"])[0] for plot in steps(app)[-1]["plots"][:2]]
    assert "100.0%" not in shown
    assert re.findall(r"[\d.]+%", run_script(app)) == shown


def test_the_script_of_a_noise_sweep_runs_without_labels(tmp_path, monkeypatch):
    (tmp_path / "bare.csv").write_text(
        table := "mass\n" + "".join(f"{i % 2 * 9 + i / 70}\n" for i in range(40))
    )
    monkeypatch.chdir(tmp_path)
    app = switch(upload(visit(sweep="noise", values=3, seeds=1), "bare.csv", table), "explore")
    assert run_script(app).strip() == app.success[0].value


def test_an_empty_row_is_said_to_be_empty_on_the_lasso_page():
    app = upload(visit(view="path"), "texts.csv", samples.texts() + b",north\n")
    assert "This row is empty" in widget(switch(app, "lasso"), "point").set_value(91).run().info[0].value


def test_the_scripts_of_an_upload_and_a_sweep_reproduce_them(tmp_path, monkeypatch):
    (tmp_path / "mine.csv").write_text(TABLE)
    monkeypatch.chdir(tmp_path)
    app = switch(upload(visit(), "mine.csv", TABLE), "compare")
    assert re.findall(r"([\d,]+) edges", run_script(app)) == edge_counts(app)
    app = visit("explore", size=100, sweep="noise", values=3, seeds=2)
    assert run_script(app).strip() == app.success[0].value


@pytest.mark.parametrize(
    "text", ["![x](http://a/b)", "www.a.org", "a -> b", "**b**", "$x$", "`c`", ":red[x]", "# h"]
)
def test_markdown_in_a_users_text_is_fenced(text):
    assert re.fullmatch(rf"(`+) {re.escape(text)} \1", literal(text))


def test_epsilon_is_swept_between_an_empty_and_a_full_graph_in_many_dimensions():
    X = np.random.default_rng(0).normal(size=(1500, 300))
    table = "\n".join(",".join(f"{value:.2f}" for value in x) + f",c{i % 2}" for i, x in enumerate(X))
    app = visit(left="epsilon", middle="epsilon", right="epsilon", seeds=1)
    upload(app, "wide.csv", ",".join(f"x{j}" for j in range(300)) + f",label\n{table}")
    assert "accuracy" in switch(app, "explore").success[0].value
    trials, _ = sweeps.so_far(*sweeps.plan(Scene(app.session_state["tab"].settings, own(app)))[:2])
    degrees = [2 * trial.edges / len(X) for trial in trials if trial.edges]
    assert len(degrees) == 7
    assert 0.5 < min(degrees) < 2
    assert 100 < max(degrees) < 300
