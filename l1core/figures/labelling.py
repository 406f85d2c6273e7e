"""The classifier's answer on the map, and its estimated accuracy as the labels grow."""

from collections.abc import Mapping, Sequence

import numpy as np

from l1core.data.wording import counted
from l1core.figures import style
from l1core.figures.plot import Key, Plot
from l1core.figures.points import Map, class_keys
from l1core.figures.propagation import GIVEN_KEY, hidden_accuracy
from l1core.learn.blend import Classification

KEYS = (
    GIVEN_KEY,
    Key("this row", style.ALERT, "◎", 100),
    Key("fainter is less sure", style.faded(style.BLUE, 0.3), "●", 0),
)
# The labels a class from which the confidence has been found to be reliable.
ENOUGH = 10


def labelling_plot(
    where: Map, classes: Sequence[str], given: np.ndarray, result: Classification, asked: Sequence[int]
) -> Plot:
    """Each point in the colour of its prediction, with rings round the points ``asked`` about."""
    rows = np.flatnonzero(given >= 0)
    traces = [where.by_class(result.labels, result.confidence**2)]
    if len(rows) < len(given):
        traces.append(where.outlined(rows, given[rows], 5 if len(rows) < 100 else 1))
    traces.append(where.some(np.array(asked, int), style.ALERT, 18, symbol=100, line={"width": 3}))
    if len(rows) == len(given):
        title = f"All {len(rows):,} rows have a label"
    elif np.isnan(result.accuracy):
        title = f"{counted(len(rows), 'label')}: label two classes to get predictions"
    else:
        title = f"{counted(len(rows), 'label')}: about {min(result.accuracy, 0.99):.0%} of the other rows are predicted rightly"
    truth = hidden_accuracy(where, given, result.labels) if len(rows) else ""
    subtitle = f"in fact, {truth}" if truth else "Click any point to label it next."
    if not np.isnan(result.accuracy) and len(rows) < ENOUGH * len(result.classes):
        rough = f"With under {ENOUGH} labels a class, this estimate is rough and often too high."
        subtitle = f"{subtitle}. {rough}" if truth else rough
    return where.plot(traces, title, subtitle, legend=(*class_keys(classes), *KEYS))


def estimate_plot(estimates: Mapping[int, float]) -> Plot:
    curve = style.line(
        list(estimates), list(estimates.values()), style.BLUE, "estimate", mode="lines+markers"
    )
    x = style.axis("labels", dtick=1 + (max(estimates) - min(estimates)) // 6)
    layout = style.layout(x, style.axis(tickformat=".0%", range=[min(estimates.values()) - 0.08, 1.01]))
    return Plot([curve], layout, "Estimated accuracy", "the mean confidence on the unlabelled rows")
