"""What a graph is like, in numbers and in words."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.wording import counted
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS, Kind
from l1core.linalg.components import components_by_size


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """``degrees`` counts each point's edges. ``within_class`` is the share of the edge weight between
    labelled points that stays inside a class, and ``edges_within_class`` the share of those edges. Both are
    None if there is no such edge."""

    edges: int
    degrees: np.ndarray
    components: int
    isolated: np.ndarray
    within_class: float | None
    edges_within_class: float | None


def diagnose(graph: Any, y: np.ndarray | None = None) -> Diagnostics:
    """Measure a `Graph` or a symmetric affinity, given class numbers (-1 for unknown) if there are any.

    >>> path = np.array([[0, 1, 0], [1, 0, 3], [0, 3, 0]])
    >>> diagnose(path, np.array([0, 1, 1])).within_class
    0.75
    """
    affinity = sparse.csr_matrix(getattr(graph, "affinity", graph))
    degrees, within, edges_within = np.diff(affinity.indptr), None, None
    if y is not None:
        y = np.asarray(y)
        near, far = np.repeat(y, degrees), y[affinity.indices]
        known = affinity.data * ((near >= 0) & (far >= 0))
        if known.any():
            within = float(1 - known[near != far].sum() / known.sum())
            edges_within = np.count_nonzero(known[near == far]) / np.count_nonzero(known)
    components = int(components_by_size(affinity).max()) + 1
    return Diagnostics(
        affinity.nnz // 2, degrees, components, np.flatnonzero(degrees == 0), within, edges_within
    )


def complaints(graph: Graph, found: Diagnostics, ids: np.ndarray | None = None) -> list[str]:
    """Plain sentences on whatever makes the graph degenerate; none for a healthy one."""
    recipe: Any = graph.recipe
    kind, n = KINDS[recipe.kind] if recipe else Kind(), graph.n_nodes
    causes = kind.causes(recipe)
    sentences, explained = kind.remarks(graph, np.arange(n) if ids is None else ids)
    if isolated := len(found.isolated) - explained - int(graph.empty.sum()):
        verb = "has" if isolated == 1 else "have"
        sentences.append(f"{causes['isolated']} that {counted(isolated, 'point')} {verb} no edge.")
    pieces = found.components - len(found.isolated)
    if pieces > max(10, n / 25):
        subject = "The rest" if isolated else f"{causes['fragmented']} that the graph"
        sentences.append(f"{subject} falls into {pieces:,} pieces.")
    if "dense" in causes and n > 20 and (share := found.edges / (n * (n - 1) / 2)) > 0.5:
        sentences.append(f"{causes['dense']} that {share:.0%} of all pairs are joined.")
    return sentences
