"""Standard output and error, either of which may be closed or full."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress

_OUTPUT = "standard output"


@contextmanager
def open_standard_error() -> Iterator[None]:
    """Stand in for a closed standard error, since ``print`` would turn to standard output."""
    with open(os.devnull, "w") as nowhere, redirect_stderr(sys.stderr or nowhere):
        yield


def tell(sentences: Iterable[str]) -> None:
    """Show notes. The result does not depend on anyone reading them."""
    with suppress(OSError):
        for sentence in sentences:
            print(sentence, file=sys.stderr)


def fail(message: str) -> int:
    """Show an error in one line, and return the exit status."""
    tell([f"l1core: error: {' '.join(message.splitlines())}"])
    return 1


def check_standard_output() -> None:
    """Refuse to start work whose result has nowhere to go."""
    if sys.stdout is None:
        raise OSError(errno.EBADF, "It is closed; name a file with --output", _OUTPUT)


def write_standard_output(content: bytes) -> None:
    """Write all of ``content``, or raise OSError."""
    rest = memoryview(content)
    try:
        while rest:  # Unbuffered, a write may take only a part.
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.flush()
    except OSError as error:
        # Python flushes standard output on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, _OUTPUT) from None
