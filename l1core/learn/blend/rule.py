"""The fitted rule, which gives the same kind of answer at a node and at a new point."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from l1core.learn.blend.calibration import Calibration
from l1core.learn.blend.scoring import Scorer

# The share of a node's scores that is the mean of its neighbours'.
SMOOTHING = 0.5


@dataclass(frozen=True, eq=False)
class Rule:
    """The probabilities are the softmax of a point's own logits plus the mean of those that its neighbours pass on.

    Attributes
    ----------
    scorer, trust : the own logits are the scores times the trust.
    passed_on : (N, C) each node's scores and votes, in the measure that its neighbours take them.
    """

    scorer: Scorer
    trust: float
    passed_on: np.ndarray

    def __call__(self, values: np.ndarray, points: Any, walk: sparse.csr_matrix) -> np.ndarray:
        """Return the probabilities at points with these features, whose walk leads to the nodes."""
        return softmax(self.trust * self.scorer(values, points) + walk @ self.passed_on, axis=1)


def fit_rule(
    scorer: Scorer, calibration: Calibration, scores: np.ndarray, walk: sparse.csr_matrix, Y: np.ndarray
) -> Rule:
    """Return the rule under which the nodes' ``scores`` and labels Y reach two steps along the graph."""
    smoothed = (1 - SMOOTHING) * scores + SMOOTHING * (walk @ scores)
    passed_on = calibration.logits(SMOOTHING * smoothed, (Y + walk @ Y) / 2)
    return Rule(scorer, calibration.trust * (1 - SMOOTHING), passed_on)
