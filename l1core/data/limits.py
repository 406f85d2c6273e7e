"""How much data is accepted. Each check runs before the memory is spent."""

import io
import zipfile

from l1core.data.dataset import DataError

MAX_BYTES = 1_000_000_000
# JSON and the graph formats become Python objects, which take ten to twenty times the room.
MAX_MARKUP_BYTES = 200_000_000
MAX_POINTS = 2_000_000
MAX_COLUMNS = 100_000
MAX_SPARSE_COLUMNS = 2_000_000
MAX_CELLS = 100_000_000


def check_bytes(size: int, what: str = "The file", limit: int | None = None) -> None:
    """Refuse a file, or its unpacked content, of more than ``limit`` or else ``MAX_BYTES``."""
    limit = limit or MAX_BYTES
    if size > limit:
        raise DataError(
            f"{what} is {size / 1e6:,.0f} MB, over the limit of {limit / 1e6:,.0f} MB; use a part of it."
        )


def check_shape(rows: int, columns: int, stored: int | None = None) -> None:
    """Refuse too many rows, columns or cells. Of a sparse matrix, only the ``stored`` cells count."""
    if stored is None:
        sizes = [(columns, MAX_COLUMNS, "columns"), (rows * columns, MAX_CELLS, "cells")]
    else:
        sizes = [(columns, MAX_SPARSE_COLUMNS, "columns"), (stored, MAX_CELLS, "non-zero cells")]
    for count, limit, unit in [(rows, MAX_POINTS, "rows"), *sizes]:
        if count > limit:
            raise DataError(f"The data has more than {limit:,} {unit}, which is the limit; use a part of it.")


def read_unpacked(stream: io.BufferedIOBase) -> bytes:
    """Read a compressed stream, and stop as soon as it passes ``MAX_BYTES``."""
    content = io.BytesIO()
    while chunk := stream.read(1 << 24):
        content.write(chunk)
        if content.tell() > MAX_BYTES:
            raise DataError(
                f"Unpacked, the file is over the limit of {MAX_BYTES / 1e6:,.0f} MB; use a part of it."
            )
    return content.getvalue()


def open_archive(raw: bytes) -> zipfile.ZipFile:
    """Open a ZIP container (ZIP, XLSX, NPZ), unless it unpacks to more than ``MAX_BYTES``."""
    archive = zipfile.ZipFile(io.BytesIO(raw))
    check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
    return archive
