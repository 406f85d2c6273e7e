"""A folder, or a ZIP or TAR archive: of images, of Cell Ranger's matrix, or with a data file among others."""

import io
import re
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from l1core.data.assembly import from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.formats import READERS, read_file
from l1core.data.formats.compressed import unpack
from l1core.data.limits import check_bytes, open_archive
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pbm")
_DOCUMENT = re.compile(r"(readme|licen[cs]e|index|thumbs)\b.*|.*\.(names|md|pdf|html|doc|docx)", re.I)
_CELL_RANGER = [
    re.compile(rf".*{name}(\.gz)?") for name in (r"matrix\.mtx", r"barcodes\.tsv", r"(features|genes)\.tsv")
]


@dataclass(frozen=True)
class Member:
    """A file in a folder or an archive, not yet read."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


def read(raw: bytes, settings: Settings) -> Table:
    """Read a ZIP or TAR archive, in memory."""
    if raw.startswith(b"PK"):
        archive = open_archive(raw)
        members = [
            Member(
                PurePosixPath(item.filename.replace("\\", "/")), item.file_size, partial(archive.read, item)
            )
            for item in archive.infolist()
            if not item.is_dir()
        ]
        return _read_members(members, settings)
    with tarfile.open(fileobj=io.BytesIO(raw), mode="r:") as tape:
        files = [(item, tape.extractfile(item)) for item in tape if item.isfile()]
        members = [Member(PurePosixPath(item.name), item.size, file.read) for item, file in files if file]
        return _read_members(members, settings)


def read_folder(folder: Path, settings: Settings) -> Table:
    """Read a folder and all below it."""
    members = [
        Member(PurePosixPath(path.relative_to(folder).as_posix()), path.stat().st_size, path.read_bytes)
        for path in folder.rglob("*")
        if path.is_file()
    ]
    return _read_members(members, settings)


def _read_members(members: list[Member], settings: Settings) -> Table:
    members = sorted(filter(_is_content, members), key=lambda member: member.path)
    images = [member for member in members if member.path.suffix.lower() in _IMAGES]
    files = {str(member.path): member for member in members if member.path.suffix.lower() not in _IMAGES}
    if settings.part is None and len(images) > max(len(files) // 2, 1):
        from l1core.data.formats.images import read_images

        check_bytes(sum(member.size for member in images), "The set of images")
        table = read_images({member.path: member.read for member in images})
        notes = [f"Not read, as they are not images: {listing(list(files), 3)}."] if files else []
        return replace(table, notes=(*table.notes, *notes))
    triple = [
        [member for name, member in files.items() if pattern.fullmatch(name)] for pattern in _CELL_RANGER
    ]
    if settings.part is None and all(len(found) == 1 for found in triple):
        return _cell_ranger(*(_content(member) for [member] in triple))
    return _one_file(
        {name: file for name, file in files.items() if READERS.get(file.path.suffix) != "folder"}, settings
    )


def _is_content(member: Member) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in member.path.parts)
    return not is_hidden and (
        member.path.suffix.lower() in _IMAGES or not _DOCUMENT.fullmatch(member.path.name)
    )


def _one_file(files: dict[str, Member], settings: Settings) -> Table:
    """Read the file that ``settings.part`` names, or else the largest of a known format."""
    if not files:
        raise DataError("There are neither images nor a data file in it, so it holds no data.")
    if (
        len(files) == 1 and settings.part not in files
    ):  # The part may then be a sheet or an array of that file.
        [(name, member)] = files.items()
        check_bytes(member.size)
        return read_file(member.read(), name, settings)
    if settings.part is not None and settings.part not in files:
        raise DataError(f"There is no file called {settings.part!r}; there are {listing(list(files))}.")
    name = settings.part or max(
        files, key=lambda name: (files[name].path.suffix.lower() in READERS, files[name].size)
    )
    check_bytes(files[name].size)
    table = read_file(files[name].read(), name, replace(settings, part=None))
    note = f"Read the file {name!r}, and not {listing([other for other in files if other != name])}."
    notes = (note, *table.notes) if len(files) > 1 else table.notes
    return replace(table, parts=tuple(files), settings=replace(table.settings, part=name), notes=notes)


def _content(member: Member) -> bytes:
    check_bytes(member.size)
    return unpack(member.read(), member.path)[0] if member.path.suffix == ".gz" else member.read()


def _cell_ranger(matrix: bytes, barcodes: bytes, features: bytes) -> Table:
    from l1core.data.formats.matrix_market import read_matrix

    X, cells = read_matrix(matrix).T, barcodes.decode().split()
    genes = [line.split("\t")[:2][-1] for line in features.decode().splitlines()]
    if X.shape != (len(cells), len(genes)):
        raise DataError(
            f"The matrix is of {X.shape[1]:,} genes by {X.shape[0]:,} cells, but the lists name "
            f"{len(genes):,} and {len(cells):,}."
        )
    notes = ["Read as Cell Ranger's matrix, with one row for each cell."]
    table = from_matrix(
        X, genes, {"cell": text_column(cells)}, Settings(transpose=True, as_graph=False), notes
    )
    return replace(table, id="cell")
