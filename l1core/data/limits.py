"""How much data is accepted. Each check runs before the memory is spent."""

MAX_FILE_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_POINTS = 2_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 200_000_000


def check_bytes(size: int, limit: int, what: str) -> None:
    """Refuse ``what`` if its ``size`` in bytes is over the limit."""
    if size > limit:
        raise ValueError(
            f"{what} is {size / 1e6:,.0f} MB, over the limit of {limit / 1e6:,.0f} MB; "
            "keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, unit in (
        (rows, MAX_POINTS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ValueError(f"The data has {count:,} {unit}, over the limit of {limit:,}; use a part of it.")
