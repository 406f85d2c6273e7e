"""A file's cells, before anyone has decided which columns are features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Settings:
    """How a file is read. None asks the reader to decide; in a `Table`, it means "does not apply".

    Attributes
    ----------
    separator : the character between cells; " " stands for any run of spaces and tabs.
    decimal : "." or ",".
    header : whether the first row of the table names the columns.
    skip : the number of lines above the table.
    encoding : the name of a Python codec.
    part : the sheet of a workbook, the array of a file of arrays, or the file in an archive.
    footer : the number of rows to drop at the end, not counting blank ones.
    transpose : whether the points are the file's columns, and the features its rows.
    as_graph : whether the file is a graph, as an edge list or a square matrix, and not a table of points.
    """

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    encoding: str | None = None
    part: str | None = None
    footer: int | None = None
    transpose: bool | None = None
    as_graph: bool | None = None

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"The separator is {self.separator!r}; give one character, such as ';'.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark is {self.decimal!r}; give '.' or ','.")
        for what, count in (("lines to skip", self.skip), ("rows in the footer", self.footer)):
            if count is not None and count < 0:
                raise ValueError(f"The number of {what} is {count}; give 0 or more.")


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and named columns as read, with all that was assumed. The rows of a graph are its nodes.

    Attributes
    ----------
    cells : the (N, M) cells as text or as stored, null where blank; column names are distinct.
    numbers : (N, M) float64; NaN where a cell is missing or is not a number.
    words : (N, M) bool; True where a cell is neither missing nor a number.
    lines : (N,) each row's line in the file, from 1, for messages.
    settings : what was given or assumed; pass any of it to ``read_table`` to change it.
    parts : the sheets, arrays or files to choose from.
    matrix : the names that the file itself marks as features, as an array file does.
    sparse : the values of ``matrix`` if they are sparse; they are then not among the cells.
    open_ended : whether the file leaves out the columns of ``sparse`` that hold only zeros.
    affinity : the graph, if the file holds one.
    beside : the columns that describe the rows and are no features, such as those of a metadata file.
    nominal : the columns that the file declares to be categories, even if they hold numbers.
    label, id : the columns that the file declares to have these roles.
    comments : the comment lines of a text file.
    last_line : the number of the last line of a text file or a sheet, even if that is blank.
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
    thumbnails: tuple[bytes, ...] | None = None
    sparse: csr_array | None = None
    affinity: csr_array | None = None
    beside: frozenset[str] = frozenset()
    nominal: frozenset[str] = frozenset()
    label: str | None = None
    id: str | None = None
    comments: tuple[str, ...] = ()
    last_line: int = 0
    open_ended: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        """The column names, in the file's order."""
        return list(self.position)

    @cached_property
    def position(self) -> dict[str, int]:
        """Each column's place, from 0."""
        return {name: j for j, name in enumerate(self.cells.column_names)}

    def text(self, column: str) -> np.ndarray:
        """Return a column as an object array of strings, "" where it is blank."""
        return pc.fill_null(self.cells.column(self.position[column]).cast(pa.large_string()), "").to_numpy()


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
