"""Rows of image data as small pictures, in addresses that hold them."""

import base64
import io
import math

import numpy as np
from PIL import Image, ImageOps

from l1core.data.arrays import as_dense
from l1core.data.dataset import Dataset

# Tiny images are enlarged to about this many pixels, or the browser would blur them.
SIDE = 64
# A contact sheet is at most this many pixels wide, which every browser can hold.
SHEET = 4096
CANDIDATES = 50


def thumbnail(data: Dataset, row: int) -> str:
    """The row's original picture, or else its pixels from black to white."""
    if data.thumbnails:
        return address_of(data.thumbnails[row])
    return of_pixels(data, _shades(data, row))


def of_pixels(data: Dataset, shades: np.ndarray) -> str:
    """A picture of values between 0 and 1, one for each feature."""
    image, file = _grey(data, shades), io.BytesIO()
    if _in_colour(data):
        image = Image.fromarray(np.dstack(np.hsplit(np.asarray(image), 3)))
    zoom = max(1, SIDE // max(image.size))
    image.resize((zoom * image.width, zoom * image.height), Image.Resampling.NEAREST).save(file, "PNG")
    return address_of(file.getvalue())


def _in_colour(data: Dataset) -> bool:
    """Whether a row holds three planes side by side, as it does if the first image files have any colour."""
    return any(
        Image.open(io.BytesIO(picture)).mode == "RGB" for picture in (data.thumbnails or ())[:CANDIDATES]
    )


def typical_row(data: Dataset, rows: np.ndarray) -> int:
    """Of the first `CANDIDATES` of some rows, the one whose picture is nearest to their mean."""
    pixels = as_dense(data.X[rows[:CANDIDATES]])
    return int(rows[((pixels - pixels.mean(axis=0)) ** 2).sum(axis=1).argmin()])


def tile_side(data: Dataset) -> int:
    """The pixels along each side of a picture on the `contact_sheet`, in the steps of 8 by which JPEG works."""
    own = 96 if data.thumbnails else min(96, max(data.image_shape or (1,)))
    return 8 * min(math.ceil(own / 8), SHEET // _across(data) // 8)


def _across(data: Dataset) -> int:
    return math.isqrt(len(data) - 1) + 1


def contact_sheet(data: Dataset) -> bytes:
    """A JPEG of every row's picture in a square tile, line by line, with as many lines as tiles in a line."""
    side, across = tile_side(data), _across(data)
    sheet = Image.new("RGB" if data.thumbnails else "L", (side * across, side * across))
    for row in range(len(data)):
        image = (
            Image.open(io.BytesIO(data.thumbnails[row]))
            if data.thumbnails
            else _grey(data, _shades(data, row))
        )
        tile = image if image.size == (side, side) else ImageOps.pad(image.convert(sheet.mode), (side, side))
        sheet.paste(tile, (side * (row % across), side * (row // across)))
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=92, subsampling=0)
    return file.getvalue()


def _shades(data: Dataset, row: int) -> np.ndarray:
    pixels = as_dense(data.X[[row]])[0]
    return (pixels - pixels.min()) / (np.ptp(pixels) or 1)


def _grey(data: Dataset, shades: np.ndarray) -> Image.Image:
    levels = (255 * np.clip(shades, 0, 1)).round().astype(np.uint8)
    return Image.fromarray(levels.reshape(data.image_shape or (1, -1)))


def address_of(content: bytes) -> str:
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
