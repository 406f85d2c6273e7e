"""Converting the settings of a version 1 link or lesson, so that it shows what it did.

Its "auto" followed other rules than today's. They are kept here, for the built-in data, to spell their values out.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from l1core.data import catalogue
from l1core.graphs.points import prepare
from l1core.lasso.design import standardise
from l1core.ui.settings import AUTO, DEFAULTS, OWN_DATA, Settings

WIDE, PROBES, RANK, CANDIDATES = 32, 128, 20, 4000


def from_version_1(settings: Settings) -> Settings:
    changes: Settings = {}
    # The automatic ridge applied to the points as they are.
    if settings["ridge"] == AUTO and settings["boundary"] == "linear":
        changes["ridge"] = 1e-3
    if settings["data"] in OWN_DATA:
        return settings | changes
    generator = {
        name: settings[name] for name in ("size", "noise", "outliers", "seed") if settings[name] != AUTO
    }
    chosen = _choices(settings["data"], settings["scale"], **generator)
    # Clicks counted the rows of a sample, not those of the whole table.
    rows = chosen["rows"]
    changes["clicks"] = tuple((rows[place], c) for place, c in settings["clicks"] if place < len(rows))
    if settings["graph"] != "dot":
        changes["scale"] = chosen["scale"]
    if settings["kernel"] == AUTO and chosen["kernel"] != chosen["todays_kernel"]:
        changes["kernel"] = chosen["kernel"]
    # On a plane or in space the automatic graph is still the same. Beside another, the sliders are that one's.
    if settings["graph"] == AUTO and settings["versus"] == "none" and chosen["columns"] > 3:
        chosen = _choices(settings["data"], AUTO, **generator)
        names = "lam", "width", "sigma_factor", "k", "signs", "l2", "weights", "weighted", "match"
        changes |= {name: DEFAULTS[name] for name in names} | {"scale": chosen["scale"]}
        if chosen["kernel"] == "linear" or chosen["columns"] >= WIDE:
            changes |= {"graph": "l1", "kernel": chosen["kernel"]}
        else:
            changes |= {"graph": "knn", "sigma_factor": 0.5}
    return settings | changes


@lru_cache(32)
def _choices(name: str, scale: str, **generator: Any) -> dict[str, Any]:
    data = catalogue.load(name, **generator)
    scale = _scale(data.X) if scale == AUTO else scale
    points = prepare(data.X, scale)
    return {
        "rows": (data.ids.astype(int) - 1).tolist(),
        "columns": data.X.shape[1],
        "scale": scale,
        "kernel": _kernel(points.X),
        "todays_kernel": points.survey().kernel,
    }


def _scale(X: np.ndarray) -> str:
    ranges = np.ptp(X, axis=0)
    ranges = ranges[ranges > 0]
    ratio, quantile = (10, 0.5) if X.shape[1] >= WIDE else (4, 0.25)
    return "zscore" if ranges.max() > ratio * np.quantile(ranges, quantile, method="lower") else "none"


def _kernel(X: np.ndarray) -> str:
    X = X[np.random.default_rng(0).choice(len(X), min(CANDIDATES, len(X)), replace=False)]
    X = X[np.sort(np.unique(X, axis=0, return_index=True)[1])]
    (n, width), probes = X.shape, np.arange(min(PROBES, len(X)))
    by_width = "linear" if width >= WIDE else "gaussian"
    if n <= RANK or width <= 3:
        return by_width
    unit = standardise(X)
    similar = np.abs(unit[probes] @ unit.T)
    similar[probes, probes] = 0
    ranked = np.sort(similar, axis=1)
    if np.median(ranked[:, -1]) < 0.75:
        return "gaussian"
    distance = (X**2).sum(axis=1) - 2 * X[probes] @ X.T
    nearer = (distance < distance[probes, similar.argmax(axis=1)][:, None]).sum(axis=1)
    if np.quantile(nearer, 0.9) <= max(5, 0.05 * n):
        return by_width
    gaps = np.maximum(1 - ranked[:, [-RANK, -1]], 1e-12)
    dimensions = 1 + 2 * np.log(RANK) / max(np.median(np.log(gaps[:, 0] / gaps[:, 1])), 1e-12)
    return "linear" if dimensions * np.mean(similar**2) < 0.75 else "gaussian"
