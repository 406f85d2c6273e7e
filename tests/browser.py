"""A server of the app and a real Chromium, for tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlparse

from playwright.sync_api import sync_playwright

WINDOW = {"width": 1280, "height": 720}
ROOT = Path(__file__).parents[1]
COMMAND = (sys.executable, "-c", "from l1core.cli import main; main()", "--port")
QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
    # A name for this machine that, unlike localhost, is not a secure context.
    "--host-resolver-rules=MAP classroom.test 127.0.0.2",
    "--no-proxy-server",
]
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] h2') && !document.querySelector('[data-testid=stSkeleton]')
    && document.querySelector('.l1-stage, [data-testid=stAlert], [data-testid=stGrid]')
    && [...document.querySelectorAll('.l1-stage')].every((stage) => stage.dataset.drawn && stage.ariaBusy !== 'true')"""
CONTROLS = """() => Object.fromEntries([...document.querySelectorAll('[class*="st-key-"]')].flatMap((box) => {
    const name = box.className.match(/st-key-(\\w+)-[0-9a-f]{8}/)?.[1], part = (css) => box.querySelector(css);
    if (!name || name.startsWith("chart_") || !box.checkVisibility() || box.closest("details:not([open])")) return [];
    const shown = part("[data-testid=stSliderThumbValue]")?.innerText ?? part("[type=checkbox]")?.checked
        ?? part("[aria-checked=true]")?.innerText ?? part("[role=combobox], [type=number]")?.value;
    return shown === undefined ? [] : [[name, shown]];
}))"""


@contextmanager
def server(command=COMMAND, cwd=ROOT, host="127.0.0.1", port=0):
    """Start the app on a free loopback port, which is the command's last argument; yield (address, process)."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    with subprocess.Popen(
        [*command, str(port)], cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as process:
        try:
            for _ in range(1200):
                assert process.poll() is None, "the server stopped"
                with suppress(OSError):
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                        f"{address}/_stcore/health"
                    ).close()
                    break
                time.sleep(0.05)
            yield address, process
        finally:
            process.kill()


@contextmanager
def launched():
    """The Chromium on PATH, or else Playwright's own; with TEST_BROWSER=firefox, the Firefox on PATH."""
    with sync_playwright() as playwright:
        if os.environ.get("TEST_BROWSER") == "firefox":
            path = shutil.which("firefox") or shutil.which("firefox-esr")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
            return
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def settle(page, timeout=240_000):
    """Wait until the script has ended and every chart is drawn."""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(IDLE, timeout=timeout)


def visit(page, url):
    page.goto(url)
    settle(page)


def open_page(page, title):
    page.get_by_role("link", name=title).click()
    settle(page)


def query(page):
    return dict(parse_qsl(urlparse(page.url).query, keep_blank_values=True))


def control(page, name):
    """The widget of a setting."""
    return page.locator(f'[class*="st-key-{name}-"]')


def controls(page):
    """What each visible control shows, by its setting's name."""
    return page.evaluate(CONTROLS)


def choose(page, name, text):
    """Pick from a list or a row of segments."""
    control(page, name).scroll_into_view_if_needed()
    if control(page, name).get_by_role("combobox").count():
        page.wait_for_timeout(200)  # a list closes if the page is still scrolling
        control(page, name).get_by_role("combobox").click()
        if not page.get_by_role("option", name=text, exact=True).count():
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(text)
        page.get_by_role("option", name=text, exact=True).click()
    else:
        control(page, name).get_by_text(text, exact=True).click()
    settle(page)


def press(page, text):
    page.get_by_role("button", name=text).filter(visible=True).first.click()
    settle(page)


def upload(page, name, content):
    choose(page, "source", "Upload")
    page.locator("input[type=file]").first.set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    page.wait_for_function("(name) => document.querySelector('.title').textContent === name", arg=name)
    settle(page)


def download(page, button):
    """The name and the bytes of the file that a button saves."""
    with page.expect_download() as started:
        page.get_by_role("button", name=button).first.click()
    return started.value.suggested_filename, started.value.path().read_bytes()


def titles(page):
    return page.locator(".l1-stage .title").all_inner_texts()


def subtitles(page):
    return page.locator(".l1-stage .subtitle").all_inner_texts()


def slider(page, label):
    return page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider")


def position_of(page, row, panel=0):
    """Where a point is on the screen; for None, where all are."""
    script = """(area, row) => {
        if (area.getBoundingClientRect().top < 60) area.scrollIntoView({ block: "center" });
        const { plot, frame } = area.panel, box = area.getBoundingClientRect();
        const [x, y] = frame.place(plot.data.find((trace) => trace.meta === "points"));
        const at = (i) => [box.left + x[i], box.top + y[i]];
        return row === null ? Array.from(x, (_, i) => at(i)) : at(row);
    }"""
    return page.locator(".l1-stage .area").nth(panel).evaluate(script, row)


def click_at(page, x, y):
    page.mouse.move(x + 1, y)
    page.wait_for_timeout(120)
    page.mouse.click(x, y)
    page.wait_for_timeout(300)  # for a second click
    settle(page)
