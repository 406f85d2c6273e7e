"""From the classes' scores and the neighbours' votes to probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax

# The weights are fitted to at most this many labels.
SAMPLE = 1000
# How far the logarithm of each weight is expected to be from its usual value.
LEEWAY = np.array([0.6, 1.0])
# The usual trust with two classes, which grows with the logarithm of their number, and the usual deference.
TRUST, DEFERENCE = 3.0, 2.0


@dataclass(frozen=True)
class Calibration:
    """The probabilities are the softmax of ``trust`` times the scores plus ``deference`` times the votes."""

    trust: float
    deference: float

    def logits(self, scores: np.ndarray, votes: np.ndarray) -> np.ndarray:
        return self.trust * scores + self.deference * votes


def calibrate(scores: np.ndarray, votes: np.ndarray, Y: np.ndarray) -> Calibration:
    """Return the likeliest weights, given labels Y and the scores and votes that each got from the other labels."""
    evidence, Y = np.stack([scores[:SAMPLE], votes[:SAMPLE]]), Y[:SAMPLE]
    trust = TRUST * (1 + np.log(Y.shape[1] / 2))
    usual = np.log([trust, DEFERENCE])

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        weights, departure = np.exp(logs), (logs - usual) / LEEWAY
        log_chances = log_softmax(np.tensordot(weights, evidence, 1), axis=1)
        slope = weights * np.tensordot(evidence, np.exp(log_chances) - Y)
        return departure @ departure / 2 - np.sum(Y * log_chances), slope + departure / LEEWAY

    bounds = optimize.Bounds(usual - 5, usual + 5)
    return Calibration(*np.exp(optimize.minimize(loss, usual, jac=True, bounds=bounds).x))


def neighbours_votes(walk: sparse.csr_matrix, Y: np.ndarray) -> np.ndarray:
    """Return the chance that a walk of one or two steps ends on each class's labels, other than the node's own."""
    near = walk @ Y
    returns = np.asarray(walk.multiply(walk.T).sum(axis=1))
    return (near + walk @ near - returns * Y) / 2
