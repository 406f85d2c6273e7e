"""What the points can be coloured by, and the values for each choice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from l1core.data.arrays import as_dense, is_frame
from l1core.data.column import Column
from l1core.data.wording import counted
from l1core.figures.colouring import Colouring, by_category, by_column, by_error, by_number
from l1core.graphs.graph import Graph
from l1core.ui import runs
from l1core.ui.scene import Scene
from l1core.ui.settings import DEFAULTS, OFFERED_COLUMNS


def options(scene: Scene) -> dict[str, str]:
    """The choices that this data allows. A column goes by its place, so that no link holds a user's words."""
    data = scene.data
    choices = {"class": "Class", "given": "Given labels", "degree": "Degree", "cluster": "Cluster"}
    if scene.has_labels:
        choices["confidence"] = "Confidence"
        if ((scene.given < 0) & (data.y >= 0)).any():
            choices["error"] = "Error"
    features = () if data.image_shape else data.features
    for kind, names in (("other", list(data.extras.columns)), ("feature", features)):
        choices |= {f"{kind}-{j + 1}": f"Column: {name}" for j, name in enumerate(names[:OFFERED_COLUMNS])}
    return choices


def chosen(scene: Scene) -> str:
    return scene["colour"] if scene["colour"] in options(scene) else DEFAULTS["colour"]


def colourings(scene: Scene, graphs: Sequence[Graph]) -> Sequence[Colouring | None]:
    """The chosen colours for each graph's points, on one scale; None for those of the classes."""
    match chosen(scene).split("-"):
        case ["degree"]:
            degrees = [scene.diagnostics(graph).degrees for graph in graphs]
            top = max((np.quantile(counts, 0.99) for counts in degrees), default=0)
            span = 0, 4 * np.ceil(max(top, 1) / 4)
            return [by_number("edges at a point", counts, span) for counts in degrees]
        case ["cluster"]:
            k = runs.cluster_count(scene)
            names = [str(c + 1) for c in range(k)]
            return [
                by_category("spectral cluster", runs.clustering(scene, g, k).labels, names) for g in graphs
            ]
        case ["confidence" | "error"]:
            return [_by_propagation(scene, graph) for graph in graphs]
        case ["given"]:
            same = by_category("given label", scene.given, scene.named_classes, "none")
        case [kind, place]:
            same = by_column(*_column(scene, kind, int(place) - 1))
        case _:
            return [None] * len(graphs)
    return [same] * len(graphs)


def _by_propagation(scene: Scene, graph: Graph) -> Colouring:
    result, given = runs.propagation(scene, graph).result, scene.given >= 0
    title = f"propagation from {counted(int(given.sum()), 'label')}"
    if scene["colour"] == "error":
        return by_error(title, np.where(given, -1, scene.data.y), result.labels)
    return by_number(f"lead of the likeliest class, by {title}", result.confidence, (0, 1))


def _column(scene: Scene, kind: str, place: int) -> tuple[str, Any]:
    data = scene.data
    if kind == "feature":
        if is_frame(data.X):
            return data.features[place], data.X.iloc[:, place]
        return data.features[place], (
            as_dense(data.X[:, [place]]) if sparse.issparse(data.X) else data.X[:, place]
        ).ravel()
    # The other columns are kept as typed; the file's table knows which of them are numbers.
    name, table = data.extras.columns[place], scene.table
    if table is not None and name in table.position and not (column := Column(table, name)).words.any():
        return name, column.values[scene.rows]
    return name, data.extras.iloc[:, place]
