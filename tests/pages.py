"""Reads what the preview's page shows in a browser."""

import base64
import io

import numpy as np
from PIL import Image


def showing(page, *words, without="\0"):
    """Waits for the picture whose command has these words, and returns that command."""

    def command():
        text = page.text("#command")
        return all(word in text for word in words) and without not in text and text

    return page.until(command)


def on_screen(page):
    """The canvas's pixels, out of a screenshot."""
    page.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box = page.value("document.querySelector('canvas').getBoundingClientRect().toJSON()")
    corners = [round(box[side]) for side in ("left", "top", "right", "bottom")]
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return np.asarray(shot.crop(corners).resize((64, 48), Image.Resampling.NEAREST))


def on_canvas(page):
    """The same with their alpha, and without the handles that are drawn over them."""
    address = page.value("document.querySelector('canvas').toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))
