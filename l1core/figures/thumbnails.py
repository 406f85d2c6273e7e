"""Rows of image data as small pictures, in addresses that hold them."""

import base64
import io

import numpy as np
from PIL import Image

from l1core.data.arrays import as_dense
from l1core.data.dataset import Dataset

# Tiny images are enlarged to about this many pixels, or the browser would blur them.
SIDE = 64


def thumbnail(data: Dataset, row: int) -> str:
    """The row's original picture, or else its pixels from black to white."""
    if data.thumbnails:
        return _address(data.thumbnails[row])
    pixels = as_dense(data.X[[row]])[0]
    return of_pixels(data, (pixels - pixels.min()) / (np.ptp(pixels) or 1))


def of_pixels(data: Dataset, shades: np.ndarray) -> str:
    """A grey picture of values between 0 and 1, one for each feature."""
    height, width = data.image_shape or (1, len(shades))
    grey = (255 * np.clip(shades, 0, 1)).round().astype(np.uint8).reshape(height, width)
    file, zoom = io.BytesIO(), max(1, SIDE // max(height, width))
    Image.fromarray(np.kron(grey, np.ones((zoom, zoom), np.uint8))).save(file, "PNG")
    return _address(file.getvalue())


def _address(content: bytes) -> str:
    kind = "png" if content.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
