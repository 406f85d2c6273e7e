"""Ridge regression read as a Gaussian model, in which the labels also weigh the blocks of features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

# The variance of a target about the model, before the labels have their say. That of the features is 1.
NOISE = 0.15
# The starting variances count as much as this many labels, and are revised so many times.
STUBBORNNESS, REVISIONS = 1.5, 3


@dataclass(frozen=True, eq=False)
class Ridge:
    """The model T = Z W + noise, where row j of W has the variance ``prior[j]``.

    Attributes
    ----------
    gram, moments : Z'Z and Z'T, over the rows that have targets.
    """

    gram: np.ndarray
    moments: np.ndarray
    prior: np.ndarray
    noise: float

    @cached_property
    def _factor(self) -> np.ndarray:
        precision = self.gram / self.noise
        precision[np.diag_indices_from(precision)] += 1 / self.prior
        return linalg.cholesky(precision.T, lower=True, overwrite_a=True, check_finite=False)

    @cached_property
    def root(self) -> np.ndarray:
        """R, such that R'R is the covariance of a column of W, given the targets."""
        return linalg.lapack.dtrtri(self._factor, lower=True)[0]

    @cached_property
    def weights(self) -> np.ndarray:
        """The likeliest W."""
        return linalg.cho_solve((self._factor, True), self.moments / self.noise, check_finite=False)

    def with_rows(self, Z: np.ndarray, targets: np.ndarray, worth: np.ndarray) -> "Ridge":
        """Return the model with more rows, each of which counts as ``worth`` of the others."""
        weighted = Z * worth[:, None]
        return replace(self, gram=self.gram + weighted.T @ Z, moments=self.moments + weighted.T @ targets)

    def with_columns(self, Z: np.ndarray, more: np.ndarray, targets: np.ndarray) -> "Ridge":
        """Return the model with ``more`` columns, of variance 1, beside the Z and the targets that it was fitted to."""
        cross = Z.T @ more
        gram = np.block([[self.gram, cross], [cross.T, more.T @ more]])
        prior = np.append(self.prior, np.ones(more.shape[1]))
        return Ridge(gram, np.vstack([self.moments, more.T @ targets]), prior, self.noise)

    def spread(self, Z: np.ndarray) -> np.ndarray:
        """Return S, such that S S' is the covariance of the predictions at these rows."""
        return linalg.blas.dtrmm(1, self.root, Z.T, lower=True).T

    def held_out(self, Z: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return for each of the fitted rows what the model would predict had it not seen that one."""
        spread = self.spread(Z)
        leverage = np.einsum("ij,ij->i", spread, spread) / self.noise
        return targets - (targets - Z @ self.weights) / np.maximum(1 - leverage, 1e-6)[:, None]


def fit_ridge(Z: np.ndarray, targets: np.ndarray, block: np.ndarray, shares: np.ndarray) -> Ridge:
    """Fit the model, raising the variance of the blocks that explain the targets and lowering that of the others.

    Column j of Z is in ``block[j]``, whose variance starts at its entry in ``shares``. The last block keeps its own.
    The revision is MacKay's step towards the greatest marginal likelihood, held back by the starting values.
    """
    model = Ridge(Z.T @ Z, Z.T @ targets, shares[block], NOISE)
    total = np.sum(targets**2)
    for _ in range(REVISIONS if total else 0):
        W = model.weights
        unexplained = total - np.sum(W * model.moments)
        scale = unexplained / model.noise / len(Z)
        sizes = np.bincount(block, np.sum(W**2, axis=1))
        errors = unexplained - model.noise * np.sum(W**2 / model.prior[:, None])
        # How many of each block's weights the targets have settled.
        settled = np.bincount(block, 1 - np.sum(model.root**2, axis=0) / model.prior)
        variances = (sizes / scale + STUBBORNNESS * shares) / (settled + STUBBORNNESS)
        variances[-1] = shares[-1]
        noise = (errors / scale + STUBBORNNESS * NOISE) / (len(Z) - settled.sum() + STUBBORNNESS)
        model = Ridge(model.gram, model.moments, variances[block], noise)
    return model
