"""Telling a graph from a table of points, and reading an adjacency matrix."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from l1core.data.assembly import from_columns, text_column
from l1core.data.dataset import DataError
from l1core.data.headings import is_anonymous
from l1core.data.network.affinity import AS_TABLE, with_edges
from l1core.data.network.edge_list import from_edge_list
from l1core.data.table import Table


def as_graph_or_points(table: Table, as_graph: bool | None) -> Table:
    """Return the table of a graph's nodes if ``table`` is a graph or is said to be one, and else ``table``."""
    if table.affinity is not None:
        if as_graph is False:
            raise DataError("The file holds a graph and no points, so it cannot be read as a table.")
        return replace(table, settings=replace(table.settings, as_graph=True))
    if as_graph is None:
        as_graph = table.settings.as_graph  # What the format implies.
    graph = None if as_graph is False else _graph_in(table, is_certain=bool(as_graph))
    if graph is None and as_graph:
        raise DataError(
            "The file is no graph: it is neither a square matrix nor a list of edges, whose first two columns "
            f"name nodes. {AS_TABLE}"
        )
    result = table if graph is None else graph
    return replace(result, settings=replace(table.settings, as_graph=graph is not None))


def _graph_in(table: Table, is_certain: bool) -> Table | None:
    if (square := _square(table)) is not None:
        matrix, names = square
        is_listed_sparsely = table.sparse is not None and table.settings.as_graph is None
        if is_certain or is_listed_sparsely or _is_adjacency(matrix, _names_rows_as_columns(table, names)):
            return _from_adjacency(table, matrix, names)
    return from_edge_list(table, is_certain)


def _square(table: Table) -> tuple[csr_array, list[str]] | None:
    """The table's numbers and their columns, if they are a square block with at most names before it."""
    if table.sparse is not None:
        return (table.sparse, []) if len(table.matrix) == len(table) else None
    names = list(table.matrix) or table.columns[-len(table) :]
    if (
        len(names) != len(table)
        or len(table) < 2
        or (not table.matrix and len(table.columns) > len(table) + 1)
    ):
        return None
    places = [table.position[name] for name in names]
    if table.words[:, places].any():
        return None
    return csr_array(np.nan_to_num(table.numbers[:, places], posinf=np.inf, neginf=-np.inf)), names


def _names_rows_as_columns(table: Table, names: list[str]) -> bool:
    return not all(map(is_anonymous, names)) and table.text(table.columns[0]).tolist() == names


def _is_adjacency(matrix: csr_array, has_node_names: bool) -> bool:
    """Zeros stand where there is no edge, while distances and correlations have few."""
    size = matrix.shape[0]
    has_gaps = 4 * (matrix.nnz - np.count_nonzero(matrix.diagonal())) <= 3 * size * (size - 1)
    is_symmetric = size > 3 and matrix.nnz > size and not (matrix != matrix.T).nnz
    return has_gaps and matrix.min() >= 0 and (has_node_names or is_symmetric)


def _from_adjacency(table: Table, matrix: csr_array, block: list[str]) -> Table:
    in_block = set(block)
    others = [name for name in table.columns if name not in in_block]
    columns = {name: table.cells[name].combine_chunks() for name in others}
    id_name = table.id
    if not table.matrix and others:
        id_name, columns = "node", {"node": columns[others[0]]}
    elif not table.matrix and table.settings.header:
        id_name, columns = "node", {"node": text_column(block)}
    nodes = from_columns(columns, np.arange(1, len(table) + 1), table.settings)
    nodes = replace(nodes, notes=table.notes, name=table.name, parts=table.parts, id=id_name)
    edges = matrix.tocoo()
    is_one_triangle = (edges.row <= edges.col).all() or (edges.row >= edges.col).all()
    return with_edges(nodes, edges.row, edges.col, edges.data, is_directed=not is_one_triangle)
