"""What a sweep found, and the verdict on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from l1core.data.wording import rounded
from l1core.graphs.kinds import KINDS
from l1core.graphs.kinds.kind import SYMBOLS
from l1core.learn.baseline import LEVEL, compare_with_baseline

PARAMETERS = SYMBOLS | {"mu": "μ", "noise": "noise", "labels": "labels a class"}
# A user cannot choose these, so the verdict averages over them.
CONDITIONS = ("noise", "labels")
SCORES = {
    "accuracy": "accuracy (uses the true labels)",
    "cv": "cross-validated accuracy on the given labels",
    "label_free": "cluster stability (label-free)",
}
# The name that stands for no graph, wherever a result takes a kind of graph.
BASELINE = "baseline"


class Trial(NamedTuple):
    graph: str
    settings: dict[str, float]
    seed: int
    score: float
    edges: int


class Best(NamedTuple):
    graph: str
    settings: dict[str, float]
    mean: float
    spread: float

    def __str__(self) -> str:
        at = ", ".join(f"{PARAMETERS[name]} = {rounded(value)}" for name, value in self.settings.items())
        score = f"{self.mean:.1%} ± {100 * self.spread:.1f}"
        return f"{score} at {at}" if at else score


@dataclass(frozen=True, eq=False)
class SweepResult:
    """The trials so far. ``axes`` gives, for each kind of graph, the part of the grid that it reads.

    The learner that uses no graph has its own trials and axes. Ask for its scores as those of "baseline".
    """

    trials: tuple[Trial, ...]
    axes: Mapping[str, Mapping[str, Sequence[float]]]
    score: str
    baseline_trials: tuple[Trial, ...] = ()
    baseline_axes: Mapping[str, Sequence[float]] = field(default_factory=dict)
    baseline_name: str = ""

    def _axes_of(self, graph: str) -> Mapping[str, Sequence[float]]:
        return self.baseline_axes if graph == BASELINE else self.axes[graph]

    def scores(self, graph: str) -> np.ma.MaskedArray:
        """One axis a parameter and a last one for seeds; masked where not yet computed."""
        axes, trials = self._axes_of(graph), self.trials + self.baseline_trials
        seeds = 1 + max((trial.seed for trial in trials), default=0)
        scores = np.full((*map(len, axes.values()), seeds), np.nan)
        for trial in trials:
            if trial.graph == graph:
                place = (list(axes[name]).index(trial.settings[name]) for name in axes)
                scores[*place, trial.seed] = trial.score
        return np.ma.masked_invalid(scores)

    def means(self, graph: str) -> np.ndarray:
        return np.ma.filled(self.scores(graph).mean(axis=-1), np.nan)

    def spreads(self, graph: str) -> np.ndarray:
        """Standard deviations over the seeds."""
        return np.ma.filled(self.scores(graph).std(axis=-1), np.nan)

    def best(self, graph: str) -> Best:
        """The graph's best setting, averaged over any noise levels and numbers of labels."""
        axes = self._axes_of(graph)
        scores = self.scores(graph).mean(axis=tuple(i for i, name in enumerate(axes) if name in CONDITIONS))
        at = np.unravel_index(np.ma.argmax(scores.mean(axis=-1)), scores.shape[:-1])
        tuned = [name for name in axes if name not in CONDITIONS]
        settings = {name: axes[name][int(i)] for name, i in zip(tuned, at, strict=True)}
        return Best(graph, settings, float(scores[at].mean()), float(scores[at].std()))

    @property
    def ranking(self) -> list[Best]:
        """The best setting of each graph that has been scored, the highest first."""
        scored = [graph for graph in self.axes if self.scores(graph).count()]
        return sorted(map(self.best, scored), key=lambda best: -best.mean)

    @property
    def baseline(self) -> Best | None:
        """The score of the learner that uses no graph, or None if it has none."""
        return self.best(BASELINE) if self.baseline_trials else None

    @property
    def verdict(self) -> str:
        """Which graph did best, whether by more than the spread, and whether it beat the baseline."""
        if not self.ranking:
            return "Nothing has been scored yet."
        if self.baseline is None:
            return self._among_graphs()
        first, plain = self.ranking[0], self.baseline
        name, spread = f"the {KINDS[first.graph].title} graph", float(np.hypot(first.spread, plain.spread))
        comparison = compare_with_baseline(name, first.mean, self.baseline_name, plain.mean, spread)
        return f"{self._among_graphs()} {comparison}"

    def _among_graphs(self) -> str:
        first, *others = self.ranking
        name, by = KINDS[first.graph].title, f"By {SCORES[self.score]}"
        if not others:
            return f"{by}, the {name} graph reaches {first}."
        second, rival = others[0], KINDS[others[0].graph].title
        if first.mean - second.mean <= max(np.hypot(first.spread, second.spread), LEVEL):
            return (
                f"{by}, the difference between {name} ({first}) and {rival} ({second}) is within the spread."
            )
        unsure = "; with one seed, that may be chance" if self.scores(first.graph).shape[-1] == 1 else ""
        return f"{by}, {name} wins with {first}, ahead of {rival} with {second}{unsure}."
