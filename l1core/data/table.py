"""A file's cells, before anyone has decided which columns are features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Settings:
    """How a file is read. None asks the reader to decide; in a `Table`, it means "does not apply".

    Attributes
    ----------
    separator : the character between cells; " " stands for any run of spaces.
    decimal : "." or ",".
    header : whether the first row of the table names the columns.
    skip : the number of lines above the table.
    encoding : the name of a Python codec.
    part : the sheet of a workbook, or the array of an NPZ or MAT file.
    """

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    encoding: str | None = None
    part: str | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"The separator is {self.separator!r}; give one character, such as ';'.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark is {self.decimal!r}; give '.' or ','.")
        if self.skip is not None and self.skip < 0:
            raise ValueError(f"The number of lines to skip is {self.skip}; give 0 or more.")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and named columns as read, with all that was assumed.

    Attributes
    ----------
    cells : the (N, M) cells as text or as stored, null where blank; column names are distinct.
    numbers : (N, M) float64; NaN where a cell is missing or is not a number.
    words : (N, M) bool; True where a cell is neither missing nor a number.
    lines : (N,) each row's line in the file, from 1, for messages.
    settings : what was given or assumed; pass any of it to ``read_table`` to change it.
    parts : the sheets or arrays to choose from.
    matrix : the columns that the file itself marks as features, as an array file does.
    """

    cells: pa.Table
    numbers: np.ndarray
    words: np.ndarray
    lines: np.ndarray
    settings: Settings
    notes: tuple[str, ...] = ()
    name: str = ""
    parts: tuple[str, ...] = ()
    matrix: tuple[str, ...] = ()
    image_shape: tuple[int, int] | None = None

    @property
    def columns(self) -> list[str]:
        """The column names, in the file's order."""
        return self.cells.column_names

    def text(self, column: str) -> np.ndarray:
        """Return a column as an object array of strings, "" where it is blank."""
        return pc.fill_null(self.cells[column].cast(pa.string()), "").to_numpy()


def distinct_names(headings: Sequence[str | None]) -> list[str]:
    """Name blank headings by position, and number repeated ones.

    >>> distinct_names(["a", None, "a"])
    ['a', 'column 2', 'a (2)']
    """
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for position, heading in enumerate(headings, 1):
        name = stem = heading or f"column {position}"
        while name in names:
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
    return list(names)
