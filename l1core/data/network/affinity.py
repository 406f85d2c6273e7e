"""Edges as a file gives them, to a symmetric affinity."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from l1core.data.dataset import DataError
from l1core.data.limits import check_shape
from l1core.data.table import Table
from l1core.data.wording import counted

AS_TABLE = "If the rows are points, read the file as a table (as_graph=False, --as-table)."


def with_edges(
    nodes: Table, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray, is_directed: bool | None
) -> Table:
    """Give a table of nodes its graph. The edges' ends are row numbers.

    If ``is_directed`` is None, the graph is taken as directed if any edge is listed both ways.
    """
    check_shape(len(nodes), 0, len(weights))
    if len(faults := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        names = nodes.text(nodes.id) if nodes.id else nodes.lines
        edge = faults[0]
        raise DataError(
            f"The edge from {names[sources[edge]]} to {names[targets[edge]]} has weight {weights[edge]:g}, but "
            f"weights are similarities: finite and not negative. {AS_TABLE}"
        )
    notes = []
    if loops := int((sources == targets).sum()):
        notes.append(f"Dropped {counted(loops, 'edge')} from a node to itself.")
    kept = (sources != targets) & (weights > 0)
    ends = (sources[kept].astype(np.int32), targets[kept].astype(np.int32))
    A = csr_array((weights[kept].astype(np.float64), ends), shape=(len(nodes), len(nodes)))
    if repeats := int(kept.sum()) - A.nnz:
        notes.append(f"Added the weights of {counted(repeats, 'repeated edge')} to those of the first.")
    if is_directed is None:
        is_directed = bool(A.multiply(A.T).nnz)
    affinity = csr_array((A + A.T) / 2 if is_directed else A + A.T)
    if not affinity.nnz:
        raise DataError("The graph has no edges.")
    if is_directed and (affinity != A).nnz:
        notes.append(
            "The graph is directed; it was made symmetric by averaging the two directions of each edge."
        )
    size = f"Read as a graph of {counted(len(nodes), 'node')} and {counted(affinity.nnz // 2, 'edge')}."
    return replace(
        nodes, affinity=affinity, beside=frozenset(nodes.columns), notes=(*nodes.notes, size, *notes)
    )
