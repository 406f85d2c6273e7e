"""The SVD bound: an interval around a score that costs m multiplications in place of M.

With V orthonormal, x = yV' + (a tail of length t) and r = qV' + (a tail of length s), Cauchy-Schwarz gives
``y.q - t s <= x.r <= y.q + t s``. Any orthonormal V is valid; the top singular directions are tightest.
"""

import numpy as np

SAMPLE = 4096
# The bound on a score of which nothing is known; compiled code assumes that there is no infinity.
UNKNOWN = 1e30


def top_directions(points: np.ndarray, m: int) -> np.ndarray:
    """Return (M, at most m) orthonormal columns close to the top right singular vectors, best first."""
    rng = np.random.default_rng(0)
    sample = points if len(points) <= SAMPLE else points[rng.choice(len(points), SAMPLE, replace=False)]
    # Two rounds of subspace iteration from a random start, then the exact SVD within that subspace.
    basis = sample.T @ rng.standard_normal((len(sample), min(m + 16, *sample.shape)))
    basis = np.linalg.qr(sample.T @ (sample @ np.linalg.qr(basis).Q)).Q
    reduced = sample @ basis
    return np.ascontiguousarray(basis @ np.linalg.eigh(reduced.T @ reduced).eigenvectors[:, ::-1][:, :m])


def split(vectors: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's coordinates along the directions, and an upper bound on the length of its tail."""
    heads = vectors @ directions
    squares = np.einsum("ij,ij->i", vectors, vectors)
    # The difference cancels, so the padding covers its rounding; it loosens a tail by at most a millionth.
    return heads, np.sqrt(np.maximum(squares * (1 + 1e-12) - np.einsum("ij,ij->i", heads, heads), 0))
