"""The command's input and output."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from l1core.cli.arguments import FILE_OPTIONS, given
from l1core.cli.progress import progress_bar
from l1core.cli.streams import check_standard_output, tell, write_standard_output

if TYPE_CHECKING:
    from l1core.data.dataset import Dataset


def read_input(
    args: argparse.Namespace, suffixes: Sequence[str] = (), require_labels: bool = False
) -> "Dataset":
    """Read the input, once it is clear that the output, CSV or one of ``suffixes``, can be written."""
    from l1core.data.reader import read_dataset

    if args.output:
        _check_output(args.output, suffixes, [args.file, args.metadata, vars(args).get("predict")])
    else:
        check_standard_output()
    options = given(args, FILE_OPTIONS)
    options.update({role: None for role in ("label", "id") if options.get(role) == ""})
    with progress_bar(args):
        data = read_dataset(args.file, **options, require_labels=require_labels)
    tell(data.notes)
    return data


def read_other_input(args: argparse.Namespace, data: "Dataset") -> "Dataset | None":
    """Read the file of ``--predict``, if there is one, as the input was read."""
    from l1core.data.new_rows import read_new_rows

    if args.predict is None:
        return None
    # The lines to skip and the part to read belong to one file, and are found anew.
    options = given(args, ("missing", "separator", "decimal", "header", "encoding", "transpose"))
    with progress_bar(args):
        new = read_new_rows(args.predict, data, **options)
    tell(new.notes)
    return new


def write_output(args: argparse.Namespace, content: bytes) -> None:
    """Write to the file that was named, or else to standard output."""
    from l1core.data.export import write_whole

    if args.output:
        write_whole(args.output, content)
    else:
        write_standard_output(content)


def _check_output(output: Path, suffixes: Sequence[str], inputs: Sequence[Path | None]) -> None:
    from l1core.data.export import check_writable

    if output.suffix.lower() not in ("", ".csv", ".txt", *suffixes):
        raise ValueError(f"--output must end in {' or '.join(('.csv', *suffixes))}, not {output.suffix}.")
    if output.is_dir() or not output.parent.is_dir():
        raise ValueError(f"Cannot write {output}; give --output a file in a folder that exists.")
    if output.exists() and any(output.samefile(path) for path in inputs if path):
        raise ValueError(f"{output} is the input; give --output another name.")
    check_writable(output)
