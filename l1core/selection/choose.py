"""What ``graph="auto"`` does: pick a graph by a rule, and let the labels overrule it when they can."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from l1core._numeric.work import running, stage
from l1core.data.arrays import as_points
from l1core.data.scaling import WIDE
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.lasso_defaults import default_kernel
from l1core.graphs.points import Points, prepare
from l1core.graphs.recipe import Recipe
from l1core.learn.labels import encode_labels
from l1core.learn.propagation import propagate
from l1core.selection.cross_validation import cross_val_predict

NEIGHBOURS = Recipe("knn", sigma_factor=0.5)
# Cross-validation needs this many labels, and runs on at most this many points, half of them labelled.
ENOUGH_LABELS, TRIAL_POINTS, FOLDS = 12, 3000, 3
# A rival must lead by this many standard errors, on the labels where it and the rule's graph disagree.
MARGIN = 2.5


@dataclass(frozen=True, eq=False)
class Choice:
    """A graph, and why it was chosen.

    Attributes
    ----------
    graph : the graph of all the points.
    reason : one or two plain sentences.
    scores : the cross-validated accuracy of each recipe that was tried.
    """

    graph: Graph = field(repr=False)
    reason: str
    scores: dict[Recipe, float] = field(default_factory=dict)

    @property
    def recipe(self) -> Recipe | None:
        return self.graph.recipe


def choose_graph(X: Any, y: Any = None, **how: Any) -> Choice:
    """Build the graph that suits the points and, if given, their integer labels (-1 is unlabelled).

    The keywords are those of `running`.
    """
    with running(**how):
        points = prepare(X)
        recipe, reason = recipe_by_rule(points)
        if y is None or _testable(y, len(points.X)).sum() < ENOUGH_LABELS:
            return Choice(recipe.build(points), reason)
        return _cross_validate(as_points(X), np.asarray(y), recipe, reason)


def _cross_validate(X: np.ndarray, y: np.ndarray, recipe: Recipe, reason: str) -> Choice:
    rows, candidates = _trial_rows(_testable(y, len(y))), _rivals(recipe, X.shape[1])
    # If the trials are on a sample, the graph of all the points is still to build, and takes about ten steps.
    sampled, graphs, right = len(rows) < len(X), {}, {}
    steps = len(candidates) + (10 if sampled else 0)
    for step, candidate in enumerate(candidates):
        with stage(step, step + 1, of=steps):
            graphs[candidate] = candidate.build(X[rows])
            right[candidate] = _held_out_right(graphs[candidate], y[rows])
        # No rival could gain the margin on so few errors.
        if (~right[recipe]).sum() <= MARGIN**2:
            break
    scores = {candidate: float(hits.mean()) for candidate, hits in right.items() if len(hits)}
    winners = [rival for rival in right if _beats(right[rival], right[recipe])]
    best = max(winners, key=scores.__getitem__, default=recipe)
    if winners:
        reason = (
            f"In cross-validation on the given labels, {describe(best)} scored {scores[best]:.0%} against "
            f"{scores[recipe]:.0%} for the usual choice, {describe(recipe)}."
        )
    elif scores:
        reason += (
            f" It scored {scores[recipe]:.0%} in cross-validation, and no other could do clearly better."
        )
    with stage(len(candidates), steps, of=steps):
        return Choice(best.build(X) if sampled else graphs[best], reason, scores)


def graph_as_asked(graph: Recipe | str, X: Any, y: Any = None) -> Choice:
    """Build the graph of a recipe or of a kind, or for "auto" choose one."""
    if graph == "auto":
        return choose_graph(X, y)
    built = (graph if isinstance(graph, Recipe) else Recipe(graph)).build(X)
    return Choice(built, f"This is {describe(built.recipe)}, as asked.")


def recipe_by_rule(points: Points) -> tuple[Recipe, str]:
    """Return the recipe that the points call for, without labels, and the reason."""
    X, scaling = points.X, points.scaling
    if default_kernel(X) == "linear":
        recipe, cause = Recipe("l1", kernel="linear"), "the points are well rebuilt from correlated partners"
    elif X.shape[1] >= WIDE:
        recipe, cause = Recipe("l1", kernel="gaussian"), "the data is wide and correlation is a poor guide"
    else:
        recipe, cause = NEIGHBOURS, "distance is a good guide in so few columns"
    recipe = replace(recipe, scale=scaling.method)
    units = "" if scaling.method == "none" else ", and the columns seem to be in different units"
    return recipe, f"The choice is {describe(recipe)}, because {cause}{units}."


def describe(recipe: Any) -> str:
    """Name a recipe's graph, kernel and scaling in a few words."""
    columns = {"zscore": " on z-scored columns", "range": " on columns scaled from 0 to 1"}
    return f"the {KINDS[recipe.kind].name(recipe)}{columns.get(recipe.scale, '')}"


def _rivals(recipe: Recipe, width: int) -> list[Recipe]:
    """Return the rule's recipe, then the same under the other scaling, then the other kinds of graph."""
    kinds = [NEIGHBOURS, Recipe("l1", kernel="gaussian")]
    if width > 3:
        kinds.append(Recipe("l1", kernel="linear"))
    rescaled = replace(recipe, scale="zscore" if recipe.scale == "none" else "none")
    return list(dict.fromkeys([recipe, rescaled, *(replace(kind, scale=recipe.scale) for kind in kinds)]))


def _testable(y: Any, n: int) -> np.ndarray:
    """Mark the labels that can be held out, which are those with another of their class."""
    _, Y = encode_labels(y, n)
    return Y @ Y.sum(axis=0) > 1


def _trial_rows(labelled: np.ndarray) -> np.ndarray:
    shuffled = np.random.default_rng(0).permutation(len(labelled))
    first = labelled[shuffled] & (np.cumsum(labelled[shuffled]) <= TRIAL_POINTS // 2)
    return np.sort(np.concatenate([shuffled[first], shuffled[~first]])[:TRIAL_POINTS])


def _held_out_right(graph: Graph, y: np.ndarray) -> np.ndarray:
    """Say for each testable label whether propagation from the other folds recovers it."""
    tested = np.random.default_rng(0).permutation(np.flatnonzero(_testable(y, len(y))))
    tested = tested[np.argsort(y[tested], kind="stable")]  # so that each class is dealt evenly to the folds
    fold = np.full(len(y), -1)
    fold[tested] = np.arange(len(tested)) % FOLDS
    predicted = cross_val_predict(lambda kept: propagate(graph, kept).labels, y.astype(int), fold)
    return predicted[tested] == y[tested]


def _beats(rival: np.ndarray, usual: np.ndarray) -> bool:
    """McNemar's test."""
    return bool(rival.sum() - usual.sum() > MARGIN * np.sqrt((rival != usual).sum()))
