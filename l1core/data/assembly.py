"""Making a `Table` of what a format's reader found: named columns, or a matrix with columns beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from l1core._numeric.work import report
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.numerals import find_decimal, parse, parse_with_unit
from l1core.data.table import Settings, Table, distinct_names
from l1core.data.wording import listing

# Columns are parsed in runs of about so many cells, so that a word slows only its own run.
_RUN_CELLS = 100_000


def from_columns(
    columns: Mapping[str, pa.Array], lines: np.ndarray, settings: Settings, notes: Sequence[str] = ()
) -> Table:
    """Build a table from columns, each either of numbers or of text (``large_string``) to be parsed."""
    if not len(lines):
        raise DataError("The file holds no data.")
    names = list(columns)
    numbers = np.empty((len(columns), len(lines)))
    words = np.zeros(numbers.shape, dtype=bool)
    notes, texts = list(notes), {}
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
                f"Line {lines[row]}, column {names[list(texts)[column]]!r}: the comma in "
                f"{doubtful!r} could mark decimals or thousands; set the decimal mark to ',' or '.'."
            )
        for run in np.array_split(list(texts), min(len(texts), -(-len(cells) // _RUN_CELLS))):
            report()
            parts = parse(pa.chunked_array([texts[j] for j in run]), decimal)
            numbers[run], words[run] = (part.reshape(len(run), -1) for part in parts)
        # Semicolons come from the places that write thousands with a point, so there it is worth saying.
        if decimal == "," or settings.separator == ";":
            notes.append(f"The decimal mark was taken to be {decimal!r}.")

        # A point is also what is assumed without evidence, which the cells with units may yet give.
        known_decimal = "," if decimal == "," else settings.decimal
        units = []
        for j in np.flatnonzero(words.any(axis=1)).tolist():
            example = texts[j][words[j].argmax()].as_py()
            if parsed := parse_with_unit(pa.chunked_array([texts[j]]), example, known_decimal):
                numbers[j], words[j] = parsed[0], False
                units.append(f"{names[j]} ({parsed[1]})" if parsed[1] else names[j])
        if units:
            notes.append(f"Read as plain numbers: {listing(units)}.")
        settings = replace(settings, decimal=decimal)
    return Table(pa.table(columns), numbers.T, words.T, lines, settings, tuple(notes))


def from_matrix(
    X: Any,
    names: Sequence[str] | str,
    beside: Mapping[str, pa.Array],
    settings: Settings,
    notes: Sequence[str] = (),
) -> Table:
    """Build a table from a dense or sparse matrix of features, and the columns that describe its rows.

    ``names`` are those of the matrix's columns, or a stem to number.
    """
    is_sparse = scipy.sparse.issparse(X)
    check_shape(X.shape[0], X.shape[1], X.nnz if is_sparse else None)
    if X.dtype.kind not in "biuf":
        raise DataError(f"The array holds {X.dtype} values; the features must be real numbers.")
    if not X.shape[1]:
        raise DataError("The file holds no data.")
    if isinstance(names, str):
        names = [f"{names}{j + 1}" for j in range(X.shape[1])]
    matrix = tuple(distinct_names([*beside, *names])[len(beside) :])
    columns = dict(beside)
    if not is_sparse:
        columns.update(zip(matrix, map(array_column, np.ascontiguousarray(X.T)), strict=True))
    table = from_columns(columns, np.arange(1, X.shape[0] + 1), settings, notes)
    return replace(table, matrix=matrix, beside=frozenset(beside), sparse=_tidy(X) if is_sparse else None)


def text_column(cells: Iterable[Any]) -> pa.Array:
    """Return values of any kind as trimmed text, null where blank."""
    values = np.fromiter(cells, object)
    is_float = np.fromiter(map(isinstance, values, repeat(float)), bool, len(values))
    numbers = np.zeros(len(values))
    numbers[is_float] = values[is_float].astype(float)
    # Arrow writes these numbers just as `as_text` does, and many times faster; whole ones faster still.
    size = np.abs(numbers)
    plain = is_float & (size < 1e10) & ((size >= 1e-4) | ((size == 0) & ~np.signbit(numbers)))
    numbers[~plain] = 0
    written = pa.array(numbers if (numbers != numbers.round()).any() else numbers.astype(np.int64))
    others = trimmed([as_text(cell) for cell in values[~plain]])
    return pc.replace_with_mask(written.cast(pa.large_string()), pa.array(~plain), others)


def trimmed(cells: Sequence[str | None] | pa.Array) -> pa.Array:
    """Return text without the blanks around it, null where nothing is left."""
    text = pc.utf8_trim_whitespace(pa.array(cells, pa.large_string()))
    return pc.if_else(pc.equal(text, ""), None, text)


def as_text(cell: Any) -> str:
    """Write a value as a person would: spreadsheets and MATLAB store the label or ID 7 as 7.0."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell)


def array_column(values: np.ndarray) -> pa.Array:
    """Return a vector as a column of numbers or of text."""
    if values.dtype.kind in "iuf":
        return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False), from_pandas=True)
    if values.dtype.kind == "b":
        return pa.array(values.astype(np.uint8))
    # A cell of a MATLAB cell array arrives as an array, which may be empty.
    return text_column(np.asarray(cell).item() if np.size(cell) else None for cell in values)


def _tidy(X: Any) -> scipy.sparse.csr_array:
    if X.format in ("csr", "csc", "bsr"):
        X.check_format()  # SciPy trusts the indices, and these came from a file.
    tidy = scipy.sparse.csr_array(X, dtype=np.float64)
    tidy.sum_duplicates()
    tidy.eliminate_zeros()
    return tidy
