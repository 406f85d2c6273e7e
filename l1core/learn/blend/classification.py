"""The classifier's answer: a class for each node, how sure it is, and what to ask the user next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from l1core._numeric.work import serial_blas
from l1core.data.arrays import as_count
from l1core.data.dataset import UNLABELLED
from l1core.graphs.graph import as_links
from l1core.learn.blend.features import NodeFeatures, random_walk
from l1core.learn.blend.queries import next_nodes
from l1core.learn.blend.ridge import Ridge
from l1core.learn.blend.rule import Rule
from l1core.learn.propagation import Prediction, shares


@dataclass(frozen=True, eq=False)
class CalibratedPrediction(Prediction):
    """A `Prediction` whose shares are the chances of the classes."""

    @property
    def confidence(self) -> np.ndarray:
        """(N,) the chance that each point's class is right, or 0 where it has none."""
        return self.probabilities.max(axis=1, initial=0)

    def chance_of(self, labels: np.ndarray) -> np.ndarray:
        """(N,) the chance of a class for each point, such as another learner's answer; NaN for -1."""
        chances = np.sum(self.probabilities, axis=1, where=labels[:, None] == self.classes)
        return np.where(labels == UNLABELLED, np.nan, chances)


@dataclass(frozen=True, eq=False)
class Classification(CalibratedPrediction):
    """A class for each node. Given labels are kept, with a probability of 1.

    Attributes
    ----------
    given : (N,) the nodes that came with a label.
    doubt : (N,) the chance of a class other than the given one, judged from the other labels. It is NaN without a
        label, and 0 for the only label of a class.
    alternative : (N,) the likeliest class other than the given one, or -1.
    doubted : the nodes whose alternative is very likely, the greatest doubt first.
    notes : plain sentences on anything unusual.
    propagated : (N,) the nodes whose class comes from label propagation, and not from the ``rule``.
    model : the weights of the features, with their uncertainty.
    """

    given: np.ndarray = field(repr=False)
    doubt: np.ndarray = field(repr=False)
    alternative: np.ndarray = field(repr=False)
    doubted: np.ndarray
    notes: tuple[str, ...]
    propagated: np.ndarray = field(repr=False)
    features: NodeFeatures = field(repr=False)
    model: Ridge = field(repr=False)
    rule: Rule | None = field(repr=False)

    @property
    def accuracy(self) -> float:
        """The expected share of right classes among the unlabelled nodes; NaN with none, or with under two classes."""
        if len(self.classes) < 2 or self.given.all():
            return float("nan")
        return float(self.confidence[~self.given].mean())

    @serial_blas()
    def label_next(self, n: int, skip: Sequence[int] = ()) -> np.ndarray:
        """Return the ``n`` unlabelled nodes most worth labelling together, best first, or all if there are fewer.

        With under two classes they are the most representative ones. The nodes in ``skip`` are passed over.
        """
        eligible = ~self.given
        eligible[list(skip)] = False
        unsure = 1 - self.confidence if len(self.classes) > 1 else np.ones(len(eligible))
        return next_nodes(self.features, self.model, unsure, eligible, as_count("n", n))

    def extend(self, links: Any, points: Any = None) -> CalibratedPrediction:
        """Classify new points from their (new, N) affinities and, if the nodes have points, their own prepared ones."""
        walk = random_walk(as_links(links, len(self.given)))
        if self.rule is None:
            return CalibratedPrediction(self.classes, np.ones((walk.shape[0], len(self.classes))))
        followed = walk @ (self.probabilities * self.propagated[:, None])
        rest = walk @ ~self.propagated
        if points is not None:
            rest[np.diff(walk.indptr) == 0] = 1
        by_rule = self.rule(self.features.of_new(walk, points), points, walk)
        return CalibratedPrediction(self.classes, shares(followed + rest[:, None] * by_rule))
