"""The command's options."""

import argparse
import csv
import os
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from l1core.cli.streams import fail

FILE_OPTIONS = (
    *("label", "id", "features", "unlabelled", "missing", "metadata"),
    *("separator", "decimal", "header", "skip", "footer", "encoding", "part", "transpose", "as_graph"),
)
GRAPH_OPTIONS = ("lam", "kernel", "sigma", "solver", "k", "epsilon")
PREPARATION_OPTIONS = ("scale", "metric", "columns")
_POSITIONS = "add each row's place in a drawing of the graph"
_SUMMARIES = {
    "graph": "write a graph's edges as CSV, or to a .npz or .graphml file",
    "cluster": "write each row's cluster, found by spectral clustering",
    "propagate": "write each row's class, spread from the rows that have a label",
}


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of these options that the user gave."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(f"{message} (see {self.prog} --help)")
        self.exit(2)


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """Return the options, with ``command`` set to the command's name, or to None for the app."""
    if words and words[0] in _SUMMARIES:
        return _command_parser(words[0]).parse_args(words[1:])
    return _app_parser().parse_args(words)


def _app_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="l1core",
        usage="%(prog)s [options] [FILE]\n       %(prog)s COMMAND FILE [options]",
        description="Learning on L1 graphs. With no command, start the app.",
        epilog="commands, each with its own --help:\n"
        + "\n".join(f"  {name:<11}{summary}" for name, summary in _SUMMARIES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=None)
    add = parser.add_argument
    add("file", type=_existing, nargs="?", metavar="FILE", help="a file, folder or project to open")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="default: %(default)s")
    add("--port", type=port, default=8501, metavar="N", help="default: %(default)s")
    add("--proxy", metavar="NAME", help="the host name under which a local proxy offers the app")
    return parser


def _command_parser(name: str) -> argparse.ArgumentParser:
    parser = _Parser(prog=f"l1core {name}", description=f"{name}: {_SUMMARIES[name]}.", allow_abbrev=False)
    parser.set_defaults(command=name)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a table, an array, a graph, or a folder or zip of images")
    add("-o", "--output", type=Path, metavar="PATH", help="default: standard output")
    add("--threads", type=int, metavar="N", help="default: one a core")
    {"graph": _add_export_options, "cluster": _add_cluster_options, "propagate": _add_class_options}[name](
        add
    )
    _add_file_options(parser.add_argument_group("reading the file").add_argument)
    _add_preparation_options(parser.add_argument_group("preparing the columns").add_argument)
    _add_graph_options(parser.add_argument_group("the graph").add_argument)
    return parser


def _add_export_options(add: Callable[..., Any]) -> None:
    add("--coefficients", action="store_true", help="write the signed, directed lasso weights")
    add("--scheduler", metavar="ADDRESS", help="solve the L1 graph on this Dask cluster")


def _add_cluster_options(add: Callable[..., Any]) -> None:
    add("--clusters", type=clusters, default="auto", metavar="K", help="how many (default: found)")
    add("--describe", action="store_true", help="say what sets each cluster apart, and its typical rows")
    add("--predict", type=Path, metavar="OTHER_FILE", help="write the clusters of this file's rows instead")
    add("--positions", action="store_true", help=_POSITIONS)
    add("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")


def _add_class_options(add: Callable[..., Any]) -> None:
    add("--method", type=method, default="blend", metavar="NAME", help="blend (default), propagation or rls")
    add("--predict", type=Path, metavar="OTHER_FILE", help="write the classes of this file's rows instead")
    add("--next", type=count, metavar="N", help="number the N rows that are most worth labelling")
    add("--doubt", action="store_true", help="add how doubtful each label is, and the likeliest other class")
    add("--positions", action="store_true", help=_POSITIONS)
    add("--baseline", action="store_true", help="say whether the graph beats logistic regression")


def _add_file_options(add: Callable[..., Any]) -> None:
    add("--label", metavar="COLUMN", help="the classes, blank where unknown; '' for none (default: found)")
    add("--id", metavar="COLUMN", help="the names of the rows; '' to number them (default: found)")
    add(
        "--features",
        type=_names,
        metavar="A,B,C",
        help="default: the other numbers, categories and free text",
    )
    add(
        "--unlabelled",
        "--unlabeled",
        type=_names,
        metavar="A,B",
        help="labels that mean unknown (default: -1,unknown)",
    )
    add("--metadata", type=Path, metavar="FILE", help="a table of IDs and labels for the rows or nodes")
    add("--missing", metavar="RULE", help="fill gaps with the median (default), mean or zero, or refuse")
    add("--separator", type=_separator, metavar="CHAR", help="one character, or 'tab' (default: found)")
    add("--decimal", metavar="MARK", help="'.' or ',' (default: found)")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--skip", type=int, metavar="N", help="the number of lines above the table (default: found)")
    add("--footer", type=int, metavar="N", help="the number of rows to drop at the end (default: found)")
    add("--encoding", metavar="NAME", help="needed if not UTF-8, UTF-16 or Windows-1252")
    add(
        "--part",
        "--sheet",
        "--array",
        metavar="NAME",
        help="the sheet, array or zipped file that holds the points",
    )
    add(
        "--transpose", action=argparse.BooleanOptionalAction, help="whether the points are the file's columns"
    )
    add(
        "--as-graph", action="store_const", const=True, help="the file is an edge list or an adjacency matrix"
    )
    add(
        "--as-table", action="store_const", const=False, dest="as_graph", help="the file is a table of points"
    )


def _add_graph_options(add: Callable[..., Any]) -> None:
    add("--graph", type=kind, default="auto", metavar="KIND", help="l1, knn, epsilon... (default: chosen)")
    add("--lam", type=number, metavar="X", help="the L1 graph's lambda; larger is sparser (default: auto)")
    add("--kernel", choices=("auto", "linear", "gaussian"), help="the L1 graph's kernel")
    add("--solver", choices=("pruned", "castnet", "lars", "cd"), help="default: pruned")
    add("--sigma", type=number, metavar="X", help="the Gaussian width (default: auto)")
    add("--k", type=int, metavar="N", help="the neighbours in a kNN graph (default: 10)")
    add("--epsilon", type=number, metavar="X", help="the radius of an epsilon graph (default: auto)")


def _add_preparation_options(add: Callable[..., Any]) -> None:
    add("--scale", metavar="RULE", help="auto, none, robust, common, tfidf, zscore or range")
    add("--metric", metavar="NAME", help="auto, euclidean or cosine")
    add(
        "--treat",
        type=treatment,
        action="append",
        dest="columns",
        metavar="COLUMN=HOW",
        help="scaled, 'as is', counts, category, text or ignored; may be repeated",
    )


# argparse puts these functions' names in its messages: "invalid number value".
def number(text: str) -> float | str:
    return text if text == "auto" else float(text)


def treatment(text: str) -> tuple[str, str]:
    column, how = text.rsplit("=", 1)
    return column, how


def clusters(text: str) -> int | str:
    return text if text == "auto" else int(text)


def kind(text: str) -> str:
    from l1core.graphs.kinds import KINDS

    return _one_of(text, ["auto", *KINDS])


def method(text: str) -> str:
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


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def _existing(text: str) -> Path:
    if os.path.exists(text):
        return Path(text).absolute()
    if text in _SUMMARIES:
        raise argparse.ArgumentTypeError(f"the command {text!r} must come before its options")
    guess = "".join(f"; did you mean {name!r}?" for name in get_close_matches(text, _SUMMARIES, 1, 0.7))
    raise argparse.ArgumentTypeError(f"there is no file, folder or command called {text!r}{guess}")


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([text], skipinitialspace=True))]


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text
