"""Categories, text, counts, images and graphs, on every page."""

import io
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from l1core.ui.server import PAGES
from tests import browser as b
from tests.app import samples
from tests.app.test_pages import faults, run_script, steps, switch, upload, visit, widget


def percent(app):
    return re.search(r"[\d.]+%", steps(app)[-1]["plots"][0]["subtitle"])[0]


@pytest.mark.parametrize("name", samples.TABLES)
def test_every_page_works_and_its_script_agrees(name, tmp_path, monkeypatch):
    (tmp_path / name).write_bytes(content := samples.TABLES[name]())
    monkeypatch.chdir(tmp_path)
    app = upload(visit(values=3, seeds=1), name, content)
    for page in PAGES:
        assert not faults(switch(app, page)), page
    for view in ("path", "pruning"):
        assert not faults(widget(switch(app, "lasso"), "view").set_value(view).run()), view
    for page in ("rls", "propagation", "clustering"):
        shown = percent(switch(app, page))
        assert shown in run_script(app), page
    widget(app, "graph").set_value("auto").run()
    assert float(percent(app)[:-1]) > 90


def test_a_graph_with_a_second_file_of_labels_is_learnt_on(page, address):
    b.visit(page, f"{address}/data?data=moons")
    b.upload(page, "edges.csv", samples.edges())
    assert b.subtitles(page)[0].startswith("90 nodes")
    assert not {"lam", "k", "scale"} & set(b.controls(page))
    page.get_by_text("Labels from a second file").click()
    labels = {"name": "labels.csv", "mimeType": "text/csv", "buffer": samples.node_labels()}
    page.locator("input[type=file]").last.set_input_files(labels)
    expect(page.locator(".legend")).to_contain_text("north")
    for title, words in (
        ("Clustering", "accuracy 100.0%"),
        ("Propagation", "% of the hidden"),
        ("Compare graphs", " edges"),
    ):
        b.open_page(page, title)
        assert b.titles(page)[0] == "Your graph"
        assert words in b.subtitles(page)[0]
    for title in ("Inside the lasso", "Laplacian RLS", "Explore"):
        b.open_page(page, title)
        expect(page.get_by_text("This page needs points")).to_be_visible()


def test_a_folder_of_images_shows_its_originals(page, address, tmp_path):
    zipfile.ZipFile(io.BytesIO(samples.pictures())).extractall(tmp_path / "blobs")
    b.visit(page, f"{address}/data?data=moons&source=upload")
    page.get_by_text("A folder of images").click()
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "blobs")
    expect(page.locator(".subtitle")).to_contain_text("90 points")
    expect(page.locator(".legend")).to_contain_text("south")
    b.open_page(page, "Inside the lasso")
    assert page.locator(".plot").last.locator("image").count() > 10


def test_a_columns_treatment_is_shown_changed_and_taken_back(page, address):
    def treatments():
        return dict(row.split("\t")[:2] for row in page.locator(".l1-table tbody tr").all_inner_texts())

    b.visit(page, f"{address}/data?data=moons")
    b.upload(page, "survey.csv", samples.survey())
    assert treatments() == {"age": "scaled", "income": "scaled", "travel": "category", "pet": "category"}
    b.choose(page, "column", "travel")
    b.choose(page, "treatment", "Scaled")
    expect(page.get_by_test_id("stAlert")).to_contain_text("travel")
    b.choose(page, "treatment", "Ignored")
    page.reload()
    b.settle(page)
    assert treatments()["travel"] == "ignored"


def test_the_app_asks_about_a_column_of_unclear_role(page, address):
    rng = np.random.default_rng(0)
    rows = "".join(
        f"{x:.2f},{y:.2f},{i % 3 + 1}\n"
        for i, (x, y) in enumerate(rng.normal(size=(60, 2)) + 9 * (np.arange(60) % 3)[:, None])
    )
    b.visit(page, f"{address}/data?data=moons&source=upload")
    file = {"name": "cars.csv", "mimeType": "text/csv", "buffer": f"a,b,origin\n{rows}".encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.get_by_text("Does the column origin hold classes")).to_be_visible()
    b.press(page, "It holds classes")
    expect(page.locator(".subtitle")).to_have_text("60 points · 2 columns · 3 classes")
