"""CSV, TSV and the like."""

import csv
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet
import duckdb

from l1core.data.dataset import DataError
from l1core.data.grid import tabulate
from l1core.data.numerals import is_number
from l1core.data.table import Settings, Table

# Other code pages cannot be told from these by a few labels among numbers, so they have to be named.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_SAMPLE_LINES = 40
_LONE_DECIMAL_COMMA = re.compile(r"(?<![\w.,])(-?[\d.]+),(\d+)(?![\d.,])")
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


def read_delimited(raw: bytes, settings: Settings) -> Table:
    """Read separated text, finding its encoding and separator unless ``settings`` gives them."""
    encoding = (
        settings.encoding
        or chardet.detect(raw, max_bytes=len(raw) or 1, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise DataError("The file is not text; give it the suffix of its format, such as .xlsx or .npz.")
    try:
        separator = settings.separator or _sniff(_lines(raw, encoding), settings.skip or 0)
        rows = _split(_lines(raw, encoding), separator)
        table = tabulate(rows, replace(settings, separator=separator, encoding=encoding))
    except UnicodeError:
        raise DataError(
            f"The file is not valid {encoding} text; set the encoding, or save it as UTF-8."
        ) from None
    note = f"Read as {encoding} text separated by {_SEPARATOR_NAMES.get(separator, repr(separator))}."
    return replace(table, notes=(note, *table.notes))


def _lines(raw: bytes, encoding: str) -> Iterator[str]:
    try:
        return io.TextIOWrapper(io.BytesIO(raw), encoding)
    except LookupError:
        raise DataError(f"There is no encoding called {encoding!r}; try utf-8 or cp1252.") from None


def _sniff(lines: Iterator[str], skip: int) -> str:
    """Ask DuckDB for the separator. It sees only a copy of the first lines, under a name of our own."""
    head = list(islice(filter(str.strip, islice(lines, skip, None)), _SAMPLE_LINES))
    if not head:
        return ","
    middle = head[len(head) // 2]
    if set(middle).isdisjoint(",;|\t") and sum(map(is_number, middle.split())) > 1:
        return " "  # As numpy.savetxt writes; DuckDB does not try it.
    # Left in, decimal commas outnumber the semicolons or tabs between them and win.
    sample = _LONE_DECIMAL_COMMA.sub(r"\1.\2", _QUOTED.sub("q", "".join(head)))
    config: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=config) as connection:
        path = Path(folder, "sample.csv")
        path.write_text(sample, encoding="utf-8")
        [(separator, width)] = connection.execute(
            "SELECT Delimiter, len(Columns) FROM sniff_csv(?, all_varchar = true, null_padding = true, "
            "strict_mode = false, quote = '', comment = '')",
            [str(path)],
        ).fetchall()
    return separator if width > 1 else ","


def _split(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record with the line that it starts on."""
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"Line {line} has a quotation mark out of place ({error}); mend that line.") from None
