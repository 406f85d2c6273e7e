"""What ``graph="auto"`` does: pick a graph by a rule, and let the labels overrule it when they can."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from l1core._numeric.work import running, stage
from l1core.data.arrays import as_table, take_rows
from l1core.graphs.graph import Graph
from l1core.graphs.kinds import KINDS
from l1core.graphs.points import Points, prepare
from l1core.graphs.recipe import Recipe
from l1core.graphs.survey import Survey
from l1core.lasso.problem import TooDense
from l1core.learn.labels import encode_labels
from l1core.learn.propagation import propagate
from l1core.selection.cross_validation import cross_val_predict

NEIGHBOURS = Recipe("knn", sigma_factor=0.5)
# Tables and texts are noisier than measurements in one unit, and gain from more neighbours.
MORE_NEIGHBOURS = replace(NEIGHBOURS, k=15)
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


def choose_graph(
    X: Any, y: Any = None, *, scale: str = "auto", metric: str = "auto", columns: Any = None, **how: Any
) -> Choice:
    """Build the graph that suits a table or `Points` and, if given, their integer labels (-1 is unlabelled).

    ``scale``, ``metric`` and ``columns`` are as in `fit_preparation`, and the other keywords as in `running`.
    """
    with running(**how):
        table = None if isinstance(X, Points) else as_table(X)
        points = X if table is None else prepare(table, scale, metric, columns)
        survey = points.survey()
        recipe, reason = _by_rule(points, survey)
        # On sparse points every rival is an L1 graph, which takes many times longer.
        if y is None or _testable(y, len(points)).sum() < ENOUGH_LABELS or survey.sparse:
            return _build(recipe, points, reason)
        rivals = _rivals(recipe, points)
        if table is not None:
            rivals[1:1] = _otherwise_prepared(recipe, points, scale, metric)
        return _cross_validate(table, points, np.asarray(y), rivals, reason)


def _build(recipe: Recipe, points: Points, reason: str) -> Choice:
    """Build the chosen graph or, if it is an L1 graph that these points make too dense, the kNN graph."""
    try:
        return Choice(recipe.build(points), reason)
    except TooDense:
        recipe = NEIGHBOURS.prepared_as(points)
        return Choice(
            recipe.build(points), f"The choice is {describe(recipe)}, because the L1 graph is too dense."
        )


def _cross_validate(
    table: Any, points: Points, y: np.ndarray, candidates: list[Recipe], reason: str
) -> Choice:
    """Try the candidates on the labels. The first is the rule's, and is prepared as the points are."""

    def points_for(candidate: Recipe, rows: np.ndarray | None = None) -> Points:
        if candidate == candidate.prepared_as(points):
            return points if rows is None else trial
        return candidate.prepare(table if rows is None else take_rows(table, rows))

    recipe, graphs, right = candidates[0], {}, {}
    # The sample and the folds follow this order, which does not depend on that of the rows.
    order = np.lexsort((y, points.duplicates.group))
    rows = _trial_rows(order, _testable(y, len(y)))
    # If the trials are on a sample, the graph of all the points is still to build, and takes about ten steps.
    sampled = len(rows) < len(y)
    steps, trial = len(candidates) + (10 if sampled else 0), points.take(rows) if sampled else points
    places = np.searchsorted(rows, order[np.isin(order, rows)])
    for step, candidate in enumerate(candidates):
        with stage(step, step + 1, of=steps):
            try:
                graphs[candidate] = candidate.build(points_for(candidate, rows))
            except TooDense:
                if candidate == recipe:
                    return _build(recipe, points, reason)
                continue
            right[candidate] = _held_out_right(graphs[candidate], y[rows], places)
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
        choice = _build(best, points_for(best), reason) if sampled else Choice(graphs[best], reason)
    return replace(choice, scores=scores)


def graph_as_asked(graph: Recipe | str, X: Any, y: Any = None, **preparing: Any) -> Choice:
    """Build the graph of a recipe or of a kind, or for "auto" choose one. ``preparing`` is as in `choose_graph`."""
    if graph == "auto":
        return choose_graph(X, y, **preparing)
    built = replace(graph if isinstance(graph, Recipe) else Recipe(graph), **preparing).build(X)
    return Choice(built, f"This is {describe(built.recipe)}, as asked.")


def _by_rule(points: Points, survey: Survey) -> tuple[Recipe, str]:
    """Return the recipe that the points call for, without labels, and the reason."""
    if survey.sparse:
        recipe, cause = MORE_NEIGHBOURS, "the rows are mostly zeros"
    elif survey.rebuilds:
        recipe, cause = Recipe("l1", kernel=survey.kernel), "sums of other points predict a point well"
    elif survey.has_hubs:
        recipe, cause = (
            Recipe("l1", kernel="gaussian"),
            "a few points are the nearest neighbours of most others",
        )
    else:
        recipe = MORE_NEIGHBOURS if survey.mixed else NEIGHBOURS
        cause = "a point's nearest neighbours predict it well enough"
    recipe = recipe.prepared_as(points)
    return recipe, f"The choice is {describe(recipe)}, because {cause}."


def describe(recipe: Any) -> str:
    """Name a recipe's graph, kernel, metric and scaling in a few words."""
    columns = {
        "zscore": " on z-scored columns",
        "range": " on columns scaled from 0 to 1",
        "robust": " on columns scaled one by one",
        "common": " on numbers scaled together",
        "tfidf": " on tf-idf",
    }
    metric = " by cosine" if recipe.metric == "cosine" else ""
    return f"the {KINDS[recipe.kind].name(recipe)}{metric}{columns.get(recipe.scale, '')}"


def _rivals(recipe: Recipe, points: Points) -> list[Recipe]:
    """Return the rule's recipe, and then the other kinds of graph."""
    kinds = [] if recipe.kind == "knn" else [NEIGHBOURS]
    kinds.append(Recipe("l1", kernel="gaussian"))
    if points.X.shape[1] > 3:
        kinds.append(Recipe("l1", kernel="linear"))
    return list(dict.fromkeys([recipe, *(kind.prepared_as(points) for kind in kinds)]))


def _otherwise_prepared(recipe: Recipe, points: Points, scale: str, metric: str) -> list[Recipe]:
    """Return the recipe under the other scaling and the other metric, as far as the user has left those open."""
    if not points.preparation.only_numbers and recipe.scale == "none":
        return []
    others = []
    if scale == "auto":
        others.append(replace(recipe, scale="robust" if recipe.scale == "none" else "none"))
    if metric == "auto" and recipe.metric == "cosine":
        others.append(replace(recipe, metric="euclidean"))
    return others


def _testable(y: Any, n: int) -> np.ndarray:
    """Mark the labels that can be held out, which are those with another of their class."""
    _, Y = encode_labels(y, n)
    return Y @ Y.sum(axis=0) > 1


def _trial_rows(order: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    first = labelled[order] & (np.cumsum(labelled[order]) <= TRIAL_POINTS // 2)
    return np.sort(np.concatenate([order[first], order[~first]])[:TRIAL_POINTS])


def _held_out_right(graph: Graph, y: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Say for each testable label whether propagation from the other folds, dealt in this order, recovers it."""
    tested = order[_testable(y, len(y))[order]]
    tested = tested[np.argsort(y[tested], kind="stable")]  # so that each class is dealt evenly to the folds
    fold = np.full(len(y), -1)
    fold[tested] = np.arange(len(tested)) % FOLDS
    predicted = cross_val_predict(lambda kept: propagate(graph, kept).labels, y.astype(int), fold)
    return predicted[tested] == y[tested]


def _beats(rival: np.ndarray, usual: np.ndarray) -> bool:
    """McNemar's test."""
    return bool(rival.sum() - usual.sum() > MARGIN * np.sqrt((rival != usual).sum()))
