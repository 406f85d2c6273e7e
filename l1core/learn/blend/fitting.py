"""From the nodes' features and some labels to a `Classification`."""

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import softmax

from l1core._numeric.work import report, serial_blas
from l1core.data.dataset import UNLABELLED
from l1core.graphs.graph import Graph, as_graph
from l1core.learn.blend.calibration import calibrate, neighbours_votes
from l1core.learn.blend.classification import Classification
from l1core.learn.blend.features import NodeFeatures, node_features
from l1core.learn.blend.rule import fit_rule
from l1core.learn.blend.scoring import design, fit_blocks, fit_scorer
from l1core.learn.blend.separation import cleaner_classes
from l1core.learn.labels import encode_labels
from l1core.learn.propagation import propagate, unreached_notes
from l1core.linalg.components import group_means

ONE_CLASS = "Only one class has labels, so every point takes it."
CLEAN = "The graph parts the classes so cleanly that the labels were simply spread along it."
# A label is doubted when the other labels give one other class this chance.
DOUBTED = 0.85

_FEATURES: WeakKeyDictionary[Graph, NodeFeatures] = WeakKeyDictionary()


def blend(graph: Any, y: Any) -> Classification:
    """`classify` the nodes of a graph. Their features are computed once, and kept for as long as the `Graph` is."""
    graph = as_graph(graph)
    if graph not in _FEATURES:
        _FEATURES[graph] = node_features(graph)
    return classify(_FEATURES[graph], y)


@serial_blas()
def classify(features: NodeFeatures, y: Any) -> Classification:
    """Give every node a class, from integer labels of which any number may be -1, for unlabelled.

    >>> from l1core import Recipe
    >>> graph = Recipe("knn", k=2).build([[0], [1], [2], [10], [11], [12]])
    >>> classify(node_features(graph), [4, -1, -1, -1, -1, 7]).labels
    array([4, 4, 4, 7, 7, 7])
    """
    report()
    n, walk = features.graph.n_nodes, features.walk
    classes, Y = encode_labels(y, n, allow_none=True)
    given = Y.sum(axis=1) > 0
    rows = features.order[given[features.order]]
    targets = Y[rows] - 1 / max(len(classes), 1)
    model = fit_blocks(features, rows, targets)
    doubt, alternative = np.where(given, 0.0, np.nan), np.full(n, UNLABELLED)
    result = partial(Classification, classes, given=given, features=features, model=model)
    if len(classes) < 2:
        return result(
            np.ones(Y.shape),
            doubt=doubt,
            alternative=alternative,
            doubted=np.zeros(0, int),
            notes=(ONE_CLASS,) if len(classes) else (),
            propagated=np.zeros(n, bool),
            rule=None,
        )

    # The only label of a class cannot be predicted from the others, so it says nothing of how well they predict.
    testable = Y[rows] @ Y.sum(axis=0) > 1
    tested = rows[testable]
    held_out = model.held_out(design(features, tested), targets[testable])
    votes = neighbours_votes(walk, Y)[tested]
    calibration = calibrate(held_out, votes, Y[tested])
    others = softmax(calibration.logits(held_out, votes), axis=1) * (1 - Y[tested])
    doubt[tested], alternative[tested] = others.sum(axis=1), classes[(others - Y[tested]).argmax(axis=1)]
    doubted = tested[others.max(axis=1) > DOUBTED]
    doubted = doubted[np.argsort(-doubt[doubted], kind="stable")]

    scorer, points = fit_scorer(features, model, rows, Y[rows]), features.graph.points
    rule = fit_rule(scorer, calibration, scorer(features.values, points), walk, Y)
    probabilities = group_means(rule(features.values, points, walk), np.ones(n), features.group)
    probabilities[given] = Y[given]
    propagated, notes = _defer_to_propagation(features, probabilities, Y)
    # An empty row says nothing, however like another empty one it is.
    probabilities[features.empty & ~given] = Y.sum(axis=0) / given.sum()
    return result(
        probabilities,
        doubt=doubt,
        alternative=alternative,
        doubted=doubted,
        notes=notes,
        propagated=propagated,
        rule=rule,
    )


def _defer_to_propagation(
    features: NodeFeatures, probabilities: np.ndarray, Y: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Put in label propagation's answer where that is better. Return a mask of those nodes, and notes.

    It is better everywhere if it cuts far fewer edges, and otherwise at the nodes that have no features.
    """
    given, component = Y.any(axis=1), features.graph.components
    y, propagated = np.where(given, Y.argmax(axis=1), UNLABELLED), np.zeros(len(Y), bool)
    notes: tuple[str, ...] = ()
    reached = np.isin(component, component[given])
    if (cleaner := cleaner_classes(features, y, probabilities.argmax(axis=1))) is not None:
        # Laplace's rule of succession: after l labels that agree with the graph, the next might still not.
        caution = 1 / (given.sum() + 1)
        probabilities[reached] *= caution
        probabilities[reached, cleaner[reached]] += 1 - caution
        propagated, notes = reached, (CLEAN,)
    if features.point_map is None:
        if (bare := reached & ~features.covered).any():
            probabilities[bare] = propagate(features.graph, y).probabilities[bare]
        probabilities[~reached] = 0
        propagated = propagated | bare | ~reached
        notes += unreached_notes(int(np.sum(~reached)))
    return propagated, notes
