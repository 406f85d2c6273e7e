"""What each automatic rule is worth: the change in accuracy when it alone is switched off, as a Markdown table.

    python benchmarks/rules.py DATA_FOLDER/broad [MORE_FOLDERS]

The folders are as in broad.py, and the first is reported in two halves. The graph is chosen without labels.
"""

import sys
import warnings
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from broad import load, measure
from sklearn.datasets import make_blobs

from l1core import SpectralClustering
from l1core.data import catalogue, scaling
from l1core.learn.propagation import propagate
from l1core.selection.choose import NEIGHBOURS

DRAWS = 8
SIGNS, SURVEY = "l1core.data.preparation.signs", "l1core.graphs.survey.Survey"
# For each rule, what to replace and by what.
SWITCHES: dict[str, tuple[str, Any]] = {
    "tf-idf for counts": (f"{SIGNS}._holds_counts", lambda _: False),
    "the cosine for embeddings": (f"{SIGNS}._is_embedding", lambda _: False),
    "scaling unlike units": (f"{SIGNS}.share_a_unit", lambda _: True),
    "leaving a shared unit alone": (f"{SIGNS}.share_a_unit", lambda _: False),
    "the robust scaling, for z-scores": (
        "l1core.data.scaling.METHODS",
        scaling.METHODS | {"robust": scaling.METHODS["zscore"]},
    ),
    "stretching numbers beside categories": ("l1core.data.preparation.balance.MAX_STRETCH", 1.0),
    "L1 where sums predict": (f"{SURVEY}.rebuilds", False),
    "kNN where they do not": (f"{SURVEY}.rebuilds", True),
    "the linear kernel": (f"{SURVEY}.kernel", "gaussian"),
    "L1 where there are hubs": (f"{SURVEY}.has_hubs", False),
    "15 neighbours for tables and text": ("l1core.selection.choose.MORE_NEIGHBOURS", NEIGHBOURS),
}


def made_up() -> list[tuple[Any, np.ndarray]]:
    """Kinds of data that the broad suite lacks."""
    rng, y = np.random.default_rng(0), np.arange(900) % 3
    noise, centres = rng.normal(size=(900, 200)), rng.normal(size=(3, 200))[y]
    plane = rng.normal(np.array([[0, 0], [8, 0], [4, 7]])[y])
    subspaces = catalogue.load("subspaces", seed=1)
    return [
        ((centres + 3 * noise) * rng.lognormal(0, 0.5, (900, 1)), y),  # embeddings
        (20 + 0.5 * centres[:, :60] + noise[:, :60] * (0.6 + 0.45 * y[:, None]), y),  # unequal spreads
        (pd.DataFrame(plane, columns=["u", "v"]).assign(shop=rng.choice(list("abcdefgh"), 900)), y),
        (plane * [1, 1000] + np.where(rng.random((900, 2)) < 0.01, 1e6, 0), y),  # wild cells
        (subspaces.X, subspaces.y),
        make_blobs(900, 24, centers=6, cluster_std=7, random_state=0),
    ]


def mean_scores(sets: list[tuple[Any, np.ndarray]]) -> np.ndarray:
    def scores(X: Any, y: np.ndarray) -> list[float]:
        model = SpectralClustering(int(y.max()) + 1).fit(X)
        return measure(y, lambda given: propagate(model.graph_, given).labels, model.labels_, DRAWS)

    return 100 * np.mean([scores(X, y) for X, y in sets], axis=0)


def main() -> None:
    warnings.simplefilter("ignore")  # of graphs in several pieces
    folders = {folder.name: list(map(load, sorted(folder.iterdir()))) for folder in map(Path, sys.argv[1:])}
    first = folders.pop(next(iter(folders)))
    groups = {"odd places": first[::2], "even places": first[1::2], **folders, "made up": made_up()}
    usual = {name: mean_scores(sets) for name, sets in groups.items()}
    print(f"| without | {' | '.join(groups)} |\n|---|{'--:|' * len(groups)}")
    for rule, switch in SWITCHES.items():
        with patch(*switch):
            changes = [mean_scores(sets) - usual[name] for name, sets in groups.items()]
        cells = (" / ".join(f"{change:+.1f}" for change in cell) if cell.any() else "" for cell in changes)
        print(f"| {rule} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
