"""The ``l1core`` command. The library is imported inside each command, so that ``--help`` is instant."""

import argparse
import csv
import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from l1core.data.dataset import Dataset
    from l1core.graphs.recipe import Recipe

_FILE_OPTIONS = (
    "label",
    "id",
    "features",
    "missing",
    "separator",
    "decimal",
    "header",
    "skip",
    "encoding",
    "part",
)
_GRAPH_OPTIONS = ("lam", "kernel", "sigma", "solver", "k", "epsilon", "scale")
# As a shell reports death by these signals.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    args = _parser().parse_args(argv)
    # The imports make a million lasting objects, which the usual threshold has the collector walk many times.
    gc.set_threshold(50_000)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _tell([f"Warning: {message}"])
            args.run(args)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except MemoryError:
        return _fail("There is not enough memory; use fewer rows or a sparser graph.")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        return _fail(str(error))
    return 0


def _serve(args: argparse.Namespace) -> None:
    from l1core.ui.server import serve

    serve(args.host, args.port, args.proxy)


def _graph(args: argparse.Namespace) -> None:
    from l1core.data import export
    from l1core.graphs.diagnostics import complaints, diagnose

    recipe = _recipe(args)
    if "solver" not in recipe.settings() and (args.coefficients or args.scheduler):
        raise ValueError("--coefficients and --scheduler apply only to --graph l1.")
    data = _read(args, suffixes=(".npz", ".graphml"))
    with _cluster_client(args.scheduler) as client, _running(args, client):
        graph = recipe.build(data.X)
    found = diagnose(graph)
    _tell([f"Built {graph.recipe}. Edges: {found.edges:,}; components: {found.components:,}."])
    if graph.lasso:
        _tell([f"The optimality conditions hold within {graph.lasso.violation:.1e} of λ."])
    _tell(complaints(graph, found, data.ids))

    matrix = graph.lasso.coefficients if graph.lasso and args.coefficients else graph.affinity
    if _suffix(args) == ".npz":
        _write(args, export.graph_npz(data, matrix))
    else:
        encode = export.graphml if _suffix(args) == ".graphml" else export.edges_csv
        _write(args, encode(data, matrix, directed=args.coefficients))


def _cluster(args: argparse.Namespace) -> None:
    from l1core.data.export import results_csv
    from l1core.learn.spectral import spectral_clustering
    from l1core.selection.choose import graph_as_asked

    asked, data = _graph_choice(args), _read(args)
    with _running(args):
        choice = graph_as_asked(asked, data.X)
        result = spectral_clustering(choice.graph, args.clusters, seed=args.seed)
    _tell([choice.reason, *result.notes])
    _write(args, results_csv(data, {**_given_labels(data), "cluster": result.labels}))


def _propagate(args: argparse.Namespace) -> None:
    import numpy as np

    from l1core.data.export import class_names, results_csv
    from l1core.learn.classifiers import CLASSIFIERS
    from l1core.selection.choose import graph_as_asked

    asked, data = _graph_choice(args), _read(args)
    if not data.classes:
        raise ValueError("No row has a label; give --label a column with at least one label for each class.")
    with _running(args):
        choice = graph_as_asked(asked, data.X, data.y)
        result = CLASSIFIERS[args.learner](choice.graph, data.y)
    _tell([choice.reason, *result.notes])
    predicted = class_names(data.classes, np.where(data.y < 0, result.labels, data.y))
    _write(args, results_csv(data, {**_given_labels(data), "prediction": predicted}))


def _given_labels(data: "Dataset") -> dict[str, Any]:
    from l1core.data.export import class_names

    return {"label": class_names(data.classes, data.y)} if data.classes else {}


def _recipe(args: argparse.Namespace) -> "Recipe":
    """The graph asked for. Without ``--graph`` it is the first kind that reads every setting given."""
    from l1core.graphs.kinds import KINDS
    from l1core.graphs.recipe import Recipe

    given = _given(args, _GRAPH_OPTIONS)
    kinds = list(KINDS) if args.graph == "auto" else [args.graph]
    unread = {
        kind: [name for name in given if name not in (*KINDS[kind].settings, "scale")] for kind in kinds
    }
    kind = min(kinds, key=lambda kind: len(unread[kind]))
    if unread[kind]:
        raise ValueError(
            f"--{unread[kind][0]} does not apply to the {kind} graph; drop it or change --graph."
        )
    return Recipe(kind, **given)


def _graph_choice(args: argparse.Namespace) -> "Recipe | str":
    return _recipe(args) if _given(args, _GRAPH_OPTIONS) else args.graph


def _given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _read(args: argparse.Namespace, suffixes: Sequence[str] = ()) -> "Dataset":
    """Read the input, once it is clear that the output, CSV or one of ``suffixes``, can be written."""
    from l1core.data.reader import read_dataset

    if output := args.output:
        if _suffix(args) not in ("", ".csv", ".txt", *suffixes):
            raise ValueError(f"--output must end in {' or '.join(('.csv', *suffixes))}, not {output.suffix}.")
        if output.is_dir() or not output.parent.is_dir():
            raise ValueError(f"Cannot write {output}; give --output a file in a folder that exists.")
        if output.exists() and output.samefile(args.file):
            raise ValueError(f"{output} is the input; give --output another name.")
    options = _given(args, _FILE_OPTIONS)
    options.update({role: None for role in ("label", "id") if options.get(role) == ""})
    data = read_dataset(args.file, **options)
    _tell(data.notes)
    return data


def _suffix(args: argparse.Namespace) -> str:
    return args.output.suffix.lower() if args.output else ""


def _write(args: argparse.Namespace, content: bytes) -> None:
    from l1core.data.export import write_whole

    if args.output:
        write_whole(args.output, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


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


def _tell(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        print(sentence, file=sys.stderr)


def _fail(message: str) -> int:
    _tell([f"l1core: error: {' '.join(message.splitlines())}"])
    return 1


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _fail(f"{message} (see {self.prog} --help)")
        self.exit(2)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="l1core", description="Learning on L1 graphs. With no command, start the app.")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="default: %(default)s")
    parser.add_argument("--port", type=port, default=8501, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--proxy", metavar="NAME", help="the host name under which a local proxy offers the app"
    )
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")

    def add_command(name: str, run: Callable[[argparse.Namespace], None], summary: str) -> Callable[..., Any]:
        command = commands.add_parser(
            name, help=summary, description=f"{name}: {summary}.", allow_abbrev=False
        )
        command.set_defaults(run=run)
        command.add_argument(
            "file", type=Path, metavar="FILE", help="CSV, TSV, Excel, Parquet, NPY, NPZ or MAT"
        )
        command.add_argument("-o", "--output", type=Path, metavar="PATH", help="default: standard output")
        command.add_argument("--threads", type=int, metavar="N", help="default: one a core")
        _add_file_options(command.add_argument_group("reading the file").add_argument)
        _add_graph_options(command.add_argument_group("the graph").add_argument)
        return command.add_argument

    add = add_command("graph", _graph, "write a graph's edges as CSV, or to a .npz or .graphml file")
    add("--coefficients", action="store_true", help="write the signed, directed lasso weights")
    add("--scheduler", metavar="ADDRESS", help="solve the L1 graph on this Dask cluster")
    add = add_command("cluster", _cluster, "write each row's cluster, found by spectral clustering")
    add("--clusters", type=int, required=True, metavar="K", help="the number of clusters")
    add("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")
    add = add_command(
        "propagate", _propagate, "write each row's class, spread from the rows that have a label"
    )
    add("--learner", type=learner, default="propagation", metavar="NAME", help="propagation (default) or rls")
    return parser


def _add_file_options(add: Callable[..., Any]) -> None:
    add("--label", metavar="COLUMN", help="the classes, blank where unknown; '' for none (default: found)")
    add("--id", metavar="COLUMN", help="the names of the rows; '' to number them (default: found)")
    add("--features", type=_names, metavar="A,B,C", help="default: the other columns of numbers")
    add("--missing", metavar="RULE", help="fill gaps with the median (default), mean or zero, or refuse")
    add("--separator", type=_separator, metavar="CHAR", help="one character, or 'tab' (default: found)")
    add("--decimal", metavar="MARK", help="'.' or ',' (default: found)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip", type=int, metavar="N", help="the number of lines above the table (default: found)")
    add("--encoding", metavar="NAME", help="needed if not UTF-8, UTF-16 or Windows-1252")
    add("--sheet", "--array", dest="part", metavar="NAME", help="the sheet or array that holds the points")


def _add_graph_options(add: Callable[..., Any]) -> None:
    add("--graph", type=kind, default="auto", metavar="KIND", help="l1, knn, epsilon... (default: chosen)")
    add("--lam", type=number, metavar="X", help="the L1 graph's lambda; larger is sparser (default: auto)")
    add("--kernel", choices=("auto", "linear", "gaussian"), help="the L1 graph's kernel")
    add("--solver", choices=("pruned", "castnet", "lars", "cd"), help="default: pruned")
    add("--sigma", type=number, metavar="X", help="the Gaussian width (default: auto)")
    add("--k", type=int, metavar="N", help="the neighbours in a kNN graph (default: 10)")
    add("--epsilon", type=number, metavar="X", help="the radius of an epsilon graph (default: auto)")
    add("--scale", choices=("auto", "none", "zscore", "range"), help="how the columns are scaled")


# argparse puts these functions' names in its messages: "invalid number value".
def number(text: str) -> float | str:
    return text if text == "auto" else float(text)


def kind(text: str) -> str:
    from l1core.graphs.kinds import KINDS

    return _one_of(text, ["auto", *KINDS])


def learner(text: str) -> str:
    from l1core.learn.classifiers import CLASSIFIERS

    return _one_of(text, list(CLASSIFIERS))


def _one_of(text: str, names: list[str]) -> str:
    """As argparse's ``choices``, which would import the library for ``--help`` too."""
    if text not in names:
        raise argparse.ArgumentTypeError(f"invalid choice: {text!r} (choose from {', '.join(names)})")
    return text


def seed(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text
