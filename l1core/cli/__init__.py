"""The ``l1core`` command. The library is imported inside each command, so that ``--help`` is instant."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence

from l1core.cli.arguments import parse_arguments
from l1core.cli.commands import COMMANDS
from l1core.cli.streams import fail, open_standard_error, tell

# As a shell reports death by these signals.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    with open_standard_error():
        args = parse_arguments(sys.argv[1:] if argv is None else argv)
        # The imports make a million lasting objects. The collector would walk them many times, and again on exit.
        gc.set_threshold(500_000 if args.command else 50_000)
        atexit.register(gc.freeze)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: tell([f"Warning: {message}"])
                COMMANDS[args.command](args)
        except KeyboardInterrupt:
            return _INTERRUPTED
        except BrokenPipeError:
            return _BROKEN_PIPE
        except MemoryError:
            return fail("There is not enough memory; use fewer rows or a sparser graph.")
        except OSError as error:
            return fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except ValueError as error:
            return fail(str(error))
    return 0
