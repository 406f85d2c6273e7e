"""What a kind of graph provides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from l1core.data.wording import rounded
from l1core.graphs.graph import Graph
from l1core.graphs.points import Points, find_empty, put_back

if TYPE_CHECKING:
    from l1core.graphs.recipe import Recipe

SYMBOLS = {"lam": "λ", "sigma": "σ", "sigma_factor": "σ (per point)", "k": "k", "epsilon": "ε"}
# The settings that `gaussian_weights` reads.
WEIGHTING = ("sigma", "sigma_factor", "weighted")


class Kind:
    """A rule for joining points. A subclass needs only a ``title`` and `join`.

    Attributes
    ----------
    settings : the fields of `Recipe` that it reads.
    main : the setting that decides how many edges there are, if one does.
    matches_edges : whether `match_edges` can set that.
    needs_origin : whether automatic scaling, which moves the origin, would change its meaning.
    """

    title: str
    settings: tuple[str, ...] = ()
    main: str | None = None
    matches_edges = needs_origin = False

    def join(self, recipe: "Recipe", points: Points, new: Any = None) -> sparse.csr_matrix:
        """Return the symmetric affinity among the points or, given prepared ``new`` points, from those to them."""
        raise NotImplementedError

    def reads(self, recipe: "Recipe") -> tuple[str, ...]:
        """Those of the settings that matter in this recipe."""
        return self.settings

    def resolve(self, recipe: "Recipe", points: Points) -> "Recipe":
        """Return the recipe with values in place of this kind's "auto" settings."""
        return recipe

    def build(self, recipe: "Recipe", points: Points, values: Sequence[Any]) -> list[Graph]:
        """Return the graph at each of these values of the ``main`` setting."""
        changes: list[dict[str, Any]] = [{self.main: value} if self.main else {} for value in values]
        recipes = [self.resolve(replace(recipe, **change), points.filled) for change in changes]
        joined, graphs = self.join_each(recipes, points.filled), []
        for recipe, edges in zip(recipes, joined, strict=True):
            affinity, link = put_back(edges, points.empty, points.empty), partial(self.link, recipe, points)
            graphs.append(Graph(affinity, points.X, recipe, points.preparation, link))
        return graphs

    def join_each(self, recipes: Sequence["Recipe"], points: Points) -> Iterator[sparse.csr_matrix]:
        """`join` under resolved recipes that differ only in the ``main`` setting, and so may share a search."""
        return (self.join(recipe, points) for recipe in recipes)

    def affinity(self, recipe: "Recipe", points: Points) -> sparse.csr_matrix:
        """`join` the points that are not empty."""
        return put_back(self.join(recipe, points.filled), points.empty, points.empty)

    def link(self, recipe: "Recipe", points: Points, X: Any) -> sparse.csr_matrix:
        new = points.preparation(X)
        empty = find_empty(new, points.preparation)
        return put_back(self.join(recipe, points.filled, new)[~empty], empty, points.empty)

    def match_edges(self, recipe: "Recipe", points: Points, edges: int) -> "Recipe":
        """Return the recipe with the main setting that comes closest to so many edges."""
        return recipe

    def name(self, recipe: "Recipe") -> str:
        """The graph's name in a sentence."""
        return f"{self.title} graph"

    def caption(self, recipe: "Recipe") -> str:
        if self.main is None:
            return self.name(recipe)
        symbol, value = SYMBOLS[self.main], getattr(recipe, self.main)
        shown = rounded(value) if isinstance(value, float) else value
        return f"{self.name(recipe) if self.title == symbol else self.title} · {symbol} = {shown}"

    def causes(self, recipe: "Recipe") -> dict[str, str]:
        """Why the graph would have "isolated" points, or be "fragmented" or "dense": clauses that "that" follows.

        A kind that is dense by design leaves that one out.
        """
        return dict.fromkeys(("isolated", "fragmented"), "So few pairs are joined")

    def remarks(self, graph: Any, ids: np.ndarray) -> tuple[list[str], int]:
        """Sentences on faults that only this kind has, and how many isolated points they account for."""
        return [], 0
