"""The app in a real Chromium, against a real server."""

import re
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

from tests.browser import click_at, position_of, server, settle, slider, visit

RANGES = "(areas) => areas.map((area) => area.panel.frame.xaxis.range)"
PICTURES = """(panels) => panels.map((panel) => [panel.querySelector('.subtitle').textContent,
    panel.querySelector('canvas').toDataURL(), panel.querySelector('.plot').data?.map((trace) => trace.type)])"""
INKED = (
    "(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
)


def test_a_slider_rebuilds_the_graph_and_keeps_the_linked_zoom_and_the_point(page, address):
    visit(page, f"{address}/?data=moons")
    assert page.locator(".l1-stage canvas").first.evaluate(INKED)
    click_at(page, *position_of(page, 0))
    expect(page.locator(".subtitle").nth(2)).to_contain_text("at this point")
    maps = page.locator(".l1-stage").first.locator(".area")
    whole, (x, y) = maps.evaluate_all(RANGES), position_of(page, 100)
    page.mouse.move(x - 40, y - 40)
    page.mouse.down()
    page.mouse.move(x + 40, y + 40, steps=4)
    page.mouse.up()
    settle(page)
    zoomed, before = maps.evaluate_all(RANGES), page.locator(".subtitle").first.inner_text()
    assert zoomed[0] != whole[0]
    assert zoomed[2] == pytest.approx(zoomed[0], abs=0.01)
    slider(page, "λ").press("Home")
    expect(page.locator(".title").first).to_have_text("L1 · λ = 0.01")
    settle(page)
    assert page.locator(".subtitle").first.inner_text() != before
    assert maps.evaluate_all(RANGES)[0] == pytest.approx(zoomed[0], abs=0.01)
    assert {"lam", "point"} <= set(parse_qs(urlparse(page.url).query))
    page.get_by_role("button", name="Why these edges?").click()
    expect(page.get_by_text("The weights, by neighbour")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/lasso\?.*lam=0.01"))


def test_the_player_needs_no_server_and_its_link_works_on_a_cold_one(page, address):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    visit(page, f"{address}/propagation?data=clouds&per_class=0")
    click_at(page, *position_of(page, 0))
    expect(page.locator(".formula")).to_contain_text("l = 1 ")
    click_at(page, *position_of(page, 399))
    expect(page.locator(".formula")).to_contain_text("l = 2 ")
    slider(page, "k ·").click(force=True)
    settle(page)
    sent.clear()
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.locator(".formula")).to_contain_text("iteration 2:")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".formula")).not_to_contain_text("iteration 2:")
    page.get_by_role("button", name="Pause").click()
    page.locator(".scrub").fill("7")
    assert not sent
    formula = page.locator(".formula").inner_text()
    page.get_by_role("button", name="Copy link").click()
    link = page.get_by_label("Link", exact=True).input_value()
    with server() as (cold, _):
        visit(page, link.replace(address, cold))
        assert page.locator(".formula").inner_text() == formula
        page.goto("about:blank")


def test_an_upload_is_drawn_as_text_and_exported_with_its_ids(page, address):
    name = "![x](http://127.0.0.1:9/a.png)<img src=x>"
    rows = "".join(
        f"00{i},{i % 2 * 9 + i / 50},{i * 7 % 5},{[name, '=1+1', '', ''][i % 4]}\n" for i in range(40)
    )
    visit(page, f"{address}/data?data=moons")
    page.get_by_text("Upload", exact=True).click()
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"id,**a**,b,label\n{rows}".encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.locator(".legend")).to_contain_text(name)
    page.get_by_role("link", name="Propagation").click()
    expect(page.locator(".formula")).to_contain_text("l = 20 ")
    page.get_by_text("Export results").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions").click()
    lines = download.value.path().read_text().splitlines()
    assert (len(lines), lines[4].split(",")[:2]) == (41, ["003", "'=1+1"])
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).first.click()
        assert download.value.path().read_bytes().startswith(start)


def test_a_cell_of_a_sweep_loads_its_settings(page, address):
    visit(page, f"{address}/explore?data=moons&sweep=lam&against=sigma&values=3&seeds=1&size=100")
    expect(page.get_by_text("By accuracy")).to_be_visible()
    settle(page)
    box = page.locator(".plot .nsewdrag").first.bounding_box()
    click_at(page, box["x"] + box["width"] * 0.15, box["y"] + box["height"] * 0.15)
    expect(page).to_have_url(re.compile("lam=0.03&sigma_factor=2"))


def test_a_step_looks_the_same_however_it_is_reached(page, address):
    def seen():
        return page.locator(".l1-stage").first.locator(".panel").evaluate_all(PICTURES)

    visit(page, f"{address}/clustering?data=moons&size=100")
    scrub, reached = page.locator(".scrub"), {}
    for step in (0, 1, 2, 3, 4, 5, 4, 3, 6, 2):
        scrub.fill(str(step))
        expect(page.locator(".count")).to_contain_text(f"{step + 1} /")
        page.wait_for_timeout(100)
        assert reached.setdefault(step, seen()) == seen()
    for step in (3, 5):
        visit(page, f"{address}/clustering?data=moons&size=100&step={step + 1}")
        assert seen() == reached[step]
