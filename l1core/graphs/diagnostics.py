"""What a graph is like, in numbers and in words."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from l1core.data.wording import counted
from l1core.graphs.recipe import Graph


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


def diagnose(affinity: sparse.csr_matrix, y: np.ndarray | None = None) -> Diagnostics:
    """Measure a symmetric affinity, given class numbers (-1 for unknown) if there are any.

    >>> path = np.array([[0, 1, 0], [1, 0, 3], [0, 3, 0]])
    >>> diagnose(path, np.array([0, 1, 1])).within_class
    0.75
    """
    affinity = sparse.csr_matrix(affinity)
    degrees, within, edges_within = np.diff(affinity.indptr), None, None
    if y is not None:
        y = np.asarray(y)
        near, far = np.repeat(y, degrees), y[affinity.indices]
        known = affinity.data * ((near >= 0) & (far >= 0))
        if known.any():
            within = float(known[near == far].sum() / known.sum())
            edges_within = np.count_nonzero(known[near == far]) / np.count_nonzero(known)
    # On a symmetric matrix the strong components are the components, and need no transpose.
    components = connected_components(affinity, connection="strong", return_labels=False)
    return Diagnostics(
        affinity.nnz // 2, degrees, components, np.flatnonzero(degrees == 0), within, edges_within
    )


def _cause(graph: Graph) -> str:
    """Why a graph of this kind would be too sparse."""
    recipe = graph.recipe
    if recipe.kind == "l1":
        narrow = recipe.kernel == "gaussian" and (recipe.sigma != "auto" or recipe.sigma_factor < 1)
        return "λ is so large" + ", or σ so narrow," * narrow
    causes = {
        "epsilon": "ε is so small",
        "mutual_knn": "k is so small",
        "dot": "So few dot products are positive",
    }
    return causes.get(recipe.kind, "σ is so narrow")


def complaints(graph: Graph, found: Diagnostics, ids: np.ndarray | None = None) -> list[str]:
    """Plain sentences on whatever makes the graph degenerate; none for a healthy one."""
    n, lasso, sentences = len(found.degrees), graph.lasso, []
    lonely = len(found.isolated)
    if lasso is not None and lasso.kernel == "linear":
        flat = found.isolated[np.ptp(graph.points[found.isolated], axis=1) == 0]
        if len(flat):
            names = ", ".join(map(str, (flat if ids is None else ids[flat])[:5])) + ", …" * (len(flat) > 5)
            subject = f"{counted(len(flat), 'point')} {'is' if len(flat) == 1 else 'are'}"
            sentences.append(
                f"{subject} constant across the columns, so without correlation or edge: {names}."
            )
            lonely -= len(flat)
        columns = graph.points.shape[1]
        if columns <= 3:
            sentences.append(
                f"Correlations between rows of {counted(columns, 'number')} say little: use the Gaussian kernel."
            )
        elif np.median(np.diff(lasso.coefficients.indptr)) >= 0.8 * min(columns - 1, n - 1) > 4:
            sentences.append(
                "λ is so small that points use nearly as many neighbours as there are dimensions."
            )
    if lonely:
        verb = "has" if lonely == 1 else "have"
        sentences.append(f"{_cause(graph)} that {counted(lonely, 'point')} {verb} no edge.")
    pieces = found.components - len(found.isolated)
    if pieces > max(10, n / 25):
        cause = "k is so small" if graph.recipe.kind == "knn" else _cause(graph)
        sentences.append(
            ("The rest" if lonely else f"{cause} that the graph") + f" falls into {pieces:,} pieces."
        )
    share = found.edges / (n * (n - 1) / 2)
    if share > 0.5 and n > 20 and graph.recipe.kind not in ("full", "dot"):
        cause = {"l1": "σ is so wide", "epsilon": "ε is so large"}.get(graph.recipe.kind, "k is so large")
        cause = "λ is so small" if graph.recipe.kernel == "linear" and lasso else cause
        sentences.append(f"{cause} that {share:.0%} of all pairs are joined.")
    if graph.recipe.kind == "full" and found.edges and graph.affinity.data.min() > 0.5:
        sentences.append("All pairs have nearly the same weight: the graph says little about the data.")
    return sentences
