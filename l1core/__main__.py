"""``python -m l1core`` is the ``l1core`` command, for those who do not have it on their PATH."""

import sys

from l1core.cli import main

if __name__ == "__main__":
    sys.exit(main())
