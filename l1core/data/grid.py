"""Rows of text, from a delimited file or a sheet, to a `Table`: finding the table among titles and blanks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.numerals import find_decimal, is_number, is_word, parse
from l1core.data.roles import names_a_role
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import counted, listing

Row = list[str | None]
_BATCH_CELLS = 200_000
_HEAD_ROWS = 10
_YEARS = range(1900, 2100)


@dataclass(frozen=True)
class _Grid:
    """Rows of any length: row i is ``cells[starts[i]:][:lengths[i]]``, with ``filled[i]`` not blank."""

    cells: pa.Array
    starts: np.ndarray
    lengths: np.ndarray
    filled: np.ndarray
    lines: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> "_Grid":
        return _Grid(self.cells, self.starts[rows], self.lengths[rows], self.filled[rows], self.lines[rows])

    def row(self, index: int) -> Row:
        return self.cells.slice(self.starts[index], self.lengths[index]).to_pylist()


def tabulate(rows: Iterable[tuple[int, Sequence[str]]], settings: Settings) -> Table:
    """Build a table from (line number, cells) pairs, deciding whatever ``settings`` leaves open."""
    grid, notes = _find_table(_collect(rows), settings.skip)
    headings = grid.row(0)
    header = settings.header
    if header is None:
        header = _is_header(headings, [grid.row(i) for i in range(1, min(len(grid), _HEAD_ROWS))])
    settings = replace(settings, header=header, skip=int(grid.lines[0]) - 1)
    notes.append(f"Line {grid.lines[0]} was read as {'the column names' if header else 'data: no header'}.")

    width = _width(grid)
    body = grid[int(header) :]
    if not len(body):
        raise DataError("The file has column names but no rows of data.")
    names = distinct_names(headings[:width] if header else [None] * width)
    columns = [grid.cells.take(body.starts + j) for j in range(width)]
    if renamed := [
        name for name, old in zip(names, headings, strict=False) if header and old and name != old
    ]:
        notes.append(f"Repeated column names were numbered: {listing(renamed)}.")
    return _without_totals(from_columns(dict(zip(names, columns, strict=True)), body.lines, settings, notes))


def from_columns(
    columns: dict[str, pa.Array], lines: np.ndarray, settings: Settings, notes: Sequence[str] = ()
) -> Table:
    """Build a table from columns, each either of numbers or of text (``large_string``) to be parsed."""
    if not columns or not len(lines):
        raise DataError("The file holds no data.")
    numbers = np.empty((len(columns), len(lines)))
    words = np.zeros(numbers.shape, dtype=bool)
    texts = {}
    for j, column in enumerate(columns.values()):
        if pa.types.is_large_string(column.type):
            texts[j] = column
        else:
            numbers[j] = column.to_numpy(zero_copy_only=False)
    if texts:
        cells = pa.chunked_array(list(texts.values()))
        decimal, doubtful = (settings.decimal, None) if settings.decimal else find_decimal(cells)
        if doubtful:
            column, row = divmod(pc.index(cells, doubtful).as_py(), len(lines))
            raise DataError(
                f"Line {lines[row]}, column {list(columns)[list(texts)[column]]!r}: the comma in "
                f"{doubtful!r} could mark decimals or thousands; set the decimal mark to ',' or '.'."
            )
        settings = replace(settings, decimal=decimal)
        numbers[list(texts)], words[list(texts)] = (a.reshape(len(texts), -1) for a in parse(cells, decimal))
        # Semicolons come from the places that write thousands with a point, so there it is worth saying.
        if decimal == "," or settings.separator == ";":
            notes = [*notes, f"The decimal mark was taken to be {decimal!r}."]
    return Table(pa.table(columns), numbers.T, words.T, lines, settings, tuple(notes))


def _collect(rows: Iterable[tuple[int, Sequence[str]]]) -> _Grid:
    """Pack the rows into one array of trimmed cells, a batch at a time, since Python strings are large."""
    lines: list[int] = []
    lengths: list[int] = []

    def batches() -> Iterator[list[str]]:
        batch: list[str] = []
        for line, row in rows:
            lines.append(line)
            lengths.append(len(row))
            batch += row
            if len(batch) >= _BATCH_CELLS:
                yield batch
                batch = []
        yield batch

    chunks, total = [], 0
    for batch in batches():
        total += len(batch)
        check_shape(len(lines), total // max(len(lines), 1))
        trimmed = pc.utf8_trim_whitespace(pa.array(batch, pa.large_string()))
        chunks.append(pc.if_else(pc.equal(trimmed, ""), None, trimmed))
    cells = pa.concat_arrays(chunks)
    ends = np.cumsum(lengths, dtype=int)
    starts = ends - np.array(lengths, dtype=int)
    blanks = np.flatnonzero(cells.is_null())
    filled = ends - starts - (np.searchsorted(blanks, ends) - np.searchsorted(blanks, starts))
    return _Grid(cells, starts, ends - starts, filled, np.array(lines, dtype=int))


def _find_table(grid: _Grid, skip: int | None) -> tuple[_Grid, list[str]]:
    """Take away blank rows, titles above the table and remarks below it, and say so."""
    blank_lines = grid.lines[grid.filled == 0]
    grid = grid[(grid.filled > 0) & (grid.lines > (skip or 0))]
    if not len(grid):
        raise DataError(f"The file holds no data{f' after line {skip}' if skip else ''}.")
    top, bottom = 0, len(grid)
    most = grid.filled.max()
    while skip is None and _is_title(grid.row(top), most):
        top += 1
    while bottom > top + 1 and _is_footnote(grid.row(bottom - 1), most):
        bottom -= 1

    notes = [f"Skipped the first {counted(skip, 'line')}."] if skip else []
    for place, rows in (("above", range(top)), ("below", range(bottom, len(grid)))):
        if rows:
            remarks = [" ".join(filter(None, grid.row(i))) for i in rows]
            notes.append(f"Skipped {counted(len(rows), 'line')} {place} the table: {listing(remarks, 3)}.")
    grid = grid[top:bottom]
    if gaps := int(((grid.lines[0] < blank_lines) & (blank_lines < grid.lines[-1])).sum()):
        notes.append(f"Skipped {counted(gaps, 'blank line')} within the table.")
    return grid, notes


def _is_title(row: Row, most: int) -> bool:
    """Whether a row starts with words and fills at most half of ``most`` cells, or is a short # comment."""
    cells = [cell for cell in row if cell]
    if cells[0].startswith("# "):
        return len(cells) < most
    # ",x" is the header of one column and its row numbers.
    return 2 * len(cells) <= most and is_word(cells[0]) and not (most == 2 and row[0] is None)


def _is_footnote(row: Row, most: int) -> bool:
    """Whether a row is one cell of prose, and so not a point with nothing but its ID."""
    first, *rest = filter(None, row)
    return most > 1 and not rest and (": " in first or first.count(" ") >= 3)


def _is_header(first: Row, below: list[Row]) -> bool:
    """Whether the first row is unlike those below: words over numbers, or a name such as "label"."""
    over_numbers, numbers = [], []
    for heading, *cells in zip(first, *below, strict=False):
        if heading and names_a_role(heading) and not any(cell and names_a_role(cell) for cell in cells):
            return True
        found = [cell for cell in cells if cell and is_number(cell)]
        if len(found) > sum(map(is_word, cells)):
            over_numbers.append(heading)
            numbers += found
    if not over_numbers or any(map(is_word, over_numbers)):
        return any(map(is_word, first))
    return _is_axis([heading for heading in over_numbers if heading], numbers)


def _is_axis(headings: list[str], numbers: list[str]) -> bool:
    """Whether headings are whole numbers in even steps, such as years or pandas' 0, 1, 2, unlike the data."""
    if len(headings) < 2 or not all(map(str.isdecimal, headings)):
        return False
    axis = np.array(headings, dtype=float)
    steps = np.diff(axis)
    if steps[0] <= 0 or (steps != steps[0]).any():
        return False
    if all(cell.lstrip("-").isdecimal() for cell in numbers):
        return len(axis) > 5  # Among whole numbers a short run may be chance.
    return bool(len(axis) > 3 or (steps[0] == 1 and (axis[0] == 0 or axis[0] in _YEARS)))


def _width(grid: _Grid) -> int:
    """Return the number of columns, less blank ones at the right; refuse rows that lack some of them."""
    width = int(grid.lengths.max())
    check_shape(len(grid), width)
    while not grid.cells.take(grid.starts[grid.lengths >= width] + width - 1).is_valid().true_count:
        width -= 1
    if grid.lengths.min() < width:
        counts = np.bincount(grid.lengths)
        usual = grid.lengths[counts[grid.lengths].argmax()]
        odd = np.flatnonzero(grid.lengths < width if usual >= width else grid.lengths >= width)[0]
        raise DataError(
            f"Line {grid.lines[odd]} has {counted(grid.lengths[odd], 'cell')} where others have {usual}: "
            f"{listing([cell or '' for cell in grid.row(odd)])}. "
            "Mend that line, or set the separator or the number of lines to skip."
        )
    return width


def _without_totals(table: Table) -> Table:
    """Take away a last row that sums most columns. In a tiny table that could be chance."""
    above, last = table.numbers[:-1], table.numbers[-1]
    telling = np.isfinite(last) & (last != 0)
    with np.errstate(invalid="ignore", over="ignore"):
        sums = telling & np.isclose(np.nansum(above, axis=0), last, rtol=1e-3, atol=0)
    if len(above) < 5 or sums.sum() < max(2, 0.75 * telling.sum()):
        return table
    note = f"Skipped line {table.lines[-1]}, which holds the sums of the columns."
    rest = {field: getattr(table, field)[:-1] for field in ("cells", "numbers", "words", "lines")}
    return replace(table, notes=(*table.notes, note), **rest)
