"""Tables in which each row is an edge."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from l1core.data import headings
from l1core.data.assembly import from_columns, text_column
from l1core.data.column import Column, Kind
from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.network.affinity import AS_TABLE, with_edges
from l1core.data.table import Table
from l1core.data.wording import listing

_NODE = r"(node|vertex|id|nodeid|user|protein|gene)"
_END_NAMES = (
    (rf"{_NODE}?(source|src|from|citing){_NODE}?", rf"{_NODE}?(target|dst|dest|tgt|to|cited){_NODE}?"),
    (rf"\w*{_NODE}[1a]", rf"\w*{_NODE}[2b]"),
)
_WEIGHT_WORDS = frozenset(
    ["weight", "weights", "value", "count", "score", "strength", "similarity", "affinity", "w"]
)
_NOT_WEIGHT_WORDS = frozenset(
    ["time", "timestamp", "date", "year", "id", "type", "label", "distance", "dist", "length", "cost"]
)
_ABOUT_A_GRAPH = re.compile(r"\b((un)?directed\b|edge ?list|edges:)|% (a?sym|bip)\b", re.I)
_TIMESTAMPS_FROM = 1e8


def from_edge_list(table: Table, is_certain: bool) -> Table | None:
    """Return the graph that the rows list, or None if they are not edges or, short of certainty, seem not to be."""
    if table.sparse is not None or len(table.columns) < 2 or (table.matrix and not is_certain):
        return None
    ends = _named_ends(table)
    source, target = (Column(table, name) for name in ends or table.columns[:2])
    if not (_could_name_nodes(source) and _could_name_nodes(target)):
        return None
    if is_certain or (_fit_their_names(source, target) if ends else _look_like_edges(source, target)):
        return _graph(table, source, target)
    return None


def _named_ends(table: Table) -> tuple[str, str] | None:
    plain = {re.sub(r"[\W_]", "", name.lower()): name for name in table.columns[:20]}
    for patterns in _END_NAMES:
        found = [
            next((name for key, name in plain.items() if re.fullmatch(end, key)), None) for end in patterns
        ]
        if found[0] and found[1]:
            return found[0], found[1]
    return None


def _could_name_nodes(column: Column) -> bool:
    return column.is_whole if column.is_numeric else column.kind not in (Kind.PROSE, Kind.DATES)


def _fit_their_names(source: Column, target: Column) -> bool:
    """A table of points may have a source and a target too, but then has features, and a class or no value in both."""
    table = source.table
    others = [name for name in table.columns if name not in (source.name, target.name)]
    edge_words = _WEIGHT_WORDS | _NOT_WEIGHT_WORDS
    features = [name for name in others if not _says(name, edge_words) and not headings.is_blank(name)]
    if not features:
        return True
    if any(name.lower() in headings.LABEL_WORDS for name in features):
        return False
    nodes = {*source.text, *target.text}
    return len(nodes) > 2 and 5 * len(set(source.text) & set(target.text)) >= len(nodes)


def _look_like_edges(source: Column, target: Column) -> bool:
    """Whether two columns hold pairs drawn from one set of names, and not the coordinates of points."""
    table = source.table
    if len(table.columns) <= 4 and _ABOUT_A_GRAPH.search(" ".join([*table.comments, *table.columns[:2]])):
        return True
    if len(table.columns) > 3 or len(table) < 3 or source.is_numeric != target.is_numeric:
        return False
    is_unnamed = all(map(headings.is_anonymous, table.columns))
    if source.is_numeric and not is_unnamed and not _says(table.columns[-1], {"weight"}):
        return False
    sources, targets, nodes = _numbered_ends(source, target)
    pairs = len(np.unique(sources * len(nodes) + targets))
    shared = len(np.intersect1d(sources, targets))
    if 20 * shared < len(nodes) or 10 * pairs < 9 * len(table):
        return False
    if not source.is_numeric:
        return True

    # Points on a lattice fall on its diagonal and on each other, which edges seldom do.
    loops = int((sources == targets).sum())
    is_simple = not loops and pairs == len(table)
    values = np.r_[source.known, target.known]
    counts_nodes = values.min() in (0, 1) and len(nodes) >= 0.9 * (np.ptp(values) + 1)
    is_grouped = any(
        np.count_nonzero(np.diff(end)) < len(np.unique(end)) < len(end) for end in (sources, targets)
    )
    chance = (
        (np.bincount(sources) ** 2).sum() * float((np.bincount(targets) ** 2).sum()) / (2 * len(table) ** 2)
    )
    avoids_repeats = pairs == len(table) and chance > 10 and 10 * pairs < len(nodes) ** 2
    if counts_nodes:
        return is_simple or avoids_repeats or (is_grouped and 2 * loops < len(nodes))
    return is_simple and values.min() >= 0 and len(table) >= 2 * len(nodes) and 2 * shared >= len(nodes)


def _numbered_ends(source: Column, target: Column) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge's ends as places in the list of nodes: by value if all are numbers, else as first met."""
    ends, nodes = pd.factorize(np.column_stack([source.text, target.text]).ravel())
    values = np.empty(len(nodes))
    values[ends] = np.column_stack([source.values, target.values]).ravel()
    if not np.isnan(values).any():
        order = np.argsort(values, kind="stable")
        ends, nodes = np.argsort(order)[ends], nodes[order]
    return ends[0::2], ends[1::2], nodes


def _graph(table: Table, source: Column, target: Column) -> Table:
    for column in (source, target):
        if (blank := column.text == "").any():
            raise DataError(f"Line {table.lines[blank.argmax()]}: the edge has no node in {column.name!r}.")
    others = [name for name in table.columns if name not in (source.name, target.name)]
    weight = _weight_column(table, others)
    notes = [f"Each row is an edge from {source.name!r} to {target.name!r}. {AS_TABLE}"]
    if weight is not None:
        if np.isnan(weight.values).any():
            row = np.isnan(weight.values).argmax()
            raise DataError(
                f"Line {table.lines[row]}, column {weight.name!r}: the weight {weight.text[row]!r} is not a number."
            )
        notes.append(f"The weights are in {weight.name!r}; the larger, the more alike.")
        others.remove(weight.name)
    if others:
        notes.append(f"Not read, as they are not weights: {listing(others)}.")

    sources, targets, names = _numbered_ends(source, target)
    check_shape(len(names), 1)
    nodes = from_columns({"node": text_column(names)}, np.arange(1, len(names) + 1), table.settings)
    nodes = replace(nodes, notes=(*table.notes, *notes), name=table.name, parts=table.parts, id="node")
    return with_edges(nodes, sources, targets, np.ones(len(table)) if weight is None else weight.values, None)


def _weight_column(table: Table, names: list[str]) -> Column | None:
    """The column named like a weight, or else the one after the ends, unless it holds times or distances."""
    columns = [Column(table, name) for name in names if not _says(name, _NOT_WEIGHT_WORDS)]
    numeric = [column for column in columns if column.is_numeric and len(column.known)]
    if named := [column for column in numeric if _says(column.name, _WEIGHT_WORDS)]:
        return max(named, key=lambda column: _says(column.name, {"weight"}))
    third = next((column for column in numeric if table.position[column.name] == 2), None)
    if third is None or (table.settings.header and len(names) > 1):
        return None
    return None if third.is_whole and third.known.min() >= _TIMESTAMPS_FROM else third


def _says(heading: str, words: frozenset[str] | set[str]) -> bool:
    return not words.isdisjoint(headings.words_of(heading))
