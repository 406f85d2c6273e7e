"""Excel workbooks."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from l1core.data.assembly import as_text
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape, open_archive
from l1core.data.sheet.grid import tabulate
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read(raw: bytes, settings: Settings) -> Table:
    """Read the sheet named by ``settings.part``, or else the visible one with most cells."""
    if raw.startswith(b"PK"):
        _check_extent(raw)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listed]
    if settings.part is not None and settings.part not in names:
        raise DataError(f"There is no sheet called {settings.part!r}; the file has {listing(names)}.")
    visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
    wanted = [settings.part] if settings.part is not None else visible or names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in wanted)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    table = tabulate(_rows(sheet), replace(settings, part=sheet.name))
    others = [name for name in names if name != sheet.name]
    notes = [f"Read the sheet {sheet.name!r}, and not {listing(others)}."] if others else []
    return replace(table, parts=tuple(names), notes=(*notes, *table.notes))


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows as text. A cell that is merged downwards gives its value to each of its rows."""
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python()
    for (first, column), (last, last_column) in sheet.merged_cell_ranges:
        if column == last_column and first >= top and left <= column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return enumerate(([as_text(cell) for cell in row] for row in rows), top + 1)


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
