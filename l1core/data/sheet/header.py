"""Whether the first row names the columns, and which rows under it give their units."""

import re
from collections.abc import Sequence

import numpy as np

from l1core.data.headings import names_a_role
from l1core.data.numerals import is_number, is_quantity, is_word
from l1core.data.sheet.margins import is_sentence
from l1core.data.sheet.rows import Row, Rows

_HEAD_ROWS = 12
_MOST_HEADER_ROWS = 4
_YEARS = range(1900, 2100)


def is_header(rows: Rows) -> bool:
    """Whether the first row is unlike those below: words over numbers, or a name such as "label"."""
    first, *below = _head(rows)
    if below and len(first) + 1 == min(map(len, below)) and not any(map(is_number, first)):
        return True  # R gives the column of row names no heading.
    over_numbers: Row = []
    numbers = []
    for heading, *cells in zip(first, *below, strict=False):
        if heading and names_a_role(heading) and not any(cell and names_a_role(cell) for cell in cells):
            return True
        if _mostly_numbers(cells):
            # "400 nm" heads plain numbers, but "74%" over "12%" is one of them.
            is_alike = is_quantity(heading) and not any(map(is_number, cells))
            over_numbers.append(None if is_alike else heading)
            numbers.append([cell for cell in cells if is_quantity(cell)])
    if not over_numbers:
        is_prose = all(is_sentence(cell or "") for row in (first, *below[:1]) for cell in row)
        return any(map(is_word, first)) and not is_prose and not _recurs(rows)
    if any(map(is_word, over_numbers)):
        return True
    named = [(heading, cells) for heading, cells in zip(over_numbers, numbers, strict=True) if heading]
    return _is_axis([heading for heading, _ in named], [cells for _, cells in named])


def header_rows(rows: Rows) -> tuple[int, int]:
    """Return which of the first rows has the names, and how many rows stand above the data.

    Rows of words over the columns of numbers are units, or headings of groups. The fullest has the names.
    """
    head = _head(rows)
    count = 1
    while count < min(len(head), _MOST_HEADER_ROWS + 1) and not any(map(is_quantity, head[count])):
        count += 1
    numeric = [j for j, cells in enumerate(zip(*head[count:], strict=False)) if _mostly_numbers(cells)]

    while count > 1 and not _gives_units(head[count - 1], numeric, rows[count:]):
        count -= 1
    if count > _MOST_HEADER_ROWS:
        return 0, 1
    return max(range(count), key=lambda i: sum(map(bool, head[i][1:]))), count


def _gives_units(row: Row, numeric: list[int], below: Rows) -> bool:
    """Whether words stand over the columns of numbers, in a row that is no point with a mistyped cell."""
    if numeric and set(row) <= {None, "-"}:  # No column has a unit.
        return True
    filled = [j for j, cell in enumerate(row) if is_word(cell) or is_quantity(cell)]
    units = [j for j in filled if j in numeric]
    if not units or (len(units) == 1 < len(filled) and not re.match("units?", row[0] or "", re.I)):
        return False
    return not any(below.has(j, row[j]) for j in filled[:_HEAD_ROWS])


def _head(rows: Rows) -> list[Row]:
    return [rows.row(i) for i in range(min(len(rows), _HEAD_ROWS))]


def _mostly_numbers(cells: Sequence[str | None]) -> bool:
    return sum(map(is_quantity, cells)) > sum(is_word(cell) and not is_quantity(cell) for cell in cells)


def _recurs(rows: Rows) -> bool:
    """Whether the first row's words come again in their columns, as categories and the nodes of edges do."""
    first, body = rows.row(0), rows[1:]
    if len(first) == 2:
        return any(body.has(j, cell) for j in (0, 1) for cell in first)
    return 3 * sum(body.has(j, cell) for j, cell in enumerate(first)) >= len(first)


def _is_axis(headings: list[str], columns: list[list[str]]) -> bool:
    """Whether headings are whole numbers in even steps, such as years or pandas' 0, 1, 2, unlike the data."""
    if len(headings) < 2 or not all(map(str.isdecimal, headings)):
        return False
    axis = np.array(headings, dtype=float)
    steps = np.diff(axis)
    if steps[0] <= 0 or (steps != steps[0]).any():
        return False
    numbers = {cell for column in columns for cell in column}
    is_years = axis[0] in _YEARS and axis[-1] in _YEARS
    is_count = axis[0] == 0 and steps[0] == 1
    if not all(cell.lstrip("-").isdecimal() for cell in numbers):
        return bool(len(axis) > 3 or is_years or is_count)
    # Among whole numbers a short run may be chance, or the first edge of a list.
    if is_years:
        return len(axis) > 3 or not all(float(cell) in _YEARS for cell in numbers)
    if is_count and len(axis) == 3:
        return set(headings[:2]).isdisjoint(columns[0] + columns[1])
    return bool(len(axis) > 5 or (is_count and len(axis) > 3))
