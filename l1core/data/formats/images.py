"""Image files as rows of pixels, with their folders as classes."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import commonpath
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from PIL import Image, ImageOps

from l1core._numeric.work import parallel_map, stage
from l1core.data.assembly import from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table
from l1core.data.wording import counted, listing

THUMBNAIL_SIDE = 96
_SIDE = 32
_LARGEST_KEPT = 64 * 64
_SPLITS = ("train", "training", "test", "testing", "val", "valid", "validation")
_BATCH = 32


class _Reduced(NamedTuple):
    """An image of at most about 64 x 64 pixels, its encoded thumbnail, and its original size."""

    image: Image.Image
    thumbnail: bytes
    size: tuple[int, int]


def read_images(files: Mapping[PurePosixPath, Callable[[], bytes]]) -> Table:
    """Read each image at one common size, as values from 0 to 255.

    If any has colour, a row holds the red, green and blue planes side by side, as one grey image would.
    """
    check_shape(len(files), 1)
    thumbnails, small, sizes, damaged = {}, [], [], []
    for path, reduced in _reduce_all(files):
        if reduced is None:
            damaged.append(str(path))
            continue
        image, thumbnails[path], size = reduced
        small.append(image)
        sizes.append(size)
        check_shape(len(files), len(image.getbands()) * min(size[0] * size[1], _SIDE**2))
    if not small:
        raise DataError(f"The images are damaged, or too large to open: {listing(damaged, 3)}.")

    width, height = _common_size(sizes)
    has_colour = any(image.mode == "RGB" for image in small)
    planes = 3 if has_colour else 1
    check_shape(len(small), planes * width * height)
    fitted = (image.convert("RGB" if has_colour else "L").resize((width, height)) for image in small)
    X = np.array([np.hstack([np.asarray(plane) for plane in image.split()]).ravel() for image in fitted])

    notes = [
        f"Read {counted(len(X), 'image')} at {width} × {height} pixels, in {'colour' if has_colour else 'grey'}."
    ]
    if damaged:
        notes.append(
            f"Skipped {counted(len(damaged), 'image')} that cannot be opened: {listing(damaged, 3)}."
        )
    table = from_matrix(X, "pixel", _names_and_classes(list(thumbnails)), Settings(decimal="."), notes)
    return replace(
        table,
        id="file",
        image_shape=(height, planes * width),
        thumbnails=tuple(thumbnails.values()),
        settings=Settings(as_graph=False),
    )


def _reduce_all(
    files: Mapping[PurePosixPath, Callable[[], bytes]],
) -> Iterator[tuple[PurePosixPath, _Reduced | None]]:
    """Decode the files side by side. They are read in turn, as an archive needs, and a batch at a time."""
    paths = list(files)
    for start in range(0, len(paths), _BATCH):
        batch = paths[start : start + _BATCH]
        with stage(start, start + len(batch), of=len(paths)):
            reduced = parallel_map(_reduce, [_content(files[path]) for path in batch])
        yield from zip(batch, reduced, strict=True)


def _content(read: Callable[[], bytes]) -> bytes:
    """A file that cannot be read counts as an empty one."""
    try:
        return read()
    except (OSError, ValueError):
        return b""


def _reduce(raw: bytes) -> _Reduced | None:
    """Return None for a damaged image."""
    try:
        image, size = _open(raw)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    small = image if image.width * image.height <= _LARGEST_KEPT else ImageOps.contain(image, (64, 64))
    return _Reduced(small, _encoded(image), size)


def _open(raw: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """An image upright, on white and no larger than a thumbnail, in grey unless it has colour; and its size."""
    image: Image.Image = Image.open(io.BytesIO(raw))
    stored = image.size
    image.draft(None, (2 * THUMBNAIL_SIDE, 2 * THUMBNAIL_SIDE))  # A JPEG decodes faster at a smaller size.
    upright = ImageOps.exif_transpose(image)
    size = stored if upright.size == image.size else (stored[1], stored[0])
    if upright.mode.startswith(("I", "F")):  # Pillow would clip these at 255.
        values = np.asarray(upright, dtype=float)
        white = 1 if upright.mode == "F" and values.max() <= 1 else 2**16 - 1
        upright = Image.fromarray(np.clip(np.round(255 * values / white), 0, 255).astype(np.uint8))
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    upright = upright.convert("RGB")
    upright.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    is_grey = not np.ptp(np.asarray(upright), axis=2).any()
    return (upright.convert("L") if is_grey else upright), size


def _encoded(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG" if image.width * image.height <= _LARGEST_KEPT else "JPEG", quality=85)
    return file.getvalue()


def _common_size(sizes: list[tuple[int, int]]) -> tuple[int, int]:
    """The median size if it is small, and else one of its shape with about 32 × 32 pixels."""
    width, height = np.median(sizes, axis=0)
    shrink = 1.0 if width * height <= _LARGEST_KEPT else _SIDE / np.sqrt(width * height)
    return max(round(width * shrink), 1), max(round(height * shrink), 1)


def _names_and_classes(paths: list[PurePosixPath]) -> dict[str, pa.Array]:
    """Each path below the folder that holds them all, and its first folder that is not a split such as "train"."""
    shared = len(PurePosixPath(commonpath([path.parent for path in paths])).parts)
    inner = [path.parts[shared:] for path in paths]
    classes = [next((name for name in parts[:-1] if name.lower() not in _SPLITS), "") for parts in inner]
    columns = {"file": text_column("/".join(parts) for parts in inner)}
    return {**columns, "class": text_column(classes)} if any(classes) else columns
