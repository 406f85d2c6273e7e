"""The app in real Chromium: python benchmarks/in_browser.py [PART...]"""

import io
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from features import write
from sklearn.datasets import make_classification
from suite import heading, row

from l1core import Recipe, graph_layout
from l1core.data.catalogue import load
from l1core.data.projection import project
from tests.browser import WINDOW, launched, open_page, position_of, server, settle, slider, upload

TABLES = (1000, 16), (10_000, 16), (1000, 784), (10_000, 784)
# Resolves with the milliseconds from the next release of the mouse to the frame after the first chart is redrawn.
STOPWATCH = """() => { window.lap = new Promise((done) => addEventListener("pointerup", () => {
    const start = performance.now(), stage = document.querySelector(".l1-stage");
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))))
        .observe(stage, { attributeFilter: ["data-drawn"] });
}, { once: true, capture: true })) }"""
STEPS = """async () => {
    const laps = [], stage = document.querySelector(".l1-stage"), scrub = stage.querySelector(".scrub");
    for (let step = 0; step <= scrub.max; step++) {
        const drawn = new Promise((done) => new MutationObserver(done).observe(stage, { attributeFilter: ["data-drawn"] }));
        const start = performance.now();
        scrub.value = step;
        scrub.dispatchEvent(new Event("input"));
        await drawn;
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        laps.push(performance.now() - start);
    }
    return laps;
}"""


# Counts the frames from now until it is asked.
FRAMES = """() => { let count = 0; const start = performance.now(), next = () => (count++, requestAnimationFrame(next));
    next(); window.rate = () => (1000 * count) / (performance.now() - start); }"""


def tab(browser: Any, url: str) -> Any:
    page = browser.new_page(viewport=WINDOW)
    page.goto(url)
    settle(page)
    return page


def drag(page: Any, label: str, share: float) -> None:
    """Press on a slider's track, leaving the button down."""
    box = page.get_by_test_id("stSlider").filter(has_text=label).bounding_box()
    thumb = slider(page, label).bounding_box()
    page.mouse.move(box["x"] + share * box["width"], thumb["y"] + thumb["height"] / 2)
    page.mouse.down()


def sliders(browser: Any, address: str, _: Any) -> None:
    heading("page and data", "slider", "median, s", "slowest, s")
    cases = [(f"?data={data}", label) for data in ("objects", "moons", "digits") for label in "λσkε"]
    cases = [case for case in cases if case != ("?data=objects", "σ")]
    cases += [(f"?data={data}&size=2500", "λ") for data in ("objects", "turntable", "subspaces")]
    cases += [("?data=moons&size=20000", "λ"), *(("?data=moons&size=100000", label) for label in "λσkε")]
    pages = ("clustering?", "propagation?", "rls?", "lasso?", "lasso?view=path&")
    for path, label in cases + [
        (f"{name}data={data}", "λ") for name in pages for data in ("objects", "digits")
    ]:
        page, laps = tab(browser, f"{address}/{path}"), []
        for share in (0.45, 0.8, 0.35, 0.55, 0.5):
            page.evaluate(STOPWATCH)
            drag(page, f"{label} ·", share)
            page.mouse.up()
            laps.append(page.evaluate("window.lap") / 1000)
            settle(page)
        row(path, label, f"{statistics.median(laps):.2f}", f"{max(laps):.2f}")
        page.close()


def answers(browser: Any, address: str, _: Any) -> None:
    """From a key on the Label page to the frame after its picture is redrawn."""
    heading("Label page", "median, s", "slowest, s")
    for query in ("data=digits", "data=moons&size=5000", "data=subspaces&size=5000"):
        page, laps = tab(browser, f"{address}/label?{query}"), []
        for key in "12" * 6:
            page.evaluate(STOPWATCH.replace("pointerup", "keydown"))
            page.keyboard.press(key)
            laps.append(page.evaluate("window.lap") / 1000)
            settle(page)
        row(query, f"{statistics.median(laps):.2f}", f"{max(laps):.2f}")
        page.close()


def steps(browser: Any, address: str, _: Any) -> None:
    heading("player", "median step, ms", "slowest, ms")
    for path in (
        "clustering",
        "propagation",
        "rls",
        "lasso?view=path",
        "propagation?data=moons&versus=knn",
        "propagation?data=digits",
    ):
        page = tab(browser, f"{address}/{path}")
        laps = page.evaluate(STEPS)
        row(path, round(statistics.median(laps)), round(max(laps)))
        page.close()


def panning(browser: Any, address: str, _: Any) -> None:
    """Frames a second while three linked maps are dragged and zoomed, and the time until they are sharp again."""
    heading("points", "pan, frames a second", "zoom", "painted anew, s")
    for size in (2500, 20_000, 100_000):
        page, rates = tab(browser, f"{address}/?data=moons&size={size}"), []
        page.get_by_role("button", name="Pan", exact=True).click()
        x, y = position_of(page, 0)
        page.mouse.move(x, y)
        for zooms in (False, True):
            page.evaluate(FRAMES)
            if not zooms:
                page.mouse.down()
            for i in range(90):
                if zooms:
                    page.mouse.wheel(0, -1)
                else:
                    page.mouse.move(x + i % 30, y + i // 3)
            rates.append(round(page.evaluate("rate()")))
            page.mouse.up()
            settle(page)
        page.mouse.down()
        page.mouse.move(x, y)
        page.evaluate(STOPWATCH)
        page.mouse.up()
        page.mouse.wheel(0, 1)
        row(f"{size:,}", *rates, f"{page.evaluate('window.lap') / 1000:.2f}")
        page.close()


def own_data(browser: Any, address: str, _: Any) -> None:
    """A visitor uploads a table, opens each page in turn, and takes the results away."""
    times: dict[str, list[float]] = {}
    for rows, columns in TABLES:
        page = tab(browser, f"{address}/data")
        page.set_default_timeout(120_000)
        page.get_by_text("Upload", exact=True).click()
        settle(page)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "table.csv"
            write(
                file,
                *make_classification(
                    rows,
                    columns,
                    n_informative=8,
                    n_redundant=columns // 2,
                    n_classes=5,
                    class_sep=2,
                    random_state=0,
                ),
            )
            for name, action in visit(page, file).items():
                began = time.perf_counter()
                action()
                times.setdefault(name, []).append(time.perf_counter() - began)
                settle(page)
        page.close()
    heading("seconds", *(f"{rows:,} x {columns}" for rows, columns in TABLES))
    for name, seconds in times.items():
        row(name, *(f"{s:.2g}" for s in seconds))


def visit(page: Any, file: Path) -> dict[str, Callable[[], Any]]:
    def upload() -> None:
        page.locator("input[type=file]").first.set_input_files(file)
        page.locator(".legend", has_text="c4").wait_for()

    def show(link: str, sign: str, text: str) -> None:
        page.get_by_role("link", name=link).click()
        page.locator(sign, has_text=text).first.wait_for()

    def download(button: str) -> None:
        with page.expect_download() as started:
            page.get_by_role("button", name=button).first.click()
        started.value.path()

    def unfold() -> None:
        page.get_by_text("Export results").click()
        page.get_by_role("button", name="GraphML").wait_for()

    return {
        "upload": upload,
        "Compare graphs": partial(show, "Compare graphs", "[data-drawn] .subtitle", "edges"),
        "Clustering": partial(show, "Clustering", "[data-drawn] .formula", "ratio cut"),
        "Laplacian RLS": partial(show, "Laplacian RLS", "[data-drawn] .formula", "μ"),
        "Propagation": partial(show, "Propagation", "[data-drawn] .formula", "l = "),
        "open the exports": unfold,
        **{
            f"export {name}": partial(download, name)
            for name in ("Predictions", "Edge list", "GraphML", "SVG", "PNG", "Save page", "Save project")
        },
        "Explore, the default sweep": partial(show, "Explore", "[data-testid=stAlert]", "By accuracy"),
    }


def start(browser: Any, *_: Any) -> None:
    """From the command to the screen: as usual, and with nothing compiled, as after installing."""
    heading("start", "first picture, s", "three graphs, s")
    with tempfile.TemporaryDirectory() as empty:
        for name, cache in (("usual", {}), ("first", {"NUMBA_CACHE_DIR": empty})):
            began, laps = time.perf_counter(), []
            with mock.patch.dict(os.environ, cache), server() as (address, _process):
                page = browser.new_page(viewport=WINDOW)
                page.goto(address)
                for sign in ("[data-drawn] .subtitle", "[data-drawn] .subtitle:has-text('edges')"):
                    page.wait_for_selector(sign, timeout=120_000)
                    laps.append(f"{time.perf_counter() - began:.1f}")
                page.close()
            row(name, *laps)


def crowd(browser: Any, address: str, process: Any) -> None:
    """Ten tabs, each with a file of its own, move λ together and label rows; every answer is checked."""
    sets, pages = [load("subspaces", size=2000, seed=seed) for seed in range(10)], []
    for data in sets:
        file = io.BytesIO()
        np.savez(file, X=data.X, y=np.where(np.arange(len(data)) % 100, -1, data.y))
        pages.append(page := tab(browser, f"{address}/data?left=l1&middle=l1&right=l1"))
        page.set_default_timeout(120_000)
        upload(page, "mine.npz", file.getvalue())
    heading("moves of λ and labels, all answered rightly", "server's memory, MB")
    labels = 20
    for turn in range(1, 41):
        if turn % 10 == 1:
            for page in pages:
                open_page(page, "Compare graphs")
        for page in pages:
            drag(page, "λ ·", 0.3 + 0.6 * (turn * 0.382 % 1))
        before = [page.locator(".title").first.inner_text() for page in pages]
        for page in pages:
            page.mouse.up()
        for data, page, old in zip(sets, pages, before, strict=True):
            page.wait_for_function("(old) => document.querySelector('.title').textContent !== old", arg=old)
            graph = Recipe("l1", lam=float(page.locator(".title").first.inner_text().split("=")[1])).build(
                data.X
            )
            assert page.locator(".subtitle").first.inner_text().startswith(f"{graph.n_edges:,} edges")
        if turn % 10 == 0:
            # The last tab's picture, against the library's.
            settle(pages[-1])
            expected = graph_layout(graph, init=project(graph.points))
            assert np.corrcoef(expected[:, 0], np.array(position_of(pages[-1], None))[:, 0])[0, 1] > 0.9999
            for page in pages:
                open_page(page, "Label")
            for _ in range(3):
                labels += 1
                for page in pages:
                    page.keyboard.press("1")
                for page in pages:
                    page.locator(".title", has_text=f"{labels} labels:").wait_for()
            resident = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            row(10 * (turn + labels - 20), resident * 4096 // 10**6)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sliders, answers, steps, panning, own_data, start, crowd)}
    with launched() as browser, server() as (address, process):
        for name in sys.argv[1:] or parts:
            parts[name](browser, address, process)
