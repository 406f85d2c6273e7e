"""Remake the README's animation: python docs/animation.py"""

import io
from pathlib import Path

from PIL import Image

from tests.browser import WINDOW, launched, server, settle, slider, visit

# Places along the slider of λ, and milliseconds for a frame and for the rest at each stop.
MOVES, FRAME, REST = (0.62, 0.85, 0.5, 0.21), 70, 900
# The page's frames are held back and then let through one at a time, so that each can be photographed.
HOLD_FRAMES = """() => { let queue = [], time = 0; const real = requestAnimationFrame;
    window.requestAnimationFrame = (then) => (String(then).includes("glideOn") ? queue.push(then) : real(then));
    window.nextFrame = (lapse) => { time += lapse; return queue.splice(0).map((then) => then(time)).length; }; }"""

with server() as (address, _), launched() as browser:
    page = browser.new_page(viewport=WINDOW)
    visit(page, address)
    page.evaluate(HOLD_FRAMES)
    frames, lengths = [], []
    for share in MOVES:
        before, thumb = page.locator(".title").first.inner_text(), slider(page, "λ").bounding_box()
        track = page.get_by_test_id("stSlider").first.bounding_box()
        page.mouse.click(track["x"] + share * track["width"], thumb["y"] + thumb["height"] / 2)
        page.wait_for_function("(old) => document.querySelector('.title').textContent !== old", arg=before)
        page.wait_for_timeout(800)
        while page.evaluate(f"nextFrame({FRAME})"):
            frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            lengths.append(FRAME)
        settle(page)
        lengths[-1] = REST

# It starts where it ends, on the clean groups.
frames, lengths = [frames[-1], *frames[:-1]], [2 * REST, *lengths[:-1]]
palette = frames[0].quantize(255, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(Path(__file__).with_name("app.gif"), save_all=True, append_images=rest, duration=lengths, loop=0)
