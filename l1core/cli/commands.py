"""What each command does."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from l1core.cli.arguments import GRAPH_OPTIONS, PREPARATION_OPTIONS, given
from l1core.cli.files import read_input, read_other_input, write_output
from l1core.cli.progress import progress_bar
from l1core.cli.streams import tell

if TYPE_CHECKING:
    from l1core.data.dataset import Dataset
    from l1core.graphs.graph import Graph
    from l1core.graphs.recipe import Recipe


def _serve(args: argparse.Namespace) -> None:
    from l1core.ui.server import serve

    serve(args.host, args.port, args.proxy, file=args.file)


def _graph(args: argparse.Namespace) -> None:
    from l1core.data import export
    from l1core.graphs.diagnostics import complaints, diagnose

    recipe = _recipe(args)
    if "solver" not in recipe.settings() and (args.coefficients or args.scheduler):
        raise ValueError("--coefficients and --scheduler apply only to --graph l1.")
    data = read_input(args, suffixes=(".npz", ".graphml"))
    recipe = replace(recipe, **_preparing(args, data))
    with _cluster_client(args.scheduler) as client, progress_bar(args, client):
        graph = recipe.build(data.X) if data.affinity is None else _own_graph(args, data)
    found = diagnose(graph)
    built = f"Built {graph.recipe}. " if graph.recipe else ""
    tell([f"{built}Edges: {found.edges:,}; components: {found.components:,}."])
    if graph.lasso:
        tell([f"The optimality conditions hold within {graph.lasso.violation:.1e} of λ."])
    tell([*graph.notes, *complaints(graph, found, data.ids)])

    matrix = graph.lasso.coefficients if graph.lasso and args.coefficients else graph.affinity
    suffix = args.output.suffix.lower() if args.output else ""
    if suffix == ".npz":
        write_output(args, export.graph_npz(data, matrix))
    else:
        encode = export.graphml if suffix == ".graphml" else export.edges_csv
        write_output(args, encode(data, matrix, directed=args.coefficients))


def _cluster(args: argparse.Namespace) -> None:
    from l1core.cli.clustering import cluster_file

    _learn(args, cluster_file, labelled=False)


def _propagate(args: argparse.Namespace) -> None:
    from l1core.cli.classifying import classify_file

    _learn(args, classify_file, labelled=True)


def _learn(
    args: argparse.Namespace, learner: Callable[..., tuple[dict[str, Any], list[str]]], labelled: bool
) -> None:
    """Read the files, build the graph, and write the columns that ``learner(args, data, graph, new)`` finds."""
    from l1core._numeric.work import stage
    from l1core.data.export import results_csv
    from l1core.learn.spectral import check_cluster_count

    if args.predict and (own := [name for name in ("next", "doubt", "positions") if vars(args).get(name)]):
        raise ValueError(f"--{own[0]} is about the rows of FILE, so ask for it without --predict.")
    asked = _recipe(args) if given(args, GRAPH_OPTIONS) else args.graph
    data = read_input(args, require_labels=labelled)
    if vars(args).get("clusters", "auto") != "auto":
        check_cluster_count(args.clusters, len(data))
    new, steps = read_other_input(args, data), 3 if args.positions else 2
    with progress_bar(args):
        with stage(0, 1, of=steps):
            graph, reasons = _learners_graph(args, asked, data, data.y if labelled else None)
        with stage(1, 2, of=steps):
            columns, sentences = learner(args, data, graph, new)
        if args.positions:
            with stage(2, 3, of=steps):
                columns |= _positions(graph)
    tell([*reasons, *sentences])
    write_output(args, results_csv(data if new is None else new, columns))


def _positions(graph: "Graph") -> dict[str, Any]:
    from l1core.data.projection import project
    from l1core.graphs.layout import graph_layout

    x, y = graph_layout(graph.affinity, init=None if graph.points is None else project(graph.points)).T
    return {"position x": x, "position y": y}


def _learners_graph(
    args: argparse.Namespace, asked: "Recipe | str", data: "Dataset", y: Any
) -> tuple["Graph", list[str]]:
    """The graph to learn on, and why it was chosen."""
    from l1core.selection.choose import graph_as_asked

    if data.affinity is not None:
        return _own_graph(args, data), []
    choice = graph_as_asked(asked, data.X, y, **_preparing(args, data))
    return choice.graph, [choice.reason, *choice.graph.notes]


def _preparing(args: argparse.Namespace, data: "Dataset") -> dict[str, Any]:
    """The options of the preparation that were given, with columns by their places among the features."""
    options = given(args, PREPARATION_OPTIONS)
    if args.columns:
        if unknown := [name for name, _ in args.columns if name not in data.features]:
            raise ValueError(f"--treat names {unknown[0]!r}, which is not a feature; add it with --features.")
        options["columns"] = {data.features.index(name): how for name, how in args.columns}
    return options


def _own_graph(args: argparse.Namespace, data: "Dataset") -> "Graph":
    from l1core.graphs.graph import Graph

    unused = [
        *given(args, (*GRAPH_OPTIONS, "scale", "metric")),
        *(["treat"] if args.columns else []),
        *(name for name in ("coefficients", "scheduler") if vars(args).get(name)),
    ]
    if args.graph != "auto" or unused:
        raise ValueError(
            f"{data.name} is already a graph, so --{next(iter(unused), 'graph')} does not apply; "
            "drop it, or read the rows as points with --as-table."
        )
    return Graph(data.affinity)


def _recipe(args: argparse.Namespace) -> "Recipe":
    """The graph asked for. Without ``--graph`` it is the first kind that reads every setting given."""
    from l1core.graphs.kinds import KINDS
    from l1core.graphs.recipe import Recipe

    settings = given(args, GRAPH_OPTIONS)
    kinds = list(KINDS) if args.graph == "auto" else [args.graph]
    unread = {kind: [name for name in settings if name not in KINDS[kind].settings] for kind in kinds}
    kind = min(kinds, key=lambda kind: len(unread[kind]))
    if unread[kind]:
        raise ValueError(
            f"--{unread[kind][0]} does not apply to the {kind} graph; drop it or change --graph."
        )
    return Recipe(kind, **settings)


def _cluster_client(address: str | None) -> Any:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask; install l1core with its extra, l1core[dask].") from None
    return Client(address, timeout=10, set_as_default=False)


COMMANDS: dict[str | None, Callable[[argparse.Namespace], None]] = {
    None: _serve,
    "graph": _graph,
    "cluster": _cluster,
    "propagate": _propagate,
}
