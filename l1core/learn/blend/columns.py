"""Finding the few columns that tell the classes apart by themselves, which distances would drown in the rest."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

# About so many columns pass the test by chance, and at most so many are kept.
BY_CHANCE, MOST = 3, 40
# The columns' share of the kernel nears SHARE as the labels, less one a class, pass HALFWAY.
SHARE, HALFWAY = 0.5, 15
# A column's variance over all points counts as so many labels in estimating its variance within a class.
PRIOR_LABELS = 2
# Values further than this many standard deviations from the labelled rows' mean count no more.
REACH = 5


@dataclass(frozen=True, eq=False)
class TellingColumns:
    """Some ``columns`` of the points, standardised by ``centre`` and ``spread`` and then multiplied by ``weights``."""

    columns: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    weights: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Return the features that these columns' ``values`` give."""
        return np.clip((values - self.centre) / self.spread, -REACH, REACH) * self.weights


def telling_columns(labelled: np.ndarray, Y: np.ndarray, spreads: np.ndarray) -> TellingColumns:
    """Weigh each column by how far its variance between the classes exceeds what chance would give.

    ``labelled`` holds the labelled points, Y their 0/1 classes, and ``spreads`` the columns' standard deviations.
    """
    (n, classes), centre = Y.shape, labelled.mean(axis=0)
    spreads = np.where(spreads > 0, spreads, np.inf)
    Z = (labelled - centre) / spreads
    between = np.sum((Y.T @ Z) ** 2 / np.maximum(Y.sum(axis=0), 1)[:, None], axis=0)
    rest = np.maximum(np.einsum("ij,ij->j", Z, Z) - between, 0)
    spare = max(n - classes, 0)
    within = (rest + PRIOR_LABELS) / (spare + PRIOR_LABELS)
    excess = (between / within - chdtri(classes - 1, min(BY_CHANCE / len(centre), 0.3))) / n
    best = np.argsort(-excess, kind="stable")[:MOST]
    best = best[excess[best] > 0]
    share = SHARE * spare / (spare + HALFWAY)
    weights = np.sqrt(share * excess[best] / (excess[best].sum() + 0.5))
    return TellingColumns(best, centre[best], spreads[best], weights)
