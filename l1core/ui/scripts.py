"""Short Python scripts that reproduce the numbers on a page."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from l1core.graphs.graph import Graph
from l1core.ui.scene import Scene, kind_of

# Where the names that a script may use come from.
_HOMES = {
    "Graph": "l1core",
    "Recipe": "l1core",
    "diagnose": "l1core",
    "sweep": "l1core",
    "add_noise": "l1core.data.catalogue",
    "load": "l1core.data.catalogue",
    "read_dataset": "l1core.data.reader",
    "sketched": "l1core.data.sketch",
    "draw_labels": "l1core.learn.labels",
    "propagate": "l1core.learn.propagation",
    "laplacian_rls": "l1core.learn.rls",
    "preparation_for": "l1core.learn.rls",
    "accuracy": "l1core.learn.scores",
    "cluster_scores": "l1core.learn.scores",
    "find_clusters": "l1core.learn.clusters",
    "classify": "l1core.learn.blend",
    "node_features": "l1core.learn.blend",
}


def call(function: str, *code: str, **values: Any) -> str:
    """The text of a call, from arguments that are code and keywords that are values."""
    return f"{function}({', '.join([*code, *(f'{name}={value!r}' for name, value in values.items())])})"


def script(scene: Scene, body: Sequence[str]) -> str:
    """A whole script: what it needs, imports, ``data`` and its points ``X``, then ``body``."""
    needs = [
        f"# Needs Python 3.11 or later with l1core {version('l1core')}: run `pip install .` in a copy of its source.",
        "# Then run `python reproduce.py`.",
    ]
    points = "data.X"
    if scene.own is None:
        data = call("load", repr(scene["data"]), **scene.generator)
    else:
        data = scene.own.code
        if len(scene.rows) < len(scene.whole.y):
            clicked = [row for row, _ in scene["clicks"]]
            data += "." + call("sample", str(scene["limit"]), seed=scene["seed"], keep=clicked)
        if noise := scene.generator.get("noise"):
            points = call("add_noise", points, level=noise, seed=scene["seed"])
        if scene.own.file:
            needs[-1] = f"# Then run `python reproduce.py` in the folder that holds {scene.own.file.name!r}."
    code = "\n".join([f"data = {data}", f"X = {points}", *body])
    imports = [f"from {home} import {name}" for name, home in _HOMES.items() if f"{name}(" in code]
    return "\n".join([*needs, *imports, "", code, ""])


def for_each(graphs: Sequence[Graph], *lines: str) -> list[str]:
    """A loop over the graphs, in which ``lines`` can use ``name`` and ``graph``."""
    builders = (f"{graph.recipe!r}.build(X)" if graph.recipe else "Graph(data.affinity)" for graph in graphs)
    pairs = [f"    ({kind_of(graph)!r}, {code})," for graph, code in zip(graphs, builders, strict=True)]
    return ["for name, graph in [", *pairs, "]:", *(f"    {line}" for line in lines)]


def given_labels(scene: Scene) -> list[str]:
    drawn = call("draw_labels", "data.y", per_class=scene.per_class, seed=scene["draw"])
    lines = [f"given = {'data.y.copy()' if scene.per_class is None else drawn}"]
    if scene.clicks:
        lines.append(f"given[{list(scene.clicks)}] = {list(scene.clicks.values())}  # clicked")
    return lines


def classifying(scene: Scene, graphs: Sequence[Graph], learner: str) -> list[str]:
    """Lines that run a learner, given as the text of a call, and print how it did."""
    lines = [f"labels = {learner}.labels", "print(name, (labels < 0).sum(), 'without a class')"]
    if scene.has_classes and ((scene.given < 0) & (scene.data.y >= 0)).any():
        lines.append(
            "print(f'{accuracy(data.y[given < 0], labels[given < 0]):.1%} of the hidden labels right')"
        )
    return [*given_labels(scene), *for_each(graphs, *lines)]
