"""Putting the runs on two graphs on one timeline."""

from collections.abc import Sequence
from itertools import groupby

from l1core.figures.plot import Step


def side_by_side(names: Sequence[str], timelines: Sequence[list[Step]]) -> list[Step]:
    """Align timelines whose stages come in the same order, showing each one's first plot.

    A run that finishes a stage early waits on its last step of that stage.
    """
    if len(timelines) == 1:
        return timelines[0]
    staged = (
        [list(steps) for _, steps in groupby(timeline, lambda step: step.stage)] for timeline in timelines
    )
    merged = []
    for runs in zip(*staged, strict=True):
        for i in range(max(map(len, runs))):
            steps = [run[min(i, len(run) - 1)] for run in runs]
            sentence = joined(names, [step.sentence for step in steps], " ")
            formula = joined(names, [step.formula for step in steps], " &emsp; ")
            merged.append(Step([step.plots[0] for step in steps], steps[0].stage, sentence, formula))
    return merged


def joined(names: Sequence[str], texts: Sequence[str], gap: str) -> str:
    """The text that all share, or else each under its name."""
    if len(set(texts)) == 1:
        return texts[0]
    return gap.join(f"{name}: {text}" for name, text in zip(names, texts, strict=True))
