"""The sparse text of LIBSVM and SVMlight: a label, then ``index:value`` pairs."""

import io
import re
from dataclasses import replace

from sklearn.datasets import load_svmlight_file

from l1core.data.assembly import from_matrix, text_column
from l1core.data.dataset import DataError
from l1core.data.formats.text import Text
from l1core.data.limits import check_shape
from l1core.data.table import Settings, Table


def read(text: Text, settings: Settings) -> Table:
    """Read the matrix. Each feature is named by its index in the file."""
    content = text.open().read().encode()
    if re.search(rb"^[-+\d.]+,", content, re.M):
        raise DataError("Some rows of this LIBSVM file have several labels; keep one label a row.")
    check_shape(content.count(b"\n"), 0, content.count(b":"))
    X, y = load_svmlight_file(io.BytesIO(content), zero_based=True)
    first = 0 if (X.indices == 0).any() else 1
    check_shape(X.shape[0], X.shape[1] - first, X.nnz)
    names = [f"X{index}" for index in range(first, X.shape[1])]
    table = from_matrix(X[:, first:], names, {"label": text_column(y.tolist())}, Settings())
    return replace(table, settings=Settings(as_graph=False), open_ended=True)
