"""Joining a second file, of IDs, labels and other columns, to the rows of the first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from l1core.data.dataset import DataError, row_numbers
from l1core.data.headings import names_a_role
from l1core.data.roles import default_roles
from l1core.data.table import Table, distinct_names
from l1core.data.wording import counted, listing

_ABSENT = -1
_KEY_COLUMNS = 20


def with_metadata(table: Table, read: Callable[[bool | None], Table]) -> Table:
    """Put the metadata's columns beside the table's: by name if both name their rows, and else by position.

    ``read(header)`` reads the metadata. The first file may show that its guess at a header was wrong.
    """
    metadata = read(None)
    if metadata.affinity is not None or metadata.sparse is not None:
        raise DataError(
            f"The metadata, {metadata.name}, must be a table with one row for each point or node."
        )
    if match := _best_key(table, metadata):
        key, names = match
        if metadata.settings.header and key in names:
            place, metadata = metadata.position[key], read(False)
            key = metadata.columns[place]
        return _by_name(table, metadata, key, names)
    if table.affinity is not None and table.id is not None:
        raise DataError(
            f"No column of {metadata.name} names the graph's nodes, such as {listing(list(table.text(table.id)), 3)}."
        )
    return _by_position(table, _one_row_a_line(metadata, len(table), read))


def _namings(table: Table) -> Iterator[np.ndarray]:
    """Each way in which another file may name the table's rows."""
    id_column = default_roles(table, label=None).id
    if id_column is not None:
        ids = table.text(id_column)
        yield ids
        if table.thumbnails is not None:
            yield np.array([PurePosixPath(path).name for path in ids])
            yield np.array([PurePosixPath(path).stem for path in ids])
    if table.affinity is not None:
        yield from (table.text(name) for name in table.columns if name != id_column)
        if id_column is None:
            yield row_numbers(len(table))
            yield np.arange(len(table)).astype(str)


def _best_key(table: Table, metadata: Table) -> tuple[str, dict[str, int]] | None:
    """The metadata's column that names most rows of the table, and the row for each name."""
    best, most = None, 0
    for naming in _namings(table):
        names = {name: row for row, name in enumerate(naming.tolist())}
        if len(names) < len(table):
            continue
        for column in metadata.columns[:_KEY_COLUMNS]:
            found = len(names.keys() & set(metadata.text(column)))
            # Class numbers or counts meet some of the numbered rows by chance.
            if found > most and 2 * found > min(len(table), len(metadata)):
                best, most = (column, names), found
    return best


def _by_name(table: Table, metadata: Table, key: str, names: dict[str, int]) -> Table:
    keys = metadata.text(key)
    first_line: dict[str, int] = {}
    for name, line in zip(keys, metadata.lines, strict=True):
        if first_line.setdefault(name, line) != line:
            raise DataError(
                f"Lines {first_line[name]} and {line} of {metadata.name} both describe {name!r}; keep one."
            )
    places = np.array([names.get(name, _ABSENT) for name in keys])
    rows = np.full(len(table), _ABSENT)
    rows[places[places != _ABSENT]] = np.flatnonzero(places != _ABSENT)

    notes = [f"Matched {metadata.name} to the rows by its column {key!r}."]
    if absent := int((rows == _ABSENT).sum()):
        notes.append(f"It does not describe {counted(absent, 'row')}.")
    if len(strangers := np.flatnonzero(places == _ABSENT)):
        unknown = f"{counted(len(strangers), 'name')} in it, {listing(list(keys[strangers]), 3)}"
        if table.affinity is not None and table.id is not None:
            notes.append(f"No edge reaches {unknown}; each is a node on its own.")
            table, rows = _with_lone_nodes(table, table.id, keys[strangers]), np.r_[rows, strangers]
        else:
            notes.append(f"No row answers to {unknown}.")
    return _joined(table, _take(metadata, rows), [name for name in metadata.columns if name != key], notes)


def _one_row_a_line(metadata: Table, count: int, read: Callable[[bool | None], Table]) -> Table:
    """In a lone column, only the number of lines shows whether the first is a heading, and a blank one a row."""
    if len(metadata.columns) > 1 or metadata.settings.header is None:
        return metadata
    if len(metadata) == count:
        return metadata
    if metadata.last_line == count and metadata.settings.header and not names_a_role(metadata.columns[0]):
        metadata = read(False)
    elif metadata.last_line == count + 1 and not metadata.settings.header and metadata.words[0, 0]:
        metadata = read(True)
    above = int(bool(metadata.settings.header))
    if metadata.last_line != count + above:
        return metadata
    rows = np.full(count, _ABSENT)
    rows[metadata.lines - above - 1] = np.arange(len(metadata))
    return _take(metadata, rows)


def _by_position(table: Table, metadata: Table) -> Table:
    if len(metadata) != len(table):
        raise DataError(
            f"{table.name} has {counted(len(table), 'row')} but {metadata.name} has {len(metadata):,}; "
            "matched by position, they must have as many."
        )
    return _joined(table, metadata, metadata.columns, [f"Matched {metadata.name} to the rows by position."])


def _joined(table: Table, metadata: Table, columns: list[str], notes: list[str]) -> Table:
    """Append these columns of the metadata, whose rows are those of the table."""
    places = [metadata.position[name] for name in columns]
    is_unnamed = bool(metadata.matrix) or metadata.settings.header is False
    wanted = [f"metadata {j + 1}" for j in places] if is_unnamed else columns
    names = distinct_names([*table.columns, *wanted])
    added = dict(zip(columns, names[len(table.columns) :], strict=True))
    return replace(
        table,
        cells=pa.table([*table.cells.columns, *(metadata.cells.column(j) for j in places)], names=names),
        numbers=np.vstack([table.numbers.T, metadata.numbers.T[places]]).T,
        words=np.vstack([table.words.T, metadata.words.T[places]]).T,
        beside=table.beside | set(added.values()),
        nominal=table.nominal | {added[name] for name in metadata.nominal & added.keys()},
        notes=(*table.notes, *notes),
    )


def _take(table: Table, rows: np.ndarray) -> Table:
    """These rows of the table, with a blank one for each that is absent."""
    absent = rows == _ABSENT
    numbers, words = table.numbers[rows], table.words[rows]
    numbers[absent], words[absent] = np.nan, False
    cells = table.cells.take(pa.array(rows, mask=absent))
    return replace(table, cells=cells, numbers=numbers, words=words, lines=np.arange(1, len(rows) + 1))


def _with_lone_nodes(graph: Table, id_column: str, names: np.ndarray) -> Table:
    larger = _take(graph, np.r_[np.arange(len(graph)), np.full(len(names), _ABSENT)])
    ids = pa.array([*graph.text(id_column), *names], pa.large_string())
    affinity = csr_array(graph.affinity, copy=True)
    affinity.resize(len(larger), len(larger))
    return replace(
        larger, cells=larger.cells.set_column(graph.position[id_column], id_column, ids), affinity=affinity
    )
