"""Excel workbooks."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from string import ascii_uppercase, digits
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from l1core._numeric.work import report
from l1core.data.assembly import text_column
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape, open_archive
from l1core.data.sheet.grid import tabulate
from l1core.data.sheet.rows import collect
from l1core.data.table import Settings, Table
from l1core.data.wording import listing

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
# Bytes of XML that are searched at a time, and those at their end that are looked at first.
_PIECE, _TAIL = 1 << 21, 1 << 10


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
    table = tabulate(
        collect(_rows(sheet), sheet.total_height + 1, text_column), replace(settings, part=sheet.name)
    )
    others = [name for name in names if name != sheet.name]
    notes = [f"Read the sheet {sheet.name!r}, and not {listing(others)}."] if others else []
    return replace(table, parts=tuple(names), notes=(*notes, *table.notes))


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """The numbered rows. A cell that is merged downwards gives its value to each of its rows."""
    if sheet.start is None:
        return
    (top, left), continued = sheet.start, defaultdict(list)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges:
        if column == last_column and first >= top and left <= column < left + sheet.width:
            for index in range(first + 1, min(last + 1, top + sheet.height)):
                continued[index].append(column - left)
    above: list[Any] = []
    # calamine yields the blank rows above the cells, but not the blank columns to their left.
    for index, row in islice(enumerate(sheet.iter_rows()), top, None):
        for place in continued.get(index, ()):
            row[place] = above[place]
        yield index + 1, row
        above = row


def _check_extent(raw: bytes) -> None:
    """Refuse a sheet with a far-off cell: calamine allocates the whole rectangle, or aborts the process."""
    archive = open_archive(raw)
    for member in archive.namelist():
        with archive.open(member) as stream:
            column, row = "A", 1
            for xml in _pieces(stream):
                report()
                # Cells come in order, so after the last ones a quick search mostly finds none that is farther out.
                column, row = _farthest(xml[-_TAIL:], column, row)
                beyond = f'r="({_after(column, ascii_uppercase)}|[A-Z]+({_after(str(row), digits)}))'
                if pc.match_substring_regex(pa.scalar(xml, pa.large_binary()), beyond).as_py():
                    column, row = _farthest(xml, column, row)


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    """Read XML in pieces that end with a tag."""
    rest = b""
    while more := stream.read(max(_PIECE, len(rest))):
        xml, end, rest = (rest + more).rpartition(b">")
        yield xml + end


def _farthest(xml: bytes, column: str, row: int) -> tuple[str, int]:
    """Return the last column and row, of these and of the filled cells, unless they span too much."""
    cells = _FILLED_CELL.findall(xml)
    columns = {column, *(letters.decode() for letters, _ in cells)}
    column = max(columns, key=lambda letters: (len(letters), letters))
    row = max([row, *(int(number) for _, number in cells)])
    check_shape(row, sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(column[::-1])))
    return column, row


def _after(name: str, symbols: str) -> str:
    """A pattern for the names of columns or rows that come after this one: the longer, and the later of its length."""
    later = (
        f"{name[:place]}[{higher}][{symbols}]{{{len(name) - place - 1}}}"
        for place, symbol in enumerate(name)
        if (higher := symbols.partition(symbol)[2])
    )
    return "|".join([f"[{symbols}]{{{len(name) + 1}}}", *later])
