"""Controls, links and the browser's history all show the one state."""

import pytest
from playwright.sync_api import expect

from tests.app.walk import Walk
from tests.browser import (
    COMMAND,
    choose,
    control,
    controls,
    open_page,
    press,
    query,
    server,
    settle,
    slider,
    titles,
    visit,
)  # fmt: skip


def test_mu_is_in_sight_and_stays_automatic(page, address):
    visit(page, f"{address}/rls?data=moons")
    for change in (
        lambda: choose(page, "data", "Circles"),
        lambda: choose(page, "graph", "kNN graph"),
        lambda: slider(page, "k ·").press("ArrowRight"),
    ):
        before = controls(page)["mu"]
        press(page, "More")
        assert controls(page)["ridge"] == "0.001"
        page.keyboard.press("Escape")
        change()
        settle(page)
        assert not {"mu", "ridge"} & set(query(page))
        expect(control(page, "mu")).to_contain_text("(auto)")
        mu = controls(page)["mu"]
        assert mu != before
        expect(page.locator(".formula")).to_contain_text(f"at μ = {mu}")


def test_a_links_values_are_shown_on_the_next_page(page, address):
    visit(page, f"{address}/rls?data=moons&graph=epsilon&versus=knn&per_class=5")
    open_page(page, "Propagation")
    shown = controls(page)
    assert (shown["graph"], shown["versus"], shown["per_class"]) == ("ε graph", "kNN graph", "5")
    assert [title.split(" ·")[0] for title in titles(page)[:2]] == ["ε graph", "kNN"]
    expect(page.locator(".formula")).to_contain_text("l = 10 ")


def test_back_and_forward_restore_the_settings_and_leave_the_link_alone(page, address):
    link = f"{address}/clustering?v=1&data=clouds&k=7&graph=knn&step=3"
    visit(page, link)
    slider(page, "k ·").press("ArrowRight")
    settle(page)
    open_page(page, "Compare graphs")
    choose(page, "data", "Iris")
    for move, data, k, heading in (
        (page.go_back, "Two clouds", "8", "Compare graphs"),
        (page.go_back, "Two clouds", "8", "Spectral clustering"),
        (page.go_back, "Two clouds", "7", "Spectral clustering"),
    ):
        move()
        settle(page)
        assert (controls(page)["data"], controls(page)["k"], page.locator("h2").inner_text()) == (
            data,
            k,
            heading,
        )
    assert page.url == link
    expect(page.locator(".count")).to_contain_text("3 /")
    for _ in range(3):
        page.go_forward()
    settle(page)
    assert controls(page)["data"] == "Iris"


def test_the_address_goes_on_following_after_back_to_another_page(page, address):
    visit(page, f"{address}/propagation?data=moons&k=4")
    open_page(page, "Data")
    page.go_back()
    settle(page)
    slider(page, "k ·").press("ArrowRight")
    expect(page).to_have_url(f"{address}/propagation?v=3&data=moons&k=5")


def test_back_returns_to_a_lesson_and_its_reset_returns_to_its_values(page, address):
    visit(page, f"{address}/lessons")
    page.locator(".st-key-2-epsilon button").first.click()
    expect(page.locator("h2")).to_contain_text("no single ε")
    settle(page)
    slider(page, "ε ·").press("End")
    settle(page)
    press(page, "Back to the lesson's values")
    assert controls(page)["epsilon"] == "0.3"
    choose(page, "data", "Iris")
    page.go_back()
    expect(page.locator("h2")).to_contain_text("no single ε")
    for _ in range(3):
        page.go_back()
    expect(page.locator("h2")).to_have_text("Lessons")
    assert not query(page)


def test_a_reload_keeps_the_step(page, address):
    visit(page, f"{address}/propagation?data=moons")
    page.locator(".scrub").fill("4")
    page.reload()
    settle(page)
    expect(page.locator(".count")).to_contain_text("5 /")
    open_page(page, "Clustering")
    expect(page.locator(".sentence")).to_contain_text("Result")


def test_a_fold_stays_open_and_a_slider_keeps_the_focus(page, address):
    visit(page, f"{address}/?data=moons")
    page.get_by_text("More graph settings").click()
    slider(page, "L1 ridge").focus()
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
        settle(page)
    choose(page, "weights", "|w|")
    assert (controls(page)["l2"], query(page)["l2"]) == ("0.5", "0.5")


def test_a_restarted_server_is_told_the_settings(page):
    with server() as (address, _):
        visit(page, f"{address}/?data=moons&k=5")
        choose(page, "data", "Iris")
        page.go_back()
        settle(page)
        choose(page, "data", "Wine")
    with server(port=address.split(":")[-1]):
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
        settle(page)
        slider(page, "k ·").press("ArrowRight")
        expect(page.locator(".title").nth(1)).to_have_text("kNN · k = 6")
        assert (controls(page)["data"], query(page)["data"]) == ("Wine", "wine")
        page.goto("about:blank")
    page.faults.clear()  # of the lost connection


@pytest.mark.parametrize(("name", "text"), [("along", "t"), ("view", "Pruning"), ("data", "Circles")])
def test_the_players_keys_work_after_using_a_control(page, address, name, text):
    visit(page, f"{address}/lasso?data=moons&view=path")
    choose(page, name, text)
    shown = controls(page)
    for key in ("Home", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator(".count")).to_contain_text("2 /")
    settle(page)
    assert controls(page) == shown


def test_a_lesson_shows_every_control_that_it_names(page, tmp_path):
    names = ["seed", "sigma", "kernel", "start", "ridge", "scale", "clusters", "mu"]
    (tmp_path / "lessons").mkdir()
    head = 'question = "Q"\nmove = ""\nnotice = ""\npage = "compare"\n'
    (tmp_path / "lessons/mine.toml").write_text(f"{head}controls = {names}")
    (tmp_path / "lessons/broken.toml").write_text(f'{head}title = "T"')
    with server(cwd=tmp_path) as (address, _):
        visit(page, f"{address}/?lesson=mine&present=1")
        assert set(controls(page)) == {*names, "sigma_factor", "present"} - {"sigma"}
        open_page(page, "Lessons")
        expect(page.get_by_test_id("stAlert")).to_contain_text(
            "broken.toml cannot be used: title is not expected"
        )
        page.goto("about:blank")


def test_a_link_is_copied_over_plain_http(page):
    with server((*COMMAND[:-1], "--host", "127.0.0.2", "--port"), host="127.0.0.2") as (address, _):
        address = address.replace("127.0.0.2", "classroom.test")
        visit(page, f"{address}/propagation?data=moons&clicks=3~1")
        assert page.evaluate("[isSecureContext, !!navigator.clipboard]") == [False, False]
        page.locator(".scrub").fill("2")
        press(page, "Copy link")
        page.goto("data:text/html,<input autofocus>")
        page.locator("input").press("ControlOrMeta+v")
        link = page.locator("input").input_value()
        assert link.startswith(f"{address}/propagation?v=")
        visit(page, link)
        assert (query(page)["clicks"], query(page)["step"]) == ("3~1", "3")
        page.goto("about:blank")


def test_a_random_walk_shows_nothing_false(page, address):
    walk = Walk(page, address, seed=0)
    for _ in range(40):
        walk.step()
