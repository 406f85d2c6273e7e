"""Telling whether points lie, with little noise, on a union of subspaces."""

import numpy as np

# PROBES points are rebuilt from up to TERMS of the CANDIDATES, on at most COLUMNS columns.
PROBES, TERMS, CANDIDATES, COLUMNS = 32, 16, 1000, 256
# Errors are shares of a point's length. The first counts as nothing, and the second is the most that is little.
NOTHING, LITTLE = 1e-3, 0.12


def subspace_noise(points: np.ndarray, order: np.ndarray) -> float | None:
    """The share of a typical point's length that is noise, or None unless the points lie on a union of subspaces.

    They do if a sum of a few other points rebuilds a point almost exactly, and nothing simpler explains that.
    Sums are chosen and fitted on half of the columns and judged on the other half, where chance gains nothing.
    ``points`` are standardised, and ``order`` lists them at random.
    """
    columns = np.random.default_rng(0).permutation(points.shape[1])[:COLUMNS]
    half = len(columns) // 2
    # A fit means little unless it has over twice as many candidates and columns as terms.
    if min(len(order) - PROBES, half) <= 2 * TERMS:
        return None
    sample = points[np.ix_(order[:CANDIDATES], columns)].astype(np.float32)
    sample /= np.maximum(_lengths(sample[:, :half]), 1e-12)[:, None]
    errors = _pursuit_errors(sample, half)
    noise = min(errors)
    # In tight clusters one point does nearly as well as any sum.
    if noise > min(LITTLE, errors[0] / 2):
        return None
    # On a curved surface the nearest points do far better than those that the pursuit picks.
    if _neighbour_error(sample, half) < noise / 2:
        return None
    # Within a single subspace, the pursuit needs about a third as many terms as there are dimensions, or more.
    terms = 1 + int(np.argmax(np.array(errors) < 1.5 * noise))
    return noise if noise < 0.85 * _component_error(sample, 3 * terms) else None


def _pursuit_errors(sample: np.ndarray, half: int) -> list[float]:
    """The typical probe's error after each step of orthogonal matching pursuit."""
    seen, left = sample[:, :half].T.copy(), sample[:PROBES].copy()
    basis = np.zeros((PROBES, TERMS, sample.shape[1]), sample.dtype)
    errors = []
    for step in range(TERMS):
        term = sample[_scores(left[:, :half], seen).argmax(axis=1)]
        term -= ((basis[:, :, :half] @ term[:, :half, None]).mT @ basis)[:, 0]
        term /= np.maximum(_lengths(term[:, :half]), NOTHING)[:, None]
        left -= np.vecdot(left[:, :half], term[:, :half])[:, None] * term
        basis[:, step] = term
        errors.append(_typical_error(left[:, half:], sample[:PROBES, half:]))
    return errors


def _neighbour_error(sample: np.ndarray, half: int) -> float:
    """The typical probe's error as a sum of the points most correlated with it."""
    seen, hidden = sample[:, :half], sample[:, half:]
    nearest = np.argpartition(-_scores(seen[:PROBES], seen.T), TERMS, axis=1)[:, :TERMS]
    parts = seen[nearest].astype(float)
    weights = np.linalg.solve(parts @ parts.mT + NOTHING**2 * np.eye(TERMS), parts @ seen[:PROBES, :, None])
    return _typical_error(hidden[:PROBES] - (weights * hidden[nearest]).sum(axis=1), hidden[:PROBES])


def _component_error(sample: np.ndarray, count: int) -> float:
    """The typical probe's error when it is rebuilt from the leading principal components of the other points."""
    probes, others = sample[:PROBES], sample[PROBES:]
    components = np.linalg.eigh(others.T @ others).eigenvectors[:, -count:]
    return _typical_error(probes - probes @ components @ components.T, probes)


def _scores(probes: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The size of each probe's product with each column of ``candidates``, and -1 for the probe's own."""
    scores = np.abs(probes @ candidates)
    np.fill_diagonal(scores, -1)
    return scores


def _typical_error(left: np.ndarray, whole: np.ndarray) -> float:
    return max(float(np.median(_lengths(left) / np.maximum(_lengths(whole), 1e-12))), NOTHING)


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(rows, rows))
