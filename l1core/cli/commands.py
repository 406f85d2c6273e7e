"""What each command does."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from l1core.cli.arguments import GRAPH_OPTIONS, PREPARATION_OPTIONS, given
from l1core.cli.files import read_input, read_other_input, write_output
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
    with _cluster_client(args.scheduler) as client, _running(args, client):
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
    from l1core.learn.spectral import check_cluster_count

    asked, data = _graph_choice(args), read_input(args)
    if args.clusters != "auto":
        check_cluster_count(args.clusters, len(data))
    new = read_other_input(args, data)
    with _running(args):
        graph, reasons = _learners_graph(args, asked, data)
        table, sentences = cluster_file(args, data, graph, new, use_points=asked == "auto")
    tell([*reasons, *sentences])
    write_output(args, table)


def _propagate(args: argparse.Namespace) -> None:
    from l1core._numeric.work import stage
    from l1core.cli.classifying import classify_file

    if args.predict and (args.next or args.doubt):
        raise ValueError("--next and --doubt are about the rows of FILE, so ask for them without --predict.")
    asked, data = _graph_choice(args), read_input(args, require_labels=True)
    new = read_other_input(args, data)
    with _running(args):
        with stage(0, 0.5):
            graph, reasons = _learners_graph(args, asked, data, data.y)
        with stage(0.5, 1):
            table, sentences = classify_file(args, data, graph, new)
    tell([*reasons, *sentences])
    write_output(args, table)


def _learners_graph(
    args: argparse.Namespace, asked: "Recipe | str", data: "Dataset", y: Any = None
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


def _graph_choice(args: argparse.Namespace) -> "Recipe | str":
    return _recipe(args) if given(args, GRAPH_OPTIONS) else args.graph


def _cluster_client(address: str | None) -> Any:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask; install l1core with its extra, l1core[dask].") from None
    return Client(address, timeout=10, set_as_default=False)


@contextmanager
def _running(args: argparse.Namespace, client: Any = None) -> Iterator[None]:
    from tqdm import tqdm

    from l1core._numeric.work import running

    # disable=None shows the bar only on a terminal.
    bar = tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None, leave=False)
    with bar, running(progress=lambda share: bar.update(share - bar.n), threads=args.threads, client=client):
        yield


COMMANDS: dict[str | None, Callable[[argparse.Namespace], None]] = {
    None: _serve,
    "graph": _graph,
    "cluster": _cluster,
    "propagate": _propagate,
}
