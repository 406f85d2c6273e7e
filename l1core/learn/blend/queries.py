"""Choosing the nodes whose labels would teach the classifier most."""

import numpy as np

from l1core._numeric.work import report
from l1core.learn.blend.features import NodeFeatures
from l1core.learn.blend.ridge import Ridge
from l1core.learn.blend.scoring import design

# A random pool of nodes stands for all. The choice is made in it, and after ROUND nodes in a fresh one.
POOL, ROUND = 1000, 200


def next_nodes(
    features: NodeFeatures, model: Ridge, unsure: np.ndarray, eligible: np.ndarray, n: int
) -> np.ndarray:
    """Choose up to ``n`` of the ``eligible`` nodes. ``unsure`` is each node's chance of having the wrong class."""
    waiting, chosen = features.order[eligible[features.order]], np.zeros(0, int)
    while len(chosen) < n and len(waiting):
        pool = waiting[:POOL]
        Z = design(features, pool)
        count = min(n - len(chosen), ROUND, len(pool))
        picks = _most_informative(
            model.spread(Z), np.sqrt(np.maximum(unsure[pool], 1e-12)), model.noise, count
        )
        chosen = np.append(chosen, pool[picks])
        waiting = np.append(waiting[POOL:], np.delete(pool, picks))
        # The variances do not depend on what the labels will turn out to be.
        model = model.with_rows(Z[picks], np.zeros((count, model.moments.shape[1])), np.ones(count))
    return chosen


def _most_informative(spread: np.ndarray, weights: np.ndarray, noise: float, n: int) -> list[int]:
    """Pick rows in turn, each the one whose label most lowers the weighted sum of all the scores' variances.

    ``spread`` times its transpose is the covariance of the scores, and ``noise`` is the variance of a label.
    """
    covariance = spread @ spread.T
    variances, reach = covariance.diagonal().copy(), weights @ covariance**2
    picks: list[int] = []
    # What each pick takes off the covariance is the outer product of its row here with itself.
    taken = np.zeros((n, len(spread)))
    for step in range(n):
        report()
        gains = reach / (variances + noise)
        gains[picks] = -np.inf
        picks.append(pick := int(gains.argmax()))
        fall = (covariance[pick] - taken[:, pick] @ taken) / np.sqrt(variances[pick] + noise)
        weighted = weights * fall
        reach += fall * (fall * (weighted @ fall) - 2 * (covariance @ weighted - (taken @ weighted) @ taken))
        variances -= fall**2
        taken[step] = fall
    return picks
