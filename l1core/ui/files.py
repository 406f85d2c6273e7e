"""From a visitor's file, and their answers about it, to data that the app can work on."""

import hashlib
import io
import zipfile
from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from l1core.data.reader import read_table, to_dataset
from l1core.data.table import Settings
from l1core.ui.scene import MAX_EDGES
from l1core.ui.scripts import call
from l1core.ui.settings import MAX_POINTS
from l1core.ui.store import File, Own
from l1core.ui.work import cached

READING = [field.name for field in fields(Settings)]


def new_file(name: str, raw: bytes, metadata: tuple[str, bytes] | None = None) -> File:
    digest = hashlib.sha256(raw).hexdigest() + (hashlib.sha256(metadata[1]).hexdigest() if metadata else "")
    return File(name, raw, digest, metadata=metadata)


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    """An archive of a folder's files, the same for the same files."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, raw in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), raw)
    return content.getvalue()


def with_table(file: File) -> File:
    """The file, read as its answers say; itself if it has been."""
    reading = {name: value for name, value in file.answers.items() if name in READING}
    if file.table and file.read_with == reading:
        return file
    second: dict[str, Any] = dict(zip(("metadata_name", "metadata"), file.metadata or (), strict=False))
    key = file.digest, file.name, repr(reading)
    table = cached(
        key, "Reading the file", lambda: read_table(file.raw, file.name, **second, **reading), keep=False
    )
    return replace(file, table=table, read_with=reading)


def with_data(own: Own, file: File) -> Own:
    """``own`` with the data that the file's answers make of it; itself if it has that already."""
    options = dict(file.answers)
    shape = options.pop("height", None), options.pop("width", None)
    if all(shape):
        options["image_shape"] = shape
    second = {"metadata": file.metadata[0]} if file.metadata else {}
    code = call("read_dataset", repr(file.name), **second, **options)
    if code == own.code:
        return own
    if options.get("label") and options["label"] == options.get("id"):
        raise ValueError("The label and the ID must be different columns.")
    file = with_table(file)
    assert file.table is not None
    data = to_dataset(file.table, **{name: value for name, value in options.items() if name not in READING})
    if len(data) < 2:
        raise ValueError("A graph needs at least two rows.")
    # A graph cannot be sampled without breaking it up, so the app takes it whole or not at all.
    if data.affinity is not None and (len(data) > MAX_POINTS or data.affinity.nnz > 2 * MAX_EDGES):
        raise ValueError(
            f"The app takes a graph of up to {MAX_POINTS:,} nodes and {MAX_EDGES:,} edges; for this one, use the command."
        )
    labels = hashlib.sha256(data.y.tobytes()).digest()
    rows_key = file.digest, file.origin, file.table.settings.part, len(data), labels
    return replace(own, file=file, data=data, code=code, answers=file.answers, rows_key=rows_key)
