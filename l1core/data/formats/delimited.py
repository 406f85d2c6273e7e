"""CSV, TSV and the like."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from l1core.data.dataset import DataError
from l1core.data.formats.text import Text
from l1core.data.limits import check_shape
from l1core.data.numerals import is_number, is_word
from l1core.data.sheet.grid import tabulate
from l1core.data.sheet.header import is_header
from l1core.data.sheet.rows import collect
from l1core.data.table import Settings, Table
from l1core.data.wording import counted

# Among separators that split the lines equally well, the earlier is the less likely to be a cell's own.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _SAMPLE_CELLS = 500, 500_000, 20
_LONGEST_LINE = 10_000_000
_MARKS = ("#", "%")
_PROSE_COMMAS = re.compile(r"[^,]*|(?=(\S+ ){3})([^,]|,[ \d])*+")
_PLAIN_COMMENT = re.compile(r"[#%]([#%]|\s|$)")

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_LINE))


@dataclass
class _Splitter:
    """Splits lines into cells, and keeps the comments that it meets between records.

    A line that starts with # or % is a comment, unless it is as wide as the table and the mark is part of
    its first cell, as in "#ff0000" or "#,name".
    """

    separator: str
    width: int = 0
    uses_quotes: bool = True
    comments: list[str] = field(default_factory=list)

    def records(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Yield each record with the line that it starts on."""
        start = 0

        def uncommented() -> Iterator[str]:
            nonlocal start
            for number, line in enumerate(lines, 1):
                if not start and line.startswith(_MARKS) and self.is_comment(line):
                    self.comments.append(line.strip())
                else:
                    start = start or number
                    yield line

        try:
            for row in self.reader(uncommented(), strict=True):
                yield start, row
                start = 0
        except csv.Error as error:
            raise _Misquoted(
                f"Line {start} has a quotation mark out of place ({error}); mend that line."
            ) from None

    def cells(self, line: str) -> list[str]:
        """Split one line, whatever its faults."""
        return next(self.reader([line], strict=False), [])

    def is_comment(self, line: str) -> bool:
        if line[1:2] == self.separator != " " or not _PLAIN_COMMENT.match(line):
            return len(self.cells(line)) != self.width
        return True

    def reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        """Split lines, comments and all."""
        if self.separator == " ":
            lines = (line.strip().replace("\t", " ") for line in lines)
        quote = '"' if self.uses_quotes else None
        return csv.reader(
            lines, delimiter=self.separator, skipinitialspace=True, strict=strict, quotechar=quote
        )


class _Misquoted(DataError):
    """A quotation mark that opens or closes no cell."""


def read(text: Text, settings: Settings) -> Table:
    """Read separated text, finding the separator unless ``settings`` gives it."""
    head = _head(islice(text.open(), settings.skip or 0, None))
    sample = list(filter(_is_content, head))
    separator = settings.separator or _find_separator(sample)
    splitter = _Splitter(separator, _usual_width(_split(sample, separator))[0])
    try:
        return _tabulate(text, splitter, head, settings)
    except _Misquoted:
        if separator not in "\t ":
            raise
    # Between tabs or spaces, a quotation mark is often just a character.
    return _tabulate(text, replace(splitter, uses_quotes=False, comments=[]), head, settings)


def _tabulate(text: Text, splitter: _Splitter, head: list[str], settings: Settings) -> Table:
    skip = settings.skip or 0
    header = None if settings.header is False else _commented_header(head, splitter)

    def lines() -> Iterator[str]:
        for index, line in enumerate(text.open(), -skip):
            if index < 0:
                yield "\n"
            else:
                yield _without_mark(line) if index == header else line

    rows = collect(splitter.records(lines()), text.raw.count(b"\n") + 1)
    table = tabulate(rows, replace(settings, separator=splitter.separator))
    separator = _SEPARATORS.get(splitter.separator, repr(splitter.separator))
    notes = [f"Read as {text.encoding} text separated by {separator}."]
    if splitter.comments:
        notes.append(f"Skipped {counted(len(splitter.comments), 'comment line')}.")
    return replace(table, notes=(*notes, *table.notes), comments=tuple(splitter.comments[:_SAMPLE_LINES]))


def _commented_header(head: list[str], splitter: _Splitter) -> int | None:
    """The place of a header behind a comment mark, as ``numpy.savetxt`` writes it."""
    above = list(takewhile(lambda line: line.startswith(_MARKS) or not line.strip(), head))
    marked = [index for index, line in enumerate(above) if _without_mark(line).strip()]
    if not marked:
        return None
    mark, following = above[marked[-1]][0], above[marked[-1]][1]
    if following == splitter.separator != " " or (mark, splitter.separator) == ("%", " "):
        return None
    names = splitter.cells(_without_mark(above[marked[-1]]))
    below = _split([line for line in head[len(above) :] if line.strip()], splitter.separator)
    if len(names) != splitter.width or not below or any(map(is_number, names)):
        return None
    is_remark = any(name.endswith((":", ".")) for name in names)
    is_one_of_many = any(row[0].startswith("#") for row in below)
    return None if is_remark or is_one_of_many or is_header(collect(enumerate(below))) else marked[-1]


def _without_mark(line: str) -> str:
    return line.lstrip("#% ")


def _head(lines: Iterator[str]) -> list[str]:
    """The first lines, with enough of them that are neither blank nor comments."""
    head, count, size = [], 0, 0
    for line in lines:
        if len(line) > _LONGEST_LINE:
            raise DataError(f"A line has more than {_LONGEST_LINE:,} characters, which is the limit.")
        head.append(line)
        check_shape(len(head), 1)
        if _is_content(line):
            count, size = count + 1, size + len(line)
        if count >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and count > 3):
            break
    return head


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not _PLAIN_COMMENT.match(line)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return [row for row in _Splitter(separator).reader(lines, strict=False) if row]


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of the rows that have it."""
    counts = Counter(map(len, rows))
    width = max(counts, key=lambda width: (counts[width], width), default=1)
    return width, counts[width] / max(len(rows), 1)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike and then leaves most cells as numbers."""
    stripped = [line.strip() for line in lines]
    if (
        stripped
        and "," not in stripped[0]
        and all(is_number(line) and " " not in line for line in stripped[1:])
    ):
        return "\t"  # One column, whose commas mark decimals.
    scores = {}
    for separator in _SEPARATORS:
        rows = _split(lines, separator)
        width, share = _usual_width(rows)
        cells = [cell.strip() for row in rows if len(row) == width for cell in row[:_SAMPLE_CELLS]]
        numbers = sum(map(is_number, cells)) / max(sum(is_number(cell) or is_word(cell) for cell in cells), 1)
        # Phrases have spaces too, but neither numbers nor the same count in every line.
        is_phrases = separator == " " and share < 1 and (share < 0.5 or not (numbers or '"' in lines[0]))
        if width > 1 and share > 1 / 3 and not is_phrases:
            scores[separator] = (share, numbers)
    best = max(scores, key=scores.__getitem__, default=",")
    share, numbers = scores.get(best, (0, 0))
    # Sentences, one a line, have commas here and there.
    is_prose = share < 0.9 and numbers < 0.1 and all(_PROSE_COMMAS.fullmatch(line) for line in stripped)
    return "\t" if is_prose and best == "," else best
