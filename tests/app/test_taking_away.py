"""Saved pages, project files, and starting the app on a file."""

import io
import json
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from l1core.ui.files import zipped
from l1core.ui.project import Project, read_project, write_project
from l1core.ui.server import PAGES
from tests import browser as b
from tests.app import samples
from tests.app.test_pages import faults, own, steps, upload, visit
from tests.app.test_pictures import MARKUP, TABLE

SAMPLE = Path(__file__).with_name("format1.l1core")


def screen(page):
    return b.titles(page), b.subtitles(page), b.controls(page), page.locator(".selected").all_inner_texts()


def saved(page, folder):
    """Save the page, and open the file in a tab without a network."""
    (folder / "page.html").write_bytes(b.download(page, "Save page")[1])
    other = page.context.browser.new_context(viewport=b.WINDOW, offline=True).new_page()
    other.on("pageerror", lambda error: page.faults.append(str(error)))
    other.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
    other.goto((folder / "page.html").as_uri())
    other.wait_for_function(
        "[...document.querySelectorAll('.l1-stage')].every((stage) => stage.dataset.drawn)"
    )
    return other


@pytest.mark.parametrize("name", PAGES)
def test_every_page_saves_with_what_it_shows(page, address, tmp_path, name):
    b.visit(page, f"{address}/{name.replace('compare', '')}?data=objects&size=80&values=3&seeds=1")
    other = saved(page, tmp_path)
    assert other.locator("h2").inner_text() == page.locator("h2").inner_text()
    assert (b.titles(other), b.subtitles(other)) == (b.titles(page), b.subtitles(page))
    other.context.close()


def test_a_saved_page_plays_and_keeps_text_as_text(page, address, tmp_path):
    b.visit(page, f"{address}/data")
    b.upload(page, "mine.csv", TABLE.replace(",v\n", f",{MARKUP}\n").encode())
    b.open_page(page, "Propagation")
    other = saved(page, tmp_path)
    for tab in (page, other):
        for key in ("Home", "ArrowRight", "ArrowRight"):
            tab.keyboard.press(key)
        expect(tab.locator(".formula")).to_contain_text("iteration 2:")
    assert other.locator(".formula").inner_text() == page.locator(".formula").inner_text()
    other.mouse.move(*b.position_of(other, 3))
    expect(other.get_by_role("tooltip")).to_contain_text(f"id p3 · {MARKUP}")
    assert not other.locator("img").count()
    drawing = ElementTree.fromstring(b.download(other, "SVG")[1])
    assert MARKUP in "".join(drawing.itertext())
    marks = drawing.find(".//{*}g[@clip-path='url(#marks)']")
    assert sum("fill" in mark.attrib for mark in marks) == 40 + 4
    other.context.close()


def test_a_project_opens_on_another_server_to_the_same_screen(page, address, tmp_path):
    b.visit(page, f"{address}/data?k=4&graph=knn")
    b.upload(page, "mine.csv", TABLE.encode())
    b.choose(page, "scale", "Z-scores")
    b.open_page(page, "Propagation")
    b.click_at(page, *b.position_of(page, 21))
    page.get_by_role("textbox", name="Find").fill("visit1")
    page.keyboard.press("Enter")
    b.settle(page)
    expect(page.locator(".formula")).to_contain_text("l = 5 ")
    before, (name, content) = screen(page), b.download(page, "Save project")
    assert sorted(zipfile.ZipFile(io.BytesIO(content)).namelist()) == ["file-1", "project.json"]
    (tmp_path / name).write_bytes(content)
    with b.server((*b.COMMAND[:-1], str(tmp_path / name), "--port")) as (other, _):
        b.visit(page, other)
        expect(page.locator(".formula")).to_contain_text("l = 5 ")
        assert screen(page) == before
        b.click_at(page, *b.position_of(page, 30))
        page.reload()
        expect(page.locator(".formula")).to_contain_text("l = 6 ")
        page.goto("about:blank")


def test_the_app_starts_on_a_folder_or_says_why_not(page, tmp_path):
    zipfile.ZipFile(io.BytesIO(samples.pictures())).extractall(tmp_path / "photos")
    (tmp_path / "empty.csv").write_text("a,b\n")
    with b.server((*b.COMMAND[:-1], str(tmp_path / "photos"), "--port")) as (address, _):
        b.visit(page, address)
        expect(page.locator(".legend").first).to_contain_text("north")
        page.goto("about:blank")
    with b.server((*b.COMMAND[:-1], str(tmp_path / "empty.csv"), "--port")) as (address, _):
        b.visit(page, address)
        expect(page.get_by_text("The data in use has not changed")).to_be_visible()
        page.goto("about:blank")


def test_a_project_of_the_first_format_opens_whole():
    app = upload(visit(), SAMPLE.name, SAMPLE.read_bytes())
    tab, data = app.session_state["tab"], own(app).data
    assert not faults(app) and not tab.notices
    assert (data.name, data.ids[0], data.features) == ("survey.csv", "r0", ("age", "income", "travel"))
    assert tab.visitor.labels(own(app)) == {5: "west", 7: ""}
    assert (tab.settings["scale"], tab.settings["k"], tab.settings["classes"]) == ("zscore", 4, "")
    assert tab.visitor.get("selection", own(app).rows_key).rows.tolist() == [1, 2, 3]
    assert steps(app)[-1]["plots"][0]["title"] == "kNN · k = 4"


def test_opening_a_project_leaves_newer_labels_on_the_same_file_alone():
    app = upload(visit(), SAMPLE.name, SAMPLE.read_bytes())
    visitor, first = app.session_state["tab"].visitor, own(app)
    visitor.set_labels(first, {9: "north"})
    upload(app, SAMPLE.name, SAMPLE.read_bytes())
    assert (visitor.labels(first), visitor.labels(own(app))) == ({9: "north"}, {5: "west", 7: ""})


def test_a_drawing_survives_in_a_project():
    strokes = [[[2.0, 2.0, 0, 12, 0.25]], [[7.0, 5.0, 1, 9, 0.25]]]
    content = write_project(Project("data", {"v": "3", "data": "drawn"}, strokes=strokes))
    assert own(upload(visit(), "drawing.l1core", content)).data.y.tolist() == [0] * 12 + [1] * 9


def changed(**fields):
    index = json.loads(zipfile.ZipFile(SAMPLE).read("project.json")) | fields
    return zipped([("project.json", json.dumps(index).encode()), ("file-1", samples.survey())])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"a,b\n1,2\n", "not a project file"),
        (lambda: SAMPLE.read_bytes()[:-40], "damaged"),
        (lambda: changed(format=2), "format 2.*upgrade"),
        (lambda: changed(format="1"), "damaged"),
        (lambda: changed(labels=[["5", 1]]), "damaged"),
        (lambda: changed(selected="all"), "damaged"),
        (lambda: changed(files=["a.csv", "b.csv"]), "damaged"),
    ],
)
def test_a_faulty_project_is_refused_in_words(content, message):
    with pytest.raises(ValueError, match=message):
        read_project(content())
