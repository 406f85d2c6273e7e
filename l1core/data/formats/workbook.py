"""Excel workbooks."""

import io
import re
from dataclasses import replace

from python_calamine import CalamineWorkbook

from l1core.data.dataset import DataError
from l1core.data.grid import tabulate
from l1core.data.limits import check_shape, open_archive
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(raw: bytes, settings: Settings) -> Table:
    """Read the sheet named by ``settings.part``, or else the one with most cells."""
    if raw.startswith(b"PK"):
        _check_extent(raw)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    names = book.sheet_names
    if settings.part is not None and settings.part not in names:
        raise DataError(f"There is no sheet called {settings.part!r}; the file has {listing(names)}.")
    sheets = (
        book.get_sheet_by_name(name, load_merged_cells=False)
        for name in names
        if settings.part in (None, name)
    )
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    first_line = sheet.start[0] + 1 if sheet.start else 1
    rows = enumerate(([_as_text(cell) for cell in row] for row in sheet.to_python()), first_line)
    table = tabulate(rows, replace(settings, part=sheet.name))
    others = [name for name in names if name != sheet.name]
    notes = [f"Read the sheet {sheet.name!r}, and not {listing(others)}."] if others else []
    return replace(table, parts=tuple(names), notes=(*notes, *table.notes))


def _as_text(cell: object) -> str:
    # Excel stores the label or ID 7 as 7.0.
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_extent(raw: bytes) -> None:
    """Refuse a sheet with a far-off cell: calamine allocates the whole rectangle, or aborts the process."""
    archive = open_archive(raw)
    for member in archive.namelist():
        columns, height = set(), 0
        for cell in _FILLED_CELL.finditer(archive.read(member)):
            columns.add(cell[1])
            height = max(height, int(cell[2]))
        last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
        check_shape(height, sum((letter - ord("@")) * 26**place for place, letter in enumerate(last[::-1])))
