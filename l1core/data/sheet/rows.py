"""Rows of text of any length, packed into one array."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from l1core._numeric.work import report
from l1core.data.assembly import trimmed
from l1core.data.limits import check_shape

Row = list[str | None]
_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class Rows:
    """Row i is ``cells[starts[i]:][:lengths[i]]``, with ``filled[i]`` cells not blank, from line ``lines[i]``."""

    cells: pa.Array
    starts: np.ndarray
    lengths: np.ndarray
    filled: np.ndarray
    lines: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice | np.ndarray) -> "Rows":
        return Rows(self.cells, self.starts[rows], self.lengths[rows], self.filled[rows], self.lines[rows])

    def row(self, index: int) -> Row:
        """Return one row, with None for a blank."""
        return self.cells.slice(self.starts[index], self.lengths[index]).to_pylist()

    def column(self, index: int) -> pa.Array:
        """Return one column, null where a row is too short for it."""
        return self.cells.take(pa.array(self.starts + index, mask=self.lengths <= index))

    def has(self, column: int, cell: str | None) -> bool:
        """Whether any row has this text in that column."""
        return cell is not None and pc.index(self.column(column), cell).as_py() >= 0

    def quote(self, indices: Iterable[int]) -> list[str]:
        """Return rows as they would be read aloud, for a note."""
        return [" ".join(filter(None, self.row(i))) for i in indices]


def collect(
    rows: Iterable[tuple[int, Sequence[Any]]],
    last_line: float = np.inf,
    to_text: Callable[[list[Any]], pa.Array] = trimmed,
) -> Rows:
    """Pack (line number, cells) pairs a batch at a time, since Python strings are large. Progress is to ``last_line``."""
    lines: list[int] = []
    lengths: list[int] = []

    def batches() -> Iterator[list[Any]]:
        batch: list[Any] = []
        for line, row in rows:
            lines.append(line)
            lengths.append(len(row))
            batch += row
            if len(batch) >= _BATCH_CELLS:
                report(min(line / last_line, 1))
                yield batch
                batch = []
        yield batch

    chunks, total = [], 0
    for batch in batches():
        total += len(batch)
        check_shape(len(lines), total // max(len(lines), 1))
        chunks.append(to_text(batch))
    return pack(pa.concat_arrays(chunks), np.array(lengths, dtype=int), np.array(lines, dtype=int))


def pack(cells: pa.Array, lengths: np.ndarray, lines: np.ndarray) -> Rows:
    """Cut an array of cells into rows of these lengths."""
    ends = np.cumsum(lengths)
    starts = ends - lengths
    blanks = np.flatnonzero(cells.is_null())
    filled = lengths - (np.searchsorted(blanks, ends) - np.searchsorted(blanks, starts))
    return Rows(cells, starts, lengths, filled, lines)
