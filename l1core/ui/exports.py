"""The fold at the foot of a page from which results are taken away."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from l1core.data import export
from l1core.graphs.graph import Graph
from l1core.ui import maps, runs, scripts
from l1core.ui.controls import open_fold
from l1core.ui.scene import Scene, describe, kind_of

Columns = Callable[[], Mapping[str, Any]]
_FORMATS = {
    "Edge list": ("csv", export.edges_csv, "One row an edge: source, target and weight, by ID."),
    "SciPy NPZ": ("npz", export.graph_npz, "The affinity matrix, for scipy.sparse.load_npz."),
    "GraphML": ("graphml", export.graphml, "With the positions, for Gephi, Cytoscape or NetworkX."),
}


def download(label: str, content: Callable[[], bytes] | str, name: str, help: str, **options: Any) -> None:
    st.download_button(
        label, content, name, help=help, on_click="ignore", icon=":material/download:", **options
    )


def export_fold(
    scene: Scene,
    graphs: Sequence[Graph],
    code: Sequence[str],
    tables: Mapping[str, Callable[[], bytes]] | None = None,
) -> None:
    """Offer ``tables`` (CSV, by name), the graphs, and a script whose body is ``code``."""
    if not (fold := open_fold("Export results, graphs and a script", "export")):
        return
    data = scene.data
    text = scripts.script(scene, code)
    with fold:
        with st.container(horizontal=True):
            for name, content in (tables or {}).items():
                download(
                    f"{name.capitalize()} (CSV)", content, f"{name}.csv", "A table of the results shown."
                )
            download("Python script", text, "reproduce.py", "Prints the numbers on this page.")
        repeats = len(set(data.ids)) < len(data.ids)
        for i, graph in enumerate(graphs):
            placed = {"positions": maps.of(scene, graph).xy}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(describe(graph), width=170)
                for label, (suffix, write, help) in _FORMATS.items():
                    barred = repeats and suffix == "csv"
                    help = "The IDs repeat, so an edge list would be ambiguous." if barred else help
                    content, name = (
                        partial(write, data, graph.affinity, **(placed if suffix == "graphml" else {})),
                        f"{kind_of(graph)}-graph.{suffix}",
                    )
                    download(label, content, name, help, key=f"export{i}{suffix}", disabled=barred)
        st.caption("For SVG and PNG, point at a picture and use the buttons in its corner.")
        st.code(text, language="python", wrap_lines=True)


def prediction_columns(scene: Scene, graph: Graph, labels: np.ndarray, new: Any = None) -> dict[str, Any]:
    """A learner's classes for the points or for ``new`` rows. As in the command, the graph classifier says how sure they are."""
    judge = runs.classification(scene, graph) if new is None else runs.extended(scene, graph, new)
    return {
        "prediction": export.class_names(scene.classes, labels),
        "confidence": judge.chance_of(labels).round(4),
    }


def results_of(
    scene: Scene,
    graphs: Sequence[Graph],
    columns: Callable[[int], Mapping[str, Any]],
    name_first: bool = False,
) -> Columns:
    """What gives the ``columns`` for each graph's number, and its positions.

    Those of a further graph are named after it, as are the first's if ``name_first``.
    """
    pictures = [maps.of(scene, graph) for graph in graphs]
    return lambda: {
        f"{name} ({kind_of(graph)})" if i or name_first else name: values
        for i, graph in enumerate(graphs)
        for name, values in {**columns(i), **maps.positions(pictures[i])}.items()
    }


def rows_table(
    scene: Scene, results: Columns, labels: np.ndarray | None = None, points: np.ndarray | None = None
) -> Callable[[], bytes]:
    """One row for each of ``points``, by default all, with their results.

    With ``labels`` it has those and the features too, as a drawing's always has, since no file holds it.
    """
    if labels is None and scene["data"] == "drawn":
        labels = scene.data.y

    def content() -> bytes:
        data, named = scene.data, dict(results())
        if labels is not None:
            named["label"] = export.class_names(scene.classes, labels)
            named |= {
                f"{name} (input)" if name in named else name: cells
                for name, cells in _features(scene).items()
            }
        if points is not None:
            data, named = (
                data.take(points, 0),
                {name: np.asarray(cells)[points] for name, cells in named.items()},
            )
        return export.results_csv(data, named)

    return content


def _features(scene: Scene) -> dict[str, Any]:
    """A table's feature columns, as they were typed if they come from a file. Pixels and counts are left out."""
    data, table = scene.data, scene.table
    if scene.own and scene.own.file:
        typed = set(table.columns) - set(table.matrix) if table is not None else set()
        return {
            name: table.text(name)[scene.rows]
            for name in data.features
            if table is not None and name in typed
        }
    return {} if data.image_shape else dict(zip(data.features, data.X.T, strict=True))
