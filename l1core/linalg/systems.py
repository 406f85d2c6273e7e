"""Linear systems in a Laplacian, solved by whichever method suits the shape of the graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from l1core._numeric.work import report
from l1core.linalg.elimination import eliminate, factorise
from l1core.linalg.laplacian import degrees, diagonal, reciprocal, rescaled
from l1core.linalg.sparse_kernels import arrays, conjugate_gradients, renumbered

# Multiply-adds: elimination is the first choice below CHEAP; no single step may cost more than AFFORDABLE.
CHEAP, AFFORDABLE = 3e7, 2e10


@dataclass(frozen=True, eq=False)
class Envelope:
    """A numbering of the nodes that keeps edges near the diagonal, and so the cost of elimination.

    Attributes
    ----------
    order : (N,) the nodes in reverse Cuthill-McKee order.
    first : (N,) in that numbering, each node's lowest neighbour, or itself if that is lower.
    """

    order: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, A: sparse.csr_matrix) -> "Envelope":
        """Find the envelope of a symmetric matrix."""
        order = csgraph.reverse_cuthill_mckee(A, symmetric_mode=True)
        first = np.argsort(order)
        joined = np.flatnonzero(np.diff(A.indptr))
        first[joined] = np.minimum(first[joined], np.minimum.reduceat(first[A.indices], A.indptr[joined]))
        return cls(order, first[order])

    @property
    def work(self) -> float:
        """About how many multiply-adds elimination takes."""
        return float(np.square(np.arange(len(self.first)) - self.first, dtype=float).sum() / 2)

    @property
    def thin(self) -> bool:
        """Whether the graph is like a curve or a surface, where factors stay sparse and iteration is slow."""
        return self.work < 10 * len(self.first) ** 2


def solve_grounded(A: sparse.csr_matrix, leak: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, bool]:
    """Solve (diag(A 1 + leak) - A) X = B, and say whether X is converged rather than approximate.

    ``leak`` is each node's weight to nodes of fixed value; every component needs some.

    Fast solvers lose a clump of nodes whose links to the rest are below rounding error. They are caught by
    solving for B = leak too, where the answer must be 1: the nodes that miss it are solved again, at their
    own scale, with the others held fixed.
    """
    X, unsolved = np.zeros(B.shape), np.arange(len(B))
    while len(unsolved):
        report()
        envelope = Envelope.of(A)
        if envelope.work < CHEAP:
            X[unsolved] = _eliminate(A, envelope, leak, B)
            break
        guess, converged = _solve_fast(A, envelope, leak, np.column_stack([B, leak]))
        guess, arrived = guess[:, :-1], guess[:, -1]
        good = converged & (np.abs(arrived - 1) < 1e-5)
        # A round that solves few nodes is not worth repeating.
        if good.mean() < 0.1:
            if envelope.work < AFFORDABLE:
                X[unsolved] = _eliminate(A, envelope, leak, B)
                break
            X[unsolved] = guess + np.clip(1 - arrived, 0, 1)[:, None] * _solve_on_forest(A, leak, B)
            return X, False
        X[unsolved[good]] = guess[good]
        rows = A[~good]
        border = rows[:, good]
        A, leak, B = rows[:, ~good], leak[~good] + degrees(border), B[~good] + border @ guess[good]
        unsolved = unsolved[~good]
    return X, True


def _eliminate(A: sparse.csr_matrix, envelope: Envelope, leak: np.ndarray, B: np.ndarray) -> np.ndarray:
    order = envelope.order
    X = np.empty(B.shape)
    X[order] = eliminate(arrays(renumbered(A, order)), envelope.first, leak[order], B[order])
    return X


def _solve_fast(
    A: sparse.csr_matrix, envelope: Envelope, leak: np.ndarray, B: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Scale the system to a unit diagonal, then factorise it if it is thin and iterate if not."""
    order, X = envelope.order, np.empty(B.shape)  # the order keeps neighbours close in memory
    scale = np.sqrt(reciprocal(degrees(A) + leak))
    S = renumbered(rescaled(A, scale, scale), order)
    B, size, converged = (B * scale[:, None])[order], 1.0, True
    if envelope.thin:
        X[order] = factorise(diagonal(np.ones(len(B))) - S, 1e-15)(B)
    else:
        # Iterating for longer than elimination would take gains nothing.
        steps = int(min(envelope.work, AFFORDABLE) / ((S.nnz + len(B)) * B.shape[1]))
        size = np.abs(B).max(axis=0) + np.finfo(float).tiny
        X[order], converged = conjugate_gradients(arrays(S), B / size, 1e-7, steps)
    return X * size * scale[:, None], converged


def _solve_on_forest(A: sparse.csr_matrix, leak: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Give each node the value at the end of its widest path to a leak: the limit of ever steeper weights."""
    n = len(B)
    grounded = sparse.bmat([[A, sparse.csr_matrix(leak[:, None])], [sparse.csr_matrix(leak[None]), None]])
    forest = csgraph.minimum_spanning_tree(-grounded)
    _, tree = csgraph.connected_components(forest[:n, :n], directed=False)
    roots = (forest + forest.T).tocsr()[[n]].indices
    values = np.zeros(B.shape)
    values[tree[roots]] = B[roots] / leak[roots, None]
    return values[tree]
