"""The app in real Chromium: python benchmarks/in_browser.py [PART...]"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

from suite import heading, row

from l1core import diagnose, lasso_graph
from l1core.data.catalogue import load
from tests.browser import chromium, server, settle, slider

WINDOW = {"width": 1280, "height": 720}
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
    cases = [("?data=moons", label) for label in "λσkε"] + [("?data=digits", label) for label in "λσkε"]
    cases += [("?size=4000", "λ"), ("?size=20000", "λ")]
    pages = ("clustering?", "propagation?", "rls?", "lasso?", "lasso?view=path&")
    for path, label in cases + [
        (f"{name}data={data}", "λ") for name in pages for data in ("moons", "digits")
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


def steps(browser: Any, address: str, _: Any) -> None:
    heading("player", "median step, ms", "slowest, ms")
    for path in (
        "clustering",
        "propagation",
        "rls",
        "lasso?view=path",
        "propagation?versus=knn",
        "propagation?data=digits",
    ):
        page = tab(browser, f"{address}/{path}")
        laps = page.evaluate(STEPS)
        row(path, round(statistics.median(laps)), round(max(laps)))
        page.close()


def start(browser: Any, *_: Any) -> None:
    began = time.perf_counter()
    with server() as (address, _process):
        page = browser.new_page(viewport=WINDOW)
        page.goto(address)
        page.wait_for_selector(".l1-stage[data-drawn]")
        print(f"\nFrom the command to the first chart: {time.perf_counter() - began:.1f} s")
        page.close()


def crowd(browser: Any, address: str, process: Any) -> None:
    """Ten tabs move λ together, each on its own data; every answer is checked against the library."""
    pages = [
        tab(browser, f"{address}/?data=subspaces&size=1000&seed={seed}&left=l1&middle=l1&right=l1")
        for seed in range(10)
    ]
    heading("changes, all answered rightly", "server's memory, MB")
    for turn in range(1, 31):
        for page in pages:
            drag(page, "λ ·", 0.3 + 0.6 * (turn * 0.382 % 1))
        before = [page.locator(".title").first.inner_text() for page in pages]
        for page in pages:
            page.mouse.up()
        for seed, (page, old) in enumerate(zip(pages, before, strict=True)):
            page.wait_for_function("(old) => document.querySelector('.title').textContent !== old", arg=old)
            lam = float(page.locator(".title").first.inner_text().split("=")[1])
            edges = diagnose(lasso_graph(load("subspaces", size=1000, seed=seed).X, lam).affinity).edges
            assert page.locator(".subtitle").first.inner_text().startswith(f"{edges:,} edges")
        if turn % 10 == 0:
            resident = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
            row(10 * turn, resident * 4096 // 10**6)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sliders, steps, start, crowd)}
    with chromium() as browser, server() as (address, process):
        for name in sys.argv[1:] or parts:
            parts[name](browser, address, process)
