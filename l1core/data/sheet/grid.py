"""Rows of text to a `Table` with named columns."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1core.data.assembly import from_columns
from l1core.data.dataset import DataError
from l1core.data.headings import names_a_role
from l1core.data.limits import check_shape
from l1core.data.numerals import is_word
from l1core.data.sheet.header import header_rows, is_header
from l1core.data.sheet.margins import without_margins, without_statistics
from l1core.data.sheet.rows import Row, Rows, pack
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import counted, listing

_CELL_BARCODE = re.compile("[ACGT]{12}")


def tabulate(every_row: Rows, settings: Settings) -> Table:
    """Build a table from rows of text, deciding whatever ``settings`` leaves open."""
    rows, notes = without_margins(every_row, settings.skip, settings.footer)
    transpose = settings.transpose
    if transpose is None:  # Single cells are named by their barcodes, and shipped as columns.
        transpose = len(rows.row(0)) > 2 and all(_CELL_BARCODE.search(cell or "") for cell in rows.row(0)[1:])
    settings = replace(settings, skip=int(rows.lines[0]) - 1, transpose=transpose)
    if transpose:
        rows = _transposed(rows)
        notes.append("The points are the file's columns, and the features its rows.")

    header = is_header(rows) if settings.header is None else settings.header
    settings = replace(settings, header=header)
    place = "Column" if transpose else "Line"
    if header:
        named, count = (0, 1) if transpose else header_rows(rows)
        notes.append(f"{place} {rows.lines[named]} was read as the column names.")
        if others := rows.quote(i for i in range(count) if i != named):
            notes.append(f"Skipped units or further headings: {listing(others)}.")
        headings, body = rows.row(named), _without_repeats(rows[count:], rows.row(named), notes)
        if not len(body):
            raise DataError("The file has column names but no rows of data.")
        width = _width(body, headings)
        headings = _aligned(headings, body, width, rows.lines[named])
    else:
        notes.append(f"{place} {rows.lines[0]} was read as data: no header.")
        body = rows
        headings = [None] * _width(body, [])

    names = distinct_names(headings)
    if renamed := [name for name, old in zip(names, headings, strict=True) if old and name != old]:
        notes.append(f"Repeated column names were numbered: {listing(renamed)}.")
    columns = {name: body.cells.take(body.starts + j) for j, name in enumerate(names)}
    table = replace(from_columns(columns, body.lines, settings, notes), last_line=int(every_row.lines[-1]))
    return without_statistics(table) if settings.footer is None else table


def _width(rows: Rows, headings: Row) -> int:
    """Return the number of columns, less blank and unnamed ones at the right; refuse rows that lack some."""
    width = int(rows.lengths.max())
    check_shape(len(rows), width)
    while not any(headings[width - 1 : width]) and not rows.column(width - 1).is_valid().true_count:
        width -= 1
    if rows.lengths.min() < width:
        counts = np.bincount([*rows.lengths, len(headings)])
        usual = rows.lengths[counts[rows.lengths].argmax()]
        odd = np.flatnonzero(rows.lengths < width if usual >= width else rows.lengths >= width)[0]
        raise _ragged(rows.lines[odd], rows.row(odd), usual)
    return width


def _aligned(headings: Row, body: Rows, width: int, line: int) -> Row:
    """One heading for each column. R's ``write.table`` gives the first, of row names, none."""
    if len(headings) == width - 1 and _has_row_names(body) and not names_a_role(headings[0] or ""):
        return [None, *headings]
    if len(headings) < width or any(headings[width:]):
        raise _ragged(line, headings, width)
    return headings[:width]


def _has_row_names(body: Rows) -> bool:
    names = body.column(0).to_pylist()
    if all(name and name.isdecimal() for name in names):
        return len(set(names)) == len(names)
    return any(map(is_word, names))


def _ragged(line: int, row: Row, usual: int) -> DataError:
    return DataError(
        f"Line {line} has {counted(len(row), 'cell')} where others have {usual}: "
        f"{listing([cell or '' for cell in row])}. "
        "Mend that line, or set the separator or the number of lines to skip."
    )


def _without_repeats(body: Rows, headings: Row, notes: list[str]) -> Rows:
    """Take away copies of the header, which are left where files were joined, and add a note."""
    named = [j for j, heading in enumerate(headings) if is_word(heading)]
    if len(named) < 2:
        return body
    alike = np.flatnonzero(pc.fill_null(pc.equal(body.column(named[0]), headings[named[0]]), False))
    copies = [i for i in alike.tolist() if body.row(i) == headings]
    if copies:
        notes.append(f"Skipped {counted(len(copies), 'repeat')} of the column names.")
    return body[np.delete(np.arange(len(body)), copies)]


def _transposed(rows: Rows) -> Rows:
    if len(rows) < 2:
        raise DataError("The file has one row, so its columns cannot be the points.")
    body = rows[1:]
    width = _width(body, rows.row(0))
    first = pa.array(_aligned(rows.row(0), body, width, rows.lines[0]), pa.large_string())
    starts = np.r_[0, body.starts + width]
    cells = pa.concat_arrays([first, rows.cells]).take((np.arange(width)[:, None] + starts).ravel())
    return pack(cells, np.full(width, len(rows)), np.arange(1, width + 1))
