"""A server of the app and a real Chromium, for tests, benchmarks and screenshots."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
COMMAND = (sys.executable, "-c", "from l1core.cli import main; main()", "--port")
QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
]


@contextmanager
def server(command=COMMAND, cwd=ROOT):
    """Start the app on a free loopback port, which is the command's last argument; yield (address, process)."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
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
def chromium():
    """The Chromium on PATH, or else Playwright's own."""
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def settle(page, timeout=240_000):
    """Wait until the script has ended and every chart is drawn."""
    idle = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
        && document.querySelector('[data-testid=stMain] h2')
        && document.querySelector('.l1-stage, [data-testid=stAlert], [data-testid=stGrid]')
        && [...document.querySelectorAll('.l1-stage')].every((stage) => stage.dataset.drawn)"""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(idle, timeout=timeout)


def slider(page, label):
    return page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider")


def position_of(page, row, panel=0):
    """Where a point is on the screen."""
    return (
        page.locator(".l1-stage .plot")
        .nth(panel)
        .evaluate(
            """(div, row) => {
            const { xaxis, yaxis } = div._fullLayout, box = div.getBoundingClientRect();
            const { x, y } = div.data.find((trace) => trace.meta === "points");
            return [box.left + xaxis._offset + xaxis.l2p(x[row]), box.top + yaxis._offset + yaxis.l2p(y[row])];
        }""",
            row,
        )
    )


def click_at(page, x, y):
    page.mouse.move(x + 1, y)
    page.wait_for_timeout(120)
    page.mouse.click(x, y)
    settle(page)
