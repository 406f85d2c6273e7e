"""Whether points form one cloud, with no clusters in it."""

import numpy as np
from scipy import sparse

from l1core._numeric.kmeans import kmeans
from l1core.data.arrays import row_squares
from l1core.linalg.laplacian import degrees

# The test looks at so many points and principal components, less this share of the points that lie farthest out.
SAMPLE, AXES, OUTLYING = 1000, 10, 0.03
COUNTS = (2, 3, 5, 8, 12)
# k-means must be tighter on the points than on so many boxes, by so many standard deviations.
BOXES, MARGIN = 6, 4.0


def tighter_than_a_box(Z: np.ndarray) -> bool:
    """Whether k-means fits these points clearly better than it fits a uniform box of the same variances.

    This is the gap statistic of Tibshirani, Walther and Hastie. Of all clouds with one hump, a uniform one is about
    the easiest to cut up, so a bell-shaped one stays under it too.
    """
    rng = np.random.default_rng(0)
    Z = Z[rng.permutation(len(Z))[:SAMPLE], :AXES]
    reach = row_squares(Z - np.median(Z, axis=0))
    Z = Z[reach <= np.quantile(reach, 1 - OUTLYING, method="higher")]
    axes, spreads, _ = np.linalg.svd(Z - Z.mean(axis=0), full_matrices=False)
    counts = [k for k in COUNTS if k == 2 or 4 * k <= len(Z)]

    def misfit(unit_axes: np.ndarray) -> np.ndarray:
        return np.log([kmeans(unit_axes * spreads, k).inertia[-1] + 1e-300 for k in counts])

    draws = rng.random((BOXES, *axes.shape))
    boxes = np.array([misfit(np.linalg.qr(box - box.mean(axis=0))[0]) for box in draws])
    deviation = np.sqrt(boxes.var(axis=0, ddof=1).mean())
    return bool((boxes.mean(axis=0) - misfit(axes)).max() > MARGIN * deviation)


def straightest_slope(A: sparse.csr_matrix, Z: np.ndarray) -> float:
    """The least f'Lf / f'Df of a linear function f of the points, with a mean of 0 under the degrees D.

    On one cloud a linear function is about the smoothest there is, so this is near the second eigenvalue.
    """
    d = degrees(A)
    root = np.sqrt(d)[:, None]
    axes, spreads, _ = np.linalg.svd(root * (Z - d @ Z / d.sum()), full_matrices=False)
    F = axes[:, spreads > 1e-9 * spreads[0]] / np.where(root > 0, root, 1)
    return float(1 - np.linalg.eigvalsh(F.T @ (A @ F)).max(initial=0))
