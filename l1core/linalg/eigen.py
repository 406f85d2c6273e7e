"""The lowest eigenvalues and eigenvectors of a Laplacian."""

import math
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from scipy import linalg, sparse
from scipy.linalg.blas import dgemm

from l1core._numeric.work import report, serial_blas
from l1core.linalg.components import components_by_size
from l1core.linalg.elimination import factorise
from l1core.linalg.laplacian import degrees, laplacian, reciprocal
from l1core.linalg.sparse_kernels import arrays, chebyshev, renumbered
from l1core.linalg.systems import AFFORDABLE, Envelope

# An eigenpair is accepted when |L v - e v| is below this share of the largest eigenvalue asked for.
TOLERANCE = 1e-3
# A filter in float32 is twice as quick, but leaves a residual of up to about this.
FLOAT32_RESIDUAL = 1e-6
# A graph of up to so many nodes goes to LAPACK, on one thread: waking more would take longer than the work.
SMALL = 250
# A block of so many vectors converges slowly under L^-1 alone, and repays a second factorisation.
WIDE = 32


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The lowest eigenpairs of a Laplacian.

    Attributes
    ----------
    values : (m,) rising eigenvalues, with an exact 0 for each component.
    vectors : (N, m) eigenvectors of unit length, each with its largest entry positive. Those of eigenvalue 0
        lie on one component each, the largest component first.
    scale : the mean of all N eigenvalues, against which these are small or large.
    converged : False if the solver reached its cap on work first.
    """

    values: np.ndarray
    vectors: np.ndarray
    scale: float
    converged: bool


def lowest_eigenpairs(
    A: sparse.csr_matrix, count: int, kind: str = "symmetric", component: np.ndarray | None = None
) -> Spectrum:
    """Return the ``count`` lowest eigenpairs (at most N) of a Laplacian of a checked affinity matrix.

    The random-walk Laplacian has the eigenvalues of the symmetric one, and its eigenvectors times D^-1/2.
    ``component`` is `components_by_size`, if it is at hand.
    """
    n = A.shape[0]
    count = min(count, n)
    L = laplacian(A, "symmetric" if kind == "random_walk" else kind)
    d, diagonal = degrees(A), L.diagonal()
    root = np.ones(n) if kind == "unnormalised" else np.sqrt(np.where(d > 0, d, 1))
    component = components_by_size(A) if component is None else component
    null = _unit_columns((component[:, None] == np.arange(min(component.max() + 1, count))) * root[:, None])
    values, vectors, converged = np.zeros(null.shape[1]), null, True
    if missing := count - null.shape[1]:
        # Scaling the diagonal to at most 1 puts every eigenvalue in [0, 2].
        scale = diagonal.max()
        L.data /= scale
        small_or_dense = n <= max(SMALL, 5 * count) or A.nnz > n * n / 10
        solve = _dense if small_or_dense else _subspace_iteration
        more_values, more_vectors, converged = solve(L, null, missing)
        values = np.concatenate([values, np.maximum(more_values, 0) * scale])
        vectors = np.hstack([null, more_vectors])
    if kind == "random_walk":
        vectors = _unit_columns(vectors / root[:, None])
    # Rounding lets the first of two mirror-image peaks decide, rather than their last digits.
    peaks = np.abs(vectors).round(6).argmax(axis=0)
    return Spectrum(values, vectors * np.sign(vectors[peaks, np.arange(count)]), diagonal.mean(), converged)


def _unit_columns(X: np.ndarray) -> np.ndarray:
    X = X * reciprocal(np.abs(X).max(axis=0))
    return X / np.linalg.norm(X, axis=0)


def _dense(L: sparse.csr_matrix, null: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, bool]:
    """Lift the known null vectors above the rest of the spectrum, and call LAPACK."""
    with serial_blas() if len(null) <= SMALL else nullcontext():
        values, vectors = linalg.eigh(L.toarray() + 3 * null @ null.T, subset_by_index=(0, count - 1))
    return values, vectors, True


@serial_blas()
def _subspace_iteration(
    L: sparse.csr_matrix, null: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Filter a block of vectors until it spans the lowest eigenvectors outside the null space.

    A block finds every copy of a repeated eigenvalue, which one Lanczos vector can miss, and clusters that
    barely touch give just such eigenvalues. The filter is a Chebyshev polynomial in L or, where L is cheap to
    factorise, L^-1 and then for a wide block a Chebyshev polynomial in (L + shift I)^-1.
    """
    envelope = Envelope.of(L)
    order = envelope.order  # keeps neighbours close in memory
    L, null = renumbered(L, order), null[order]
    width = 8 * -(-(count + max(3, count // 5)) // 8)  # some spare vectors, and whole panels
    X = np.random.default_rng(0).random((len(order), width)) - 0.5
    solve = factorise(L, 1e-13) if envelope.thin else None
    exact, floor, spent, rough = arrays(L), 0.2, 0, True
    quick = *exact[:2], np.where(np.abs(L.data) > 1e-20, L.data, 0).astype(np.float32)
    shift = np.inf
    for step in range(60):
        report()
        if not solve:
            degree = _degree((2 + floor) / (2 - floor))
            X = chebyshev(quick if rough else exact, X, floor, 2.0, degree)
            spent += degree * L.nnz * width
        elif step < 2 or width < WIDE:
            X = solve(X)
        else:
            # The shift keeps the lowest eigenvectors from swamping the others.
            if floor < shift:
                shift = max(floor / 3, 1e-13)
                solve = factorise(L, shift)
            X = solve(X, (1 + chebpts1(_degree(1 + 2 * floor / shift))) / (2 * (floor + shift)))
        X = dgemm(-1, (null.T @ X).T, null.T, 1, X.T, overwrite_c=True).T  # X - null null'X, in place
        values, X, residual = _ritz(L, X, count)
        converged = residual < TOLERANCE * values[count - 1] + 1e-12
        if converged or spent > AFFORDABLE:
            break
        rough = max(TOLERANCE * values[count - 1], residual / 100) > FLOAT32_RESIDUAL
        floor = float(np.clip(values[-1], 1e-13 if solve else 1e-9, 1.9))
        if not solve and spent > 4 * envelope.work > 0 and envelope.work < AFFORDABLE:
            solve = factorise(L, 1e-13)
    return values[:count], X[np.argsort(order), :count], bool(converged)


def _degree(reach: float) -> int:
    """The degree at which a Chebyshev polynomial is about e^12 at ``reach``. With more, a block would lose rank."""
    return int(min(12 / np.arccosh(reach), 300))


def _ritz(L: sparse.csr_matrix, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the best eigenpairs in the span of X, and the largest residual among the first ``count``."""
    gram = X.T @ X
    unit = 1 / np.sqrt(gram.diagonal())
    spread, axes = np.linalg.eigh(gram * unit * unit[:, None])
    X = X @ (unit[:, None] * axes / np.sqrt(spread)) if spread[0] > 1e-8 else np.linalg.qr(X * unit)[0]
    LX = L @ X
    values, rotation = np.linalg.eigh(X.T @ LX)
    misses = LX @ rotation[:, :count]
    X = np.matmul(X, rotation, out=LX)
    misses -= X[:, :count] * values[:count]
    return values, X, math.sqrt(np.einsum("ij,ij->j", misses, misses).max())
