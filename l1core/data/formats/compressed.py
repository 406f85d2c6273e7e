"""A single file under gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from pathlib import PurePath

from l1core.data.dataset import DataError
from l1core.data.limits import read_unpacked

_OPENERS: dict[str, Callable] = {".gz": gzip.open, ".tgz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def unpack(raw: bytes, name: PurePath) -> tuple[bytes, PurePath]:
    """Return the content and the name of the file within."""
    suffix = name.suffix.lower()
    inner = name.with_suffix(".tar" if suffix == ".tgz" else "")
    if inner.suffix.lower() in _OPENERS:
        raise DataError(f"{name} is compressed twice; unpack it once first.")
    with _OPENERS[suffix](io.BytesIO(raw)) as stream:
        return read_unpacked(stream), inner
