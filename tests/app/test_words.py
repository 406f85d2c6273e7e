"""Words and pictures say what was computed."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from l1core import Recipe
from l1core.data.catalogue import load
from l1core.figures.thumbnails import thumbnail
from tests.browser import controls, download, position_of, press, settle, subtitles, titles, visit

RANGE = "document.querySelector('.area').panel.frame.xaxis.range"


def test_a_points_edges_are_the_same_on_both_pages_and_told_apart(page, address):
    visit(page, f"{address}/?data=digits&point=1309&kernel=linear&lam=0.19&scale=none")
    assert subtitles(page)[0].endswith("9 at this point")
    press(page, "Why these edges?")
    assert subtitles(page)[0].startswith("9 edges: 4 its own, 5 chosen by others")


def test_the_shares_of_weight_and_of_edges_are_named(page, address):
    visit(page, f"{address}/?data=iris&left=full&scale=none")
    iris = load("iris")
    A = Recipe("full", scale="none").build(iris.X).affinity.toarray()
    same = iris.y[:, None] == iris.y
    weight, edges = f"{A[same].sum() / A.sum():.1%}", f"{np.count_nonzero(A[same]) / np.count_nonzero(A):.1%}"
    assert f"{weight} of weight in class" in subtitles(page)[0]
    assert page.locator(".l1-table tbody tr").first.locator("td").all_inner_texts()[-2:] == [weight, edges]


def test_the_thumbnails_are_the_nearest_also_without_weights(page, address):
    visit(page, f"{address}/lasso?data=digits&point=40&k=30&weighted=0&scale=none")
    images = page.evaluate("[...document.querySelectorAll('.plot')].at(-1).layout.images")
    digits = load("digits")
    distances = np.linalg.norm(digits.X - digits.X[39], axis=1)
    row_of = {thumbnail(digits, row): row for row in np.argsort(distances)[:60]}
    shown = [row_of[image["source"]] for image in images if image["y"] == -1.2]
    assert distances[shown].tolist() == np.sort(distances)[:10].tolist()


def test_the_slider_names_the_k_of_the_panel(page, address):
    for settings in ("match=1", "k=100&size=20"):
        visit(page, f"{address}/?data=moons&middle=mutual_knn&{settings}")
        assert titles(page)[1] == f"Mutual kNN · k = {controls(page)['k']}"
    assert controls(page)["k"] == "19"


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("?lam=1", "no edges"),
        ("?size=10&epsilon=0.2&seed=1", "1 edge ·"),
        ("?point=999", "There is no point 999 among these 400"),
        ("lasso?point=999", "There is no point 999 among these 400"),
        ("lasso?lam=1", "at λ = 1 no edge is worth its penalty"),
        ("lasso?sigma_factor=0.3&point=21", "its own λ is lowered to"),
        ("lasso?size=4000&epsilon=99", "The weights, by neighbour"),
        ("lasso?data=iris&view=race", "150 points make 149 problems"),
        ("propagation?data=circles&method=poisson&graph=knn&step=3", "without a class"),
    ],
)
def test_an_unusual_case_is_explained(page, address, link, words):
    visit(page, f"{address}/{link}")
    expect(page.get_by_test_id("stMain")).to_contain_text(words)


def test_a_saved_picture_has_its_name_its_warning_and_its_whole_legend(page, address):
    visit(page, f"{address}/?data=digits&lam=1")
    name, content = download(page, "SVG")
    assert name == "compare-graphs-l1-lambda-1.svg"
    assert "λ is so large that" in "".join(ElementTree.fromstring(content).itertext())
    saved = page.context.new_page()
    saved.set_content(content.decode())
    ends = saved.locator(".legendtext").evaluate_all(
        "(texts) => texts.map((t) => t.getBoundingClientRect().right)"
    )
    box = saved.locator(".legend .bg").bounding_box()
    assert len(ends) == 14
    assert max(ends) <= box["x"] + box["width"] < 1010


def test_the_lasso_page_zooms_out_to_the_whole_picture(page, address):
    visit(page, f"{address}/lasso?data=moons&point=50")
    close = np.ptp(page.evaluate(RANGE))
    page.mouse.dblclick(*position_of(page, 49))
    settle(page)
    assert np.ptp(page.evaluate(RANGE)) > 2 * close


@pytest.mark.parametrize(
    "link", ["", "rls?data=digits", "clustering?versus=knn", "lasso?data=digits", "explore?values=3&size=60"]
)
def test_no_text_overprints_at_phone_width(page, address, link):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, f"{address}/{link}")
    overlaps = """() => {
        const parts = `.title, .subtitle, .legend span, .sentence, .formula, .l1-notes, .l1-table, .annotation,
            .xtick, label, h2, p`;
        const texts = [...document.querySelector("[data-testid=stMain]").querySelectorAll(parts)]
            .filter((part) => part.checkVisibility() && part.textContent.trim());
        const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3
            && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
        return texts.flatMap((a, i) => texts.slice(i + 1)
            .filter((b) => !a.contains(b) && meet(a.getBoundingClientRect(), b.getBoundingClientRect()))
            .map((b) => [a.textContent, b.textContent]));
    }"""
    assert page.evaluate(overlaps) == []


def test_the_script_says_what_it_needs(page, address):
    visit(page, f"{address}/?data=moons")
    page.get_by_text("Export results").click()
    assert re.match(rb"# Needs Python .* with l1core \d", download(page, "Python script")[1])
