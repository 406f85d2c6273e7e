"""Layouts, gliding, hovering, colouring and selecting, in a real Chromium."""

import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

from l1core import Recipe, graph_layout
from l1core.data.catalogue import load
from l1core.data.projection import project
from tests import browser as b

MARKUP = "<img src=x onerror=alert(1)></script>**b**"
TABLE = "id,a,b,note,label\n" + "".join(
    f"p{i},{i % 2 * 9 + i / 50},{i * 7 % 5},{MARKUP if i == 3 else f'visit{i}x'},{'uv'[i % 2] if i < 4 else ''}\n"
    for i in range(40)
)
FRAMES = """(area) => { window.frames_seen = []; const note = () => {
    const { plot, frame } = area.panel;
    frames_seen.push(frame.place(plot.data[0])[0].slice(0, 50).join());
    requestAnimationFrame(note); }; note(); }"""
COLOURED = """(canvas) => { const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, i) => i % 4 === 3 && value === 255).length; }"""


def drag(page, *corners):
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    b.settle(page)


def rows_in(page, button):
    return list(csv.DictReader(io.StringIO(b.download(page, button)[1].decode())))


def share_in_class(xy, y):
    """The share of each point's five nearest in a picture that are of its class."""
    distances = np.linalg.norm(xy[:, None] - xy, axis=2) + np.diag(np.full(len(xy), np.inf))
    return np.mean(y[distances.argsort(axis=1)[:, :5]] == y[:, None])


def test_the_first_screen_parts_the_objects_in_the_l1_panel_alone(page, address):
    b.visit(page, address)
    y = load("objects").y
    l1, knn, epsilon = (share_in_class(np.array(b.position_of(page, None, panel)), y) for panel in range(3))
    assert l1 > 0.95 and max(knn, epsilon) < 0.6
    for part in (page.get_by_text("Move λ"), page.locator(".legend").first, page.locator(".strip").nth(2)):
        expect(part).to_be_in_viewport(ratio=1)


def test_points_glide_to_the_librarys_layout_whatever_moves_led_there(page, address):
    b.visit(page, f"{address}/?data=subspaces&lam=0.5")
    page.locator(".area").first.evaluate(FRAMES)
    for key in ("End", "Home"):
        b.slider(page, "λ").press(key)
        b.settle(page)
    assert len(set(page.evaluate("frames_seen"))) > 3
    graph = Recipe("l1", lam=0.01).build(load("subspaces").X)
    expected, shown = graph_layout(graph, init=project(graph.points)), np.array(b.position_of(page, None))
    assert np.diag(np.corrcoef(expected.T, shown.T)[:2, 2:]) == pytest.approx([1, -1], abs=1e-6)
    page.get_by_text("Export results").click()
    exported = [[row["position x (l1)"], row["position y (l1)"]] for row in rows_in(page, "Points")]
    assert np.array(exported, float) == pytest.approx(expected, abs=1e-5)
    b.choose(page, "projection", "One shared layout")
    first, last = (np.array(b.position_of(page, None, panel)) for panel in (0, 2))
    assert np.ptp(first - last, axis=0) == pytest.approx([0, 0], abs=1)


def test_hovering_shows_a_rows_cells_as_text_and_rings_it_everywhere(page, address):
    b.visit(page, f"{address}/data")
    b.upload(page, "mine.csv", TABLE.encode())
    b.open_page(page, "Compare graphs")
    page.mouse.move(*b.position_of(page, 3))
    expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)
    expect(page.get_by_role("tooltip")).to_contain_text("id p3 · v")
    assert page.locator(".ring").filter(visible=True).count() == 3
    page.mouse.move(5, 5)
    expect(page.locator(".tip").first).to_be_hidden()


def test_pictures_replace_markers_when_zoomed_and_panning_moves_the_points(page, address):
    b.visit(page, f"{address}/data?data=digits&size=300")
    canvas, places = page.locator(".sheet canvas").first, np.array(b.position_of(page, None))
    row = int(np.linalg.norm(places - places.mean(axis=0), axis=1).argmin())
    x, y = places[row]
    markers = canvas.evaluate(COLOURED)
    drag(page, (x - 50, y - 40), (x + 50, y + 40))
    assert canvas.evaluate(COLOURED) > 2 * markers
    b.press(page, "Pan")
    x, y = b.position_of(page, row)
    drag(page, (x, y), (x + 30, y - 20))
    assert b.position_of(page, row) == pytest.approx([x + 30, y - 20], abs=1)
    before = np.array(b.position_of(page, None))
    page.mouse.wheel(0, -20)
    b.settle(page)
    assert np.array(b.position_of(page, None)) == pytest.approx(
        before[row] + np.exp(0.2) * (before - before[row]), abs=1.5
    )


@pytest.mark.parametrize("tool", ["Box", "Lasso"])
def test_a_selection_holds_the_points_inside_it(page, address, tool):
    b.visit(page, f"{address}/data?data=moons")
    b.press(page, tool)
    places = np.array(b.position_of(page, None))
    (left, top), (right, bottom) = np.quantile(places, [0.2, 0.8], axis=0).round()
    across, down = ((places - [left, top]) / [right - left, bottom - top]).T
    inside = (across > 0) & (down > 0) & ((across < 1) & (down < 1) if tool == "Box" else across + down < 1)
    drag(page, (left, top), *([(right, bottom)] if tool == "Box" else [(right, top), (left, bottom)]))
    expect(page.get_by_text(f"{inside.sum()} rows selected")).to_be_visible()
    assert b.position_of(page, None) == places.tolist()
    assert [int(row["row"]) - 1 for row in rows_in(page, "Selection")] == np.flatnonzero(inside).tolist()
    b.open_page(page, "Clustering")
    expect(page.locator(".selected").first).to_have_text(f"{inside.sum()} selected")
    b.choose(page, "data", "Circles")
    expect(page.locator(".selected").first).to_be_hidden()


def test_found_rows_can_be_labelled_and_the_labels_taken_back(page, address):
    b.visit(page, f"{address}/data")
    b.upload(page, "mine.csv", TABLE.encode())
    b.open_page(page, "Propagation")
    for words, found in (("ONERROR", "1 row"), ("p1", "1 row"), ("visit2", "11 rows")):
        page.get_by_role("textbox", name="Find").fill(words)
        page.keyboard.press("Enter")
        b.settle(page)
        expect(page.get_by_text(f"{found} selected")).to_be_visible()
        assert (MARKUP in page.locator(".l1-scrolls").inner_text()) == (words == "ONERROR")
    page.get_by_role("combobox", name="Class", exact=True).fill("new <b>")
    page.keyboard.press("Enter")
    b.settle(page)
    b.press(page, "Label them")
    expect(page.locator(".formula")).to_contain_text("l = 14 ")
    assert {(row["label"], row["prediction"]) for row in rows_in(page, "Selection")} == {
        ("new <b>", "new <b>")
    }
    b.press(page, "Label them")
    page.reload()
    b.settle(page)
    b.press(page, "Undo")
    expect(page.locator(".formula")).to_contain_text("l = 4 ")
    expect(page.locator(".legend")).not_to_contain_text("new")


def test_a_chosen_points_edges_are_compared_across_the_graphs(page, address):
    b.visit(page, f"{address}/?data=moons&point=8")
    X = load("moons").X
    joined = [set(Recipe(kind).build(X).affinity[[7]].indices + 1) for kind in ("l1", "knn", "epsilon")]
    table = [line.split("\t") for line in page.locator(".l1-scrolls tbody tr").all_inner_texts()]
    assert [{int(line[0].split()[1]) for line in table if line[1 + g] != "–"} for g in range(3)] == joined
    expect(page.get_by_text(f"to {len(set.intersection(*joined))} by every graph")).to_be_visible()


def test_each_page_opens_on_its_example_until_a_setting_is_changed(page, address):
    b.visit(page, f"{address}/rls")
    with_graph, without = (float(part.split()[-1]) for part in b.subtitles(page)[0].split("%")[:2])
    assert with_graph > without + 15
    b.open_page(page, "Compare graphs")
    assert b.controls(page)["data"].startswith("Objects under")
    b.open_page(page, "Laplacian RLS")
    b.choose(page, "data", "Objects under changing light")
    page.reload()
    b.settle(page)
    b.open_page(page, "Propagation")
    assert b.controls(page)["data"].startswith("Objects under")
