"""GraphML, GML, GEXF, Pajek and NetworkX's own edge lists."""

import io
import re
from dataclasses import replace

import networkx as nx
import numpy as np

from l1core.data.assembly import from_columns, text_column
from l1core.data.column import Column
from l1core.data.formats.text import Text
from l1core.data.limits import MAX_MARKUP_BYTES, check_bytes
from l1core.data.network.affinity import with_edges
from l1core.data.table import Settings, Table, distinct_names

_GML_GRAPH = re.compile(r"^\s*graph\s*\[", re.M)
_NAMES = ("name", "label")
_WEIGHTS = ("weight", "Weight", "value")


def read(text: Text, settings: Settings) -> Table:
    """Read the edges with their weights, and each attribute of the nodes as a column."""
    check_bytes(len(text.raw), limit=MAX_MARKUP_BYTES)
    graph = _parse(text)
    attributes = list(dict.fromkeys(key for _, data in graph.nodes(data=True) for key in data))
    cells = {key: [data.get(key) for _, data in graph.nodes(data=True)] for key in attributes}
    plain = {
        key: values for key, values in cells.items() if not any(isinstance(v, dict | list) for v in values)
    }
    *names, node = distinct_names([*plain, "node"])
    columns = {node: text_column(graph), **dict(zip(names, map(text_column, plain.values()), strict=True))}
    nodes = from_columns(columns, np.arange(1, len(graph) + 1), Settings(decimal="."))
    # In these formats "label" is what a drawing shows beside a node, unless it repeats as classes do.
    naming = [name for name in _NAMES if name in plain and Column(nodes, name).is_distinct]
    nodes = replace(nodes, id=next(iter(naming), node), settings=Settings())

    place = {name: row for row, name in enumerate(graph)}
    edges = list(graph.edges(data=True))
    sources, targets = (np.array([place[edge[end]] for edge in edges], dtype=int) for end in (0, 1))
    key = next((key for key in _WEIGHTS if any(key in data for *_, data in edges)), "weight")
    usual = graph.graph.get("edge_default", {}).get(key, 1)
    weights = np.array([data.get(key, usual) for *_, data in edges], dtype=float)
    return with_edges(nodes, sources, targets, weights, graph.is_directed())


def _parse(text: Text) -> nx.Graph:
    content = text.open().read()
    if content.lstrip().startswith("<"):
        return (nx.read_gexf if "<gexf" in content[:2000] else nx.read_graphml)(io.BytesIO(text.raw))
    if _GML_GRAPH.search(content):
        # Published files repeat edges without saying so, which NetworkX allows only in a multigraph.
        declared = (
            content if "multigraph" in content else _GML_GRAPH.sub("graph [ multigraph 1 ", content, count=1)
        )
        return nx.parse_gml(declared, label=None)
    if re.search(r"^\*vertices", content, re.I | re.M):
        return nx.parse_pajek([line for line in content.splitlines() if line.strip() and line[0] != "%"])
    listed = nx.parse_edgelist(content.splitlines(), create_using=nx.MultiDiGraph)
    if all(node.isdecimal() for node in listed):
        listed = nx.compose(nx.empty_graph(sorted(listed, key=int), nx.MultiDiGraph), listed)
    return listed if nx.overall_reciprocity(nx.DiGraph(listed)) else nx.MultiGraph(listed)
