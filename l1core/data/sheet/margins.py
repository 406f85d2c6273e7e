"""What people write around a table: titles above it, and remarks and totals below."""

import re
from dataclasses import replace

import numpy as np

from l1core.data.dataset import DataError
from l1core.data.numerals import is_word
from l1core.data.sheet.rows import Row, Rows
from l1core.data.table import Table
from l1core.data.wording import counted, listing

_SUMMARY = re.compile(
    r"(grand |overall |column )?(totals?|sums?|means?|averages?|avg|median|variance|s\.?d|s\.?e\.?m|"
    r"(std?|standard)\.? ?(dev|deviation|err|error)?(?<!st)|minimum|maximum|count|(?P<short>min|max|n|se|var))"
    r"( \(.*\))?[.:]?",
    re.I,
)
_MOST_UNNAMED_SUMMARIES = 3
_FEWEST_SUMMED_ROWS = 5


def without_margins(rows: Rows, skip: int | None, footer: int | None) -> tuple[Rows, list[str]]:
    """Take away blank rows, titles above the table and remarks and summaries below it, and say so."""
    blank_lines = rows.lines[rows.filled == 0]
    rows = rows[(rows.filled > 0) & (rows.lines > (skip or 0))]
    if not len(rows):
        raise DataError(f"The file holds no data{f' after line {skip}' if skip else ''}.")
    if footer is not None and footer >= len(rows):
        raise DataError(f"A footer of {counted(footer, 'row')} leaves no data; the file has {len(rows):,}.")
    fullest = np.flatnonzero(rows.filled == rows.filled.max())
    typical = rows.row(fullest[len(fullest) // 2])
    top = 0
    while skip is None and _is_title(rows.row(top), typical):
        top += 1
    bottom = _end_of_data(rows, top, typical) if footer is None else max(len(rows) - footer, top + 1)

    notes = [f"Skipped the first {counted(skip, 'line')}."] if skip else []
    for place, indices in (("above", range(top)), ("below", range(bottom, len(rows)))):
        if indices:
            remarks = listing(rows.quote(indices), 3)
            notes.append(f"Skipped {counted(len(indices), 'line')} {place} the table: {remarks}.")
    rows = rows[top:bottom]
    if gaps := int(((rows.lines[0] < blank_lines) & (blank_lines < rows.lines[-1])).sum()):
        notes.append(f"Skipped {counted(gaps, 'blank line')} within the table.")
    return rows, notes


def without_statistics(table: Table) -> Table:
    """Take away last rows that hold the columns' sums, means or standard deviations, under whatever name."""
    for count in range(min(_MOST_UNNAMED_SUMMARIES, len(table) - _FEWEST_SUMMED_ROWS), 0, -1):
        if _are_statistics(table.numbers[-count:], table.numbers[:-count]):
            lines = " and ".join(f"line {line}" for line in table.lines[-count:])
            note = f"Skipped {lines}, with sums or other statistics of the columns."
            rest = {field: getattr(table, field)[:-count] for field in ("cells", "numbers", "words", "lines")}
            return replace(table, notes=(*table.notes, note), **rest)
    return table


def _is_title(row: Row, typical: Row) -> bool:
    """Whether a row starts with words, and fills at most half as many cells as a typical row."""
    cells, most = [cell for cell in row if cell], sum(map(bool, typical))
    if most == 2 and row[0] is None:  # ",x" is the header of one column and its row numbers.
        return False
    return 2 * len(cells) <= most and is_word(cells[0]) and not _is_unlabelled_text(row, typical)


def _end_of_data(rows: Rows, top: int, typical: Row) -> int:
    """The index after the last row that is neither a remark nor a named summary."""
    end, summaries = len(rows), []
    while end > top + 1:
        row = rows.row(end - 1)
        place, first = next((j, cell) for j, cell in enumerate(row) if cell)
        summary = _SUMMARY.fullmatch(first)
        # "average" may also be a category, which would come earlier too.
        if summary and rows.filled[end - 1] > 1 and not rows[top : end - 1].has(place, first):
            summaries.append((end, summary))
        elif not _is_remark(row, typical):
            break
        end -= 1
    if summaries and all(summary["short"] for _, summary in summaries) and len(summaries) < 2:
        return summaries[0][0]  # Max alone is somebody's name.
    return end


def _is_remark(row: Row, typical: Row) -> bool:
    """Whether a row is one cell of prose, and so not a point with nothing but its ID."""
    first, *rest = filter(None, row)
    if rest or sum(map(bool, typical)) == 1 or _is_unlabelled_text(row, typical):
        return False
    is_no_id = is_word(first) and (" " in first or not first[0].isalnum())
    return is_sentence(first) or (len(row) == 1 and len(typical) > 2 and is_no_id)


def _is_unlabelled_text(row: Row, typical: Row) -> bool:
    """Whether a row has all its cells, and the filled ones lie in columns that hold sentences anyway."""
    return len(row) == len(typical) and all(
        usual and is_sentence(usual) for cell, usual in zip(row, typical, strict=True) if cell
    )


def is_sentence(cell: str) -> bool:
    """Whether a cell reads as prose, and not as a name."""
    return ": " in cell or cell.count(" ") >= 3


def _are_statistics(rows: np.ndarray, above: np.ndarray) -> bool:
    """Whether each row gives one statistic for most columns, to within rounding."""
    # Any row can be tested on a few columns, and a wide table is spared the rest.
    rows, above = rows[:, :50], np.ma.masked_invalid(above[:, :50])
    with np.errstate(all="ignore"):
        total, mean, spread = (
            np.ma.filled(statistic, np.nan)
            for statistic in (above.sum(0), above.mean(0), above.std(0, ddof=1))
        )
        for row in rows:
            telling = np.isfinite(row) & (row != 0)
            # A whole number meets a mean or a deviation too easily by chance.
            rounded = np.where(row == np.round(row), np.nan, row)
            matches = (
                np.abs(row - total) <= 1e-3 * np.abs(total),
                np.abs(rounded - mean) <= 5e-3 * spread,
                np.abs(rounded - spread) <= 5e-3 * spread,
            )
            if max((match & telling).sum() for match in matches) < max(2, 0.75 * telling.sum()):
                return False
    return True
