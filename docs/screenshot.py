"""Remake the README's picture: python docs/screenshot.py"""

from pathlib import Path

from tests.browser import launched, server, settle

with server() as (address, _), launched() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
    page.goto(f"{address}/?data=digits&projection=tsne&match=1")
    settle(page)
    page.screenshot(path=Path(__file__).with_name("app.png"))
