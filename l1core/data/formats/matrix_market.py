"""Matrix Market files."""

import io
from typing import Any

import scipy.io

from l1core.data.assembly import from_matrix
from l1core.data.formats.text import Text
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table


def read(text: Text, settings: Settings) -> Table:
    """Read a sparse or dense matrix."""
    matrix = read_matrix(text.open().read().encode())
    return from_matrix(
        matrix.T if settings.transpose else matrix, "X", {}, Settings(transpose=settings.transpose)
    )


def read_matrix(content: bytes) -> Any:
    """Return the matrix, once its header shows that it is within the limits."""
    content = b"%%" + content.lstrip(b"%")  # Collections of networks often have one % too few.
    rows, columns, entries, layout, _, _ = scipy.io.mminfo(io.BytesIO(content))
    check_shape(max(rows, columns), min(rows, columns), entries if layout == "coordinate" else None)
    return scipy.io.mmread(io.BytesIO(content), spmatrix=False)
