"""The command's progress bar."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def progress_bar(args: argparse.Namespace, client: Any = None) -> Iterator[None]:
    """Run the library's work in this block on the threads asked for, with a bar if there is a terminal."""
    from tqdm import tqdm

    from l1core._numeric.work import running

    bar = tqdm(total=1.0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None, leave=False)
    with bar, running(progress=lambda share: bar.update(share - bar.n), threads=args.threads, client=client):
        yield
